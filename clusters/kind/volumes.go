package kind

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/kind/internal/await"
	"github.com/seatrial/seatrial/internal/kube"
)

// allowGrowth lets the claims of kind's storage class grow. Its volumes are folders with no size, and have no resizer.
func (c *cluster) allowGrowth(ctx context.Context) error {
	class := kube.Ref{Kind: storagev1.SchemeGroupVersion.WithKind("StorageClass"), Name: "standard"}
	_, err := c.api.Patch(ctx, class, "", []byte(`{"allowVolumeExpansion": true}`))
	return err
}

// growVolumes stands in for the resizer: it reports the size that a claim asks for.
func (s *session) growVolumes(ctx context.Context, now snapshot) error {
	for _, object := range now.objects {
		claim, ok := object.(*corev1.PersistentVolumeClaim)
		if !ok || claim.Status.Phase != corev1.ClaimBound {
			continue
		}
		size := claim.Spec.Resources.Requests.Storage()
		if claim.Status.Capacity.Storage().Cmp(*size) >= 0 {
			continue
		}
		patch := fmt.Appendf(nil, `{"status": {"capacity": {"storage": %q}}}`, size)
		if err := await.Until(ctx, componentTimeout, claim.Name+" to grow", func(ctx context.Context) error {
			_, err := kube.PatchVersion(ctx, s.run.Recorded("volume-controller", s.cluster.api), claim, patch)
			if apierrors.IsConflict(err) { // the watch brings what won
				return nil
			}
			return client.IgnoreNotFound(err)
		}); err != nil {
			return err
		}
	}
	return nil
}
