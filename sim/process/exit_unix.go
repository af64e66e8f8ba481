//go:build unix

package process

import (
	"cmp"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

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
