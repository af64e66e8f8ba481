// Package ondisk has what the formats share that leave snapshots and states in their
// file: reading a piece again, and noticing that the file is no longer the same.
package ondisk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/replayd/replayd/internal/base/paths"
)

// EagerBytes is the size up to which a file is read into memory when it is opened. Of a larger
// one only the initial snapshot is, so the recording can be played whatever becomes of the file.
const EagerBytes = 4 << 20

// ErrReplaced is the cause for a piece that is not what it was when the file was opened.
var ErrReplaced = errors.New("the file has been replaced since it was opened; open it again")

var errShrank = errors.New("the file became shorter while it was read; open it again")

// A Fetch fills a buffer from an offset in the file, as the file is now. It is
// called from many goroutines.
type Fetch func(to []byte, offset int64) error

// FetchFrom opens the file for each read, since Windows will not let a file be
// replaced while it is open.
func FetchFrom(path string) Fetch {
	path = paths.Absolute(path)
	return func(to []byte, offset int64) error {
		file, err := os.Open(path)
		if err == nil {
			defer func() { _ = file.Close() }()
			_, err = file.ReadAt(to, offset)
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		switch err {
		case nil:
			return nil
		case io.EOF:
			err = errors.New("it has become shorter")
		}
		return fmt.Errorf("cannot read the rest of the file, which was left on disk when it was opened: %w", err)
	}
}

// ReadAt fills a buffer from a file that is being opened.
func ReadAt(r io.ReaderAt, to []byte, offset int64) error {
	n, err := r.ReadAt(to, offset)
	switch {
	case n == len(to):
		return nil
	case err == io.EOF:
		return errShrank
	}
	return err
}
