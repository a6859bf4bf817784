package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
)

// certify makes an authority, in PEM, and its certificate for loopback. They are two, and the address is
// in the second, because not every client accepts an authority as a server or knows tls-server-name.
func certify() (authority []byte, server tls.Certificate, err error) {
	signer, signerErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(signerErr, keyErr); err != nil {
		return nil, server, err
	}
	root, err := cert.NewSelfSignedCACert(cert.Config{CommonName: certifiedName, NotBefore: time.Now().Add(-time.Hour)}, signer)
	if err != nil {
		return nil, server, err
	}
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "loopback"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: root.NotBefore, NotAfter: root.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, root, key.Public(), signer)
	authority = pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: root.Raw})
	return authority, tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}, err
}
