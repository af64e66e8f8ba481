package chunks

import (
	"errors"
	"io"
	"slices"
	"sync"
)

// Reads start small after each skip, and grow while the file
// is read in sequence.
const (
	minRead = 1 << 10
	maxRead = 256 << 10
	// Reading through a span this short is quicker than another call.
	minSkip = 4 << 10

	maxPrefetch = 32 << 20
	prefetchers = 32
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
	// pieces lie ahead, in order, and have been read already.
	pieces []piece

	current piece
	// buffer is reused for what is not in a piece.
	buffer []byte
	ahead  int64
}

// A piece is some bytes of the file.
type piece struct {
	start int64
	data  []byte
}

func (p piece) end() int64 { return p.start + int64(len(p.data)) }

func (p piece) has(offset, length int64) bool { return offset >= p.start && offset+length <= p.end() }

// bytes returns a range within the file. It is valid until the next call.
func (w *window) bytes(offset, length int64) ([]byte, error) {
	if !w.current.has(offset, length) {
		if err := w.moveTo(offset, length); err != nil {
			return nil, err
		}
	}
	return w.current.data[offset-w.current.start:][:length], nil
}

func (w *window) moveTo(offset, length int64) error {
	for len(w.pieces) > 0 && w.pieces[0].end() <= offset {
		w.pieces = w.pieces[1:]
	}
	if len(w.pieces) > 0 && w.pieces[0].has(offset, length) {
		w.current = w.pieces[0]
		return nil
	}
	if offset > w.current.end()+minSkip {
		w.ahead = 0
	}
	w.ahead = min(max(2*w.ahead, minRead), maxRead)
	size := min(max(length, w.ahead), w.size-offset)
	if int64(cap(w.buffer)) < size {
		w.buffer = make([]byte, size)
	}
	w.current = piece{offset, w.buffer[:size]}
	err := readAt(w.reader, w.current.data, offset)
	if err != nil {
		w.current = piece{}
	}
	return err
}

// prefetch reads what lies between the spans, from an offset on. It has many
// reads under way at once, since on a cold disk each is mostly waiting.
func (w *window) prefetch(from int64, spans []span) {
	var gaps []span
	total := int64(0)
	for _, s := range spans {
		if s.end-s.start < minSkip || s.start < from {
			continue
		}
		if size := s.start - from; size <= maxRead && total+size <= maxPrefetch {
			gaps, total = append(gaps, span{from, s.start}), total+size
		}
		from = s.end
	}
	all := make([]byte, total)
	w.pieces = make([]piece, len(gaps))
	for i, gap := range gaps {
		w.pieces[i], all = piece{gap.start, all[:gap.end-gap.start]}, all[gap.end-gap.start:]
	}
	var readers sync.WaitGroup
	for share := range slices.Chunk(w.pieces, len(gaps)/prefetchers+1) {
		readers.Go(func() {
			for i, p := range share {
				if readAt(w.reader, p.data, p.start) != nil {
					share[i].data = nil // The walk will try again, and report it.
				}
			}
		})
	}
	readers.Wait()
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
