package lines

import (
	"bytes"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

// addPlain reads a record that is only a step and a checksum, as most are,
// without the JSON parser. It returns the record's size, or 0 for any other.
func (d *Decoder) addPlain(text []byte) (size int, err error) {
	rest, ok := bytes.CutPrefix(text, []byte(`{"step":`))
	if !ok || d.builder == nil {
		return 0, nil
	}
	rest = skipSpace(rest)
	const longestStep = 9 // digits that fit any int
	step, n := 0, 0
	for ; n < min(len(rest), longestStep) && '0' <= rest[n] && rest[n] <= '9'; n++ {
		step = step*10 + int(rest[n]-'0')
	}
	if n == 0 || n > 1 && rest[0] == '0' || n == len(rest) || rest[n] != ',' {
		return 0, nil
	}
	if rest, ok = bytes.CutPrefix(skipSpace(rest[n+1:]), []byte(`"checksum":`)); !ok {
		return 0, nil
	}
	if rest, ok = bytes.CutPrefix(skipSpace(rest), []byte(`"`)); !ok {
		return 0, nil
	}
	var checksum sim.Checksum
	for n = 0; n < min(len(rest), 16) && hexValues[rest[n]] != notHex; n++ {
		checksum = checksum<<4 | sim.Checksum(hexValues[rest[n]])
	}
	if rest, ok = bytes.CutPrefix(rest[n:], []byte(`"}`)); !ok || n == 0 {
		return 0, nil
	}
	size = len(text) - len(rest)
	if err := d.moveTo(step); err != nil {
		return size, err
	}
	return size, inField("checksum", d.builder.Add(replay.Record{Kind: replay.KindChecksum, Step: step, Checksum: checksum}))
}

// skipSpace skips the one space that Python's json module puts after ":" and ",".
func skipSpace(text []byte) []byte {
	if len(text) > 0 && text[0] == ' ' {
		return text[1:]
	}
	return text
}

const notHex = 0xff

var hexValues = func() (values [256]byte) {
	for c := range values {
		values[c] = notHex
	}
	for value := range byte(16) {
		values["0123456789abcdef"[value]], values["0123456789ABCDEF"[value]] = value, value
	}
	return values
}()
