package scaffold

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

const manager = `apiVersion: apps/v1
kind: Deployment
metadata: {name: db-operator, namespace: system}
spec:
  selector: {}
  template:
    spec:
      containers:
        - {name: kube-rbac-proxy, args: [--upstream=a]}
        - name: manager
          command: [/db]
          args: [serve, --leader-elect, --log, debug, --config=/etc/db/config.yaml, "--image=$(IMAGE)", "--x=$(UNSET)"]
          volumeMounts: [{name: config, mountPath: /etc/db}]
          env:
            - {name: IMAGE, value: "db:1"}
            - {name: SETTINGS, value: settings}
            - {name: HOME_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: a, key: b}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: system}}
`

var deployed = files{
	"go.mod":      "module example.com/db\n",
	"site/go.mod": "module example.com/db\n",
	"Dockerfile":  "FROM golang AS builder\nRUN make \\\n  image\n",
	"Makefile":    "tool:\n\tgo build ./cmd/a\nimage: generate\n\t$(GO) build -o db cmd/server/*.go\n",
	"cmd/main.go": "package main\nfunc main() {}\n",
	"cmd/a/a.go":  `package main; func main() { flag.String("namespace", "", "help") }`,
	"cmd/server/main.go": `package main; import _ "example.com/db/api/v1"
		func main() { _ = &cobra.Command{Use: "db"} }`,
	"cmd/server/serve.go": `package main; const listenFlag = "web.listen-address"
		var serve = &cobra.Command{Use: "serve [flags]"}
		type env struct { Image string ` + "`env:\"IMAGE,required\"`; Zone string `env:\"ZONE,required\"`" + ` }
		func init() { fs.StringVar(&a, listenFlag, ":8080", "help"); fs.Bool("enable-webhooks", true, "help") }`,
	"cmd/server/agent.go": `package main; var agent = &cobra.Command{Use: "agent"}
		func init() { fs.String("watch-namespace", "", "help") }`,
	"api/v1/types.go": `package v1; const PhaseRunning = "RUNNING" // not "Ready"`,
	"api/old/doc.go":  "// Deprecated: use example.com.\n// +groupName=old.example.com\npackage old\n",
	"crds/db.yaml": crd("Db", "required: [image], properties: {replicas: {type: integer}, image: {type: string}}",
		"phase: {type: string}, state: {type: string, enum: [Up]}", ""),
	"crds/old.yaml":         strings.ReplaceAll(crd("Db", replicas, "", ""), "example.com", "old.example.com"),
	"releases/1.0/all.yaml": crd("Gone", replicas, "", ""),
	"db.yaml":               resource("Db", "{image: a}"),
	"old.yaml":              strings.ReplaceAll(resource("Db", "{}"), "example.com", "old.example.com"),
	"deploy/operator.yaml":  manager,
}

func expectTheDeployment(t *testing.T, checkout files) {
	t.Helper()
	g, dir := NewWithT(t), checkout.write(t)
	draft, loaded := load(t, dir, filepath.Join(dir, "seatrial.yaml"), "")
	g.Expect(*draft).To(And(
		HaveField("Build", "cmd/server"),
		HaveField("Omitted", []string{"TOKEN", "--config=/etc/db/config.yaml", "--x=$(UNSET)"}),
		HaveField("Missing", ConsistOf(ContainSubstring("lacks ZONE,"))),
	))
	g.Expect(*loaded).To(And(
		HaveField("Operator.Args", []string{
			"serve", "--leader-elect", "--log=debug", "--image=db:1", "--web.listen-address=127.0.0.1:${PORT0}",
			"--enable-webhooks=false",
		}),
		HaveField("Operator.Env", map[string]string{"IMAGE": "db:1", "SETTINGS": "settings", "HOME_NAMESPACE": ownNamespace}),
		HaveField("Operator.InCluster", true),
		HaveField("Install", []string{"crds", "seatrial-fixtures.yaml"}),
		HaveField("Resource", "db.yaml"),
		HaveField("Ready", `resource.status.phase == "RUNNING"`),
	))
}

func TestTheDeploymentSaysHowItRuns(t *testing.T) { expectTheDeployment(t, deployed) }

func TestTheDeploymentMayHaveToBeRendered(t *testing.T) {
	for tool, marker := range map[string]string{
		"helm": "chart/Chart.yaml", "kustomize": "config/default/kustomization.yaml",
	} {
		t.Run(tool, func(t *testing.T) {
			checkout, bin := maps.Clone(deployed), t.TempDir()
			delete(checkout, "deploy/operator.yaml")
			checkout[marker] = "{}"
			t.Setenv("PATH", bin)
			draft, _ := checkout.guess(t)
			g := NewWithT(t)
			g.Expect(draft.Missing).To(ContainElement(ContainSubstring("needs the program " + tool)))
			g.Expect(os.WriteFile(filepath.Join(bin, tool), []byte("#!/bin/sh\necho '"+manager+"'"), 0o700)).To(Succeed())
			expectTheDeployment(t, checkout)
		})
	}
}

