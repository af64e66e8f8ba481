//go:build !unix && !windows

package process

import (
	"errors"
	"os"
	"os/exec"
)

// This file lets a game that calls Serve still be built for the browser.

type tree struct{}

func startTree(*exec.Cmd) (*tree, error) { return nil, errors.ErrUnsupported }

func (*tree) kill()    {}
func (*tree) release() {}

func describeExit(*os.ProcessState) (code int, signal, reason string) { return -1, "", "it exited" }

func claimStdout() (stdout *os.File, release func(), err error) {
	stdout, os.Stdout = os.Stdout, os.Stderr
	return stdout, func() { os.Stdout = stdout }, nil
}
