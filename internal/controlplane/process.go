package controlplane

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/child"
)

// launcherScript stands between envtest and a binary, because envtest gives no
// hold on its processes: it can neither abandon a start nor kill at once, and
// leaves them running if this process is killed.
//
// envtest starts the script as the leader of a new group. In place of standard
// output it gets the reading end of a pipe, the leash, and the group is killed
// when the other end closes. The binary inherits no environment, so that
// no ETCD_* or proxy setting changes it. envtest also calls it with --help, to
// look for flags that we set anyway or that are long gone.
const launcherScript = `#!/bin/sh
[ "$1" = --help ] && exit 0
exec 3<&1 1>&2
{ read -r _ <&3; kill -s KILL -- -$$; } >/dev/null 2>&1 &
cd %s && exec /usr/bin/env -i ` + lazyCollection + ` %s "$@" 3<&-
`

// lazyCollection trades memory for processor time, which is what runs side by side compete for.
const lazyCollection = "GOGC=300"

// process is etcd or kube-apiserver, over any number of starts.
type process struct {
	name     string
	launcher string

	log    *child.Tail
	leash  *os.File
	server server
	// silent is closed when the process's output ends, which is when it is gone.
	silent chan struct{}
}

// server is envtest's Etcd or APIServer.
type server interface {
	Start() error
	Stop() error
}

func newProcess(binary, dir string) (*process, error) {
	name := filepath.Base(binary)
	p := &process{name: name, launcher: filepath.Join(dir, name)}
	// A fork during the write would inherit the open file, and running it would fail as "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return p, os.WriteFile(p.launcher,
		fmt.Appendf(nil, launcherScript, shellescape.Quote(dir), shellescape.Quote(binary)), 0o700)
}

// start runs s, whose Out and Err fields are given. After an error nothing is left running.
func (p *process) start(ctx context.Context, s server, stdout, stderr *io.Writer) error {
	collar, leash, err := os.Pipe()
	if err != nil {
		return err
	}
	defer collar.Close()
	output, input, err := os.Pipe()
	if err != nil {
		_ = leash.Close()
		return err
	}
	log, silent := &child.Tail{}, make(chan struct{})
	go func() {
		defer close(silent)
		defer output.Close()
		_, _ = io.Copy(log, output)
	}()
	p.log, p.leash, p.server, p.silent = log, leash, s, silent

	*stdout, *stderr = collar, input
	keep := context.AfterFunc(ctx, func() { _ = leash.Close() })
	err = s.Start()
	_ = input.Close()
	if keep() && err == nil {
		return nil
	}
	p.kill()
	return p.failure(ctx, err)
}

// kill returns once the process is gone.
func (p *process) kill() {
	if p.leash == nil {
		return
	}
	_ = p.leash.Close()
	p.leash = nil
	<-p.silent
	_ = p.server.Stop() // only waits until it is reaped, and may complain that it is dead already
}

func (p *process) failure(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("starting %s: %w", p.name, ctx.Err())
	}
	if strings.Contains(cause.Error(), "stopped unexpectedly") { // envtest calls this a timeout
		return fmt.Errorf("%s exited while starting; its log ends:%s", p.name, p.log)
	}
	return fmt.Errorf("%s did not start: %w; its log ends:%s", p.name, cause, p.log)
}
