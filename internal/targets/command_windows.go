package targets

import (
	"os/exec"
	"strconv"

	"golang.org/x/sys/windows"
)

// On Windows a backslash is part of a path, not an escape.
func splitCommand(line string) ([]string, error) { return windows.DecomposeCommandLine(line) }

func joinCommand(words []string) string { return windows.ComposeCommandLine(words) }

func cancelWithChildren(command *exec.Cmd) {
	command.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
	}
}
