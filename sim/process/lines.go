package process

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxMessageBytes bounds a line of the protocol. It is a variable for tests.
var maxMessageBytes = 512 << 20

var errLineTooLong = errors.New("line too long")

// A lineReader splits a stream into lines, in bounded memory.
type lineReader struct {
	source   *bufio.Reader
	limit    int
	skipping bool // the rest of an overlong line is still to come
}

func newLineReader(source io.Reader, limit int) *lineReader {
	return &lineReader{source: bufio.NewReaderSize(source, 64<<10), limit: limit}
}

// next returns a line without its ending or byte order mark, valid until the
// next call. With errLineTooLong it returns the start of the line, and with any
// other error what there was of an unfinished line.
func (r *lineReader) next() ([]byte, error) {
	for r.skipping {
		_, err := r.source.ReadSlice('\n')
		if r.skipping = err == bufio.ErrBufferFull; err != nil && !r.skipping {
			return nil, err
		}
	}
	// Pieces are joined once at the end: growing one slice would leave several
	// times the limit behind as garbage.
	var pieces [][]byte
	for size := 0; ; {
		piece, err := r.source.ReadSlice('\n')
		if size += len(piece); size > r.limit {
			r.skipping = err == bufio.ErrBufferFull
			return trimLine(append(pieces, piece)[0]), errLineTooLong
		}
		if err == bufio.ErrBufferFull {
			pieces = append(pieces, bytes.Clone(piece))
			continue
		}
		if pieces != nil {
			piece = bytes.Join(append(pieces, piece), nil)
		}
		return trimLine(piece), err
	}
}

func trimLine(line []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\ufeff"))
}
