package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance/target"
)

type files map[string]string

// crd has the spec's and the status's properties, and more keys for its version.
func crd(kind, spec, status, more string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[1]ss}
  versions:
    - {name: v1, served: true, storage: true, %[4]s schema: {openAPIV3Schema: {type: object, properties: {
        spec: {type: object, %[2]s}, status: {type: object, properties: {%[3]s}}}}}}
`, kind, spec, status, more)
}

func resource(kind, spec string) string {
	return fmt.Sprintf("apiVersion: example.com/v1\nkind: %s\nmetadata: {name: one}\nspec: %s\n", kind, spec)
}

func role(kind, group, resource string) string {
	return fmt.Sprintf("apiVersion: rbac.authorization.k8s.io/v1\nkind: %s\nmetadata: {name: r}\nrules: [{apiGroups: [%s], resources: [%s], verbs: [update]}]\n", kind, group, resource)
}

const (
	replicas   = "properties: {replicas: {type: integer}}"
	racks      = "properties: {racks: {type: array, items: {type: object, required: [name], properties: {name: {type: string}, members: {type: integer}}}}}"
	conditions = "conditions: {type: array, items: {type: object, properties: {type: {type: string}, status: {type: string}}}}"
)

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my operator")
	for name, text := range f {
		path := filepath.Join(dir, name)
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	}
	return dir
}

// load guesses a target, and reads it as lint does.
func load(t *testing.T, dir, file, kind string) (*Draft, *target.Target) {
	t.Helper()
	g := NewWithT(t)
	draft, err := Guess(dir, kind)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(draft.Save(file)).Error().NotTo(HaveOccurred())
	loaded, err := target.Load(file)
	g.Expect(err).NotTo(HaveOccurred())
	return draft, loaded
}

func (f files) guess(t *testing.T) (*Draft, *target.Target) {
	t.Helper()
	dir := f.write(t)
	return load(t, dir, filepath.Join(dir, "seatrial.yaml"), "Db")
}

var kubebuilder = files{
	"go.mod": "module example.com/db\n",
	"config/crd/bases/db.yaml": crd("Db",
		"required: [image], properties: {size: {type: integer}, image: {type: string}}", conditions, ""),
	"config/crd/bases/proxy.yaml":  crd("Proxy", replicas, "", ""),
	"config/crd/patches/hook.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: Dbs.example.com}\n",
	"charts/crds/db.yaml":          crd("Db", replicas, "", ""),
	"charts/templates/db.yaml":     "apiVersion: example.com/v1\nkind: Db\n{{- if .Values.x }}\n",
	"examples/other/crd.yaml":      crd("Stranger", replicas, "", ""),
	"config/samples/empty.yaml":    resource("Db", ""),
	"config/samples/whole.yaml":    resource("Db", "{image: 'db:1', size: 1}"),
	"config/samples/proxy.yaml":    resource("Proxy", "{}"),
	"config/rbac/role.yaml":        role("ClusterRole", "example.com", "Dbs/status"),
	"config/rbac/leader.yaml":      role("Role", "coordination.k8s.io", "leases"),
	"config/rbac/editor.yaml":      role("ClusterRole", "example.com", "Dbs"),
	"cmd/main.go":                  "package main\nimport _ \"example.com/db/api/v1\"\nfunc main() {\nflag.StringVar(&a, \"metrics-bind-address\", \":8080\", \"\")\nlog.String(\"namespace\", ns)\n}\n",
	"cli/main.go":                  "package main\nfunc main() {}\n",
	"api/v1/db.go":                 `package v1; const readyCondition = "Ready"; var ns = os.Getenv("WATCH_NAMESPACE") // "POD_NAME"`,
	"api/v1/db_test.go":            `package v1; var _ = os.Setenv("POD_NAMESPACE", "")`,
}

func TestAKubebuilderCheckout(t *testing.T) {
	g := NewWithT(t)
	draft, loaded := kubebuilder.guess(t)
	g.Expect(*draft).To(And(
		HaveField("Build", "cmd"),
		HaveField("Args", []string{"--metrics-bind-address=0"}),
		HaveField("Sample.Versions", []string{"spec.image"}),
	))
	g.Expect(*loaded).To(And(
		HaveField("Name", "db"),
		HaveField("Operator.Env", map[string]string{"WATCH_NAMESPACE": "${NAMESPACE}"}),
		HaveField("Operator.RBAC", []string{"config/rbac/role.yaml", "config/rbac/leader.yaml"}),
		HaveField("Install", []string{"config/crd/bases"}),
		HaveField("Resource", "config/samples/whole.yaml"),
		HaveField("Replicas", "spec.size"),
		HaveField("Ready", `resource.status.conditions.exists(c, c.type == "Ready" && c.status == "True")`),
		HaveField("Features", BeEmpty()),
	))
}

