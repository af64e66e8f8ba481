package rewrite

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replayd/replayd/replay/format"
)

// A Spool is a temporary file for what may not fit in memory, such as the
// keyframes of an hour. It lies beside the output, whose folder is likelier than
// the temporary one to have room.
type Spool struct {
	file *os.File
	end  int64
}

// NewSpool makes one for an output's path.
func NewSpool(output string) (*Spool, error) {
	file, err := os.CreateTemp(filepath.Dir(output), ".replayd-*.tmp")
	if err != nil {
		return nil, inOutput(output, err)
	}
	return &Spool{file: file}, nil
}

// Keep stores bytes until they are wanted, and returns what fetches them.
func (s *Spool) Keep(data []byte) (load func() ([]byte, error), err error) {
	offset, size := s.end, len(data)
	s.end += int64(size)
	_, err = s.file.WriteAt(data, offset)
	return func() ([]byte, error) {
		data := make([]byte, size)
		_, err := s.file.ReadAt(data, offset)
		return data, err
	}, err
}

// Discard removes the file, if it can.
func (s *Spool) Discard() { _, _ = s.file.Close(), os.Remove(s.file.Name()) }

// inOutput names the file that the user asked for, not the temporary one.
func inOutput(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return &format.Error{Path: path, Err: err}
}
