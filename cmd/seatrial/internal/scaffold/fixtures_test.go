package scaffold

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestASampleBringsWhatItNamesButNoSecretValue(t *testing.T) {
	draft, loaded := files{
		"crd.yaml": crd("Db", "properties: {replicas: {type: integer}, login: {type: string}}", "", ""),
		"db.yaml":  resource("Db", "{login: root}"),
		"secrets.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: root}, stringData: {password: hunter2}}\n---\n" +
			"{apiVersion: v1, kind: Secret, metadata: {name: unrelated}}",
	}.guess(t)
	g := NewWithT(t)
	g.Expect(loaded.Install).To(ContainElement("seatrial-fixtures.yaml"))
	g.Expect(string(draft.Sample.Fixtures)).
		To(And(ContainSubstring("password:"), Not(ContainSubstring("hunter2")), Not(ContainSubstring("unrelated"))))
}

func TestACRDThatKustomizePatchesIsInstalledAsRendered(t *testing.T) {
	g, checkout, bin := NewWithT(t), maps.Clone(deployed), t.TempDir()
	checkout["config/default/kustomization.yaml"] = "{}"
	t.Setenv("PATH", bin)
	for definition, want := range map[string]string{
		checkout["crds/db.yaml"]: "crds",
		strings.Replace(checkout["crds/db.yaml"], "required: [image],", "", 1): "kustomize:config/default",
	} {
		script := "#!/bin/sh\necho '" + manager + "---\n" + definition + "'"
		g.Expect(os.WriteFile(filepath.Join(bin, "kustomize"), []byte(script), 0o700)).To(Succeed())
		_, loaded := checkout.guess(t)
		g.Expect(loaded.Install[0]).To(Equal(want))
	}
}
