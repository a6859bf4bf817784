package shapes

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// barePods keeps a claim for each member, and a pod on each claim. In a shrink it removes the lowest name first.
type barePods struct {
	// renames gives each pod a generated name.
	renames bool
	// underPart has a Part own the pods.
	underPart bool
}

func claimOf(pod corev1.Pod) string { return pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName }

func (b barePods) keep(p *pass) (ready bool, err error) {
	var list corev1.PersistentVolumeClaimList
	if err := p.list(&list); err != nil {
		return false, err
	}
	named := func(name string) func(corev1.PersistentVolumeClaim) bool {
		return func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == name }
	}
	claims := slices.DeleteFunc(slices.Clone(list.Items), func(claim corev1.PersistentVolumeClaim) bool {
		return claim.DeletionTimestamp != nil || !metav1.IsControlledBy(&claim, p.object)
	})
	for _, pod := range p.pods {
		if pod.DeletionTimestamp == nil && !slices.ContainsFunc(claims, named(claimOf(pod))) {
			return false, p.Delete(p, &pod)
		}
	}
	if len(claims) > p.Spec.Size {
		return false, p.Delete(p, &claims[0])
	}
	for _, claim := range claims {
		if !slices.ContainsFunc(p.pods, func(pod corev1.Pod) bool { return claimOf(pod) == claim.Name }) {
			return false, b.createPod(p, claim.Name)
		}
	}
	for i := 0; len(claims) < p.Spec.Size; i++ {
		if name := p.Name + "-" + strconv.Itoa(i); !slices.ContainsFunc(list.Items, named(name)) {
			return false, p.Create(p, &corev1.PersistentVolumeClaim{ObjectMeta: p.child(name), Spec: claimSpec()})
		}
	}
	return p.roll(p.pods, p.Spec.Size)
}

func (b barePods) createPod(p *pass, claim string) error {
	pod := &corev1.Pod{ObjectMeta: p.child(claim), Spec: p.podSpec()}
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
	}}}
	if b.renames {
		pod.Name, pod.GenerateName = "", p.Name+"-"
	}
	if b.underPart {
		part := &unstructured.Unstructured{}
		part.SetGroupVersionKind(partKind)
		part.SetName(p.Name)
		part.SetOwnerReferences(pod.OwnerReferences)
		if err := p.ensure(part); err != nil {
			return err
		}
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(part, partKind)}
	}
	return p.Create(p, pod)
}

// replacing keeps pods with generated names and no claims. It rolls by making a new one, and then deleting an old one.
func replacing(p *pass) (ready bool, err error) {
	pods := slices.DeleteFunc(slices.Clone(p.pods), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	remove := func(i int) (bool, error) {
		return false, p.Delete(p, &pods[i], client.Preconditions{ResourceVersion: &pods[i].ResourceVersion})
	}
	outdated := slices.IndexFunc(pods, p.isOutdated)
	useless := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return p.isOutdated(pod) && isDown(pod) })
	healthy := !slices.ContainsFunc(pods, isDown)
	switch surplus := len(pods) - p.Spec.Size; {
	case useless >= 0:
		return remove(useless)
	case surplus < 0, surplus == 0 && outdated >= 0 && healthy && len(pods) == len(p.pods):
		pod := &corev1.Pod{ObjectMeta: p.child(""), Spec: p.podSpec()}
		pod.GenerateName = p.Name + "-"
		return false, p.Create(p, pod)
	case surplus > 0 && outdated < 0:
		return remove(0)
	case surplus > 0 && healthy:
		return remove(outdated)
	}
	return healthy && outdated < 0 && len(p.pods) == p.Spec.Size, nil
}
