// Package keylog reads and writes the tick and key logs of megamanjs and its
// Snakesilk engine. docs/other-formats.md describes them.
//
// This package never steps a simulation.
package keylog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/replayd/replayd/internal/base/held"
	"github.com/replayd/replayd/internal/base/textfile"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/internal/codec"
	"github.com/replayd/replayd/replay/format/internal/rawjson"
	"github.com/replayd/replayd/replay/format/internal/ticks"
)

// Codec is this format's entry in the list of package format.
var Codec = &codec.Codec{Name: "keylog", Recognise: recognise, Decode: decode, Encode: encode, Losses: losses}

// Read reads a log, in any encoding that editors and shells save text in. An
// event of tick T becomes an action payload of step T+1, and a step is 1/120 s.
// Events that the original player would never deliver are left out, with a
// warning. An error about the content is a *format.Error, and names the line or
// the field.
func Read(r io.Reader) (recording *replay.Recording, warnings []string, err error) {
	return Codec.Read(r)
}

// Write writes the bytes that megamanjs would: the inputs and nothing else. If
// there are none, one is not a press or a release, or one is of step 0, nothing
// is written and the error says why.
func Write(w io.Writer, recording *replay.Recording) error { return Codec.Write(w, recording) }

const (
	// keyLogLag is a step less its tick: megamanjs delivers a key after it has
	// simulated that tick.
	keyLogLag = 1
	// keyLogDeltaTime is the step of a megamanjs world. A log has none.
	keyLogDeltaTime = 1.0 / 120

	keyDown = "keydown"
	keyUp   = "keyup"
)

// recognise reports whether text starts like a key log. An empty array could be anything.
func recognise(text []byte) bool {
	first, isArray := bytes.CutPrefix(bytes.TrimLeft(text, rawjson.Space), []byte{'['})
	return isArray && rawjson.HasKeys(first, 2, "tick", "key")
}

// decode turns a log into a recording and its warnings. By default the run
// ends with the step that the last key affects.
func decode(text []byte, with codec.Defaults) (*replay.Recording, []string, error) {
	root, err := ticks.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	if root[0] != '[' {
		return nil, nil, &textfile.Error{Err: rawjson.Expected("an array of key events", root)}
	}
	var events []ticks.Event
	form := rawjson.Form{AnyCase: true}
	for item := range form.Items("", root) {
		e := ticks.Event{Event: held.Event{Kind: held.Press}, Step: ticks.Tick(item) + keyLogLag}
		e.Action = ticks.Name(item, "key")
		if item.OneOf("type", keyDown, keyUp) == keyUp {
			e.Kind = held.Release
		}
		events = append(events, e)
	}
	if form.Err != nil {
		return nil, nil, form.Err
	}
	events, stalled := untilStall(events)
	steps := cmp.Or(with.Steps, keyLogSteps(events))
	events, repeats := withoutRepeats(events)
	header := replay.Header{
		Target:         with.Target,
		FixedDeltaTime: cmp.Or(with.FixedDeltaTime, keyLogDeltaTime),
		Seed:           with.Seed,
		Configuration:  with.Configuration,
	}
	return ticks.Build(header, events, steps, slices.Concat(
		stalled.Warn("event", "never delivered, because the megamanjs player stops where the ticks go back"),
		repeats.Warn("event", "never delivered, because megamanjs ignores an event that repeats a key's state")))
}

func keyLogSteps(events []ticks.Event) int {
	if len(events) == 0 {
		return 0
	}
	return events[len(events)-1].Step + 1
}

func untilStall(events []ticks.Event) (reached []ticks.Event, stalled codec.Tally) {
	for i := 1; i < len(events); i++ {
		if events[i].Step < events[i-1].Step {
			tick, previous := events[i].Step-keyLogLag, events[i-1].Step-keyLogLag
			stalled.Add(len(events)-i, "tick %d after tick %d", tick, previous)
			return events[:i], stalled
		}
	}
	return events, stalled
}

// withoutRepeats keeps a key's first event even if it is a release, since in
// megamanjs a key starts neither up nor down.
func withoutRepeats(events []ticks.Event) (changes []ticks.Event, repeats codec.Tally) {
	state := map[string]string{}
	for _, e := range events {
		if state[e.Action] == e.Kind {
			repeats.Add(1, "tick %d", e.Step-keyLogLag)
			continue
		}
		state[e.Action] = e.Kind
		changes = append(changes, e)
	}
	return changes, repeats
}

// encode writes a recording less its [losses], or nothing.
func encode(w io.Writer, recording *replay.Recording) error {
	events, err := keyEvents(recording)
	if err != nil {
		return err
	}
	events, _ = withoutRepeats(events)
	text := []byte{'['}
	for i, e := range events {
		if i > 0 {
			text = append(text, ',')
		}
		kind := keyDown
		if e.Kind == held.Release {
			kind = keyUp
		}
		key := rawjson.AppendQuote(nil, e.Action)
		text = fmt.Appendf(text, `{"tick":%d,"key":%s,"type":"%s"}`, e.Step-keyLogLag, key, kind)
	}
	_, err = w.Write(append(text, ']'))
	return err
}

func keyEvents(recording *replay.Recording) ([]ticks.Event, error) {
	events, err := ticks.EventsOf(recording, "a key log")
	axis := slices.IndexFunc(events, func(e ticks.Event) bool { return e.Kind == held.Axis })
	switch {
	case err != nil:
		return nil, err
	case len(events) == 0:
		return nil, errors.New("a key log holds nothing but inputs, and the recording applies none")
	case events[0].Step < keyLogLag:
		return nil, errors.New("a key log cannot hold an input of step 0, because a key of tick 0 first affects step 1")
	case axis >= 0:
		return nil, fmt.Errorf("a key log cannot hold an axis, and step %d moves %.60q",
			events[axis].Step, events[axis].Action)
	}
	return events, nil
}

// losses lists what [encode] leaves out, or says why it would refuse.
func losses(recording *replay.Recording) ([]string, error) {
	events, err := keyEvents(recording)
	if err != nil {
		return nil, err
	}
	changes, _ := withoutRepeats(events)
	dt, seed := recording.Header().FixedDeltaTime, recording.Header().Seed
	l := ticks.CommonLosses(recording, len(events), keyLogSteps(changes))
	l.Count(len(events)-len(changes), "input that repeats a key's state", "inputs that repeat a key's state")
	l.If(dt != keyLogDeltaTime, "the time step of %v seconds, which will read as 1/120", dt)
	l.If(seed != "", "the seed, %s", seed)
	return l, nil
}
