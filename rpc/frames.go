package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
)

// maxFrame is far above any request: the large messages all go the other way.
const maxFrame = 64 << 20

// A framingError is input that is no frame. Reading can go on after it.
type framingError string

func (e framingError) Error() string { return string(e) }

var (
	// Not anchored at the start, so that what is left of a body whose length
	// was wrong does not take the next frame with it.
	lengthHeader = regexp.MustCompile(`(?i)content-length:\s*(\S*)\s*$`)
	otherHeader  = regexp.MustCompile(`^\s*[\w-]+:`)
)

// A frameReader splits its input at Content-Length headers.
type frameReader struct {
	in *bufio.Reader
	// lost is set from a framing error until the next frame, so that one piece
	// of garbage gets one answer.
	lost bool
}

// next returns a frame's body, a [framingError], or the input's error.
func (r *frameReader) next() ([]byte, error) {
	length, inHeader := -1, false
	for {
		line, err := r.line()
		if err != nil {
			return nil, err
		}
		problem, blank := framingError(""), len(bytes.TrimSpace(line)) == 0
		switch match := lengthHeader.FindSubmatch(line); {
		case match != nil:
			length, inHeader, r.lost = -1, true, false
			if n, err := strconv.Atoi(string(match[1])); err != nil || n < 0 || n > maxFrame {
				problem = framingError(fmt.Sprintf("Content-Length must be from 0 to %d, not %.40q", maxFrame, match[1]))
			} else {
				length = n
			}
		case blank && length >= 0:
			return r.body(length)
		case blank && inHeader:
			problem = "the header has no Content-Length"
		case otherHeader.Match(line):
			inHeader = true
		case !blank:
			problem = framingError(fmt.Sprintf("expected a Content-Length header, found %.40q", line))
		}
		if problem != "" && !r.lost {
			r.lost = true
			return nil, problem
		}
	}
}

// line returns the end of the next line, however long that is.
func (r *frameReader) line() ([]byte, error) {
	const kept = 256
	var tail []byte
	for {
		piece, err := r.in.ReadSlice('\n')
		tail = append(tail[max(len(tail)-kept, 0):], piece...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return tail, err
		}
	}
}

// body allocates as the bytes come, not as the header promises.
func (r *frameReader) body(length int) ([]byte, error) {
	var body bytes.Buffer
	_, err := io.CopyN(&body, r.in, int64(length))
	return body.Bytes(), err
}
