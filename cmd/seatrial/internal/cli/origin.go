package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/sim/trace"
)

const originFormat = 1

// origin is what replay needs besides the scenario. The trace does not have it, since a verdict must not depend on it.
type origin struct {
	Format int `json:"format"`
	subject
	clusterFlags
	Seed int64 `json:"seed"`
}

func (b *batch) saveOrigin(run reports.Run) error {
	if run.Dir == "" {
		return nil
	}
	o := origin{Format: originFormat, subject: b.subject, clusterFlags: b.clusterFlags, Seed: run.Seed}
	return store.WriteJSON(filepath.Join(b.out, run.Dir, store.Origin), o)
}

func loadOrigin(dir string) (o origin, err error) {
	if err = store.ReadJSON(filepath.Join(dir, store.Origin), "run", originFormat, &o); errors.Is(err, fs.ErrNotExist) {
		// A run that was made from Go has no such file. Its operator is then this folder's, or that of --target.
		if t, traceErr := trace.Load(filepath.Join(dir, store.Trace)); t != nil && traceErr == nil {
			cluster := clusterFlags{Cluster: t.Header.Cluster, Controllers: t.Header.Controllers}
			return origin{subject: subject{Target: targetFile}, clusterFlags: cluster, Seed: t.Header.Seed}, nil
		}
		err = fmt.Errorf("%s: this is not the folder of a run, such as reports/out/runs/scale-up-1: it has no %s",
			dir, store.Origin)
	}
	return o, err
}
