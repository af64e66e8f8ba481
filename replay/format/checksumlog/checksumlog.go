// Package checksumlog reads the checksums that a game prints, as CSV, TSV, JSON
// or free text. docs/logs.md describes what is recognised.
//
// This package knows no other format, and never compares one log with another.
package checksumlog

import (
	"io"

	"github.com/replayd/replayd/internal/checklog"
	"github.com/replayd/replayd/internal/textfile"
	"github.com/replayd/replayd/replay"
)

// Options say how to read a log; the zero value recognises common shapes. Its
// fields are Pattern, Step, Checksums, Radix, StepRadix, Match and MaxRollback.
type Options = checklog.Options

// Read returns a log's checksums, from its start, in any encoding that editors
// and shells save text in. A log has no inputs, so there is nothing to run. An
// error in a line is a *format.Error.
func Read(r io.ReadSeeker, options Options) (checksums replay.Timeline, warnings []string, err error) {
	if err := options.Validate(); err != nil {
		return checksums, nil, err
	}
	result, err := checklog.Read(checklog.Source{Open: func() (io.Reader, error) {
		if _, err := r.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		return textfile.NewReader(r)
	}}, options, nil)
	if err != nil {
		return checksums, nil, err
	}
	return result.Log.Recording.Checksums(), result.Log.Warnings, nil
}
