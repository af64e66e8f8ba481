package format_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
)

// wantInputs takes each input as its step, a space and its payload.
func wantInputs(t testing.TB, recording *replay.Recording, want ...string) {
	t.Helper()
	var got []string
	for _, input := range recording.Inputs() {
		got = append(got, fmt.Sprintf("%d %s", input.Step, input.Payload))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the inputs differ (-want +got):\n%s", diff)
	}
}

// wantWarnings takes a part of each warning.
func wantWarnings(t testing.TB, got []string, want ...string) {
	t.Helper()
	fits := len(got) == len(want)
	for i := 0; fits && i < len(want); i++ {
		fits = strings.Contains(got[i], want[i])
	}
	if !fits {
		t.Errorf("got the warnings %q\nwant %q", got, want)
	}
}

// wantRoundTrips checks that a file comes back from its own format and each of
// ours with the same bytes, and that no loss is claimed.
func wantRoundTrips(t *testing.T, name, data string) {
	t.Helper()
	read := func(data []byte) *format.File {
		file, err := format.Read("file", bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	encode := func(name string, recording *replay.Recording) []byte {
		var written bytes.Buffer
		if err := format.Write(&written, name, recording); err != nil {
			t.Fatal(err)
		}
		return written.Bytes()
	}
	file := read([]byte(data))
	if file.Format != name {
		t.Fatalf("the file is taken for %s, not %s", file.Format, name)
	}
	for _, via := range []string{name, "replay", "jsonl"} {
		back := read(encode(via, file.Recording)).Recording
		if got := string(encode(name, back)); got != data {
			t.Errorf("after a trip through %s, the file is\n%q, not\n%q", via, got, data)
		}
		if losses, err := format.Losses(name, back); len(losses) > 0 || err != nil {
			t.Errorf("the way back from %s is said to lose %q: %v", via, losses, err)
		}
	}
}

func TestOtherLibrariesFormatsListWhatTheyLose(t *testing.T) {
	recording := open(t, saved(t, `{"replay":1,"target":{"name":"g","version":"2"},"fixedDeltaTime":0.02,"seed":7,"configuration":1,"metadata":{}}
{"step":0,"checksum":"1","parts":{"ai":"2"},"snapshot":"AA==","state":1,"mark":"m"}
{"step":1,"input":{"kind":"press","action":"a"},"snapshot":"AQ=="}
{"step":2,"input":{"action":"a","kind":"press"},"frame":{"droppedTime":0}}
{"step":9,"input":{"kind":"release","action":"a"},"end":true}
`)).Recording
	const all = `1 checksum; the checksums of parts (ai); 1 state; 1 mark; the rendered frames; the metadata; the target's name, "g"; the target's version, "2"; `
	const actions = all + "the initial snapshot, so the run will start from the target's reset; 1 keyframe; the configuration; 1 input that the run never applies; the length of 9 steps, which will read as "
	for name, want := range map[string]string{
		"nape":   all + "the time step of 0.02 seconds, which will read as 1/60; the seed, 7; the configuration",
		"forge":  actions + "3",
		"keylog": actions + "2; 1 input that repeats a key's state; the time step of 0.02 seconds, which will read as 1/120; the seed, 7",
	} {
		losses, err := format.Losses(name, recording)
		if got := strings.Join(losses, "; "); got != want || err != nil {
			t.Errorf("%s: got %s, %v\nwant %s", name, got, err, want)
		}
	}
	wantInputs(t, open(t, write(t, "forge", recording)).Recording, "1 "+press("a"), "2 "+press("a"))
	wantInputs(t, open(t, write(t, "keylog", recording)).Recording, "1 "+press("a"))
}

func TestOtherLibrariesFormatsRefuseWhatWouldPlayDifferently(t *testing.T) {
	t.Setenv("REPLAYD_MAX_STEPS", "9007199254740991")
	const (
		plain  = `{"replay":1}`
		midRun = `{"replay":1,"firstStep":3} {"step":3,"snapshot":"AA=="}`
	)
	for _, c := range [][3]string{
		{"nape", plain, "needs an initial snapshot"},
		{"nape", midRun, "starts at step 3"},
		{"nape", plain + `{"step":0,"snapshot":"AA==","input":1} {"step":0,"input":2}`, "step 0 has more"},
		{"nape", plain + `{"step":0,"snapshot":"AA=="} {"step":4294967296,"end":true}`, "past 2^32-1"},
		{"forge", midRun, "starts at step 3"},
		{"forge", plain + `{"step":2,"input":5}`, `an input of step 2 is "5"`},
		{"forge", plain + `{"step":2,"input":{"kind":"press","action":"a","held":true}}`, "holds only actions"},
		{"forge", `{"replay":1,"seed":0.5}`, "cannot hold the seed 0.5"},
		{"forge", `{"replay":1,"seed":"9007199254740993"}`, "cannot hold the seed 9007199254740993"},
		{"keylog", plain, "applies none"},
		{"keylog", plain + `{"step":0,"input":` + press("a") + `}`, "an input of step 0"},
		{"keylog", plain + `{"step":1,"input":` + axis("x", "1") + `}`, `step 1 moves "x"`},
	} {
		recording := open(t, saved(t, c[1]+"\n")).Recording
		var written bytes.Buffer
		wantMessage(t, format.Write(&written, c[0], recording), c[2])
		_, err := format.Losses(c[0], recording)
		if wantMessage(t, err, c[2]); written.Len() > 0 {
			t.Errorf("%s wrote part of %s", c[0], c[1])
		}
	}
}

func TestOptionsFillInWhatOtherLibrariesFormatsLeaveOut(t *testing.T) {
	options := format.Options{Target: sim.Info{Name: "g"}, FixedDeltaTime: 0.5, Steps: 200, Seed: "3", Configuration: []byte(` {"positionIterations": 5}`)}
	for name, c := range map[string]struct {
		want     string
		warnings []string
	}{
		napeSample:   {`g 0.5 6 3 {"positionIterations":5,"velocityIterations":8}`, []string{"number of steps"}},
		forgeSample:  {`g 0.02 200 7  {"positionIterations": 5}`, []string{"time step", "seed"}},
		keyLogSample: {`g 0.5 200 3  {"positionIterations": 5}`, nil},
	} {
		file, err := options.Read(name, strings.NewReader(sample(t, name)))
		if err != nil {
			t.Fatal(err)
		}
		h := file.Recording.Header()
		if got := fmt.Sprintf("%s %v %d %s %s", h.Target.Name, h.FixedDeltaTime, file.Recording.LastStep(), h.Seed, h.Configuration); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		wantWarnings(t, file.Warnings, c.warnings...)
	}
	short, err := format.Options{Steps: 61}.Read("f", strings.NewReader(sample(t, keyLogSample)))
	if err != nil {
		t.Fatal(err)
	}
	wantWarnings(t, short.Warnings, "2 inputs, from step 61 on, are never applied")
	_, err = format.Options{Configuration: []byte("8")}.Read("f", strings.NewReader(sample(t, napeSample)))
	wantMessage(t, err, "must be an object")
}
