package format_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/replay/format/forge"
	"github.com/replayd/replayd/replay/format/keylog"
)

const (
	forgeSample  = "walk-forge.replay.json"
	keyLogSample = "walk-keylog.json"
)

func press(name string) string   { return `{"kind":"press","action":"` + name + `"}` }
func release(name string) string { return `{"kind":"release","action":"` + name + `"}` }
func axis(name, value string) string {
	return `{"kind":"axis","action":"` + name + `","value":` + value + `}`
}

func forgeWith(frames string) string {
	return `{"version":1,"seed":1,"fixed_dt":0.02,"frames":[` + frames + `]}`
}

func TestForgeSample(t *testing.T) {
	text := sample(t, forgeSample)
	r := open(t, saved(t, text)).Recording
	wantInputs(t, r, "0 "+axis("move.x", "1"), "3 "+press("jump"), "3 "+axis("move.x", "-0.25"), "8 "+release("jump"), "8 "+axis("move.x", "1e-7"))
	if h := r.Header(); r.LastStep() != 9 || h.Seed != "7" || h.FixedDeltaTime != 0.02 {
		t.Errorf("got %d steps of %+v", r.LastStep(), h)
	}
	wantRoundTrips(t, "forge", text)
	wantRoundTrips(t, "forge", forgeWith(""))
	wantRoundTrips(t, "forge", forgeWith(`{"tick":1,"events":[{"kind":"axis","action":"<é\"\u001f`+"\u2028"+`>","value":1e+21,"tick":1}]}`))
}

func TestKeyLogSample(t *testing.T) {
	text := sample(t, keyLogSample)
	r := open(t, saved(t, text)).Recording
	wantInputs(t, r, "1 "+press("right"), "31 "+press("a"), "43 "+release("a"), "43 "+release("right"), "61 "+press("left"), "91 "+release("left"))
	if h := r.Header(); r.LastStep() != 92 || h.Seed != "" || h.FixedDeltaTime != 1.0/120 {
		t.Errorf("got %d steps of %+v", r.LastStep(), h)
	}
	wantRoundTrips(t, "keylog", text)
}

func TestTicksReadAsPeopleSaveThem(t *testing.T) {
	otherCase := strings.NewReplacer(`"tick"`, `"Tick"`, `"key"`, `"KEY"`, `"fixed_dt"`, `"Fixed_Dt"`, `"frames"`, `"Frames"`)
	for _, name := range []string{forgeSample, keyLogSample} {
		text := sample(t, name)
		want := open(t, saved(t, text)).Recording
		for _, form := range []string{
			"\ufeff\r\n" + text + "\r\n", toUTF16(indent(text)), toGzip(text), otherCase.Replace(text), strings.ReplaceAll(text, `{"tick"`, `{"note":[1],"tick"`),
		} {
			file := open(t, saved(t, form))
			wantSame(t, file.Recording, want)
			wantWarnings(t, file.Warnings)
		}
	}
}

func TestTicksWarn(t *testing.T) {
	key := func(tick, key, kind string) string {
		return `{"tick":` + tick + `,"key":"` + key + `","type":"key` + kind + `"}`
	}
	frame := func(tick string, events ...string) string {
		return `{"tick":` + tick + `,"events":[` + strings.Join(events, ",") + `]}`
	}
	for _, c := range []struct {
		text, warning string
		steps         int
		inputs        []string
	}{
		{forgeWith(frame("0", press("a"), press("b"))), "2 events, the first at tick 0, are never delivered", 1, nil},
		{forgeWith(frame("3", press("a")) + "," + frame("2", press("b")) + "," + frame("3")), "1 event, at tick 3, is never delivered", 3, []string{"1 " + press("b")}},
		{forgeWith(frame("2", `{"kind":"press","action":"a","tick":5}`)), "at frames[0].events[0], is in a frame with another tick", 2, []string{"1 " + press("a")}},
		{forgeWith(frame("2", press("a"), release("a"))), "a Forge game sees only the last", 2, []string{"1 " + press("a"), "1 " + release("a")}},
		{"[" + key("5", "a", "down") + "," + key("4", "b", "down") + "," + key("9", "a", "up") + "]", "2 events, the first at tick 4 after tick 5, are never delivered", 7, []string{"6 " + press("a")}},
		{"[" + key("1", "a", "up") + "," + key("2", "a", "down") + "," + key("3", "a", "down") + "]", "1 event, at tick 3, is never delivered", 5, []string{"2 " + release("a"), "3 " + press("a")}},
	} {
		file := open(t, saved(t, c.text))
		wantWarnings(t, file.Warnings, c.warning)
		if wantInputs(t, file.Recording, c.inputs...); file.Recording.LastStep() != c.steps {
			t.Errorf("%s has %d steps, want %d", c.text, file.Recording.LastStep(), c.steps)
		}
	}
}

