package operator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// Lockstep is the Driver that starts a binary from "seatrial build" in virtual time. It serves one run.
type Lockstep struct {
	// Stopping, if set, may take the coverage of each start as that is stopped. It is called from any goroutine.
	Stopping func(take func(withMeta bool) (lockstep.Coverage, error))

	spec   target.Operator
	engine *engine.Engine
	// Each start has its own seed, or it would make the same "random" names and identities as the one before.
	seeds *mathrand.PCG
	// turnLimit is zero for the default.
	turnLimit time.Duration
}

// NewLockstep needs a virtual engine.
func NewLockstep(spec target.Operator, e *engine.Engine, seed int64) *Lockstep {
	return &Lockstep{spec: spec, engine: e, seeds: mathrand.NewPCG(uint64(seed), 0)}
}

// IsLockstep reports whether the target's program came from "seatrial build". It reads the whole file.
func IsLockstep(spec target.Operator) (bool, error) {
	spec, err := spec.Expand(func(string) string { return "" })
	if err != nil || len(spec.Command) == 0 {
		return false, err
	}
	path, err := exec.LookPath(spec.Command[0])
	if err != nil {
		return false, err
	}
	return lockstep.IsBinary(path)
}

// NeedsSockets implements Driver.
func (*Lockstep) NeedsSockets() bool { return false }

// Start implements Driver.
func (l *Lockstep) Start(options StartOptions) (func(), error) {
	root := lockstepRoot()
	if err := os.Mkdir(root, 0o700); err != nil {
		return nil, fmt.Errorf("starting the operator: %w", err)
	}
	stop, err := l.startIn(root, options)
	if err != nil {
		os.RemoveAll(root)
		return nil, fmt.Errorf("starting the operator: %w", err)
	}
	return func() {
		stop()
		os.RemoveAll(root)
	}, nil
}

var disturbances = map[lockstep.Disturbance]trace.Disturbance{
	lockstep.Stuck: trace.Stuck, lockstep.ChildProcess: trace.ChildProcess,
}

func (l *Lockstep) startIn(root string, options StartOptions) (func(), error) {
	cmd, err := lockstepCommand(l.spec, options, root)
	if err != nil {
		return nil, err
	}
	network, output := newLockstepNetwork(options, l.spec.InCluster), &watcher{options: options}
	process, err := lockstep.Start(cmd, lockstep.Options{
		Seed: l.seeds.Uint64(), Root: root, Output: output, Network: network, Wake: l.engine.Wake, Timeout: l.turnLimit,
		Disturbed: func(d lockstep.Disturbance) { options.Disturbed(disturbances[d]) },
		Exited: func(err error) {
			if _, itsOwn := errors.AsType[*exec.ExitError](err); itsOwn || err == nil {
				output.exited(err, l.spec.Dir)
			} else {
				options.Fail(fmt.Errorf("the operator cannot go on in virtual time: %w; see its log", err))
			}
		},
	})
	if err != nil {
		network.close()
		return nil, err
	}
	var site Site
	if options.WebhookCertificate != nil {
		site.Webhooks = func() (net.Conn, error) { return process.Dial(context.Background(), lockstepWebhookPort) }
	}
	options.Placed(site)
	leave := l.engine.Join(process)
	return func() {
		leave()
		if l.Stopping != nil {
			l.Stopping(process.KillWithCoverage)
		}
		process.Kill()
		network.close()
	}, nil
}

// No port is ever taken, so all runs can have the same.
const (
	lockstepWebhookPort = 9443
	lockstepFirstPort   = 31000
)

// lockstepCommand also writes the operator's files under root, which is its home too.
func lockstepCommand(spec target.Operator, options StartOptions, root string) (*exec.Cmd, error) {
	if len(spec.Command) == 0 {
		return nil, errors.New("the target has no operator.command")
	}
	values, err := newValues(options, root)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := writeLockstepFiles(root, options.Namespace, spec.InCluster)
	if err != nil {
		return nil, err
	}
	values["KUBECONFIG"], values[webhookPort] = kubeconfig, strconv.Itoa(lockstepWebhookPort)
	spec, err = spec.Expand(func(name string) string {
		if digit, isPort := strings.CutPrefix(name, "PORT"); isPort {
			n, _ := strconv.Atoi("1" + digit) // 1 for PORT, and 10 to 19 for the others
			return strconv.Itoa(lockstepFirstPort + n)
		}
		return values[name]
	})
	if err != nil {
		return nil, err
	}

	cmd := exec.Command(spec.Command[0], spec.Command[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = lockstepEnvironment(root)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		cmd.Env = append(cmd.Env, name+"="+spec.Env[name])
	}
	cmd.Env = append(cmd.Env, "KUBECONFIG="+kubeconfig)
	if spec.InCluster {
		cmd.Env = append(cmd.Env, "KUBERNETES_SERVICE_HOST="+apiAddress.Addr().String(),
			"KUBERNETES_SERVICE_PORT="+strconv.Itoa(int(apiAddress.Port())))
	}
	return cmd, nil
}