func TestOnlyAnUnchangedFileIsReplaced(t *testing.T) {
	g, dir := NewWithT(t), files{"crd.yaml": crd("Db", replicas, "", "")}.write(t)
	file, sample := filepath.Join(dir, "seatrial.yaml"), filepath.Join(dir, "seatrial-sample.yaml")
	edit := func(name, old, replacement string) {
		text, _ := os.ReadFile(name)
		g.Expect(os.WriteFile(name, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)).To(Succeed())
	}
	load(t, dir, file, "")
	edit(sample, "name: sample", "name: mine")
	draft, loaded := load(t, dir, file, "")
	g.Expect(loaded.Manifests.Resource.GetName()).To(Equal("mine"))
	g.Expect(draft.Claim(file)).To(Succeed())
	g.Expect(draft.Sample.Fields).To(HaveKeyWithValue("metadata", HaveKeyWithValue("name", "mine")))
	edit(file, "name: db", "name: mine")
	g.Expect(draft.Save(file)).Error().To(MatchError(ContainSubstring("overwrites nothing")))
}

func TestReview(t *testing.T) {
	const sound = `apiVersion: seatrial.dev/v1
kind: Target
name: db
operator: {build: cmd/server, args: [serve], env: {IMAGE: a, ZONE: b}}
install: [crds]
resource: db.yaml
replicas: spec.replicas
ready: resource.status.phase == "RUNNING"
`
	checkout := maps.Clone(deployed)
	checkout["empty.yaml"], checkout["template.yaml"] = resource("Db", "{}"), resource("Db", `{image: "${IMAGE}"}`)
	dir := checkout.write(t)
	for _, c := range []struct{ old, replacement, refusal, doubt string }{
		{},
		{"cmd/server", "cmd", "t.yaml:4: this package has no function main, or an empty one", ""},
		{"db.yaml", "empty.yaml", "t.yaml:6: the sample lacks spec.image", ""},
		{"db.yaml", "template.yaml", "t.yaml:6: the sample is a template", ""},
		{"status.phase", "status.state", `t.yaml:8: the CRD does not allow "RUNNING" there, only Up`, ""},
		{"RUNNING", "Ready", "", `never names "Ready"`},
		{", ZONE: b", "", "", "requires ZONE"},
		{"[serve]", "[serve, --namespace=a]", "", "--namespace is a flag of the program in cmd/a"},
		{"db.yaml\nreplicas: spec.replicas\nready: resource.status.phase == \"RUNNING\"",
			"old.yaml\nreplicas: spec.replicas\nready: wanted > 0", "", "old.example.com/v1 is deprecated"},
	} {
		g, file, text := NewWithT(t), filepath.Join(dir, "t.yaml"), []byte(strings.Replace(sound, c.old, c.replacement, 1))
		g.Expect(os.WriteFile(file, text, 0o600)).To(Succeed())
		loaded, err := target.Load(file)
		g.Expect(err).NotTo(HaveOccurred())
		root, _ := yamlfile.ParseOne("t.yaml", text)
		switch doubts := Review(loaded, root); {
		case c.refusal != "":
			g.Expect(root.Err()).To(MatchError(ContainSubstring(c.refusal)))
		case c.doubt != "":
			g.Expect(doubts).To(ConsistOf(HaveField("Message", ContainSubstring(c.doubt))))
			fallthrough
		default:
			g.Expect(root.Err()).NotTo(HaveOccurred())
			doubted := len(doubts) > 0
			g.Expect(doubted).To(Equal(c.doubt != ""))
		}
	}
}

func TestWebhooksRunIfTheOperatorServesThem(t *testing.T) {
	hook := func(fields string) string {
		return "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a}, " +
			"webhooks: [{name: a.example.com, clientConfig: {service: {name: a, namespace: b}}" + fields + "}]}"
	}
	g, checkout := NewWithT(t), maps.Clone(deployed)
	whole := hook(", sideEffects: None, admissionReviewVersions: [v1]")
	checkout["config/a.yaml"], checkout["hooks/b.yaml"], checkout["hooks/manifests.yaml"] = hook(""), whole, whole
	_, loaded := checkout.guess(t)
	g.Expect(loaded.Operator.Webhooks).To(Equal([]string{"hooks/manifests.yaml"}))

	checkout["deploy/server.yaml"] = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: webhook-server}}"
	_, loaded = checkout.guess(t)
	g.Expect(loaded.Operator.Webhooks).To(BeEmpty())
}
