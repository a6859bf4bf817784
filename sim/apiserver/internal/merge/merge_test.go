package merge_test

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/seatrial/seatrial/sim/apiserver/internal/merge"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decoded[T any](data []byte) (value T) {
	must(0, json.Unmarshal(data, &value))
	return value
}

func TestAgreesWithPatchingTheText(t *testing.T) {
	filler := randfill.New().RandSource(rand.NewSource(1)).NilChance(0.6).NumElements(0, 2).Funcs(
		func(s *string, c randfill.Continue) { *s = []string{"", "a", "b"}[c.Intn(3)] },
		func(n *int64, c randfill.Continue) { *n = c.Int63n(3) },
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(3), resource.DecimalSI)
		},
		func(v *intstr.IntOrString, c randfill.Continue) { *v = intstr.FromInt(c.Intn(3)) },
		func(*metav1.TypeMeta, randfill.Continue) {},
		func(*[]metav1.ManagedFieldsEntry, randfill.Continue) {},
	)
	random := func() []byte {
		var pod corev1.Pod
		filler.Fill(&pod)
		return must(json.Marshal(&pod))
	}
	for range 200 {
		original, patch := random(), must(jsonpatch.CreateMergePatch(random(), random()))
		want := must(jsonpatch.MergePatch(original, patch))

		var pod, wantPod corev1.Pod
		must(0, json.Unmarshal(original, &pod))
		must(0, json.Unmarshal(want, &wantPod))
		if !merge.Struct(&pod, patch) || !equality.Semantic.DeepEqual(pod, wantPod) {
			t.Fatalf("patch %s:\n%s", patch, cmp.Diff(wantPod, pod))
		}
		fields := decoded[map[string]any](original)
		merge.Fields(fields, decoded[map[string]any](patch))
		if !reflect.DeepEqual(fields, decoded[map[string]any](want)) {
			t.Fatalf("patch %s:\n%s", patch, cmp.Diff(decoded[map[string]any](want), fields))
		}
	}
}

func TestStructDeclinesTheUnusual(t *testing.T) {
	for _, patch := range []string{
		``, `null`, `[]`, `{`, `{"odd":1}`, `{"Spec":{}}`, `{"":{}}`, `{"spec":3}`, `{"spec":{"hostname":{}}}`,
		`{"spec":{},"spec":{}}`,
		`{"spec":{"containers":[{"odd":1}]}}`, `{"metadata":{"labels":{"a":{}}}}`, `{"metadata":{"creationTimestamp":{}}}`,
	} {
		if merge.Struct(&corev1.Pod{}, []byte(patch)) {
			t.Errorf("it took %s", patch)
		}
	}
}
