package binaries_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// publish adds a module to a GOPROXY in a folder.
func (m machine) publish(proxy, path, version string, files map[string]string) {
	var archive bytes.Buffer
	m.Expect(zip.CreateFromDir(&archive, module.Version{Path: path, Version: version}, m.write(m.t.TempDir(), files))).
		To(Succeed())
	dir := filepath.Join(proxy, path, "@v")
	earlier, _ := os.ReadFile(filepath.Join(dir, "list"))
	m.write(dir, map[string]string{
		"list":            string(earlier) + version + "\n",
		version + ".info": `{"Version": "` + version + `"}`,
		version + ".mod":  files["go.mod"],
		version + ".zip":  archive.String(),
	})
}

// withModules serves a tiny Kubernetes that, like the real one, builds only if its staging folders are replaced.
func (m machine) withModules(path string) {
	proxy := m.t.TempDir()
	for _, patch := range []string{"1", "2"} {
		m.publish(proxy, "k8s.io/kubernetes", "v1.34."+patch, map[string]string{
			"go.mod": `module k8s.io/kubernetes
go 1.24.0
require (
	k8s.io/component-base v0.0.0
	go.etcd.io/etcd/server/v3 v3.6.4
)
replace k8s.io/component-base => ./staging/src/k8s.io/component-base
`,
			"cmd/kube-controller-manager/main.go": "package main\nfunc main() {}\n",
			"cmd/kube-apiserver/main.go":          "package main\nimport \"k8s.io/component-base/version\"\nfunc main() { version.Print() }\n",
		})
		m.publish(proxy, "k8s.io/component-base", "v0.34."+patch, map[string]string{
			"go.mod": "module k8s.io/component-base\n",
			"version/version.go": `package version
import "syscall"
var gitVersion = "v0.0.0"
func Print() { syscall.Write(1, []byte("Kubernetes " + gitVersion + " with staging v0.34.` + patch + `")) }
`,
		})
	}
	for _, version := range []string{"v3.6.4", "v3.7.0"} {
		m.publish(proxy, "go.etcd.io/etcd/server/v3", version, map[string]string{
			"go.mod":           "module go.etcd.io/etcd/server/v3\n",
			"etcdmain/main.go": "package etcdmain\nfunc Main([]string) { print(\"" + version + "\") }\n",
		})
	}
	m.t.Setenv("PATH", path)
	m.t.Setenv("GOPROXY", "file://"+proxy)
	m.t.Setenv("GONOPROXY", "none")
	m.t.Setenv("GOSUMDB", "off")
	m.t.Setenv("GOMODCACHE", m.t.TempDir())
	m.t.Cleanup(func() { // its files are read-only
		m.Expect(exec.Command("go", "clean", "-modcache").Run()).To(Succeed())
	})
}

func TestBuildFromModules(t *testing.T) {
	path := os.Getenv("PATH")
	m := newMachine(t)
	m.withModules(path)
	// None of the user's settings may reach the build.
	t.Setenv("GOFLAGS", "-mod=vendor")
	t.Setenv("GOOS", "plan9")
	m.write(m.cache, map[string]string{"go.work": "go 1.24.0\nuse ./missing\n"})

	found, err := m.find("1.34", "modules")
	m.Expect(err).NotTo(HaveOccurred())
	m.Expect(namesIn(found.Dir)).To(ConsistOf("etcd", "kube-apiserver", "kube-controller-manager"))
	m.Expect(exec.Command(filepath.Join(found.Dir, "kube-apiserver")).Output()).
		To(BeEquivalentTo("Kubernetes v1.34.2 with staging v0.34.2"))
	m.Expect(exec.Command(filepath.Join(found.Dir, "etcd")).CombinedOutput()).To(BeEquivalentTo("v3.6.4"))

	_, err = m.find("1.36", "modules")
	m.Expect(err).To(MatchError(ContainSubstring(`no matching versions for query "v1.36"`)))
	m.Expect(m.entries()).To(ConsistOf("1.34.2-modules"))
}