func TestAnotherKindFromAnotherFolder(t *testing.T) {
	dir := kubebuilder.write(t)
	_, loaded := load(t, dir, filepath.Join(t.TempDir(), "proxy.yaml"), "Proxy")
	g := NewWithT(t)
	g.Expect(loaded.Manifests.Resource.GetObjectKind().GroupVersionKind().Kind).To(Equal("Proxy"))
	g.Expect(loaded.Operator.Dir).To(HaveSuffix("my operator"))
	g.Expect(loaded.Operator.Build).To(HaveSuffix("my operator/cmd"))
}

func TestAnOperatorThatReadsItsNamespaceFileRunsInCluster(t *testing.T) {
	g, checkout := NewWithT(t), files{"crd.yaml": crd("Db", replicas, "", "")}
	_, loaded := checkout.guess(t)
	g.Expect(loaded.Operator.InCluster).To(BeFalse())
	checkout["main.go"] = `package main; func main() { os.ReadFile("` + namespaceFile + `") }`
	_, loaded = checkout.guess(t)
	g.Expect(loaded.Operator.InCluster).To(BeTrue())
}

func TestTheSize(t *testing.T) {
	for _, c := range []struct{ name, spec, more, sample, want string }{
		{"the scale subresource beats a name", "properties: {replicas: {type: integer}, voters: {type: integer}}",
			"subresources: {scale: {specReplicasPath: .spec.voters}},", "{}", "spec.voters"},
		{"shards are no members", "properties: {replicas: {type: integer}, shards: {type: integer}}",
			"subresources: {scale: {specReplicasPath: .spec.shards}},", "{}", "spec.replicas"},
		{"not that of an accessory", "x-kubernetes-preserve-unknown-fields: true", "",
			"{dashboards: {replicas: 1}, pools: [{replicas: 3}]}", "spec.pools[0].replicas"},
		{"one of several pools", racks, "", "{racks: [{name: a, members: 1}, {name: b, members: 1}]}",
			"spec.racks[name=a].members"},
		{"the length of a list", "x-kubernetes-preserve-unknown-fields: true", "", "{brokers: [{id: 0}]}", "spec.brokers"},
		{"a size in bytes is none", "properties: {size: {type: string}, instances: {type: integer}, port: {type: integer}}",
			"", "{size: 1Gi}", "spec.instances"},
		{
			"the one in the sample", "properties: {proxy: {type: object, " + replicas + "}, store: {type: object, " + replicas +
				"}}", "", "{store: {replicas: 3}}", "spec.store.replicas",
		},
		{"the part with volumes", "x-kubernetes-preserve-unknown-fields: true", "",
			"{ingest: {replicas: 2}, shard: {replicas: 2, persistence: {size: 1Gi}}}", "spec.shard.replicas"},
		{"of two such, the one that keeps the data", "x-kubernetes-preserve-unknown-fields: true", "",
			"{query: {replicas: 2, storage: {}}, store: {replicas: 2, storage: {}}}", "spec.store.replicas"},
		{"in a list", racks, "", "{racks: [{name: a}]}", "spec.racks[0].members"},
		{"in a list that the sample lacks", racks, "", "{}", "spec.racks[0].members"},
		{"with no schema", "x-kubernetes-preserve-unknown-fields: true", "", "{pools: [{count: 2}]}", "spec.pools[0].count"},
		{"the only integer", "properties: {keepers: {type: integer}}", "", "", "spec.keepers"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, loaded := files{"crd.yaml": crd("Db", c.spec, "", c.more), "db.yaml": resource("Db", c.sample)}.guess(t)
			NewWithT(t).Expect(loaded.Replicas).To(Equal(c.want))
		})
	}
}

func TestTheVersion(t *testing.T) {
	for sample, want := range map[string][]string{
		"{query: {replicas: 1, image: q}, store: {replicas: 3, image: s}}":                   {"spec.store.image", "spec.query.image"},
		"{replicas: 3, image: 'db:1', exporter: {image: 'e:1'}}":                             {"spec.image"},
		"{replicas: 3, container: {image: {tag: '1'}}, log: {tag: db}}":                      {"spec.container.image.tag"},
		"{clusterVersion: v1, store: {replicas: 3, image: {tag: v1}}, query: {replicas: 1}}": {"spec.clusterVersion"},
	} {
		draft, _ := files{
			"crd.yaml": crd("Db", "x-kubernetes-preserve-unknown-fields: true", "", ""), "db.yaml": resource("Db", sample),
		}.guess(t)
		NewWithT(t).Expect(draft.Sample.Versions).To(Equal(want), sample)
	}
}

