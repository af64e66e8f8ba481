//go:build unix

package process

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// A tree is a child and its descendants: a process group of their own, which
// also keeps the terminal's Ctrl-C away from them.
type tree struct {
	leader *os.Process
	// guard kills the group when lifeline closes, as it does however we die.
	// A parent-death signal is not enough: only Linux has one, and it misses
	// a hung game behind a launcher such as "go run" or "npm start".
	guard    *exec.Cmd
	lifeline *os.File
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := &tree{leader: cmd.Process}
	t.startGuard()
	return t, nil
}

// startGuard may fail, as in a container with no shell. The target runs anyway.
func (t *tree) startGuard() {
	reader, writer, err := os.Pipe()
	if err != nil {
		return
	}
	defer closeAll(reader)
	guard := &exec.Cmd{
		Path:        "/bin/sh",
		Args:        []string{"sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0", "replayd-guard"},
		Env:         []string{},
		Dir:         "/",
		Stdin:       reader,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pgid: t.leader.Pid},
	}
	if guard.Start() != nil {
		closeAll(writer)
		return
	}
	t.guard, t.lifeline = guard, writer
}

// kill ignores errors, which mean that nothing is left to kill. Until release,
// the guard keeps the group's id from being given to another process.
func (t *tree) kill() {
	_ = syscall.Kill(-t.leader.Pid, syscall.SIGKILL)
	_ = t.leader.Kill() // it may have joined another group
}

func (t *tree) release() {
	if t.guard != nil {
		closeAll(t.lifeline)
		_ = t.guard.Wait() // it was killed with the group
	}
}

func describeExit(state *os.ProcessState) (code int, signal, reason string) {
	if state == nil {
		return -1, "", "it exited"
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		signal = cmp.Or(unix.SignalName(status.Signal()), status.Signal().String())
		return -1, signal, fmt.Sprintf("it was ended by %s (%v)", signal, status.Signal())
	}
	return state.ExitCode(), "", fmt.Sprintf("it exited with status %d", state.ExitCode())
}
