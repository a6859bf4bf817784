package target

import (
	"encoding/json"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/kube"
)

func objectOf(t *testing.T, manifest string) kube.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	obj, err := kube.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return obj
}

func TestTheCredentialsOfASample(t *testing.T) {
	for spec, want := range map[string][]string{
		`{rootPassword: a, api_key: b, clientSecret: c, db-pass: d, tokens: [e]}`: {"a", "b", "c", "d", "e"},
		`{password: {value: a}, credentials: {key: b}}`:                           {"a", "b"},
		`{env: [{name: DB_PASSWORD, value: a}, {name: DB_HOST, value: b}]}`:       {"a"},
		`{url: "postgres://me:a%2Fb@db/x?sslmode=off&password=c&user=d"}`:         {"a/b", "c"},
		`{config: "port 6379\nrequirepass a\nssl.key.password = \"b c\"\n"}`:      {"a", "b c"},
		`{config: '{"user":"a","password":"b"}'}`:                                 {"b"},

		`{password: {secretKeyRef: {name: a, key: b}}, secret: {name: c, key: d}}`: nil,
		`{secretName: a, passwordFile: b, bypass: c, topologyKey: d, image: e}`:    nil,
		`{args: ["--password=$(PASSWORD)"]}`:                                       nil,
	} {
		var target Target
		target.Manifests.Resource = objectOf(t, "{apiVersion: example.com/v1, kind: Order, spec: "+spec+"}")
		if got := target.Secrets(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestTheSecretsOfATarget(t *testing.T) {
	checkout := t.TempDir()
	for name, value := range map[string]string{
		"PROGRAM": "manager", "CHECKOUT": checkout, "NEW_FILE": checkout + "/log", "JARS": checkout + ":/lib",
		"LOGIN": "from-env", "KEY": "/like/a+path==", "NAMESPACE": "not-used", "UNNAMED": "not-given",
	} {
		t.Setenv(name, value)
	}
	target := Target{
		Operator: Operator{
			Command: []string{"${PROGRAM}", "--in=${CHECKOUT}/x", "${NEW_FILE}", "--key=${KEY}", "--token", "in-flag"},
			Env: map[string]string{
				"A": "${LOGIN}@${NAMESPACE}", "B": "${JARS}", "DB_PASSWORD": "literal", "C": "plain",
			},
		},
		Changes: map[string]json.RawMessage{"rotate": []byte(`{"spec": {"password": "changed"}}`)},
		Manifests: Manifests{
			Resource: objectOf(t, "{apiVersion: example.com/v1, kind: Order}"),
			Namespaced: []kube.Object{
				objectOf(t, `{apiVersion: v1, kind: Secret, data: {a: ZGF0YQ==}, stringData: {b: "mq://me:inner@mq"}}`),
				objectOf(t, `{apiVersion: v1, kind: ConfigMap, data: {password: in-map, host: mq}}`),
			},
		},
	}
	want := []string{
		"/like/a+path==", "changed", "data", "from-env", "in-flag", "in-map", "inner", "literal", "mq://me:inner@mq",
	}
	if got := target.Secrets(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
