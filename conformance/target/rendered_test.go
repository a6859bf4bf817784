package target

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

const installation = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: operator}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: operator}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: operator}}
`

func TestARenderedInstallation(t *testing.T) {
	for source, tool := range map[string]string{"kustomize:deploy": "kubectl", "helm:deploy,values.yaml": "helm"} {
		t.Run(tool, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			g.Expect(os.CopyFS(filepath.Join(dir, "config"), os.DirFS("testdata/config"))).To(Succeed())
			g.Expect(os.Mkdir(filepath.Join(dir, "deploy"), 0o700)).To(Succeed())
			write := func(name, text string) {
				g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700)).To(Succeed())
			}
			write("values.yaml", "{}")
			write("target.yaml", "apiVersion: seatrial.dev/v1\nkind: Target\nname: orders\n"+
				"install:\n- config/crd/bases\n- "+source+"\noperator:\n  rbac:\n  - "+source+
				"\nresource: config/samples/orders.yaml\nreplicas: spec.replicas\nready: wanted > 0\n")
			load := func() (*Target, error) { return Load(filepath.Join(dir, "target.yaml")) }
			t.Setenv("PATH", dir)
			g.Expect(load()).Error().To(MatchError(MatchRegexp(`target.yaml:6: rendering .* needs the program`)))

			write(tool, "#!/bin/sh\necho 'Warning: old' >&2; echo 'Error: no such base' >&2; exit 1")
			g.Expect(load()).Error().To(MatchError(ContainSubstring("exit status 1: Error: no such base")))

			write(tool, "#!/bin/sh\necho '"+installation+"'")
			loaded, err := load()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(loaded.Manifests.Namespaced).To(ConsistOf(HaveField("ObjectMeta.Name", "settings")))
			g.Expect(loaded.Operator.Manifests.RBAC).To(HaveLen(1))

			// A worker gets the same objects, and runs no tool.
			t.Setenv("PATH", "")
			g.Expect(loaded.Snapshot().Load()).To(HaveField("Manifests.Namespaced", HaveLen(1)))
		})
	}
}
