package process

import (
	"fmt"
	"os"
)

func describeExit(state *os.ProcessState) (code int, signal, reason string) {
	if state == nil {
		return -1, "", "it exited"
	}
	code = state.ExitCode()
	if uint32(code) >= 1<<16 { // an exception, known by its hex code
		return code, "", fmt.Sprintf("it exited with status %#x", uint32(code))
	}
	return code, "", fmt.Sprintf("it exited with status %d", code)
}
