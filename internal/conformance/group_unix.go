//go:build !windows

package conformance

import (
	"os/exec"
	"syscall"
)

func startGroup(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return command.Start()
}

// killGroup also ends what a process that has exited left behind.
func killGroup(command *exec.Cmd, _ <-chan struct{}) {
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	_ = command.Process.Kill()
}
