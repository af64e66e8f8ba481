// Package format opens recordings in any format that replayd knows, follows
// them as they change on disk, and writes them. A format is recognised by a
// file's content, never by its name. To link only one, import its subpackage.
//
// To add a format:
//
//  1. Make a subpackage with a Codec, as package keylog does. Package internal/codec
//     says what its functions must do.
//  2. List it in codecs, in this file, and in format_test.go and docs/replayd.schema.json.
//  3. Describe it in docs/formats.md and docs/other-formats.md.
//  4. Put a sample in testdata/formats, and run go test ./internal/dev/frozen -record.
//
// This package never steps a simulation, and never watches a file.
package format

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/replayd/replayd/internal/base/limits"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/textfile"
	"github.com/replayd/replayd/replay/format/binary"
	"github.com/replayd/replayd/replay/format/forge"
	"github.com/replayd/replayd/replay/format/fourjs"
	"github.com/replayd/replayd/replay/format/internal/codec"
	"github.com/replayd/replayd/replay/format/internal/link"
	"github.com/replayd/replayd/replay/format/internal/rawjson"
	"github.com/replayd/replayd/replay/format/jsonl"
	"github.com/replayd/replayd/replay/format/keylog"
	"github.com/replayd/replayd/replay/format/nape"
)

// An Error is a fault at a place in a file. Any field but Err may be zero, and is
// then left out of the message. A *Error unwraps to its Err.
//
//	struct {
//		Path         string
//		Line, Column int    // from 1, the column in characters
//		Field        string // a key, a path to one, or a byte offset
//		Err          error  // the cause
//	}
type Error = textfile.Error

// ErrUnknown is wrapped by the error for a file that no format recognises.
var ErrUnknown = errors.New("not a recording in any known format")

// codecs are all the formats, in the order in which they are tried.
var codecs = []*codec.Codec{
	binaryCodec,
	fourjs.Codec,
	jsonl.Codec,
	nape.Codec,
	forge.Codec,
	keylog.Codec,
	link.Codec,
	logCodec,
}

// These two have no Recognise or Decode, because their files may be too large to
// read whole. See file_binary.go and file_log.go.
var (
	binaryCodec = &codec.Codec{Name: "replay", Extensions: []string{".replay"}, Binary: true, Encode: binary.Write}
	logCodec    = &codec.Codec{Name: logFormat, LooksLike: "lines with a step and a checksum, as in frame=7 crc=1f3a"}
)

const logFormat = "log"

// detect returns the codec of a text, which is the named one if a name is given.
func detect(text []byte, name string) (*codec.Codec, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	for _, c := range codecs {
		if c.Recognise != nil && (c.Name == name || name == "" && c.Recognise(text)) {
			return c, nil
		}
	}
	if name != "" {
		return nil, fmt.Errorf("this is not in the format %s", name)
	}
	return nil, explainUnknown(text)
}

// explainUnknown lists the formats that were tried. If the text is broken JSON, it says where.
func explainUnknown(text []byte) error {
	var tried []string
	for _, c := range codecs {
		if c.LooksLike == "" {
			tried = append(tried, c.Name)
		} else {
			tried = append(tried, c.Name+" ("+c.LooksLike+")")
		}
	}
	unknown := &note.Error{
		Code:   "unknownFormat",
		Err:    fmt.Errorf("%w; tried %s", ErrUnknown, strings.Join(tried, ", ")),
		Remedy: &note.Remedy{Action: note.LogPattern, Advice: "; a log of another shape needs {action}"},
	}
	trimmed := bytes.TrimSpace(text)
	firstItem := bytes.TrimSpace(bytes.TrimPrefix(trimmed, []byte{'['}))
	if bytes.HasPrefix(firstItem, []byte{'{'}) {
		if _, offset, err := rawjson.Value(text); err != nil {
			if err := limits.CheckNesting("the document's nesting", text[:offset]); err != nil {
				return err
			}
			return textfile.At(text, offset, fmt.Errorf("%w; so this is %w", err, unknown))
		}
	}
	firstLine, _, _ := bytes.Cut(trimmed, []byte{'\n'})
	return fmt.Errorf("%w; the file starts with %.30q", unknown, firstLine)
}
