package main

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/seatrial/seatrial/reports"
)

// setUpTime is for a job's checkout, caches, build and upload.
const setUpTime = 20 * time.Minute

// job is an entry of a workflow's matrix.
type job struct {
	Cell string `json:"cell"`
	// Cache names the control plane that it needs, if any.
	Cache string `json:"cache"`
	// Minutes is long enough for the cell to be stopped at its own limit first, so that its log is kept.
	Minutes int `json:"minutes"`
}

// plan prints the outputs of a workflow's first job. A cell that cannot run gets its result now and no job, which would
// show as green.
func (n *night) plan(ctx context.Context) error {
	due, err := n.clear()
	if err != nil {
		return err
	}
	jobs := []job{}
	for _, c := range due {
		if lack := n.lacks(ctx, c); lack != nil {
			if err := n.save(c.ended(reports.Skip, lack.Error())); err != nil {
				return err
			}
			continue
		}
		j, limit := job{Cell: c.name}, setUpTime+c.row.Limit+grace
		if c.needsControlPlane() {
			j.Cache, limit = c.row.Needs+"-"+c.variables[kubernetesVariable], limit+fetchLimit
		}
		j.Minutes = int(math.Ceil(limit.Minutes()))
		jobs = append(jobs, j)
	}
	list, err := json.Marshal(jobs)
	if err != nil {
		return err
	}
	n.say("seed=%d\njobs=%s", n.seed, list)
	return ctx.Err()
}
