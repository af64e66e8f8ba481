package session

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// InputInt records a value from outside the game, and returns it. Under replayd it returns
// the recorded one. A name may come several times in a step. Before Begin, it is a setting of the match.
func (s *Session) InputInt(name string, value int64) int64 {
	if s.Replaying() {
		return replayInput(s, name, value, "a whole number", parseJSON[int64])
	}
	s.recordInput(name, value == 0, func(out []byte) []byte { return strconv.AppendInt(out, value, 10) })
	return value
}

// InputFloat is [Session.InputInt] for a float.
func (s *Session) InputFloat(name string, value float64) float64 {
	if s.Replaying() {
		return replayInput(s, name, value, "a number", parseFloat)
	}
	s.recordInput(name, math.Float64bits(value) == 0, func(out []byte) []byte { return appendFloat(out, value) })
	return value
}

// InputBool is [Session.InputInt] for a flag.
func (s *Session) InputBool(name string, value bool) bool {
	if s.Replaying() {
		return replayInput(s, name, value, "true or false", parseJSON[bool])
	}
	s.recordInput(name, !value, func(out []byte) []byte { return strconv.AppendBool(out, value) })
	return value
}

// InputText is [Session.InputInt] for a string. A recording holds only UTF-8, so
// anything else is replaced in what it returns too.
func (s *Session) InputText(name, value string) string {
	if s.Replaying() {
		return replayInput(s, name, value, "a text", parseJSON[string])
	}
	value = strings.ToValidUTF8(value, "\uFFFD")
	s.recordInput(name, value == "", func(out []byte) []byte { return appendQuote(out, value) })
	return value
}

// InputBytes records bytes from outside the game. Under replayd it overwrites them with the recorded ones.
func (s *Session) InputBytes(name string, bytes []byte) {
	if s.Replaying() {
		wanted := fmt.Sprintf("%d bytes in Base64", len(bytes))
		recorded := replayInput(s, name, bytes, wanted, func(text []byte) ([]byte, bool) {
			parsed, ok := parseJSON[[]byte](text)
			return parsed, ok && text[0] == '"' && len(parsed) == len(bytes)
		})
		if recorded == nil {
			clear(bytes)
		}
		copy(bytes, recorded)
		return
	}
	isZero := !slices.ContainsFunc(bytes, func(b byte) bool { return b != 0 })
	s.recordInput(name, isZero, func(out []byte) []byte {
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), bytes), '"')
	})
}

func (s *Session) recordInput(name string, isZero bool, appendValue func([]byte) []byte) {
	switch {
	case !s.isRecording():
	case s.begun:
		s.recorder.inputs.add(name, isZero, appendValue)
	case s.recorder.settings[name] != nil:
		s.check(fmt.Errorf("the input %q came twice before Begin; give each setting of the match its own name", name))
	default:
		s.recorder.settings[name] = appendValue(nil)
	}
}

// replayInput returns the recorded value. For a missing input that is zero, and for a missing setting the game's own.
func replayInput[T any](s *Session, name string, own T, wanted string, parse func([]byte) (T, bool)) T {
	var missing T
	text := s.target.settings[name]
	if s.begun {
		text = s.target.inputs.next(name)
	} else {
		missing = own
	}
	if text == nil {
		return missing
	}
	value, ok := parse(text)
	if !ok {
		s.check(fmt.Errorf("the input %q of step %d was recorded as %.40s, but the game wants %s; "+
			"record again if the game's inputs have changed", name, s.step, text, wanted))
	}
	return value
}

func parseJSON[T any](text []byte) (value T, ok bool) {
	err := json.Unmarshal(text, &value)
	return value, err == nil && string(text) != "null"
}

func parseFloat(text []byte) (float64, bool) {
	switch string(text) {
	case `"NaN"`:
		return math.NaN(), true
	case `"Infinity"`:
		return math.Inf(1), true
	case `"-Infinity"`:
		return math.Inf(-1), true
	}
	return parseJSON[float64](text)
}
