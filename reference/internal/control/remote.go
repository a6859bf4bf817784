package control

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// visitRemote makes or removes the Database's remote machine sets, and notes in status when that is done.
func (r *Databases) visitRemote(
	ctx context.Context, db *api.Database, verb plan.Verb, status *api.DatabaseStatus,
) error {
	remote, namespace, err := r.remoteClient(ctx, db)
	if err != nil {
		return err
	}
	ctx, cancel := r.Decide.RemoteDeadline(ctx)
	defer cancel()

	if verb == plan.ProvisionRemote {
		for _, set := range plan.RemoteMachineSets(db, namespace) {
			if err := client.IgnoreAlreadyExists(remote.Create(ctx, set)); err != nil {
				return err
			}
		}
		status.Remote = api.Provisioned
		return nil
	}

	ours := client.MatchingLabelsSelector{Selector: r.Decide.RemoteSets(db)}
	var sets api.MachineSetList
	if err := remote.List(ctx, &sets, client.InNamespace(namespace), ours); err != nil {
		return err
	}
	if len(sets.Items) == 0 {
		status.Remote = api.Cleaned
	}
	if slices.ContainsFunc(sets.Items, func(set api.MachineSet) bool { return r.Decide.NeedsDeleting(&set) }) {
		return remote.DeleteAllOf(ctx, &api.MachineSet{}, client.InNamespace(namespace), ours)
	}
	return nil
}

func (r *Databases) remoteClient(ctx context.Context, db *api.Database) (client.Client, string, error) {
	var secret corev1.Secret
	if err := r.Live.Get(ctx, types.NamespacedName{Namespace: db.Namespace, Name: db.Name + "-kubeconfig"},
		&secret); err != nil {
		return nil, "", err
	}
	kubeconfig, err := clientcmd.NewClientConfigFromBytes(secret.Data["value"])
	if err != nil {
		return nil, "", err
	}
	namespace, _, err := kubeconfig.Namespace()
	if err != nil {
		return nil, "", err
	}
	config, err := kubeconfig.ClientConfig()
	if err != nil {
		return nil, "", err
	}
	if r.Transport != nil {
		config.Transport, config.TLSClientConfig = r.Transport, rest.TLSClientConfig{}
	}
	// Discovery takes no context, so it would escape the deadline.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(api.GroupVersion.WithKind("MachineSet"), meta.RESTScopeNamespace)
	remote, err := client.New(config, client.Options{Scheme: r.Client.Scheme(), Mapper: mapper})
	return remote, namespace, err
}
