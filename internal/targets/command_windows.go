package targets

import (
	"os/exec"
	"strconv"

	"golang.org/x/sys/windows"
)

// On Windows a backslash is part of a path, not an escape.
func splitCommand(line string) ([]string, error) { return windows.DecomposeCommandLine(line) }

func joinCommand(words []string) string { return windows.ComposeCommandLine(words) }

// runWithChildren runs a command, which ends with all its children if it is cancelled.
func runWithChildren(command *exec.Cmd) error {
	command.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
	}
	return command.Run()
}
