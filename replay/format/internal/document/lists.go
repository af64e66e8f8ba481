package document

import (
	"bytes"
	"fmt"

	"github.com/replayd/replayd/replay/format/internal/rawjson"
)

// readList reads an array of objects that each have a count and one other key.
// A missing second value is nil.
func readList(list []byte, countKey, otherKey string, read func(count int, other []byte) error) error {
	if list == nil || list[0] != '[' {
		return rawjson.Expected("an array", list)
	}
	for i, item := range rawjson.Elements(list) {
		if err := readItem(item, countKey, otherKey, read); err != nil {
			return under(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

func readItem(item []byte, countKey, otherKey string, read func(count int, other []byte) error) error {
	if item[0] != '{' {
		return rawjson.Expected("an object", item)
	}
	var countValue, other []byte
	for key, value := range rawjson.Members(item) {
		switch string(key) {
		case countKey:
			countValue = value
		case otherKey:
			other = value
		}
	}
	count, ok := rawjson.Count(countValue)
	if !ok {
		return fieldError("."+countKey, rawjson.Expected("a whole number from 0 to 2^53-1", countValue))
	}
	return read(count, other)
}

func (d *Document) readInputs(list []byte) error {
	return readList(list, "step", "payload", func(step int, value []byte) error {
		if n := len(d.Inputs); n > 0 && step < d.Inputs[n-1].Step {
			return fieldError(".step", fmt.Errorf("step %d comes after step %d, but steps never decrease", step, d.Inputs[n-1].Step))
		}
		if value == nil {
			return fieldError(".payload", rawjson.Expected("any JSON", nil))
		}
		payload, err := appendCanonical(make([]byte, 0, len(value)), value, lossy)
		if err != nil {
			return under(".payload", err)
		}
		d.Inputs = append(d.Inputs, Input{step, payload})
		return nil
	})
}

func (d *Document) readFrames(list []byte) error {
	if d.Frames = plainFrames(list); d.Frames != nil {
		return nil
	}
	return readList(list, "stepCount", "droppedTime", func(count int, value []byte) error {
		dropped, ok := rawjson.Number(value)
		if !ok || dropped < 0 {
			return fieldError(".droppedTime", rawjson.Expected("0 or more seconds", value))
		}
		d.Frames = append(d.Frames, Frame{count, dropped})
		return nil
	})
}

// plainFrames reads a list whose frames are all sound and spelled as four.js
// spells them, several times faster than [readList]. For any other it returns nil.
func plainFrames(list []byte) []Frame {
	const opening, between = `{"stepCount":`, `,"droppedTime":`
	rest, isList := bytes.CutPrefix(list, []byte("["))
	if !isList || !bytes.HasPrefix(rest, []byte(opening)) {
		return nil
	}
	frames := make([]Frame, 0, len(list)/len(opening+"0"+between+"0},"))
	for len(rest) > 0 {
		var count, dropped []byte
		count, rest = cutNumber(rest, opening)
		dropped, rest = cutNumber(rest, between)
		steps, isCount := rawjson.Count(count)
		seconds, isNumber := rawjson.Number(dropped)
		if !isCount || !isNumber || seconds < 0 || rest[0] != '}' {
			return nil
		}
		frames, rest = append(frames, Frame{steps, seconds}), rest[len("},"):]
	}
	return frames
}

// cutNumber takes what stands between a prefix and the end of its member, or nothing.
func cutNumber(text []byte, prefix string) (number, rest []byte) {
	if len(text) < len(prefix) || string(text[:len(prefix)]) != prefix {
		return nil, text
	}
	end := len(prefix)
	for text[end] != ',' && text[end] != '}' {
		end++
	}
	return text[len(prefix):end], text[end:]
}

func (d *Document) readSnapshots(list []byte) error {
	d.PeriodicSnapshots = []Snapshot{}
	return readList(list, "step", "data", func(step int, value []byte) error {
		if n := len(d.PeriodicSnapshots); n > 0 && step <= d.PeriodicSnapshots[n-1].Step {
			return fieldError(".step", fmt.Errorf("step %d comes after step %d, but the steps of snapshots must rise", step, d.PeriodicSnapshots[n-1].Step))
		}
		data, err := readBase64(value)
		if err != nil {
			return fieldError(".data", err)
		}
		d.PeriodicSnapshots = append(d.PeriodicSnapshots, Snapshot{step, data})
		return nil
	})
}
