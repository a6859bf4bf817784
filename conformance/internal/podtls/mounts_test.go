package podtls

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

const mounting = `
metadata: {name: db-0}
spec:
  containers:
    - name: db
      volumeMounts:
        - {name: whole, mountPath: /etc/tls/}
        - {name: renamed, mountPath: /etc/tls/peer}
        - {name: whole, mountPath: /conf/server.pem, subPath: tls.crt}
        - {name: mixed, mountPath: /mixed}
        - {name: data, mountPath: /data}
  volumes:
    - {name: whole, secret: {secretName: server}}
    - {name: renamed, secret: {secretName: peers, items: [{key: db-0.crt, path: own/cert.pem}]}}
    - {name: mixed, projected: {sources: [{secret: {name: server}}, {configMap: {name: trust}}]}}
    - {name: data, emptyDir: {}}`

func TestAFileLeadsToItsObject(t *testing.T) {
	var pod corev1.Pod
	if err := yaml.Unmarshal([]byte(mounting), &pod); err != nil {
		t.Fatal(err)
	}
	const none = "mounts them at [/conf/server.pem, /etc/tls/, /etc/tls/peer, /mixed]"
	for file, want := range map[string]string{
		"/etc/tls/tls.key":           "Secret server tls.key;",
		"/etc/tls/peer/own/cert.pem": "Secret peers db-0.crt;",
		"/conf/server.pem":           "Secret server tls.crt;",
		"/mixed/ca.crt":              "Secret server ca.crt;ConfigMap trust ca.crt;",
		"other/ca.crt":               "Secret other ca.crt;",
		"/etc/tls/peer/db-0.crt":     none,
		"/etc/tlsx/tls.key":          none,
		"/data/tls.key":              none,
	} {
		sources, err := sourcesOf(&pod, file)
		got := ""
		for _, s := range sources {
			got += fmt.Sprint(s.object, " ", s.key, ";")
		}
		if got != want && (err == nil || !strings.HasSuffix(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %q", file, got, err, want)
		}
	}
}
