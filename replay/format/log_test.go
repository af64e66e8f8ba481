package format_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/replay/format/checksumlog"
	"github.com/replayd/replayd/replay/format/internal/lines"
	"github.com/replayd/replayd/sim"
)

// longLog is long enough to be streamed.
func longLog(from, to int) string {
	var text strings.Builder
	for step := from; step < to; step++ {
		fmt.Fprintf(&text, "12:00:00.000 [replay] frame=%d crc=%08x\n", step, 0xa0000000+step)
	}
	return text.String()
}

func TestALogReadsAlikeHoweverItIsSaved(t *testing.T) {
	for _, steps := range []int{3, 8000} {
		text := longLog(0, steps)
		for name, form := range map[string]string{
			"plain": text, "BOM": "\ufeff" + text, "UTF-16": toUTF16(strings.ReplaceAll(text, "\n", "\r\n")), "CR": strings.ReplaceAll(text, "\n", "\r"), "gzip": toGzip(text),
		} {
			file := open(t, saved(t, form))
			alone, _, err := checksumlog.Read(strings.NewReader(form), checksumlog.Options{})
			last, _ := file.Recording.Checksums().At(steps - 1)
			if file.Format != "log" || file.Recording.Checksums().Len() != steps || last != sim.Checksum(0xa0000000+steps-1) || len(file.Warnings) > 0 || err != nil || alone.Len() != steps {
				t.Errorf("%s: %s with %d of %d steps, ending in %s; %q, %v", name, file.Format, file.Recording.Checksums().Len(), steps, last, file.Warnings, err)
			}
		}
	}
}

func TestARollbackLeavesALogsOldRevisionAlone(t *testing.T) {
	for _, steps := range []int{20, 8000} {
		text := longLog(0, steps)
		old := open(t, saved(t, text))
		reload(t, old, text, format.Unchanged)
		text += fmt.Sprintf("frame=%d crc=ff\n", steps-2)
		grown := reload(t, old, text, format.Grown)
		before, _ := old.Recording.Checksums().At(steps - 2)
		if after, _ := grown.Recording.Checksums().At(steps - 2); before != sim.Checksum(0xa0000000+steps-2) || after != 0xff {
			t.Errorf("the step had %s and has %s", before, after)
		}
		reload(t, grown, text+longLog(0, 2), format.Replaced)
	}
}

const printedRecording = `engine starts
10:00 [game] {"fixedDeltaTime":0.02,"replay":1} (at Recorder.cs:12)
UnityEngine.Debug:Log (object)
{level} tutorial {"step":9,"title":"Drive"} {"step":9,"frame":400} {"step":
` + "10:01 \x1b[32m{\"checksum\":\x1b[1m\"a\",\"step\":0}\x1b[0m\n" + `10:02 [game] {"step":1,"checksum":"b","state":{"x":1}}
`

func TestRecordsAmongAnEnginesLines(t *testing.T) {
	const end = "10:03 [game] {\"step\":1,\"end\":true}\nbye\n"
	for name, text := range map[string]string{
		"short": printedRecording + end, "after much else": longLog(0, 8000) + printedRecording + end,
		"from Unity's console": `{"replay":1,"fixedDeltaTime":0.02}` + "\n" + printedRecording[strings.Index(printedRecording, "UnityEngine"):] + end,
	} {
		file := open(t, saved(t, text))
		if r := file.Recording; file.Format != "jsonl" || !r.Ended() || r.LastStep() != 1 || r.Checksums().Len() != 2 || len(r.StateSteps()) != 1 || r.Header().FixedDeltaTime != 0.02 {
			t.Errorf("%s: read as %s, to step %d: %q", name, file.Format, r.LastStep(), file.Warnings)
		}
	}
	const cut = `10:03 [game] {"step":2,"input":{"ke`
	if file := open(t, saved(t, printedRecording+cut)); file.Recording.LastStep() != 1 || len(file.Warnings) != 1 {
		t.Errorf("cut off at step %d: %q", file.Recording.LastStep(), file.Warnings)
	}
	_, err := format.ReadFile(saved(t, printedRecording+cut+"\n"+end))
	wantMessage(t, err, "may limit the length of a line")
	_, err = format.ReadFile(saved(t, "{\"replay\":1}\n10:01 {\"step\":0,\"input\":1}\n{\"step\":1}\n"))
	wantMessage(t, err, "expected a JSON object")
}

func TestARecordingUnderATitleIsNoLog(t *testing.T) {
	_, err := format.ReadFile(saved(t, "// from Bob\n"+sample(t, fourJSSample2)))
	wantMessage(t, err, ":2: a recording in the format fourjs starts here")
}

func TestOptionsThatAFileOverrulesAreToldOf(t *testing.T) {
	path := saved(t, `{"replay":1,"seed":7}`+"\n"+`{"step":3,"end":true}`)
	file, err := format.Options{Seed: "8", Steps: 3}.ReadFile(path)
	if err != nil || file.Recording.Header().Seed != "7" || len(file.Warnings) != 1 || !strings.Contains(file.Warnings[0], "the seed that you gave, 8, is ignored") {
		t.Fatalf("%v, %v", file, err)
	}
	_, err = format.Options{Format: "replay"}.ReadFile(path)
	wantMessage(t, err, "not in the format replay")
}

// FuzzPrinted checks that records in an engine's log read in two parts as at once.
func FuzzPrinted(f *testing.F) {
	for cut := range uint(len(printedRecording)) {
		if cut%16 == 0 {
			f.Add(printedRecording+"x {\"step\":1,\"end\":true} y\nz {\"step\":2,\"in", cut)
		}
	}
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		want, wantWarnings, wantErr := new(lines.Decoder).Decode([]byte(text))
		var decoder lines.Decoder
		if _, _, err := decoder.Decode([]byte(text[:cut%uint(len(text)+1)])); err != nil {
			return
		}
		if got, warnings, err := decoder.Decode([]byte(text)); !reflect.DeepEqual(got, want) || fmt.Sprint(warnings, err) != fmt.Sprint(wantWarnings, wantErr) {
			t.Fatalf("in two parts: %q, %v; at once: %q, %v", warnings, err, wantWarnings, wantErr)
		}
	})
}
