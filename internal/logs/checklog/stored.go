package checklog

import (
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/replayd/replayd/internal/base/limits"
)

// A storedText is where a log's text can be read again, and what it was.
type storedText struct {
	reopen func() (io.ReadCloser, error)
	size   int64
	hash   xxh3.Uint128
}

// ErrChanged is for a log whose lines are wanted after its file has been rewritten.
var ErrChanged = errors.New("the file has changed since it was read; compare it again")

// use gives the text to a function, which need not read it all, and then checks that it is the one that was read.
func (t storedText) use(read func(io.Reader) error) error {
	file, err := t.reopen()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	text := &hashedReader{source: io.LimitReader(file, t.size), hasher: xxh3.New()}
	if err := read(text); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, text); err != nil {
		return err
	}
	if text.size != t.size || text.hasher.Sum128() != t.hash {
		return ErrChanged
	}
	return nil
}

// Text returns all of the file, which must be within the limit on what is held in memory.
func (l *Log) Text() ([]byte, error) {
	if err := limits.CheckWholeFile(l.text.size); err != nil {
		return nil, err
	}
	text := make([]byte, l.text.size)
	err := l.text.use(func(r io.Reader) error {
		if _, err := io.ReadFull(r, text); err != io.ErrUnexpectedEOF && err != io.EOF {
			return err
		}
		return ErrChanged
	})
	if needsCleaning(text) {
		text = new(lineReader).clean(text)
	}
	return text, err
}

// Lines returns those from one to another, both counted from 1 and included, as far as the file has them.
func (l *Log) Lines(from, to int) (lines []string, err error) {
	var reader lineReader
	keep := func(line []byte) error {
		if reader.number > to {
			return errEnough
		}
		for from+len(lines) < reader.number {
			lines = append(lines, "")
		}
		if reader.number >= from {
			lines = append(lines, string(line))
		}
		return nil
	}
	err = l.text.use(func(text io.Reader) error {
		tail, err := reader.each(text, keep)
		reader.number++
		if len(tail) > 0 {
			err = keep(reader.clean(tail))
		}
		if err == errEnough {
			return nil
		}
		return err
	})
	return lines, err
}
