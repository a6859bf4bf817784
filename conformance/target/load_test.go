package target

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/remote"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// checkout is the manifests in testdata with a target, t, and one more file, x.yaml.
func checkout(tb testing.TB, target, other string) fs.FS {
	tb.Helper()
	files := fstest.MapFS{"t": {Data: []byte(target)}, "x.yaml": {Data: []byte(other)},
		"config/crd/bases/kustomization.yml": {}, "empty/README": {}}
	for _, name := range []string{"config/crd/bases/orders.yaml", "config/samples/orders.yaml"} {
		files[name] = &fstest.MapFile{Data: []byte(read(tb, "testdata/"+name))}
	}
	return files
}

func read(tb testing.TB, file string) string {
	tb.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// startingWith is the smallest target. The lines come first, in place of any with the same keys.
func startingWith(lines string) string {
	for _, line := range []string{
		"apiVersion: seatrial.dev/v1", "kind: Target", "name: orders", "install: [config/crd/bases]",
		"resource: config/samples/orders.yaml", "replicas: spec.replicas", "ready: wanted > 0",
	} {
		if key, _, _ := strings.Cut(line, ":"); !strings.Contains("\n"+lines, "\n"+key+":") {
			lines += "\n" + line
		}
	}
	return lines
}

func TestFormat1OpensWhole(t *testing.T) {
	got, err := Load("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	type raw = json.RawMessage
	want := &Target{
		Name: "every-key", Install: []string{"config/crd/bases"}, Resource: "config/samples/orders.yaml",
		Operator: Operator{
			Command: []string{"manager", "--port=${PORT}"}, Env: map[string]string{"WORKERS": "2"}, Dir: "/srv",
		},
		Changes: map[string]raw{"grow-volume": raw(`{"spec":{"storage":"2Gi"}}`)},
		Remote: &remote.Spec{
			Install:    []string{"config/crd/bases/orders.yaml"},
			Foreign:    []raw{raw(`{"apiVersion":"example.com/v1","kind":"Order","metadata":{"name":"theirs"}}`)},
			Kubeconfig: remote.Kubeconfig{Secret: "{name}-admin", Key: "value"},
			Installer: remote.Installer{
				Watches: remote.Kind{APIVersion: "v1", Kind: "Service"}, Begins: raw(`{"status":{}}`), Ends: raw(`{"spec":{}}`),
				Creates: []raw{raw(`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"{name}"}}`)},
			},
		},
		Contract: contract.Contract{
			Replicas: "spec.racks[0].members", Ready: `resource.status.phase == "Ready"`, Budget: 2,
			Features: []scenarios.Feature{scenarios.ScaleIn, scenarios.JoinMarker},
			Upgrade:  &contract.Upgrade{Path: "spec.image", Next: "orders:2", Broken: "orders:broken"},
			Volumes:  contract.Volumes{Scaled: contract.Delete, Deleted: contract.Retain},
			Timeouts: contract.Timeouts{Settle: time.Minute, Quiet: 3 * time.Second, Status: 4 * time.Second,
				Grace:    5 * time.Second,
				Promised: []string{"grace", "quiet", "settle", "status"}},
			Facts: map[string]string{"joinMarker": "wanted > 1"},
			Members: member.Spec{
				Image: "orders", Object: &member.Object{APIVersion: "v1", Kind: "ConfigMap", Name: "{pod}-state"},
				JoinWhen: "has(object.data.join)", LeaveWhen: "has(object.data.leave)", JoinMarker: "wanted > 1",
				Quorum:  member.ForReadiness,
				Reports: map[member.Phase]raw{member.Left: raw(`{"data":{"phase":"left"}}`)},
				HTTP: []member.Route{{Port: 80, Method: "GET", Path: "/id", Response: member.Response{Reply: "member.id"}},
					{
						Port: 80, Method: "POST", Path: "/go/*", Status: 202,
						Response: member.Response{Action: member.Action{Does: member.Start}},
					}},
				Selector: map[string]string{"role": "store"}, ReadyWhen: "member.up", Coded: []int{9042},
				Exec: []member.Command{{Contains: "drain", ExitCode: 1,
					Response: member.Response{Reply: "member.name", Action: member.Action{Does: member.Leave}}}},
				Triggers:  []member.Trigger{{When: "has(object.data.ping)", Patch: raw(`{"data":{"ping":null}}`)}},
				Heartbeat: &member.Heartbeat{Every: time.Second, Patch: raw(`{"data":{"at":"{{ now }}"}}`)},
			},
			Invariants: []contract.Invariant{{Name: "small", Always: "wanted < 9", Within: time.Second},
				{Name: "whole", Settled: "members.size() == wanted"}},
			Waivers:  []contract.Waiver{{Invariant: "small", Scenarios: []string{"scale-up"}, Reason: "known"}},
			Machines: &contract.Machines{Template: raw(`{"apiVersion":"v1","kind":"ConfigMap"}`)},
			Teardown: []contract.Stage{{Cluster: "remote", Kind: "Order"}, {Kind: "Service"}},
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(Manifests{}, Snapshot{})); diff != "" {
		t.Error(diff)
	}
	if m := got.Manifests; m.Resource.GetName() != "db" || len(m.ClusterWide) != 1 || len(m.Remote) != 1 ||
		m.Plural(kube.KindOf(m.Resource)) != "orders" {
		t.Errorf("got the manifests %v", m)
	}
}

func TestTheExampleInTheDocsLoadsAndShowsTheDefaults(t *testing.T) {
	_, example, _ := strings.Cut(read(t, "../../docs/reference/targets.md"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	got, err := LoadFS(checkout(t, example, ""), "t")
	if err != nil {
		t.Fatal(err)
	}
	least, err := LoadFS(checkout(t, startingWith(""), ""), "t")
	if err != nil {
		t.Fatal(err)
	}
	if got.Budget != least.Budget || got.Timeouts.Settle != least.Timeouts.Settle || least.Timeouts.Promised != nil ||
		least.Volumes != (contract.Volumes{Scaled: contract.Retain, Deleted: contract.Retain}) {
		t.Errorf("the example has %+v, and the defaults are %+v", got.Contract, least.Contract)
	}
	if want, _ := filepath.Abs("bin/manager"); got.Operator.Command[0] != want ||
		got.Volumes != (contract.Volumes{Scaled: contract.Delete, Deleted: contract.Delete}) {
		t.Errorf("got %v and %v", got.Operator, got.Volumes)
	}
}

func TestExpand(t *testing.T) {
	t.Setenv("TIER", "${NAMESPACE}")
	t.Setenv("KUBECONFIG", "the user's")
	o := Operator{Command: []string{"m", "${PORT1}:${TIER}", "$PLAIN"}, Env: map[string]string{"A": "${KUBECONFIG}"}}
	got, err := o.Expand(strings.ToLower)
	want := Operator{Command: []string{"m", "port1:${NAMESPACE}", "$PLAIN"}, Env: map[string]string{"A": "kubeconfig"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if o.Command[1] != "${PORT1}:${TIER}" || o.Env["A"] != "${KUBECONFIG}" {
		t.Errorf("the target itself became %v", o)
	}
}

func TestWhatKubectlPrintsIsRead(t *testing.T) {
	list := "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: example.com/v1, kind: Order, metadata: {name: live, uid: u, resourceVersion: '7'}}"
	got, err := LoadFS(checkout(t, startingWith("resource: x.yaml\ninstall: [config/crd/bases, x.yaml]"), list), "t")
	if err != nil {
		t.Fatal(err)
	}
	if r := got.Manifests.Resource; r.GetName() != "live" || r.GetUID() != "" || r.GetResourceVersion() != "" ||
		len(got.Manifests.Namespaced) != 1 {
		t.Errorf("got %v", got.Manifests)
	}
}

var badLines = map[string]string{
	`budget: -1`:                                                       `budget must be a whole number from 0 up, not "-1"`,
	`budgte: 1`:                                                        `unknown key "budgte"; did you mean "budget"?`,
	`timeouts: {settle: 30}`:                                           `settle must be a positive duration with its unit, such as 30s, not "30"`,
	`volumes: keep`:                                                    `volumes: unknown value "keep"; the choices are retain, delete`,
	`install: config`:                                                  `install must be a list, not "config"`,
	`install:`:                                                         `install needs a value`,
	`install: [""]`:                                                    `the path is empty`,
	`install: [none]`:                                                  `none: file does not exist`,
	`install: [empty]`:                                                 `empty: the folder holds no .yaml, .yml or .json file`,
	`install: ["${PORT}"]`:                                             `${PORT} has a value only in a run, so it can be used only in the operator's command, args and env`,
	`operator: {command: m}`:                                           `command must be a list, not "m"`,
	`operator: {command: [""]}`:                                        `the command's first word is empty; it must name the program`,
	`operator: {env: {A: "${A"}}`:                                      `a "${" has no "}" after it`,
	`operator: {dir: "${A:-b}"}`:                                       `${A:-b} cannot have a default; write ${NAME}, and set NAME in the environment`,
	`operator: {env: {A: "${NO_SUCH_NAME}"}}`:                          `${NO_SUCH_NAME} is not set in the environment; a run itself supplies NAMESPACE, KUBECONFIG, NODE_NAME, PORT and PORT0 to PORT9`,
	`operator: {env: {KUBECONFIG: x}}`:                                 `KUBECONFIG belongs to the run, so that the operator reaches no other cluster; leave it out`,
	`replicas: .spec.replicas`:                                         `".spec.replicas" is not a path such as spec.replicas, spec.racks[0].members or spec.pools[name=edge].count`,
	`replicas: spec.replica`:                                           `the CRD has no spec.replica: unknown field "replica"; did you mean "replicas"?`,
	`replicas: spec.image`:                                             `spec.image has the type string in the CRD, and must have the type integer`,
	`replicas: spec.racks[1].members`:                                  `the resource has no [1] on the way to spec.racks[1].members`,
	`ready: resource.status.phse == 1`:                                 `the CRD has no status.phse: unknown field "phse"; did you mean "phase"?`,
	`ready: status.ready`:                                              `undeclared reference to 'status'; the variables here are resource, statefulSet, wanted`,
	`ready: ! has(resource.status)`:                                    `ready starts with "!", which YAML reads as a tag; put the value in quotes`,
	`facts: {joinMarker: 1}`:                                           `the expression gives int, not true or false`,
	`changes: {a: {spec: {storge: 1}}}`:                                `the CRD has no spec.storge: unknown field "storge"; did you mean "storage"?`,
	`upgrade: {path: spec.image, next: "orders:1"}`:                    `next, broken and the resource's own spec.image must all differ, or an upgrade changes nothing`,
	`changes: {a: {spec: {replicas: "4"}}}`:                            `spec.replicas has the type integer in the CRD, and this is a string`,
	`changes: {a: {spec: {racks: [{size: 4}]}}}`:                       `the CRD has no spec.racks.size: unknown field "size"; the choices are members`,
	`upgrade: {path: spec.image, next: “2”}`:                           `next is in curly quotes, as a word processor makes them; YAML needs straight ones`,
	`features: [rolback]`:                                              `unknown feature "rolback"; did you mean "rollback"?`,
	`features: [rolling-update]`:                                       `the feature rolling-update needs upgrade`,
	`members: {rejoins: true, interruptedLeave: aborts}`:               `interruptedLeave is for a decommission that a call begins; with rejoins, leaveWhen or a trigger, the request outlasts a restart`,
	`members: {leaveWhen: object.a}`:                                   `joinWhen, leaveWhen and reports are about the member's object, so members needs "object"`,
	`members: {object: {apiVersion: a/v1, kind: B}}`:                   `nothing under install defines the kind B in a/v1`,
	`members: {object: {apiVersion: v1, kind: Pod, name: a}}`:          `the name "a" must have {pod} in it once`,
	`members: {http: [{port: 70000, method: GET, path: /}]}`:           `port 70000 is not from 1 to 65535`,
	`members: {http: [{port: 80, method: GET, path: a}]}`:              `path must start with "/" and have no query`,
	`members: {http: [{port: 80, method: GET, path: /a*b}]}`:           `a "*" may stand only at the end of a path`,
	`members: {http: [{port: 80, method: GET, path: /, status: 20}]}`:  `status 20 is not from 200 to 599`,
	`members: {exec: [{contains: a, does: lave}]}`:                     `does: unknown value "lave"; did you mean "leave"?`,
	`members: {exec: [{contains: a, reply: "members.map(m, m.nam)"}]}`: `unknown field of a member "nam"; did you mean "name"?`,
	`members: {object: {apiVersion: v1, kind: Pod}, heartbeat: {every: 1ms, patch: {}}}`: `every must be 100ms or more`,
	`members: {object: {apiVersion: v1, kind: Pod}, reports: {left: {a: "{{ now }}"}}}`:  `undeclared reference to 'now'; the variables here are member, members, object, pod, resource, objects, settings`,
	`refusesShrink: status`:                                 `write "refusesShrink: admission", or "refusesShrink: {by: status, says: CONDITION}"`,
	`invariants: [{name: a}]`:                               `an invariant needs either "always" or "settled"`,
	`invariants: [{name: converges, always: "true"}]`:       `there is an invariant called converges already`,
	`invariants: [{name: a, always: facts.b}]`:              `the target has no fact called b`,
	`invariants: [{name: a, settled: objects.Orders == 1}]`: `unknown kind "Orders"; did you mean "Order"?`,
	`invariants: [{name: a, always: resource.status.phse}]`: `the CRD has no status.phse: unknown field "phse"; did you mean "phase"?`,
	`waivers: [{invariant: converges}]`:                     `an item of waivers needs "reason"`,
	`waivers: [{invariant: converges, reason: " "}]`:        `a waiver needs a reason, which the report shows`,
	`waivers: [{invariant: converge, reason: a}]`:           `unknown invariant "converge"; did you mean "converges"?`,
	`machines: {}`:                               `machines needs "template"`,
	`teardown: [{kind: Orders}]`:                 `unknown kind "Orders"; did you mean "Order"?`,
	`teardown: [{cluster: remote, kind: Order}]`: `the stage is in the remote cluster, so the target needs "remote"`,
}

func TestBadLines(t *testing.T) {
	for line, want := range badLines {
		if _, err := LoadFS(checkout(t, startingWith(line), ""), "t"); fmt.Sprint(err) != "t:1: "+want {
			t.Errorf("%s:\ngot  %v\nwant t:1: %s", line, err, want)
		}
	}
}

func TestFieldsThatTheSchemaLeavesOpen(t *testing.T) {
	for _, line := range []string{
		"replicas: spec.extra.any.size",
		"ready: resource.metadata.labels.a == resource.kind",
		"ready: has(resource.status.old) && resource.status.old.ready",
	} {
		if _, err := LoadFS(checkout(t, startingWith(line), ""), "t"); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestEveryProblemIsReportedAtOnce(t *testing.T) {
	_, err := LoadFS(checkout(t, startingWith("budget: x\nreplicas: spec.replica\nremote: {}"), ""), "t")
	want := `t:1: budget must be a whole number from 0 up, not "x"
t:2: the CRD has no spec.replica: unknown field "replica"; did you mean "replicas"?
t:3: remote needs "install"
t:3: remote needs "kubeconfig"
t:3: remote needs "installer"`
	if fmt.Sprint(err) != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestAFolderAsPeopleKeepIt(t *testing.T) {
	files := fstest.MapFS{
		"my target/t": {Data: []byte(startingWith("install: [my crds]\nresource: a sample.json"))},
		"my target/a sample.json": {Data: []byte(
			`{"apiVersion":"example.com/v1","kind":"Order","metadata":{"name":"db"}}`)},
		"my target/my crds/ORDERS.YAML":    {Data: []byte(read(t, "testdata/config/crd/bases/orders.yaml"))},
		"my target/my crds/._ORDERS.YAML":  {Data: []byte("\x00\x05\x16\x07")},
		"my target/my crds/turned-off.yml": {Data: []byte("---\n# Source: chart/templates/off.yml\n")},
	}
	got, err := LoadFS(files, "my target/t")
	if err != nil || len(got.Manifests.ClusterWide) != 1 || got.Manifests.Resource.GetName() != "db" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFolderIsNoFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "t")
	if err := os.WriteFile(file, []byte(startingWith("resource: .\ninstall: []")), 0o600); err != nil {
		t.Fatal(err)
	}
	want := file + ":1: " + filepath.Dir(file) + ": this is a folder, and a file is needed"
	if _, err := Load(file); fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// The exact messages also show that no Secret's value is echoed.
func TestBadManifests(t *testing.T) {
	const (
		secret  = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
		service = "apiVersion: v1\nkind: Service\nmetadata: {name: s}\n"
		sample  = "apiVersion: example.com/v1\nkind: Order\nmetadata: {name: a}\nspec:\n"
		order   = "{apiVersion: example.com/v1, kind: Order, metadata: {name: a}}"
		install = "install: [config/crd/bases, x.yaml]"
	)
	for _, c := range []struct{ line, manifest, want string }{
		{install, "", "x.yaml:1: the file is empty"},
		{install, "a: b", "x.yaml:1: this is not a Kubernetes object with an apiVersion and a kind"},
		{install, order + "\n---\napiVersion: v1\nkind: Pod", "x.yaml:3: the object has no metadata.name"},
		{
			install, secret + "data:\n  key: hunter2!",
			"x.yaml:5: a Secret's value under data must be in base64; plain text goes under stringData",
		},
		{install, secret + "stringData:\n  key: 12345678", "x.yaml:5: a Secret's value must be a string; put it in quotes"},
		{install, secret + "stringData:\n  key: !!int hunter2", "x.yaml:5: a value does not fit its tag !!int"},
		{
			install, secret + "stringData:\n  key: !hunter2",
			`x.yaml:5: a value starts with "!", which YAML reads as a tag; put the value in quotes`,
		},
		{
			install, secret + "stringData:\n  key: *hunter2",
			`x.yaml:5: a value starts with "*", and no anchor has that name; put the value in quotes`,
		},
		{
			install, secret + "stringData: hunter2",
			"x.yaml:4: stringData of a Secret must be a mapping, not a value of the type string",
		},
		{
			install, secret + "stringData:\nhunter2: a",
			"x.yaml:5: a Secret has no such field; check its spelling and its indentation",
		},
		{
			install, service + "spec:\n  ports:\n  - port: '80'",
			"x.yaml:6: spec.ports.port of a Service must be a whole number, with no quotes, not a value of the type string",
		},
		{
			install, service + "spec:\n  ports:\n  - port: 80\n  - Port: 81",
			"x.yaml:7: a Service has no field spec.ports[1].Port; check its spelling and its indentation",
		},
		{install, service + "Spec: {}", `x.yaml:4: unknown key "Spec"; did you mean "spec"?`},
		{
			install, strings.ToUpper(service[:1]) + service[1:],
			`x.yaml:1: unknown key "ApiVersion"; did you mean "apiVersion"?`,
		},
		{
			install, strings.Replace(service, "Service", "SERVICE", 1),
			`nothing under install defines the kind SERVICE in v1; did you mean "Service"?`,
		},
		{install, "kind: List\nitems: []", "x.yaml holds no objects"},
		{
			"install: [x.yaml]", strings.Replace(read(t, "testdata/config/crd/bases/orders.yaml"), "Namespaced", "namespaced",
				1), `x.yaml:6: a CRD needs "scope: Namespaced" or "scope: Cluster" in its spec`,
		},
		{
			"resource: x.yaml", sample + "  Image: a",
			`x.yaml:5: the CRD has no spec.Image: unknown field "Image"; did you mean "image"?`,
		},
		{
			"resource: x.yaml", sample + "  image: 1.10",
			"x.yaml:5: spec.image has the type string in the CRD; put the value in quotes",
		},
		{
			"resource: x.yaml", sample + "  racks:\n  - members: 1\n  - members: '1'",
			"x.yaml:7: spec.racks.members has the type integer in the CRD, and this is a string",
		},
		{
			"resource: x.yaml", "kind: List\nitems: [" + order + ", " + order + "]",
			"x.yaml holds 2 objects; it must hold only the custom resource, and the others go under install",
		},
		{
			"resource: x.yaml", strings.Replace(order, "/v1", "/v2", 1),
			"nothing under install defines the kind Order in example.com/v2",
		},
	} {
		if _, err := LoadFS(checkout(t, startingWith(c.line), c.manifest), "t"); fmt.Sprint(err) != "t:1: "+c.want {
			t.Errorf("%s:\ngot  %v\nwant t:1: %s", c.manifest, err, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(read(f, "testdata/v1.yaml"), "")
	f.Add(startingWith("install: [x.yaml]"), read(f, "testdata/config/crd/bases/orders.yaml"))
	f.Add(startingWith("resource: x.yaml"), read(f, "testdata/config/samples/orders.yaml"))
	for line := range badLines {
		f.Add(startingWith(line), "")
	}
	located := regexp.MustCompile(`^(t:[1-9]\d*: .+\n)+$`)
	f.Fuzz(func(t *testing.T, target, other string) {
		got, err := LoadFS(checkout(t, target, other), "t")
		if err != nil && !located.MatchString(err.Error()+"\n") {
			t.Fatalf("a problem has no place: %v", err)
		}
		if err == nil && (got.Manifests.Resource == nil || got.Replicas == "" || got.Ready == "") {
			t.Fatalf("a target that cannot run was accepted: %+v", got)
		}
	})
}

func TestARefusalToShrinkAllowsOnlyScenariosThatAsk(t *testing.T) {
	refusing, err := LoadFS(checkout(t, startingWith("refusesShrink: admission"), ""), "t")
	if err != nil {
		t.Fatal(err)
	}
	for steps, want := range map[string]string{
		"[create: 3, settle, scale: 2, scale: 1, settle, scale: 4]":   "",
		"[create: 3, settle, scale: 5, scale: 4]":                     "scale-in",
		"[create: 3, settle, scale: 0]":                               "scale-in",
		"[create: 3, settle, scale: 2, await: {member: 2, is: gone}]": "scale-in",
	} {
		s, err := scenarios.Parse("s", []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: s\nsteps: "+steps))
		if err != nil {
			t.Fatal(err)
		}
		if got := scenarios.Join(refusing.Lacks(s)); got != want {
			t.Errorf("%s lacks %q, want %q", steps, got, want)
		}
	}
}
