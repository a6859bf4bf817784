package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

//nolint:gochecknoinits // only so does every program that holds the harness work as the shim, a user's test binary too
func init() {
	if len(os.Args) == 3 && os.Args[0] == shimName {
		fmt.Fprintln(os.Stderr, shimName+":", shim(os.Args[1], os.Args[2]))
		os.Exit(1)
	}
}

// shim serves the harness, whose namespaces it is told, until one of them ends.
func shim(theirMounts, theirNetwork string) error {
	const firstExtraFile = 3
	harness, err := unixConn(firstExtraFile)
	if err != nil {
		return err
	}
	own, unready := namespaces()
	if unready == nil && (own[0] == theirMounts || own[1] == theirNetwork) {
		unready = errors.New("the shim is still in the harness's namespaces")
	}
	if unready == nil {
		unready = errors.Join(detachMounts(), raiseLoopback())
	}
	buffer := make([]byte, maxMessage)
	for {
		n, err := harness.Read(buffer)
		if err != nil {
			return err
		}
		var o command
		var socket *os.File
		var program *exec.Cmd
		switch err = errors.Join(unready, json.Unmarshal(buffer[:n], &o)); {
		case err != nil:
		case o.Listen != "":
			socket, err = fileOf(net.Listen("tcp", o.Listen))
		case o.ListenPacket != "":
			socket, err = fileOf(net.ListenPacket("udp", o.ListenPacket))
		case o.Dial != "":
			socket, err = fileOf(net.DialTimeout("tcp", o.Dial, 10*time.Second))
		case o.Run != nil:
			program, err = start(o.Run)
		}
		if err := send(harness, socket, err); err != nil {
			return err
		}
		if program != nil {
			go endWith(program)
		}
	}
}

func fileOf(socket interface{ Close() error }, err error) (*os.File, error) {
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return socket.(interface{ File() (*os.File, error) }).File() //nolint:forcetypeassert // TCP and UDP sockets have it
}

func send(harness *net.UnixConn, socket *os.File, problem error) error {
	var r reply
	if problem != nil {
		r.Problem = problem.Error()
		r.Errno, _ = errors.AsType[syscall.Errno](problem)
	}
	var rights []byte
	if socket != nil {
		defer socket.Close()
		rights = syscall.UnixRights(int(socket.Fd()))
	}
	message, _ := json.Marshal(r) // it always encodes
	_, _, err := harness.WriteMsgUnix(message, rights, nil)
	return err
}

func start(program *Program) (*exec.Cmd, error) {
	if err := mountFiles(program.Files, program.Keep); err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: program.Path, Args: program.Args, Env: program.Env, Dir: program.Dir,
		Stdout: os.Stdout, Stderr: os.Stderr}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return cmd, nil
}

// endWith reports a signal as a shell does.
func endWith(program *exec.Cmd) {
	_ = program.Wait() // the state says the same
	if status, ok := program.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(program.ProcessState.ExitCode())
}
