package chunks

import (
	"errors"
	"io"
)

// Without an index, reads start small after each skip, and grow while the file
// is read in sequence.
const (
	minRead = 1 << 10
	maxRead = 256 << 10
	// Reading through a span this short is quicker than another call.
	minSkip = 4 << 10
)

var errShrank = errors.New("the file became shorter while it was read")

func readAt(r io.ReaderAt, to []byte, offset int64) error {
	n, err := r.ReadAt(to, offset)
	switch {
	case n == len(to):
		return nil
	case err == io.EOF:
		return errShrank
	}
	return err
}

// A window reads a file forwards through a buffer.
type window struct {
	reader io.ReaderAt
	size   int64
	// spans are what lies ahead and need not be read, if indexed is set.
	spans   []span
	indexed bool

	buffer []byte
	start  int64
	ahead  int64
}

// bytes returns a range within the file. It is valid until the next call.
func (w *window) bytes(offset, length int64) ([]byte, error) {
	if offset < w.start || offset+length > w.start+int64(len(w.buffer)) {
		size := min(max(length, w.readAhead(offset, length)), w.size-offset)
		if int64(cap(w.buffer)) < size {
			w.buffer = make([]byte, size)
		}
		w.buffer, w.start = w.buffer[:size], offset
		if err := readAt(w.reader, w.buffer, offset); err != nil {
			w.buffer = nil
			return nil, err
		}
	}
	return w.buffer[offset-w.start:][:length], nil
}

func (w *window) readAhead(offset, length int64) int64 {
	if !w.indexed {
		if offset > w.start+int64(len(w.buffer))+minSkip {
			w.ahead = 0
		}
		w.ahead = min(max(2*w.ahead, minRead), maxRead)
		return w.ahead
	}
	for len(w.spans) > 0 && (w.spans[0].start < offset+length || w.spans[0].end-w.spans[0].start < minSkip) {
		w.spans = w.spans[1:]
	}
	if len(w.spans) == 0 {
		return maxRead
	}
	return min(w.spans[0].start-offset, maxRead)
}

// blankFrom reports whether the file has only zeros from an offset on, and more
// of them than a check could end with. A power cut can leave that.
func (w *window) blankFrom(offset int64) bool {
	for offset = max(0, min(offset, w.size-checkSize)); offset < w.size; offset += maxRead {
		part, err := w.bytes(offset, min(maxRead, w.size-offset))
		if err != nil {
			return false
		}
		for _, b := range part {
			if b != 0 {
				return false
			}
		}
	}
	return true
}
