package statefulset

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestHistory(t *testing.T) {
	keep := func(n int32) option { return func(f *fixture) { f.Set.Spec.RevisionHistoryLimit = &n } }
	respelt := func(f *fixture) {
		raw := &f.Revisions[0].Data.Raw
		*raw = bytes.Replace(*raw, []byte(`"metadata":{`), []byte(`"metadata":{"creationTimestamp":null,`), 1)
	}
	many := func(f *fixture) {
		for name := range strings.SplitSeq("bcdefghijklm", "") {
			image(name)(f)
		}
	}
	checkPlans(t, []planCase{
		{"another serialisation is the same revision", build(1, "0a", respelt), ""},
		{"ten unused revisions are kept", build(1, "0a", many, onDelete), "delete b"},
		{
			"one that a pod uses is never deleted",
			build(1, "0c", image("b"), image("c"), image("d"), keep(0), onDelete), "delete b",
		},
	})
}

func TestRevertRaisesTheOldRevision(t *testing.T) {
	revision := written[*appsv1.ControllerRevision](build(1, "0a", image("b"), image("a")).plan())
	if revision.Name != "a" || revision.Revision != 3 {
		t.Errorf("got revision %s as number %d, want a as 3", revision.Name, revision.Revision)
	}
}

func TestRevisionNameAvoidsACollision(t *testing.T) {
	f := build(0, "")
	f.Revisions = nil
	first := written[*appsv1.ControllerRevision](f.plan())
	first.Data.Raw = []byte("{}")
	f.Revisions = append(f.Revisions, first)

	plan := f.plan()
	second, status := written[*appsv1.ControllerRevision](plan), written[*appsv1.StatefulSet](plan).Status
	if second.Name == first.Name || status.UpdateRevision != second.Name || *status.CollisionCount != 1 {
		t.Errorf("after %s came %s, with status %+v", first.Name, second.Name, status)
	}
}

func TestIdentity(t *testing.T) {
	f := build(1, "", start(3), claims(""))
	f.Revisions = nil
	f.Set.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data"}, {Name: "scratch"}}
	plan := f.plan()
	pod, revision := written[*corev1.Pod](plan), written[*appsv1.ControllerRevision](plan)

	got := []any{pod.Labels, pod.Spec.Hostname, pod.Spec.Subdomain, pod.Spec.Volumes,
		written[*corev1.PersistentVolumeClaim](plan).Labels}
	want := []any{
		map[string]string{
			"app": "db", "controller-revision-hash": revision.Name, "statefulset.kubernetes.io/pod-name": "db-3",
			"apps.kubernetes.io/pod-index": "3",
		},
		"db-3", "peers",
		[]corev1.Volume{
			{
				Name: "data", VolumeSource: corev1.VolumeSource{
					PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data-db-3"},
				},
			},
			{Name: "scratch"},
		},
		map[string]string{"app": "db"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
