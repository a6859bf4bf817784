// Package podtls serves TLS as a member would, with the certificates that its pod mounts.
// It reads them at each handshake, so it cannot reveal a database that needs a restart to load new ones.
package podtls

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
)

// ErrNotMounted marks a file that the pod's spec does not provide.
var ErrNotMounted = errors.New("members.tls names a file that is not there")

// Reader is the part of kube.API that Files needs.
type Reader interface {
	Get(ctx context.Context, ref kube.Ref) (kube.Object, error)
}

// Files reads the certificates of one run's pods. Its methods may be called from any goroutine.
type Files struct {
	API Reader

	// last has what each pod last read. A pod keeps that when the Secret is deleted, or the API server is down.
	last sync.Map
	// pairs has the parsed certificates by their text, since parsing a key costs more than a handshake.
	pairs sync.Map
}

// Server is a member that is about to shake hands.
type Server struct {
	member.TLS
	Pod *corev1.Pod
	// Resource is the name of the pod's topmost owner.
	Resource string
	// HTTP says that the port speaks HTTP/1.1. Any other port agrees to the protocol that the client prefers.
	HTTP bool
}

// Config returns the server's side of a handshake.
func (f *Files) Config(ctx context.Context, s Server) (*tls.Config, error) {
	pair, err := f.keyPair(ctx, s)
	if err != nil {
		return nil, err
	}
	// Tickets are off, since a resumed session would skip the check of the certificates.
	config := &tls.Config{Certificates: []tls.Certificate{pair}, SessionTicketsDisabled: true}
	if s.ClientCA != "" {
		authorities, err := f.read(ctx, s, s.ClientCA)
		if err != nil {
			return nil, err
		}
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no certificate in PEM", s.ClientCA)
		}
		config.ClientAuth = tls.RequireAnyClientCert
		config.VerifyConnection = func(c tls.ConnectionState) error { return verifyClient(c.PeerCertificates, roots) }
	}
	return &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if !s.HTTP {
			config.NextProtos = hello.SupportedProtos
		}
		return config, nil
	}, SessionTicketsDisabled: true}, nil
}

func (f *Files) keyPair(ctx context.Context, s Server) (tls.Certificate, error) {
	var cert, key []byte
	if s.Cert != "" {
		var certErr, keyErr error
		cert, certErr = f.read(ctx, s, s.Cert)
		if key, keyErr = f.read(ctx, s, s.Key); certErr != nil {
			return tls.Certificate{}, certErr
		} else if keyErr != nil {
			return tls.Certificate{}, keyErr
		}
	}
	text := string(slices.Concat(cert, key))
	if pair, ok := f.pairs.Load(text); ok {
		return pair.(tls.Certificate), nil //nolint:forcetypeassert // nothing else is stored
	}
	if s.Cert == "" {
		made, err := proxy.Certify()
		if err != nil {
			return tls.Certificate{}, err
		}
		cert, key = made.Certificate, made.Key
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return pair, fmt.Errorf("%s and %s: %w", s.Cert, s.Key, err)
	}
	f.pairs.Store(text, pair)
	return pair, nil
}

func (f *Files) read(ctx context.Context, s Server, file string) ([]byte, error) {
	file = member.FillNames(file, s.Pod.Name, s.Resource)
	sources, err := sourcesOf(s.Pod, file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotMounted, err)
	}
	id := struct {
		pod  types.UID
		file string
	}{s.Pod.UID, file}
	for _, source := range sources {
		if obj, err := f.API.Get(ctx, source.object); err == nil && source.valueIn(obj) != nil {
			f.last.Store(id, source.valueIn(obj))
			break
		}
	}
	if value, ok := f.last.Load(id); ok {
		return value.([]byte), nil //nolint:forcetypeassert // nothing else is stored
	}
	return nil, fmt.Errorf("there is no %s with the key %s", sources[0].object, sources[0].key)
}

func verifyClient(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), CurrentTime: time.Now(),
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	for _, cert := range chain[1:] {
		options.Intermediates.AddCert(cert)
	}
	// Virtual time starts in 2000, long before any certificate that a target supplies.
	if start := chain[0].NotBefore; start.After(options.CurrentTime.AddDate(1, 0, 0)) {
		options.CurrentTime = start
	}
	_, err := chain[0].Verify(options)
	return err
}