func TestReady(t *testing.T) {
	column := func(condition string) string {
		return fmt.Sprintf(`{name: State, type: string, jsonPath: '.status.conditions[?(@.type=="%s")].status'},`, condition)
	}
	for _, c := range []struct{ status, more, want string }{
		{conditions, "additionalPrinterColumns: [" + column("Degraded") + column("BackupReady") + column("Available") + "],",
			`resource.status.conditions.exists(c, c.type == "Available" && c.status == "True") &&` + "\n" +
				`!resource.status.conditions.exists(c, c.type == "Degraded" && c.status == "True")`},
		{"observedGeneration: {type: integer}, phase: {type: string, enum: [Pending, Running]}", "",
			"resource.status.observedGeneration == resource.metadata.generation &&\n" + `resource.status.phase == "Running"`},
		{"ready: {type: boolean}", "", "resource.status.ready == true"},
		{"readyReplicas: {type: integer}", "", CountClause("readyReplicas")},
		{conditions + ", phase: {type: string}", "", "true"},
		{"", "", "true"},
	} {
		_, loaded := files{"crd.yaml": crd("Db", replicas, c.status, c.more)}.guess(t)
		NewWithT(t).Expect(loaded.Ready).To(Equal(c.want))
	}
}

func TestASampleIsWrittenIfNoneStandsAlone(t *testing.T) {
	g := NewWithT(t)
	definition := crd(
		"Db", "required: [mode], properties: {replicas: {type: integer}, mode: {type: string, enum: [fast, safe]}}", "", "")
	draft, _ := files{
		"crd.yaml": definition, "all.yaml": resource("Db", "{mode: safe}") + "---\n" + resource("Other", "{}"),
	}.guess(t)
	g.Expect(draft.Files("db.yaml")).To(HaveExactElements(
		HaveField("Text", ContainSubstring("a copy of the Db in all.yaml")),
		HaveField("Text", ContainSubstring("mode: safe"))))

	draft, _ = files{"crd.yaml": definition, "template.yaml": resource("Db", `{mode: "${MODE}"}`)}.guess(t)
	g.Expect(draft.Files("db.yaml")).To(HaveExactElements(
		HaveField("Text", ContainSubstring("was made up")), HaveField("Text", ContainSubstring("mode: fast"))))
}

func TestASampleThatIsOlderThanItsCRD(t *testing.T) {
	g, checkout := NewWithT(t), files{"crd.yaml": crd("Db", replicas, "", ""), "a.yaml": resource("Db", "{gone: 1}")}
	draft, loaded := checkout.guess(t)
	g.Expect(draft.Sample.Pruned).To(Equal([]string{"spec.gone"}))
	g.Expect(loaded.Resource).To(Equal("seatrial-sample.yaml"))

	checkout["current.yaml"] = "# It is longer.\n" + resource("Db", "{replicas: 1}")
	_, loaded = checkout.guess(t)
	g.Expect(loaded.Resource).To(Equal("current.yaml"))
}

func TestASampleThatNeedsNoOtherObjectComesFirst(t *testing.T) {
	_, loaded := files{
		"crd.yaml": crd("Db", "x-kubernetes-preserve-unknown-fields: true", "", ""),
		"a.yaml":   resource("Db", "{replicas: 1, claimName: a}"),
		"b.yaml":   resource("Db", "{replicas: 1, logLevel: everything}"),
	}.guess(t)
	NewWithT(t).Expect(loaded.Resource).To(Equal("b.yaml"))
}

func TestASampleComesBeforeItsVariants(t *testing.T) {
	_, loaded := files{
		"crd.yaml":     crd("Db", "x-kubernetes-preserve-unknown-fields: true", "", ""),
		"db-fast.yaml": resource("Db", "{replicas: 3, atOnce: 3}"),
		"db.yaml":      resource("Db", "{replicas: 3, logLevel: everything}"),
	}.guess(t)
	NewWithT(t).Expect(loaded.Resource).To(Equal("db.yaml"))
}

func TestASampleWithSeveralMembersIsTheFirstAlternative(t *testing.T) {
	draft, _ := files{
		"crd.yaml": crd("Db", "x-kubernetes-preserve-unknown-fields: true", "", ""),
		"a.yaml":   resource("Db", "{replicas: 1}"),
		"b.yaml":   resource("Db", "{replicas: 1, backend: file}"),
		"c.yaml":   resource("Db", "{replicas: 3, backend: consensus}"),
	}.guess(t)
	NewWithT(t).Expect([]string{draft.Sample.File, draft.OtherSamples[0].File}).To(Equal([]string{"a.yaml", "c.yaml"}))
}

func TestWhatCannotBeGuessed(t *testing.T) {
	for _, c := range []struct {
		files      files
		kind, want string
	}{
		{files{"README.md": ""}, "", "make manifests"},
		{files{"crd.yaml": crd("Db", "properties: {name: {type: string}}", "", "")}, "", "no size was found in Db"},
		{files{"crd.yaml": crd("Db", "properties: {", "", "")}, "", "crd.yaml: yaml: line"},
		{files{"crd.yaml": crd("Db", "properties: []", "", "")}, "", "crd.yaml: json: cannot unmarshal"},
		{kubebuilder, "", "choose one:\n  --kind Db  (its size is spec.size)\n  --kind Proxy"},
		{kubebuilder, "Prxy", `did you mean "Proxy"`},
	} {
		dir := c.files.write(t)
		NewWithT(t).Expect(Guess(dir, c.kind)).Error().
			To(MatchError(ContainSubstring(c.want)))
	}
}
