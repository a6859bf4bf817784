package volumes

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// provisioner keeps a PersistentVolume for each claim. Volumes are not in the namespace's cache, so it reads them live.
type provisioner struct {
	ctx    context.Context //nolint:containedctx // steps take no arguments
	env    control.Env
	api    kube.API
	loop   *control.Loop
	labels map[string]string
	zone   func(claim string) string
	// claims has the last state of the claim of each volume, by the volume's name.
	claims map[string]*corev1.PersistentVolumeClaim
}

// PublishVolumes gives each claim a PersistentVolume with those labels, now and from now on. Until then there are
// none, since each costs several writes and few operators read them. zone tells where a claim's volume is.
func (c *Controller) PublishVolumes(labels map[string]string, zone func(claim string) string) error {
	if c.provisioner == nil {
		p := &provisioner{
			ctx: c.ctx, env: c.env, api: c.env.API(actor), labels: labels, zone: zone,
			claims: map[string]*corev1.PersistentVolumeClaim{},
		}
		p.loop, c.provisioner = control.NewLoop(c.ctx, c.env, actor, p.sync), p
		c.env.Watch(p.observe)
	}
	for _, claim := range control.List[*corev1.PersistentVolumeClaim](c.env, kube.ClaimKind) {
		if err := c.provisioner.sync(volumeOf(claim)); err != nil {
			return err
		}
	}
	return nil
}

// volumeOf names the volume that a claim has, or will get.
func volumeOf(claim *corev1.PersistentVolumeClaim) kube.Ref {
	if claim.Spec.VolumeName != "" {
		return kube.Ref{Kind: kube.VolumeKind, Name: claim.Spec.VolumeName}
	}
	return kube.Ref{Kind: kube.VolumeKind, Name: provisionedName(claim)}
}

func provisionedName(claim *corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

func (p *provisioner) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *corev1.PersistentVolumeClaim:
		ref := volumeOf(obj)
		// A volume that somebody else made, and a claim names, is left to them.
		if p.claims[ref.Name] != nil || ref.Name == provisionedName(obj) {
			p.claims[ref.Name] = obj
			p.loop.Add(ref)
		}
	case *corev1.Pod:
		if was, _ := before.(*corev1.Pod); after == nil || obj.Spec.NodeName == "" || was != nil && was.Spec.NodeName != "" {
			return
		}
		for _, name := range control.ClaimNames(obj) {
			if claim := kube.Get[*corev1.PersistentVolumeClaim](p.env.Cache, kube.ClaimKind, obj.Namespace, name); claim != nil {
				p.loop.Add(volumeOf(claim))
			}
		}
	}
}

func (p *provisioner) sync(ref kube.Ref) error {
	claim := p.claims[ref.Name]
	if claim == nil {
		return nil
	}
	released := p.env.Cache.Gone(claim.UID)
	live, err := p.api.Get(p.ctx, ref)
	if apierrors.IsNotFound(err) {
		if released {
			delete(p.claims, ref.Name)
			return nil
		}
		live, err = p.create(ref.Name, claim)
	}
	have, ok := live.(*corev1.PersistentVolume)
	if err != nil || !ok {
		return err
	}
	if released && (kube.Terminating(have) ||
		have.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete) {
		delete(p.claims, ref.Name)
		if err := kube.Purge(p.ctx, p.api, ref); err != nil {
			p.claims[ref.Name] = claim
			return err
		}
		return nil
	}
	want := have.DeepCopy()
	if want.Status.Phase = corev1.VolumeReleased; !released {
		want.Status.Phase = corev1.VolumeBound
		follow(want, claim, p.zone(claim.Name))
	}
	if !equality.Semantic.DeepEqual(want.Spec, have.Spec) {
		if live, err = p.api.Update(p.ctx, want, ""); err != nil {
			return err
		}
		want.ResourceVersion = live.GetResourceVersion()
	}
	if want.Status.Phase != have.Status.Phase {
		_, err = p.api.Update(p.ctx, want, "status")
	}
	return err
}

func (p *provisioner) create(name string, claim *corev1.PersistentVolumeClaim) (kube.Object, error) {
	class := newClass(ptr.Deref(claim.Spec.StorageClassName, ""))
	if class.Name != "" {
		live, err := p.api.Get(p.ctx, kube.RefOf(class))
		if installed, ok := live.(*storagev1.StorageClass); ok {
			class = installed
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: maps.Clone(p.labels),
			Annotations: map[string]string{"pv.kubernetes.io/provisioned-by": class.Provisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes: slices.Clone(claim.Spec.AccessModes), VolumeMode: claim.Spec.VolumeMode,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "simulated.seatrial.dev", VolumeHandle: name},
			},
		},
	}
	follow(volume, claim, p.zone(claim.Name))
	return p.api.Create(p.ctx, volume)
}

// follow brings a volume's spec in line with its claim. The zone is known only once a pod has been placed.
func follow(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim, zone string) {
	spec, size := &volume.Spec, *claim.Spec.Resources.Requests.Storage()
	if spec.Capacity.Storage().Cmp(size) < 0 {
		spec.Capacity = corev1.ResourceList{corev1.ResourceStorage: size}
	}
	spec.ClaimRef = &corev1.ObjectReference{
		APIVersion: "v1", Kind: kube.ClaimKind.Kind, Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
	}
	if spec.NodeAffinity == nil && zone != "" {
		spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}},
			}}},
		}}
	}
}
