package operator

import (
	"errors"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/fakes/proxy"
)

// lockstepToken is no secret, and nothing checks it: only the operator can reach its servers.
const lockstepToken = "seatrial"

// writeLockstepFiles writes a kubeconfig, and returns its path, and the files of a pod.
func writeLockstepFiles(root, namespace string, inCluster bool) (kubeconfig string, err error) {
	const name, path = "seatrial", ".kube/config"
	cluster := &clientcmdapi.Cluster{Server: "http://" + apiAddress.String()}
	files := map[string][]byte{"etc/resolv.conf": []byte("nameserver 127.0.0.1\n")}
	if inCluster {
		authority := proxy.FixedCertificate().Authority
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
