package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

const certifiedName = "seatrial"

// Server puts a transport on loopback, for a process that shows its credential.
type Server struct {
	// Token is the credential.
	Token     string
	address   string
	authority []byte
	server    *http.Server
}

// ServeAPI serves an API server's transport. It uses TLS, without which kubeconfig loaders drop the token.
func ServeAPI(transport http.RoundTripper) (*Server, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := cert.NewSelfSignedCACert(cert.Config{CommonName: certifiedName, NotBefore: time.Now().Add(-time.Hour)}, key)
	if err != nil {
		return nil, err
	}
	s := &Server{Token: rand.Text(), authority: pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: certificate.Raw})}
	listener, err := s.listen(transport, "Authorization", "Bearer "+s.Token, http.StatusUnauthorized)
	if err != nil {
		return nil, err
	}
	s.server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate.Raw}, PrivateKey: key}}}
	go s.server.ServeTLS(listener, "", "") //nolint:errcheck // it ends with Close
	return s, nil
}

// ServeHTTPProxy serves a transport as the proxy that HTTP_PROXY names.
func ServeHTTPProxy(transport http.RoundTripper) (*Server, error) {
	s := &Server{Token: rand.Text()}
	credential := "Basic " + base64.StdEncoding.EncodeToString([]byte(certifiedName+":"+s.Token))
	listener, err := s.listen(transport, "Proxy-Authorization", credential, http.StatusProxyAuthRequired)
	if err != nil {
		return nil, err
	}
	go s.server.Serve(listener) //nolint:errcheck // it ends with Close
	return s, nil
}

func (s *Server) listen(transport http.RoundTripper, header, credential string, refusal int) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	silent := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{Transport: transport, Rewrite: func(*httputil.ProxyRequest) {}, FlushInterval: -1, ErrorLog: silent}
	s.address = listener.Addr().String()
	s.server = &http.Server{ErrorLog: silent, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get(header)), []byte(credential)) != 1 {
			http.Error(w, "this server wants its run's credential", refusal)
			return
		}
		forward.ServeHTTP(w, r)
	})}
	return listener, nil
}

// ProxyURL is the value for HTTP_PROXY.
func (s *Server) ProxyURL() string {
	return "http://" + certifiedName + ":" + s.Token + "@" + s.address
}

// Kubeconfig leads to the server.
func (s *Server) Kubeconfig(namespace string) ([]byte, error) {
	cluster := clientcmdapi.Cluster{Server: "https://" + s.address, CertificateAuthorityData: s.authority, TLSServerName: certifiedName}
	return kubeconfig(cluster, s.Token, namespace)
}

// Close stops the server and breaks its connections.
func (s *Server) Close() { s.server.Close() }

// Kubeconfig leads to a host that only a transport in this process knows.
func Kubeconfig(host, namespace string) ([]byte, error) {
	return kubeconfig(clientcmdapi.Cluster{Server: "http://" + host}, "", namespace)
}

func kubeconfig(cluster clientcmdapi.Cluster, token, namespace string) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{certifiedName: &cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{certifiedName: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{certifiedName: {Cluster: certifiedName, AuthInfo: certifiedName, Namespace: namespace}},
		CurrentContext: certifiedName,
	})
}
