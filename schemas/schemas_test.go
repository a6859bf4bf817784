package schemas

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func problemsOf(t *testing.T, kind string, file []byte) error {
	t.Helper()
	var schema spec.Schema
	if err := json.Unmarshal(read(t, strings.ToLower(kind)+".json"), &schema); err != nil {
		t.Fatal(err)
	}
	// Editors read YAML 1.2, in which the key "on" is a text.
	var value any
	if err := yaml.Unmarshal(file, &value); err != nil {
		t.Fatal(err)
	}
	return validate.AgainstSchema(&schema, value, strfmt.Default)
}

func TestEveryFileInTheTreeIsValid(t *testing.T) {
	kindLine, seen := regexp.MustCompile(`(?m)^kind: (Scenario|Target)$`), map[string]int{}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if path == filepath.Join("..", "reports", "out") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		if kind := kindLine.FindStringSubmatch(string(read(t, path))); kind != nil {
			seen[kind[1]]++
			if err := problemsOf(t, kind[1], read(t, path)); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		return nil
	})
	if err != nil || seen["Scenario"] < 50 || seen["Target"] < 5 {
		t.Errorf("the walk found only %v: %v", seen, err)
	}
}

func TestBadFilesAreNot(t *testing.T) {
	const (
		scenario = "apiVersion: seatrial.dev/v1\nkind: Scenario\nname: a\nsteps:\n- create: 3\n- settle\n- heal:\n- hold: {member: 1, at: joining, for: 5s}\n"
		target   = "apiVersion: seatrial.dev/v1\nkind: Target\nname: a\ninstall: [crds]\nresource: r\nreplicas: spec.size\nready: 'true'\n" +
			"features: [scale-in]\nvolumes: delete\nmembers: {reports: {left: {}}}\noperator: {env: {WORKERS: 2}}\n"
	)
	for kind, c := range map[string]struct {
		good  string
		slips [][2]string
	}{
		"Scenario": {scenario, [][2]string{
			{"/v1", "/v2"}, {"Scenario", "Target"}, {"name: a", "name: a/b"}, {"name: a\n", ""}, {"create", "craete"},
			{"3", "-3"}, {"3", "three"},
			{"- settle", "- scale"}, {"- settle", "- {}"}, {"heal:", "{heal: {}, scale: 1}"}, {"member: 1, ", ""},
			{"joining", "joined"}, {"5s", "5"}, {"for", "during"},
		}},
		"Target": {target, [][2]string{
			{"[crds]", "crds"}, {"ready", "Ready"}, {"scale-in", "scale-out"}, {"delete", "keep"}, {"delete", "{scaled: keep}"},
			{"left", "gone"}, {"{}", "[]"}, {"2}", "[2]}"}, {"reports: {left: {}}", "joinMarker: a"},
		}},
	} {
		if err := problemsOf(t, kind, []byte(c.good)); err != nil {
			t.Fatalf("the good %s: %v", kind, err)
		}
		for _, slip := range c.slips {
			if problemsOf(t, kind, []byte(strings.Replace(c.good, slip[0], slip[1], 1))) == nil {
				t.Errorf("a %s with %q in place of %q is valid", kind, slip[1], slip[0])
			}
		}
	}
}
