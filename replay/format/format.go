// Package format opens recordings in any format that replayd knows, follows
// them as they change on disk, and writes them. A format is recognised by a
// file's content, never by its name. To link only one, import its subpackage.
//
// This package never steps a simulation, and never watches a file.
package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/textfile"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/fourjs"
	"github.com/replayd/replayd/replay/format/internal/document"
	"github.com/replayd/replayd/replay/format/internal/lines"
	"github.com/replayd/replayd/replay/format/internal/rawjson"
	"github.com/replayd/replayd/replay/format/jsonl"
)

// An Error is a fault in a file. Its fields are Path; Line and Column, from 1;
// Field, a key or a path to one; and Err, the cause. Any but Err may be zero.
type Error = textfile.Error

// ErrUnknown is wrapped by the error for a file that no format recognises.
var ErrUnknown = errors.New("not a recording in any known format")

// A decodeFunc turns a file's text into a recording and its warnings.
type decodeFunc func(text []byte) (*replay.Recording, []string, error)

// A codec is one format.
type codec struct {
	name string
	// looksLike tells people how the format is recognised.
	looksLike string
	recognise func(text []byte) bool
	// newDecoder starts on a file. If the format grows, the decoder may be
	// called again with the same text and more after it.
	newDecoder func() decodeFunc
	grows      bool
	write      func(io.Writer, *replay.Recording) error
}

// codecs are in the order in which they are tried.
var codecs = []codec{{
	name:       "fourjs",
	looksLike:  `a JSON object with "formatVersion" and "adapterName"`,
	recognise:  isFourJS,
	newDecoder: func() decodeFunc { return document.Read },
	write:      fourjs.Write,
}, {
	name:       "jsonl",
	looksLike:  `a first line such as {"replay":1}`,
	recognise:  isJSONL,
	newDecoder: func() decodeFunc { return new(lines.Decoder).Decode },
	grows:      true,
	write:      jsonl.Write,
}}

func detect(text []byte) (codec, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return codec{}, errors.New("the file is empty")
	}
	var tried []string
	for _, c := range codecs {
		if c.recognise(text) {
			return c, nil
		}
		tried = append(tried, fmt.Sprintf("%s (%s)", c.name, c.looksLike))
	}
	unknown := fmt.Errorf("%w; tried %s", ErrUnknown, strings.Join(tried, " and "))
	if bytes.TrimSpace(text)[0] == '{' {
		if _, offset, err := new(rawjson.Scanner).Value(text); err != nil {
			return codec{}, textfile.At(text, offset, fmt.Errorf("%w; so this is %w", err, unknown))
		}
	}
	const shown = 30
	start, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte{'\n'})
	return codec{}, fmt.Errorf("%w, but it starts with %.*q", unknown, shown, start)
}

// isFourJS asks for any two keys that are four.js's own, so that a document
// which lacks one is told what it lacks.
func isFourJS(text []byte) bool {
	keys := []string{"formatVersion", "adapterName", "adapterVersion", "initialSnapshot", "finalChecksum"}
	found := 0
	new(rawjson.Scanner).Keys(text, func(key string, _ byte) bool {
		if slices.ContainsFunc(keys, func(own string) bool { return strings.EqualFold(own, key) }) {
			found++
		}
		return found < 2
	})
	return found == 2
}

func isJSONL(text []byte) (found bool) {
	new(rawjson.Scanner).Keys(text, func(key string, kind byte) bool {
		found = strings.EqualFold(key, "replay") && kind != '{' && kind != '['
		return !found
	})
	return found
}
