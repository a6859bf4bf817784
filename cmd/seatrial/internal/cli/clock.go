package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
)

func (f *batchFlags) addClockFlag(flags *pflag.FlagSet) {
	flags.StringVar((*string)(&f.clock), "clock", "",
		"virtual or real (default: virtual wherever the operator and the cluster allow it)")
}

// chooseClock fills in the default. function is nil unless the operator can run in this process.
func (f *batchFlags) chooseClock(t *target.Target, function conformance.Operator) (err error) {
	wanted := f.clock
	switch {
	case f.Cluster != onSim && wanted == reports.VirtualClock:
		return fmt.Errorf("--clock virtual is for --cluster sim; %s runs in real time", f.Cluster)
	case f.Cluster != onSim && wanted == "":
		wanted = reports.RealClock
	}
	if f.clock, err = conformance.ChooseClock(wanted, t, function); err != nil && wanted != "" {
		return fmt.Errorf("--clock: %w", err)
	}
	return err
}

// virtual reports whether the runs are simulated, in worker processes.
func (f *batchFlags) virtual() bool { return f.clock == reports.VirtualClock }
