package shapes

import (
	"errors"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// barePods keeps a claim for each member, and a pod on each claim.
// In a shrink it removes a claim that has no pod, or else the lowest name.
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
		unused := slices.IndexFunc(claims, func(claim corev1.PersistentVolumeClaim) bool {
			return !slices.ContainsFunc(p.pods, func(pod corev1.Pod) bool { return claimOf(pod) == claim.Name })
		})
		return false, p.Delete(p, &claims[max(0, unused)])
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
	pod.Spec.Volumes = volumeOn(claim)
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

// deployments keeps a claim and a Deployment for each member. Unless it is hasty, it rolls them one at a time.
type deployments struct{ hasty bool }

func (d deployments) keep(p *pass) (ready bool, err error) {
	var all appsv1.DeploymentList
	if err := p.list(&all); err != nil {
		return false, err
	}
	healthy := len(p.pods) == p.Spec.Size && !slices.ContainsFunc(p.pods, isDown)
	for _, deployment := range all.Items {
		if i, _ := strconv.Atoi(deployment.Labels["member"]); i >= p.Spec.Size ||
			!metav1.IsControlledBy(&deployment, p.object) {
			return false, p.Delete(p, &deployment)
		}
		healthy = healthy && slices.ContainsFunc(p.pods, func(pod corev1.Pod) bool {
			return claimOf(pod) == deployment.Name &&
				pod.Spec.Containers[0].Image == deployment.Spec.Template.Spec.Containers[0].Image
		})
	}
	for i := range p.Spec.Size {
		deployment := p.newDeployment(i)
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: p.child(deployment.Name), Spec: claimSpec()}
		claim.OwnerReferences = nil
		if err := errors.Join(p.ensure(claim), p.ensure(deployment)); err != nil {
			return false, err
		}
		isUp := slices.ContainsFunc(p.pods, func(pod corev1.Pod) bool { return claimOf(pod) == claim.Name && !isDown(pod) })
		if c := &deployment.Spec.Template.Spec.Containers[0]; c.Image != p.Spec.Image && (healthy || !isUp || d.hasty) {
			c.Image = p.Spec.Image
			return false, p.Update(p, deployment)
		}
	}
	return healthy, nil
}

func (p *pass) newDeployment(i int) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: p.child(p.Name + "-" + strconv.Itoa(i))}
	d.Labels["member"] = strconv.Itoa(i)
	d.Spec.Selector, d.Spec.Strategy.Type = &metav1.LabelSelector{MatchLabels: d.Labels},
		appsv1.RecreateDeploymentStrategyType
	d.Spec.Template = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: d.Labels}, Spec: p.podSpec()}
	d.Spec.Template.Spec.Volumes = volumeOn(d.Name)
	return d
}

func volumeOn(claim string) []corev1.Volume {
	source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}
	return []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}}}
}
