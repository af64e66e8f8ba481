package format

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/replayd/replayd/internal/base/limits"
)

// pipeTimeout is how long a named pipe may have no writer.
var pipeTimeout = 5 * time.Second

// openPath opens a file or a pipe, and nothing that would never end or never open.
func openPath(path string) (*os.File, error) {
	switch info, err := os.Stat(path); {
	case err == nil && info.Mode()&(fs.ModeDir|fs.ModeDevice) != 0:
		return nil, notAFile(path, info)
	case err == nil && info.Mode()&fs.ModeNamedPipe != 0:
		return openPipe(path)
	default:
		return os.Open(path)
	}
}

func openPipe(path string) (*os.File, error) {
	// Only a writer ends the wait to open a pipe.
	timeout := time.AfterFunc(pipeTimeout, func() {
		if writer, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			_ = writer.Close()
		}
	})
	file, err := os.Open(path)
	if !timeout.Stop() && err == nil {
		_ = file.Close()
		return nil, fmt.Errorf("this is a pipe, and nothing opened it for writing within %v; "+
			"start the program that writes to it first", pipeTimeout)
	}
	return file, err
}

// readWhole reads a stream into memory. Its size is 0 if it is not known.
func readWhole(r io.Reader, size int64) ([]byte, error) {
	if size == 0 {
		return limits.ReadWholeFile(r)
	}
	if err := limits.CheckWholeFile(size); err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buffer.ReadFrom(limits.WholeFile.Reader("the file", r))
	return buffer.Bytes(), err
}
