package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

type replayFlags struct{ batchFlags }

func replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay RUN_DIR",
		Short: "Run a recorded run again",
		Long: `Run a recorded run again, and say whether its violations came back and where the traces first part.
The operator, the cluster, the clock and the seed are the recorded ones, unless a flag gives another.`,
		Example: `  seatrial replay reports/out/runs/reverse-scale-down-1
  seatrial replay reports/out/runs/reverse-scale-down-1 --cluster envtest`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	f.subject.addFlags(cmd.Flags())
	f.clusterFlags.addFlags(cmd.Flags())
	f.addClockFlag(cmd.Flags())
	for _, name := range []string{"target", "cluster"} {
		cmd.Flags().Lookup(name).DefValue = ""
	}
	cmd.Flags().StringVar(&f.out, "out", "", "keep the new run's report and files in this folder")
	return cmd
}

func (f *replayFlags) run(cmd *cobra.Command, args []string) error {
	dir := args[0]
	o, err := loadOrigin(dir)
	if err != nil {
		return err
	}
	recorded, err := readRecorded(filepath.Join(dir, store.Trace))
	// The simulator's default has changed, so a run that names no version gets that of its trace.
	if o.Cluster == onSim {
		o.Kubernetes = cmp.Or(o.Kubernetes, recorded.kubernetes)
	}
	f.fillIn(o, cmd.Flags())
	// Another operator or cluster may not allow the recorded clock.
	if f.Target == o.Target && f.Cluster == o.Cluster {
		f.clock = cmp.Or(f.clock, recorded.clock)
	}
	scenario, scenarioErr := scenarios.Load(filepath.Join(dir, store.Scenario))
	if f.out == "" {
		var tempErr error
		if f.out, tempErr = os.MkdirTemp("", "seatrial-replay-"); tempErr != nil {
			return tempErr
		}
		defer os.RemoveAll(f.out)
	}
	b, batchErr := newBatch(cmd, f.batchFlags)
	if err := errors.Join(batchErr, scenarioErr, err); err != nil {
		return err
	}
	out := f.out
	if sameFolder(out, filepath.Join(dir, "..", "..")) {
		return fmt.Errorf("--out %s: the replay would overwrite the recorded run and its report; name another folder", out)
	}
	job := conformance.Job{Scenario: scenario, Seed: o.Seed, Out: out}
	release, err := b.prepare(store.Due{Run: foldersOf(job)})
	if err != nil {
		return err
	}
	defer release()

	w := cmd.OutOrStdout()
	terminal := newTerminal(w, out, 1)
	terminal.begin(b, 1, o.Seed)
	report := b.run([]conformance.Job{job}, func(run reports.Run) {
		terminal.print(run)
		compareViolations(w, recorded.result, run)
		if replayed, err := os.ReadFile(filepath.Join(out, run.Dir, store.Trace)); err == nil && len(recorded.lines) > 0 {
			compareTraces(w, recorded.lines, replayed, b.virtual() && recorded.clock == b.clock)
		}
	})
	if was, is := seriesOf(recorded.kubernetes), seriesOf(report.Kubernetes); was != is && was != "" && is != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: the run was recorded on Kubernetes %s, and replayed on %s\n", was, is)
	}
	if err := report.Save(out); err != nil {
		return err
	}
	return exitWith(cmd, report)
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// fillIn takes from the record what no flag gives.
func (f *replayFlags) fillIn(o origin, flags *pflag.FlagSet) {
	if !flags.Changed("target") {
		f.Target = o.Target
		if !flags.Changed("bug") {
			f.Bug = o.Bug
		}
	}
	if !flags.Changed("cluster") {
		f.Cluster = o.Cluster
	}
	// Another cluster may not have the recorded version, or the choice of controllers.
	if f.Cluster == o.Cluster {
		f.Kubernetes, f.Controllers = cmp.Or(f.Kubernetes, o.Kubernetes), cmp.Or(f.Controllers, o.Controllers)
	}
}

// recording is a stored trace, and the verdict on it. That of a run that never began is empty.
type recording struct {
	lines      []byte
	kubernetes string
	clock      reports.Clock
	result     reports.Run
}

func readRecorded(path string) (recording, error) {
	t, err := trace.Load(path)
	if t == nil || err != nil {
		return recording{}, err
	}
	lines, err := os.ReadFile(path)
	clock := reports.RealClock
	if t.Header.Virtual {
		clock = reports.VirtualClock
	}
	return recording{lines: lines, kubernetes: t.Header.Kubernetes, clock: clock, result: conformance.Judge(t)}, err
}

func compareViolations(w io.Writer, was, is reports.Run) {
	for _, v := range was.Violations {
		outcome := "did not come back"
		if is.Violates(v.Invariant) {
			outcome = "came back"
		}
		fmt.Fprintf(w, "The violation of %s %s.\n", v.Invariant, outcome)
	}
}

func compareTraces(w io.Writer, recorded, replayed []byte, virtual bool) {
	same := 0
	for same < min(len(recorded), len(replayed)) && recorded[same] == replayed[same] {
		same++
	}
	switch line := 1 + bytes.Count(recorded[:same], []byte("\n")); {
	case bytes.Equal(recorded, replayed):
		fmt.Fprintln(w, "The trace is the same, byte for byte.")
	case virtual:
		fmt.Fprintf(w, "The traces first part at line %d.\n", line)
	default:
		fmt.Fprintf(w, "The traces first part at line %d, as they do in real time.\n", line)
	}
}
