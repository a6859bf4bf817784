package kind

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kindcluster "sigs.k8s.io/kind/pkg/cluster"

	"github.com/seatrial/seatrial/clusters/kind/internal/await"
	"github.com/seatrial/seatrial/clusters/kind/internal/chaosmesh"
	membernode "github.com/seatrial/seatrial/fakes/member/node"
	"github.com/seatrial/seatrial/internal/kube/live"
)

// controlPlane lets the API server restart without a gap in the trace, or an election afterwards.
const controlPlane = `
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
apiServer:
  extraArgs: {watch-cache: "false", etcd-compaction-interval: 1h, shutdown-watch-termination-grace-period: 1s}
controllerManager:
  extraArgs: {leader-elect: "false", pvclaimbinder-sync-period: 1s}
scheduler:
  extraArgs: {leader-elect: "false"}
`

func (c *cluster) start(ctx context.Context, exists bool) (err error) {
	if err := os.MkdirAll(c.home.scratch(), 0o700); err != nil {
		return err
	}
	if c.options.MemberImage != "" {
		c.say("building the member program")
		if c.images, err = buildMemberImages(ctx, c.options.MemberImage, c.home.scratch()); err != nil {
			return err
		}
	}
	if exists {
		c.say("reusing the cluster %s", c.options.Name)
	} else if err := c.create(ctx); err != nil {
		return err
	}
	if err := c.connect(ctx); err != nil {
		return err
	}
	if err := c.equip(ctx); err != nil {
		return err
	}
	c.say("Kubernetes %s is ready", c.version)
	return nil
}

func (c *cluster) create(ctx context.Context) error {
	// Building the member took a while, and a failed creation deletes whatever has the name.
	if names, err := c.provider.List(); err != nil {
		return explain(err)
	} else if slices.Contains(names, c.options.Name) {
		return notOurs(c.options.Name)
	}
	c.made = true
	c.say("creating the cluster %s from %s", c.options.Name, c.options.NodeImage)
	config := &v1alpha4.Cluster{
		KubeadmConfigPatches: []string{controlPlane},
		Nodes: []v1alpha4.Node{{
			Role: v1alpha4.ControlPlaneRole, Image: c.options.NodeImage,
			ExtraMounts: []v1alpha4.Mount{{HostPath: c.home.shared(), ContainerPath: membernode.Mount}},
		}},
	}
	created := make(chan error, 1)
	go func() {
		created <- c.provider.Create(c.options.Name, kindcluster.CreateWithV1Alpha4Config(config),
			kindcluster.CreateWithKubeconfigPath(c.home.kubeconfig()), kindcluster.CreateWithRetain(true))
	}()
	// Create takes no context, but it fails once its node is gone. The node may not be there yet.
	for {
		select {
		case err := <-created:
			if err = errors.Join(ctx.Err(), explain(err)); err != nil {
				return fmt.Errorf("creating the kind cluster: %w", err)
			}
			return nil
		case <-time.After(250 * time.Millisecond):
			if ctx.Err() != nil {
				_ = c.provider.Delete(c.options.Name, c.home.kubeconfig()) // stop tries again, and reports
			}
		}
	}
}

func (c *cluster) connect(ctx context.Context) error {
	nodes, err := c.provider.ListNodes(c.options.Name)
	if err != nil {
		return explain(err)
	}
	if len(nodes) != 1 {
		return notOurs(c.options.Name)
	}
	if _, err := (node{nodes[0]}).run(ctx, "true"); err != nil {
		return fmt.Errorf("the node of the kind cluster %s is not running: %w", c.options.Name, err)
	}
	if mark, _ := (node{nodes[0]}).run(ctx, "cat", path.Join(membernode.Mount, markFile)); !bytes.Equal(mark, c.home.mark) {
		return errors.Join(ctx.Err(), notOurs(c.options.Name))
	}
	c.node = node{nodes[0]}

	version, err := c.node.run(ctx, "cat", "/kind/version")
	if err != nil {
		return err
	}
	c.version = strings.TrimPrefix(strings.TrimSpace(string(version)), "v")
	if want := c.options.Kubernetes; want != "" && !strings.HasPrefix(c.version+".", want+".") {
		return fmt.Errorf("the node has Kubernetes %s, not %s", c.version, want)
	}

	config, err := c.config()
	if err != nil {
		return err
	}
	var errs [5]error
	c.url, errs[0] = url.Parse(config.Host)
	c.transport, errs[1] = rest.TransportFor(config)
	c.api, errs[2] = live.NewAPI(config)
	c.client, errs[3] = kubernetes.NewForConfig(config)
	c.chaos, errs[4] = chaosmesh.NewClient(config)
	return errors.Join(errs[:]...)
}

func (c *cluster) config() (*rest.Config, error) {
	kubeconfig, err := os.ReadFile(c.home.kubeconfig())
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.DisableCompression, config.WarningHandler = -1, true, rest.NoWarnings{}
	return config, nil
}

// tune waits until the system's pods have started, because a restart of the runtime can leave a starting one frozen.
func (c *cluster) tune(ctx context.Context) error {
	if err := await.Until(ctx, componentPatience, "the system's pods to start", func(ctx context.Context) error {
		pods, err := c.client.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Pending"})
		if err == nil && len(pods.Items) > 0 {
			return fmt.Errorf("%s is pending", pods.Items[0].Name)
		}
		return err
	}); err != nil {
		return err
	}
	return c.node.tune(ctx, c.version, c.images != nil)
}

// equip may be repeated: a reused cluster keeps what it has, and recovers from a run that was cut short.
func (c *cluster) equip(ctx context.Context) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	if err := c.startAPI(ctx); err != nil {
		return err
	}
	if err := c.node.start(ctx, controllerManager); err != nil {
		return err
	}
	loading, loadCtx := errgroup.WithContext(ctx)
	for _, archive := range c.archives {
		loading.Go(func() error { return c.node.loadFile(loadCtx, archive) })
	}
	if c.images != nil {
		loading.Go(func() error { return c.images.load(loadCtx, c.node) })
	}
	if err := loading.Wait(); err != nil {
		return err
	}
	if installed, err := c.chaos.Installed(ctx); err != nil {
		return err
	} else if !installed {
		c.say("installing Chaos Mesh")
		if err := c.chart.Install(ctx, c.home.kubeconfig(), c.home.scratch()); err != nil {
			return err
		}
	}
	if err := errors.Join(c.allowGrowth(ctx), live.Install(ctx, config, c.options.Install)); err != nil {
		return err
	}
	if err := c.tune(ctx); err != nil {
		return err
	}
	// The garbage collector looks for new kinds when it starts, and then only twice a minute.
	if err := c.node.stop(ctx, controllerManager); err != nil {
		return err
	}
	if err := c.startControllers(ctx); err != nil {
		return err
	}
	if err := c.chaos.AwaitServing(ctx); err != nil {
		return err
	}
	c.feed, err = live.Watch(ctx, config)
	return err
}
