package target

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	shopCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shops.example.com}
spec:
  group: example.com
  names: {kind: Shop, plural: shops}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer}
                image: {type: string}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                pools: {type: object, additionalProperties: {type: object, properties: {count: {type: integer}}}}
            status:
              type: object
              properties:
                phase: {type: string}
                conditions: {type: array, items: {type: object, properties: {reason: {type: string}}}}
`
	shopSample = "apiVersion: example.com/v1\nkind: Shop\nmetadata: {name: shop}\nspec: {replicas: 1, image: a}\n"
	shopTarget = `apiVersion: seatrial.dev/v1
kind: Target
name: shop
install: [crd.yaml]
resource: shop.yaml
replicas: spec.replicas
ready: resource.status.conditions.exists(c, c.reason == "Up")
facts: {paused: "false"}
changes: {new-image: {spec: {image: b}}}
`
)

func loadShop(replacements ...string) (*Target, error) {
	edit := strings.NewReplacer(replacements...).Replace
	return LoadFS(fstest.MapFS{
		"crd.yaml": {Data: []byte(shopCRD)}, "shop.yaml": {Data: []byte(edit(shopSample))},
		"target.yaml": {Data: []byte(edit(shopTarget))},
	}, "target.yaml")
}

func TestAScenarioIsCheckedAgainstItsTarget(t *testing.T) {
	shop, err := loadShop()
	if err != nil {
		t.Fatal(err)
	}
	for step, meant := range map[string]string{
		`change: new-imag`:                                            "new-image",
		`patch: {spec: {imgae: x}}`:                                   "image",
		`patch: {spec: {imgae: null}}`:                                "image",
		`patch: {spec: {pools: {edge: {cuont: 1}}}}`:                  "count",
		`patch: {metadata: {lables: {a: b}}}`:                         "labels",
		`expect: facts.pasued`:                                        "paused",
		`await: has(facts.pasued)`:                                    "paused",
		`expect: "!has(resource.status.phsae)"`:                       "phase",
		`expect: resource.status.?phsae.orValue("") == ""`:            "phase",
		`expect: resource.status["phsae"] == ""`:                      "phase",
		`await: resource.metadata.generaton > 1`:                      "generation",
		`expect: resource.status.conditions.all(c, c.raeson != "")`:   "reason",
		`expect: resource.status.conditions[0].raeson != ""`:          "reason",
		`change: new-image`:                                           "",
		`patch: {spec: {extra: {any: 1}, pools: {edge: {count: 1}}}}`: "",
		`patch: {metadata: {annotations: {any: thing}}}`:              "",
		`expect: members.all(resource, resource.ready)`:               "",
		`expect: resource.spec.pools.all(p, p != "") && facts.paused`: "",
		`expect: resource.metadata.labels.any == ""`:                  "",
	} {
		text := "apiVersion: seatrial.dev/v1\nkind: Scenario\nname: mine\nsteps:\n  - create: 1\n  - " + step + "\n"
		_, err := shop.ParseScenario("mine.yaml", []byte(text))
		got := fmt.Sprint(err)
		suggests := strings.HasPrefix(got, "mine.yaml:6: ") && strings.HasSuffix(got, `did you mean "`+meant+`"?`)
		if meant == "" && err != nil || meant != "" && !suggests {
			t.Errorf("%s: got %s, want the suggestion %q", step, got, meant)
		}
	}
}

func TestAKindOfChildMustExist(t *testing.T) {
	shop, err := loadShop("facts:", "features: [repairs-children]\nfacts:")
	if err != nil {
		t.Fatal(err)
	}
	s := scenarios.Scenario{Name: "mine", Steps: []scenarios.Step{
		{Create: new(1)}, {DeleteChildren: &scenarios.Children{Kind: "Servce"}},
	}}
	want := `mine.yaml:6: unknown kind "Servce"; did you mean "Service"?`
	if _, err := shop.ParseScenario("mine.yaml", s.YAML()); fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAMisspeltFieldOfTheTargetIsAnError(t *testing.T) {
	for _, c := range []struct{ old, with, place string }{
		{"{image: b}", "{imgae: b}", "target.yaml:9: "},
		{"{spec: {image: b}}", "{metadata: {anotations: {a: b}}}", "target.yaml:9: "},
		{"c.reason", "c.raeson", "target.yaml:7: "},
		{"image: a", "imgae: a", "shop.yaml:4: "},
	} {
		_, err := loadShop(c.old, c.with)
		if got := fmt.Sprint(err); !strings.Contains(got, c.place) || !strings.Contains(got, "did you mean") {
			t.Errorf("%s: got %s", c.with, got)
		}
	}
}

func TestTheCatalogIsNoErrorForAnyTarget(t *testing.T) {
	shop, err := loadShop()
	if err != nil {
		t.Fatal(err)
	}
	full, err := LoadFS(reference.Files, "target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := scenarios.Catalog()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range catalog {
		for _, target := range []*Target{shop, full} {
			if _, err := target.ParseScenario(s.Name, s.YAML()); err != nil {
				t.Errorf("%s: %v", target.Name, err)
			}
		}
	}
}
