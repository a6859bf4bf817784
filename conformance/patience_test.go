package conformance_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// onRealClock runs scenarios of the catalog with the timeouts and the pace of real time.
// A bubble spares the test the wait.
func onRealClock(t *testing.T, file string, operator conformance.Operator, only string) (results []reports.Run) {
	t.Helper()
	g := NewWithT(t)
	loaded, err := target.Load(file)
	g.Expect(err).NotTo(HaveOccurred())
	cluster, err := memory.New(loaded.Manifests.ClusterWide)
	g.Expect(err).NotTo(HaveOccurred())
	runner, err := conformance.NewRunner(conformance.Options{Target: loaded, Cluster: cluster, Operator: operator})
	g.Expect(err).NotTo(HaveOccurred())
	catalog, err := scenarios.Catalog()
	g.Expect(err).NotTo(HaveOccurred())
	for _, scenario := range catalog {
		if only == scenario.Name || only == "" && len(loaded.Lacks(scenario)) == 0 {
			synctest.Test(t, func(*testing.T) {
				results = append(results, runner.Run(context.Background(), conformance.Job{Scenario: scenario, Seed: 1}))
				time.Sleep(time.Minute)
			})
		}
	}
	return results
}

func TestSlowIsNotWrongInRealTime(t *testing.T) {
	for _, operator := range []habits{{poll: 30 * time.Second}, {poll: time.Minute, sleep: time.Minute}} {
		for _, result := range onRealClock(t, ordersWith(t), operator.run, "") {
			NewWithT(t).Expect(result.Verdict).To(Equal(reports.Pass), result.String())
		}
	}
}

// blocksOnAPod waits that long, once, for a member that has gone down, and misses its return.
func blocksOnAPod(length time.Duration) conformance.Operator {
	var wasReady, blocked bool
	return habits{before: func(p pass) error {
		isReady := p.set.Status.ReadyReplicas == 3
		if wasReady = wasReady || isReady; !wasReady || isReady || blocked {
			return nil
		}
		blocked = true
		defer pause(p, length)
		return errors.Join(p.report(false), errors.New("the pod did not come"))
	}}.run
}

func TestALongWaitForAPodIsNotWrongInRealTime(t *testing.T) {
	g := NewWithT(t)
	slow := onRealClock(t, ordersWith(t), blocksOnAPod(10*time.Minute), "member-down")[0]
	g.Expect(slow.Verdict).To(Equal(reports.Pass), slow.String())
	stuck := onRealClock(t, ordersWith(t), blocksOnAPod(time.Hour), "member-down")[0]
	g.Expect(stuck.Violations).To(ConsistOf(HaveField("Invariant", "converges")))
}

func TestAnOperatorThatNeverBeginsFailsEarlyInRealTime(t *testing.T) {
	idle := habits{before: func(pass) error { return errors.New("it does nothing") }}
	result := onRealClock(t, ordersWith(t), idle.run, "scale-up")[0]
	NewWithT(t).Expect(result).To(And(HaveField("Verdict", reports.Fail), HaveField("Seconds", BeNumerically("<", 240))))
}

func TestAPromptOperatorIsNotKeptWaiting(t *testing.T) {
	for _, result := range onRealClock(t, ordersWith(t), habits{}.run, "member-down") {
		NewWithT(t).Expect(result).To(And(HaveField("Verdict", reports.Pass), HaveField("Seconds", BeNumerically("<", 20))))
	}
}

func TestASettleThatTheTargetSetsIsAPromise(t *testing.T) {
	results := onRealClock(t, ordersWith(t, "timeouts: {settle: 8s}"), habits{poll: 30 * time.Second}.run, "scale-up")
	NewWithT(t).Expect(results[0].Violations).To(ConsistOf(And(
		HaveField("Invariant", "converges"), HaveField("Message", ContainSubstring("timeouts.settle is 8s")))))
}

// annotates changes the pod template once, when the first members have been ready for a while, or else after a restart.
func annotates(after time.Duration, afterRestart func() bool) conformance.Operator {
	return func(ctx context.Context, env conformance.Env) error {
		var (
			readyAt   time.Time
			restarted *bool
		)
		return habits{before: func(p pass) error {
			if restarted == nil {
				restarted = new(p.set.UID != "" && afterRestart())
			}
			if readyAt.IsZero() && p.set.Status.ReadyReplicas == 3 {
				readyAt = time.Now()
			}
			due := *restarted || after > 0 && !readyAt.IsZero() && time.Since(readyAt) > after
			if !due || p.set.Spec.Template.Annotations != nil {
				return nil
			}
			p.set.Spec.Template.Annotations = map[string]string{"bootstrapped": "true"}
			return errors.Join(p.Update(p, p.set), p.Get(p, client.ObjectKeyFromObject(p.set), p.set))
		}}.run(ctx, env)
	}
}

func TestLateWorkIsConfirmedWithPatientTimeouts(t *testing.T) {
	g, never := NewWithT(t), func() bool { return false }
	restarts := ConsistOf(HaveField("Invariant", "no-unrequested-destruction"))

	late := annotates(3*time.Second, never)
	g.Expect(onRealClock(t, ordersWith(t), late, "at-rest")[0].Verdict).To(Equal(reports.Pass))
	g.Expect(onRealClock(t, ordersWith(t, "timeouts: {quiet: 1s}"), late, "at-rest")[0].Violations).To(
		ConsistOf(HaveField("Message", ContainSubstring("timeouts.quiet is 1s"))))

	g.Expect(onRealClock(t, ordersWith(t), annotates(0, func() bool { return true }), "at-rest")[0].Violations).
		To(restarts)
	var seen atomic.Bool
	onlyOnce := annotates(0, func() bool { return !seen.Swap(true) })
	g.Expect(onRealClock(t, ordersWith(t), onlyOnce, "at-rest")[0].Violations).To(restarts)
}
