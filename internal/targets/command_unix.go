//go:build !windows

package targets

import (
	"os/exec"
	"regexp"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"
)

func splitCommand(line string) ([]string, error) { return shellquote.Split(line) }

var plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// joinCommand uses quotes, where shellquote.Join would use backslashes that are hard to read.
func joinCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// runWithChildren runs a command, which ends with all its children if it is
// cancelled or we die. What it leaves behind on its own, such as a build server, stays.
func runWithChildren(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		return err
	}
	// The guard's input closes however we die. Without a shell the build runs unguarded.
	guard := exec.Command("/bin/sh", "-c", "read _; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: command.Process.Pid}
	if _, err := guard.StdinPipe(); err == nil && guard.Start() == nil {
		defer func() {
			_ = guard.Process.Kill()
			_ = guard.Wait()
		}()
	}
	return command.Wait()
}
