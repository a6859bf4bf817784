package model

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// leftover names something that should have gone with a member, or with the resource.
func (w *World) leftover() string {
	if w.Resource() == nil {
		return w.leftOfResource()
	}
	// Until the size is right, nobody has been removed.
	if w.Deletion() != nil || w.liveSize() != w.Wanted() {
		return ""
	}
	for _, m := range w.Everyone() {
		if left := w.leftOf(m, w.Volumes.Scaled); !m.InRange() && left != nil {
			return fmt.Sprintf("%s is still there, though %s has been removed.", kube.RefOf(left), m.Name)
		}
	}
	if object := w.Members.Object; object != nil {
		for _, obj := range w.Main.OfKind(object.Of("", "").Kind) {
			if m := w.MemberOf(obj); m != nil && !m.InRange() && w.Has(scenarios.HasMemberObject) {
				return fmt.Sprintf("%s is still there, though there is no such member.", kube.RefOf(obj))
			}
		}
	}
	if w.Has(scenarios.Machines) {
		if n := len(slices.DeleteFunc(w.Main.OfKind(w.MachineKind()), func(obj kube.Object) bool { return !w.IsMachine(obj) })); n > w.Wanted() {
			return fmt.Sprintf("There are still %d machines for %d members.", n, w.Wanted())
		}
	}
	return ""
}

// leftOf returns something of a member's that should go with it; or nil.
func (w *World) leftOf(m *Member, volumes string) kube.Object {
	if pod := m.Pod(); pod != nil {
		return pod
	}
	if claims := m.Claims(); len(claims) > 0 && volumes == target.Delete {
		return claims[0]
	}
	if w.Has(scenarios.HasMemberObject) {
		return m.Object()
	}
	return nil
}

func (w *World) leftOfResource() string {
	if w.Deletion() == nil || w.resource.orphaned {
		return ""
	}
	var left []kube.Object
	for stage := range w.Teardown {
		left = append(left, w.InStage(stage)...)
	}
	for _, m := range w.Everyone() {
		volumes := w.Volumes.Deleted
		if !m.InRange() && !m.Lasted && w.Volumes.Scaled == target.Retain {
			volumes = target.Retain
		}
		if obj := w.leftOf(m, volumes); obj != nil {
			left = append(left, obj)
		}
	}
	// A child whose owner reference the operator took off is one that it means to keep.
	for _, obj := range w.Main.All() {
		if len(obj.GetOwnerReferences()) > 0 && w.Owns(obj) {
			left = append(left, obj)
		}
	}
	if len(left) == 0 {
		return ""
	}
	return fmt.Sprintf("%s is still there, though %s is gone.", kube.RefOf(left[0]), w.ResourceRef())
}
