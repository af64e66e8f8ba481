package conformance

import (
	"os/exec"
	"strconv"
)

func startGroup(command *exec.Cmd) error { return command.Start() }

// killGroup leaves the id of a process that has exited alone, as it may be another's by now.
func killGroup(command *exec.Cmd, exited <-chan struct{}) {
	select {
	case <-exited:
	default:
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
		_ = command.Process.Kill()
	}
}