func TestTicksRefuse(t *testing.T) {
	stream, log := sample(t, forgeSample), sample(t, keyLogSample)
	for _, c := range [][4]string{
		{stream, `"version":1`, `"version":2`, "f: version: expected 1"},
		{stream, `"seed":7,`, ``, "f: seed: missing"},
		{stream, `"seed":7`, `"seed":0.5`, "f: seed: expected a whole number, not 0.5"},
		{stream, `0.02`, `0`, "f: fixed_dt: expected a positive number"},
		{stream, `"frames":[`, `"frames":[3,`, "f: frames[0]: expected an object, not 3"},
		{stream, `"tick":4,`, `"tick":-4,`, "f: frames[1].tick: expected a whole number of 0 or more, not -4"},
		{stream, `"events"`, `"event"`, "f: frames[0].events: missing"},
		{stream, `"press"`, `"tap"`, `f: frames[1].events[0].kind: expected "press", "release" or "axis", not "tap"`},
		{stream, `"jump"`, `""`, "f: frames[1].events[0].action: expected a name"},
		{stream, `-0.25`, `null`, "f: frames[1].events[1].value: expected a number, not null"},
		{stream, `]}]}`, `]}`, "the JSON is cut off"},
		{log, `:0,`, `:NaN,`, "f:1:10: invalid JSON"},
		{log, `30`, `30.5`, "f: [1].tick: expected a whole number"},
		{log, `"a"`, `65`, "f: [1].key: expected a name, not 65"},
		{log, `"keyup"`, `"keypress"`, `f: [2].type: expected "keydown" or "keyup", not "keypress"`},
		{log, `]`, ``, "the JSON is cut off"},
		{log, `]`, `][]`, "more text follows"},
		{log, log, `[]`, "not a recording in any known format"},
	} {
		_, err := format.Read("f", strings.NewReader(strings.Replace(c[0], c[1], c[2], 1)))
		wantMessage(t, err, c[3])
	}
}

// fuzzTicks checks that whatever is read can be written, with no loss but its
// length, and read again.
func fuzzTicks(f *testing.F, name string, read func(io.Reader) (*replay.Recording, []string, error), write func(io.Writer, *replay.Recording) error, seeds ...string) {
	for _, seed := range append(seeds, indent(seeds[0]), toUTF16(seeds[0]), seeds[0][:70]) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = format.Read("any", bytes.NewReader(data))
		recording, _, err := read(bytes.NewReader(data))
		if err != nil {
			wantFormatError(t, err)
			return
		}
		var written bytes.Buffer
		if err := write(&written, recording); err != nil {
			if len(recording.Inputs()) > 0 || name != "keylog" {
				t.Fatal(err)
			}
			return
		}
		again, err := format.Read("written", &written)
		if err != nil {
			t.Fatal(err)
		}
		got, want := contentsOf(t, again.Recording), contentsOf(t, recording)
		if losses, _ := format.Losses(name, recording); got.LastStep == want.LastStep {
			wantSame(t, again.Recording, recording)
			wantWarnings(t, losses)
		} else if wantWarnings(t, losses, "the length"); len(got.Records) != len(want.Records) {
			t.Fatalf("%d records came back as %d", len(want.Records), len(got.Records))
		}
	})
}

func FuzzForge(f *testing.F) {
	fuzzTicks(f, "forge", forge.Read, forge.Write, sample(f, forgeSample),
		forgeWith(`{"tick":3e0,"events":[]},{"Tick":0,"events":[`+press(`\ud83c\udfae`)+`]},{"tick":2,"events":[`+axis("x", "-0")+`]}`))
}

func FuzzKeyLog(f *testing.F) {
	fuzzTicks(f, "keylog", keylog.Read, keylog.Write, sample(f, keyLogSample), "[]",
		`[{"tick":2,"key":"\u0000","type":"keyup"},{"TICK":2.0,"key":"\u0000","type":"keyup"},{"tick":1,"key":"a","type":"keydown"}]`)
}
