package chunks

import (
	"errors"
	"fmt"
	"sync"

	"github.com/replayd/replayd/internal/textfile"
	"github.com/replayd/replayd/replay/format/internal/packing"
)

// A Fetch fills a buffer from an offset in the file, as the file is now. It is
// called from many goroutines.
type Fetch func(to []byte, offset int64) error

// A store loads one file's data chunks, and remembers the last, since states
// are mostly read in order.
type store struct {
	path  string
	fetch Fetch

	mu      sync.Mutex // guards the rest
	last    *dataChunk
	content []byte
}

// A dataChunk is the bytes of some snapshots or states.
type dataChunk struct {
	store          *store
	offset, length int64
	seed, check    uint64
	// body is set if the chunk was read and checked when the file was opened.
	body []byte
	// size is that of its values, by the records.
	size uint64
}

// loader returns a function that fetches one value.
func (d *dataChunk) loader(start, end uint64) func() ([]byte, error) {
	return func() ([]byte, error) {
		content, err := d.content()
		if err != nil {
			return nil, textfile.InFile(d.store.path, err)
		}
		return content[start:end:end], nil
	}
}

func (d *dataChunk) content() ([]byte, error) {
	s := d.store
	s.mu.Lock()
	last, content := s.last, s.content
	s.mu.Unlock()
	if last == d {
		return content, nil
	}
	body, err := d.read()
	if err != nil {
		return nil, err
	}
	if content, err = d.unpack(body); err != nil {
		return nil, explain(d.offset, err)
	}
	if len(content) <= 2*stateBatch {
		s.mu.Lock()
		s.last, s.content = d, content
		s.mu.Unlock()
	}
	return content, nil
}

func (d *dataChunk) read() ([]byte, error) {
	if d.body != nil {
		return d.body, nil
	}
	if uint64(d.length) > packing.Limit() {
		return nil, faultAt(d.offset, packing.LimitError{What: "the chunk"})
	}
	chunk := make([]byte, d.length+checkSize)
	if err := d.store.fetch(chunk, d.offset+headSize); err != nil {
		return nil, faultAt(d.offset, fmt.Errorf("the file can no longer be read as it was opened: %w", err))
	}
	switch body := chunk[:d.length]; {
	case little.Uint64(chunk[d.length:]) != d.check:
		return nil, faultAt(d.offset, errors.New("the file has been replaced since it was opened"))
	case bodyCheck(d.seed, body) != d.check:
		return nil, damageAt(d.offset, badBody)
	default:
		return body, nil
	}
}

func (d *dataChunk) unpack(body []byte) (content []byte, err error) {
	errSize := errors.New("the data chunk does not have the size that its records give")
	err = eachSection(body, func(s section) (err error) {
		switch {
		case s.kind != dataBytes:
			return unknownSection(s.kind)
		case s.size != d.size || content != nil:
			return errSize
		}
		content, err = s.content()
		return err
	})
	if err == nil && uint64(len(content)) != d.size {
		err = errSize
	}
	return content, err
}
