package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// markFD is the descriptor that marks a process as a child's descendant, whatever group it has moved to.
const markFD = 9

// watch reads the names of folders until an empty line, which dismisses it, or until its input closes, as that does
// however this process ends. Either way it kills all that have its input as their mark, which only Linux's /proc shows.
const watch = `trap '' TERM HUP INT
group=$1 mark=$2 dismissed=
shift 2
while IFS= read -r folder; do
	[ "$folder" ] || { dismissed=1; break; }
	set -- "$@" "$folder"
done
[ "$dismissed" ] || kill -s KILL -- "-$group"
for _ in 1 2 3 4 5; do
	found=
	for process in /proc/[0-9]*; do
		[ "$process/fd/$mark" -ef /proc/self/fd/0 ] && kill -s KILL "${process#/proc/}" && found=1
	done
	[ "$found" ] || break
done
[ "$dismissed" ] || /bin/rm -rf -- "$@"`

// guard is a shell that cleans up after a child. The parent-death signal alone would miss
// grandchildren, and exists only on Linux. Where no shell can be started, that signal is all there is.
type guard struct {
	mark, input *os.File
	shell       *exec.Cmd
}

// newGuard marks a command that is about to start.
func newGuard(cmd *exec.Cmd) (g *guard, err error) {
	const extra = markFD - 3
	if len(cmd.ExtraFiles) > extra {
		return nil, errors.New("a child can be given no more files")
	}
	g = &guard{}
	if g.mark, g.input, err = unmarkedPipe(); err != nil {
		return nil, err
	}
	files := make([]*os.File, extra+1)
	copy(files, cmd.ExtraFiles)
	files[extra], cmd.ExtraFiles = g.mark, files
	return g, nil
}

// unmarkedPipe has neither end at markFD, where it would make this process one of those to be killed.
func unmarkedPipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err != nil || r.Fd() != markFD && w.Fd() != markFD {
		return r, w, err
	}
	defer r.Close()
	defer w.Close()
	return os.Pipe()
}

func (g *guard) start(group int) {
	shell := exec.Command("/bin/sh", "-c", watch, "guard", strconv.Itoa(group), strconv.Itoa(markFD))
	shell.Stdin, shell.SysProcAttr = g.mark, &syscall.SysProcAttr{Setpgid: true}
	if shell.Start() == nil {
		g.shell = shell
	}
}

func (g *guard) dismiss() {
	fmt.Fprintln(g.input)
	g.input.Close()
	g.mark.Close()
	if g.shell != nil {
		_ = g.shell.Wait() // it has nothing to report
	}
}

// Leaves names a temporary folder of the process, to be removed should this program be killed while that runs.
func (p *Process) Leaves(folder string) {
	if folder != "" && !strings.Contains(folder, "\n") {
		fmt.Fprintln(p.guard.input, folder)
	}
}
