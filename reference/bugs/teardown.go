package bugs

import (
	"context"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

func teardown() []Bug {
	return from("https://github.com/openshift/cluster-operator/pull/214",
		Bug{
			Name: "undo-infra-first", CaughtBy: "teardown-order",
			Mistake: "Undoes the infrastructure while remote machine sets remain.",
			Replace: func(d *reference.Decisions) { d.MayUndoInfrastructure = func(bool) bool { return true } },
		},
		Bug{
			Name: "delete-only-terminating-sets", CaughtBy: "deletion-finishes",
			Mistake: "Has the deletionTimestamp test the wrong way round.",
			Replace: func(d *reference.Decisions) {
				d.NeedsDeleting = func(set *api.MachineSet) bool { return set.DeletionTimestamp != nil }
			},
		},
		Bug{
			Name: "delete-foreign-sets", CaughtBy: "no-unrequested-destruction",
			Mistake: "Deletes every machine set in the remote namespace.",
			Replace: func(d *reference.Decisions) {
				d.RemoteSets = func(*api.Database) labels.Selector { return labels.Everything() }
			},
		},
		Bug{
			Name: "teardown-during-install", CaughtBy: "no-leftovers",
			Mistake: "Finishes teardown while the installer still runs.",
			Replace: func(d *reference.Decisions) { d.InstallerIsBusy = func(*api.Infrastructure) bool { return false } },
		},
		Bug{
			Name: "wait-for-missing-master", CaughtBy: "deletion-finishes",
			Mistake: "Retries for ever for a master machine set that is gone.",
			Replace: func(d *reference.Decisions) { d.RemoteIsGone = func(*plan.State) bool { return false } },
		},
		Bug{
			Name: "block-on-remote", CaughtBy: "no-starvation",
			Mistake: "Calls the remote cluster with no deadline from its only worker.",
			Replace: func(d *reference.Decisions) { d.RemoteDeadline = context.WithCancel },
		},
	)
}
