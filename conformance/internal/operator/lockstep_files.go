package operator

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// lockstepToken is no secret, and nothing checks it: only the operator can reach its servers.
const lockstepToken = "seatrial"

// writeLockstepFiles writes a kubeconfig, and returns its path, and the files of a pod.
func writeLockstepFiles(root, namespace string, inCluster bool) (kubeconfig string, err error) {
	const name, path = "seatrial", ".kube/config"
	cluster := &clientcmdapi.Cluster{Server: "http://" + apiAddress.String()}
	files := map[string][]byte{"etc/resolv.conf": []byte("nameserver 127.0.0.1\n")}
	if inCluster {
		authority := lockstepIdentity().authority
		cluster = &clientcmdapi.Cluster{Server: "https://" + apiAddress.String(), CertificateAuthorityData: authority}
		files[serviceAccount+"namespace"] = []byte(namespace)
		files[serviceAccount+"token"] = []byte(lockstepToken)
		files[serviceAccount+"ca.crt"] = authority
	}
	files[path], err = clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: lockstepToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	})
	for file, content := range files {
		file = filepath.Join(root, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600))
	}
	return filepath.Join(root, path), err
}

// identity is how the API server proves itself.
type identity struct {
	certificate tls.Certificate
	// authority is the same certificate, in PEM.
	authority []byte
}

// lockstepIdentity is the same in every run, since an operator may copy it into objects. It uses Ed25519, whose
// signatures have one length; with ECDSA the size of a handshake would vary, and with it the operator's course.
var lockstepIdentity = sync.OnceValue(func() identity {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "seatrial"},
		IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Unix(0, 0), NotAfter: time.Unix(0, 0).UTC().AddDate(130, 0, 0),
		IPAddresses: []net.IP{apiAddress.Addr().AsSlice()},
	}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		panic(err) // all of its input is constant
	}
	return identity{
		certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key},
		authority:   pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
	}
})
