package plan

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/reference/api"
)

const remoteTimeout = time.Second

// infrastructure asks for the remote cluster, and fills it once it is installed.
func (p *planner) infrastructure() {
	switch {
	case p.Infrastructure == nil:
		p.waitFor("the installer")
		p.do(Create, infrastructure(p.DB))
	case p.Infrastructure.Status.Phase != api.Installed:
		p.waitFor("the installer")
	case p.Status.Remote == "":
		p.waitFor("the remote cluster to take its machine sets")
		p.do(ProvisionRemote, p.DB)
	}
}

// remoteSets selects only this Database's. Others share the remote namespace.
func remoteSets(db *api.Database) labels.Selector {
	return labels.SelectorFromSet(labels.Set{api.IncarnationLabel: string(db.UID)})
}

// needsDeleting is false for a set that is on its way out already.
func needsDeleting(set *api.MachineSet) bool { return set.DeletionTimestamp == nil }

// remoteDeadline keeps one silent remote from holding the worker that every Database shares.
func remoteDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, remoteTimeout)
}
