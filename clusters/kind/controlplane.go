package kind

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/seatrial/seatrial/clusters/kind/internal/await"
)

// component is a static pod of the control plane. The kubelet runs it while its manifest is in place.
type component string

const (
	apiServer         component = "kube-apiserver"
	controllerManager component = "kube-controller-manager"

	componentTimeout = 3 * time.Minute
)

func (c component) manifest() string { return "/etc/kubernetes/manifests/" + string(c) + ".yaml" }
func (c component) parked() string   { return "/etc/kubernetes/" + string(c) + ".stopped" }

func (n node) move(ctx context.Context, from, to string) error {
	_, err := n.run(ctx, "sh", "-ec", `[ -e "$1" ] || mv "$0" "$1"`, from, to)
	return err
}

// stop returns when the component's process is gone.
func (n node) stop(ctx context.Context, c component) error {
	if err := n.move(ctx, c.manifest(), c.parked()); err != nil {
		return err
	}
	return await.Until(ctx, componentTimeout, string(c)+" to stop", func(ctx context.Context) error {
		pids, err := n.run(ctx, "sh", "-c", `pidof "$0" || [ $? = 1 ]`, string(c))
		if err == nil && len(pids) > 0 {
			return errors.New("it still runs")
		}
		return err
	})
}

func (n node) start(ctx context.Context, c component) error {
	return n.move(ctx, c.parked(), c.manifest())
}

func (c *cluster) startAPI(ctx context.Context) error {
	if err := c.node.start(ctx, apiServer); err != nil {
		return err
	}
	return await.Until(ctx, componentTimeout, "kube-apiserver to be ready", func(ctx context.Context) error {
		return c.client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// startControllers returns when the garbage collector, the slowest to start, has collected something.
func (c *cluster) startControllers(ctx context.Context) error {
	if err := c.node.start(ctx, controllerManager); err != nil {
		return err
	}
	configMaps := c.client.CoreV1().ConfigMaps(metav1.NamespaceSystem)
	orphan, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "seatrial-garbage-",
		OwnerReferences: []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "ConfigMap", Name: "seatrial-nobody", UID: uuid.NewUUID()},
		},
	}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return await.Until(ctx, componentTimeout, "kube-controller-manager to work", func(ctx context.Context) error {
		switch _, err := configMaps.Get(ctx, orphan.Name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err):
			return nil
		case err != nil:
			return err
		}
		return errors.New("it has not collected garbage")
	})
}
