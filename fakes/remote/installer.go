package remote

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	// How long an installation takes.
	virtualWork = 10 * time.Second
	realWork    = 100 * time.Millisecond
	retryAfter  = 250 * time.Millisecond
)

// install is the installer's work on one request. Once begun it builds to the end, even if the request is deleted.
type install struct {
	request kube.Object
	// due is when the work is done; zero until it has begun.
	due                  time.Time
	gone, built, settled bool
}

// Observe takes a change in the main cluster.
func (c *Clusters) Observe(change kube.Change) {
	watches := c.options.Spec.Installer.Watches
	if kube.KindOf(change.Object).GroupKind() != schema.FromAPIVersionAndKind(watches.APIVersion,
		watches.Kind).GroupKind() {
		return
	}
	job := c.installs[change.Object.GetUID()]
	if job == nil {
		job = &install{}
		c.installs[change.Object.GetUID()] = job
	}
	job.request, job.gone = change.Object, change.Type == watch.Deleted
	c.wake(job, 0)
}

// Hold keeps the installer from finishing its work for a resource, or lets it go on.
func (c *Clusters) Hold(name string, held bool) error {
	remote, err := c.cluster(name)
	if err != nil {
		return err
	}
	remote.held = held
	for _, uid := range slices.Sorted(maps.Keys(c.installs)) {
		c.wake(c.installs[uid], 0)
	}
	return nil
}

// Installing reports whether the installer is at work for a resource.
func (c *Clusters) Installing(name string) bool {
	for _, job := range c.installs {
		if job.request.GetName() == name && !job.due.IsZero() && !job.built {
			return true
		}
	}
	return false
}

func (c *Clusters) wake(job *install, after time.Duration) {
	if job.settled {
		return
	}
	step := func() {
		switch err := c.advance(job); {
		case err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err): // the watch brings what won
		case kube.IsRefusal(err):
			c.options.Fail(fmt.Errorf("remote.installer: %w", err))
		default:
			c.wake(job, retryAfter)
		}
	}
	if after > 0 {
		c.options.Engine.After(after, step)
	} else {
		c.options.Engine.Post("installer", 0, step)
	}
}

func (c *Clusters) advance(job *install) error {
	installer := c.options.Spec.Installer
	if job.settled {
		return nil
	}
	if job.due.IsZero() {
		if job.gone || kube.Terminating(job.request) {
			return nil
		}
		// With the resourceVersion, this loses to a delete that came first.
		if _, err := kube.PatchVersion(c.ctx, c.options.Main, job.request, installer.Begins); err != nil {
			return err
		}
		work := realWork
		if c.options.Engine.IsVirtual() {
			work = virtualWork
		}
		job.due = time.Now().Add(work)
		c.wake(job, work)
	}
	remote, err := c.cluster(job.request.GetName())
	if err != nil {
		c.options.Fail(err)
		return nil
	}
	if remote.held || time.Now().Before(job.due) {
		return nil
	}
	if !job.built {
		if err := c.build(remote, job.request.GetName()); err != nil {
			return err
		}
		job.built = true
	}
	if !job.gone {
		_, err = kube.PatchVersion(c.ctx, c.options.Main, job.request, installer.Ends)
	}
	job.settled = err == nil
	return err
}

func (c *Clusters) build(remote *cluster, name string) error {
	if remote.revive != nil {
		remote.revive()
		remote.revive = nil
	}
	spec := c.options.Spec
	objects, err := decodeAll(spec.Installer.Creates, c.options.Namespace, name)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.options.Namespace, Name: strings.ReplaceAll(spec.Kubeconfig.Secret, "{name}", name),
		},
		Data: map[string][]byte{spec.Kubeconfig.Key: remote.kubeconfig},
	}
	for _, obj := range append([]kube.Object{secret}, objects...) {
		if _, err := c.options.Main.Create(c.ctx, obj); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}
