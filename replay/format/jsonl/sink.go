package jsonl

import (
	"errors"
	"io"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/internal/lines"
)

// NewSink returns a sink for a [replay.Recorder] or [replay.Writer]. It has a
// buffer of its own and writes only whole lines, so give it the bare file.
func NewSink(w io.Writer) replay.Sink { return &sink{writer: w} }

var errNotOpen = errors.New("the sink has not begun, or is closed")

type sink struct {
	writer  io.Writer
	encoder *lines.Encoder // nil before Begin and after Close
	begun   bool
}

func (s *sink) Begin(header replay.Header) (err error) {
	if s.begun {
		return errors.New("a sink takes only one recording")
	}
	s.encoder, err = lines.NewEncoder(s.writer, header)
	s.begun = err == nil
	return err
}

func (s *sink) Add(record replay.Record) error {
	if s.encoder == nil {
		return errNotOpen
	}
	return s.encoder.Encode(record)
}

func (s *sink) Flush() error {
	if s.encoder == nil {
		return errNotOpen
	}
	return s.encoder.Flush()
}

func (s *sink) Close() error {
	if s.encoder == nil {
		return errNotOpen
	}
	err := s.encoder.Finish()
	s.encoder = nil
	return err
}
