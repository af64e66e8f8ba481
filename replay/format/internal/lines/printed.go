package lines

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/replayd/replayd/internal/base/limits"
	"github.com/replayd/replayd/internal/base/textfile"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/internal/rawjson"
)

// This file reads a recording that a game has printed into its engine's log:
// each record within a line, behind any prefix, among other lines.

var (
	// An object is ours if it starts with one of our keys. Serializers may sort them.
	headerStart = regexp.MustCompile(`(?i)^\{\s*"(?:` + strings.Join(headerKeys[:], "|") + `)"\s*:`)
	recordStart = regexp.MustCompile(`(?i)^\{\s*"(?:` + strings.Join(lineKeys, "|") + `)"\s*:`)
	// brokenStart is ours even though what follows does not parse.
	brokenStart = regexp.MustCompile(`(?i)^\{\s*"(?:` +
		`(?:step|replay)"\s*:\s*[0-9]+\s*(?:$|,\s*(?:$|"[a-z]*"?$|"(?:target|fixedDeltaTime|seed|` +
		strings.Join(lineKeys, "|") + `)"))` +
		`|(?:checksum|input|snapshot|parts)"\s*:|earlier"\s*:\s*\{)`)
)

// HasHeader reports whether a header stands anywhere in a text, on one line.
func HasHeader(text []byte) bool {
	var d Decoder
	for {
		at := bytes.Index(text, []byte(`"replay"`))
		if at < 0 {
			return false
		}
		start := bytes.LastIndexByte(text[:at], '\n') + 1
		var line []byte
		line, text, _ = bytes.Cut(text[start:], []byte{'\n'})
		if object, _, _ := d.findPrinted(textfile.AppendPlain(nil, line), 0); object != nil {
			return true
		}
	}
}

// startsPrinted reports whether the text at d.offset shows the file to be a log.
// Once a plain header is read, only an engine's own marks do, so that damage in
// a plain recording is never taken for a log's other lines.
func (d *Decoder) startsPrinted(text []byte) bool {
	rest := text[d.offset:]
	if d.builder != nil {
		return rest[0] == textfile.Escape || bytes.HasPrefix(rest, []byte("UnityEngine."))
	}
	if rest[0] == '{' {
		object, _, err := rawjson.ReadObject(rest, nil)
		if err != nil && !bytes.HasPrefix(rest[1:], []byte{textfile.Escape}) || err == nil && isRecordOrHeader(object) {
			return false
		}
	}
	return HasHeader(rest)
}

func (d *Decoder) readPrinted(text []byte) (ignored *textfile.Error, err error) {
	var plain []byte
	for d.offset < len(text) {
		line, _, whole := bytes.Cut(text[d.offset:], []byte{'\n'})
		size := len(line)
		if bytes.IndexByte(line, textfile.Escape) >= 0 {
			plain = textfile.AppendPlain(plain[:0], line)
			line = plain
		}
		column, err := d.addPrinted(line)
		isBroken := column > 0 && !limits.IsRefusal(err)
		if isBroken && d.builder != nil && !d.ended && !d.anyPrinted(text[d.offset+size:]) {
			// Nothing follows the broken record, so the log was cut off.
			return &textfile.Error{Err: err}, nil
		}
		if err != nil {
			placed := textfile.InFile("", err)
			placed.Line, _ = textfile.Position(text, d.offset)
			placed.Column = column
			return nil, placed
		}
		if !whole {
			break // The rest of the line may yet bring a record.
		}
		d.offset += size + 1
		d.taken = 0
	}
	return nil, nil
}

// addPrinted adds the records of a line that it has not given before. There are
// several where a print had no line break. Only an error for broken JSON has a column.
func (d *Decoder) addPrinted(line []byte) (column int, err error) {
	for from, count := 0, 1; ; count++ {
		object, offset, err := d.findPrinted(line, from)
		if err != nil {
			_, column = textfile.Position(line, offset)
			return column, err
		}
		if object == nil {
			return 0, nil
		}
		from = offset
		if count > d.taken {
			if err := d.add(object); err != nil {
				return 0, err
			}
			d.taken = count
		}
	}
}

func (d *Decoder) anyPrinted(text []byte) bool {
	for line := range bytes.Lines(text) {
		if object, _, _ := d.findPrinted(textfile.AppendPlain(nil, line), 0); object != nil {
			return true
		}
	}
	return false
}

// findPrinted returns a line's next header or record and the offset after it, or
// the fault in one and its offset, or nothing. The game's other JSON is passed over.
func (d *Decoder) findPrinted(line []byte, from int) (object rawjson.Object, offset int, err error) {
	const mostTries = 16 // keeps a line of braces from taking quadratic time
	for start, tries := from, 0; tries < mostTries; tries++ {
		distance := bytes.IndexByte(line[start:], '{')
		if distance < 0 {
			break
		}
		start += distance
		rest := line[start:]
		object, end, err := rawjson.ReadObject(rest, nil)
		switch {
		case err == nil && (isHeader(object, rest) || d.builder != nil && isRecord(object, rest)):
			return object, start + end, nil
		case err == nil:
			start += end
		case d.builder != nil && brokenStart.Match(rest):
			if errors.Is(err, rawjson.ErrCutOff) {
				err = errCutByLog
			}
			return nil, start + end, cmp.Or(tooDeep(rest[:end]), err)
		default:
			start++
		}
	}
	return nil, 0, nil
}

var errCutByLog = errors.New("the record is cut off; an engine's log may limit the length of a line, " +
	"so print less on each line or write the records to a file")

func isHeader(object rawjson.Object, text []byte) bool {
	version, _ := rawjson.Count(object.Get("replay"))
	return version > 0 && headerStart.Match(text)
}

// isRecord wants a step, and either nothing else or one of our kinds. Any game
// may log a "frame" or a "state" of its own, so those must stand alone.
func isRecord(object rawjson.Object, text []byte) bool {
	var step, ownKind, foreign bool
	for _, m := range object {
		switch kind := indexOfKey(lineKeys, m.Key); {
		case kind == keyStep:
			step = true
		case kind < 0 || kind == int(replay.KindFrame) && m.Value[0] != '{':
			foreign = true
		case !isOurs(kind, m.Value):
			foreign = true
		case kind != int(replay.KindState):
			ownKind = true
		}
	}
	return step && (ownKind || !foreign) && recordStart.Match(text)
}
