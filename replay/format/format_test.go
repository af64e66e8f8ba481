package format_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
)

func TestFrozenSamplesOpenWholeAndReplay(t *testing.T) {
	// Checksums, parts, snapshots, states, frames, marks, inputs and ends.
	type counts [replay.KindEnd]int
	for name, want := range map[string]struct {
		format, seed, configuration, metadata string
		counts                                counts
	}{
		textSample:    {"jsonl", "7", `{"level":"café","id":18446744073709551615}`, `{"note":"every key of version 1"}`, counts{7, 2, 2, 2, 4, 1, 4, 1}},
		fourJSSample1: {"fourjs", "", "", "", counts{1, 0, 1, 0, 4, 0, 4, 1}},
		fourJSSample2: {"fourjs", "7", `{"level":"café","gravity":[0,-9.81]}`, `{"note":"<every key> & more 🎮"}`, counts{1, 0, 2, 0, 4, 0, 4, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			file := open(t, saved(t, sample(t, name)))
			r, h, got := file.Recording, file.Recording.Header(), want
			got.format, got.seed, got.configuration, got.metadata, got.counts = file.Format, string(h.Seed), string(h.Configuration), string(h.Metadata), counts{}
			for _, record := range contentsOf(t, r).Records {
				got.counts[record.Kind-1]++
			}
			if got != want || h.FixedDeltaTime != 0.02 || r.Frame(2) != (replay.Frame{End: 4, DroppedTime: 0.125}) || len(file.Warnings) > 0 {
				t.Errorf("got %+v with %+v and the warnings %q", got, h, file.Warnings)
			}
			wantReplays(t, r)
			written := write(t, file.Format, r)
			wantSame(t, open(t, written).Recording, r)
			if file.Format == "fourjs" && string(load(t, written)) != sample(t, name) {
				t.Errorf("written again as %s", load(t, written))
			}
		})
	}
}

// wantReplays checks every checksum, from the start and from every keyframe.
func wantReplays(t *testing.T, r *replay.Recording) {
	t.Helper()
	checked := 0
	player, err := replay.NewPlayer(r, new(simtest.Counter), replay.PlayerOptions{HookChecksums: true, Hook: func(event replay.StepEvent) {
		if want, ok := r.Checksums().At(event.Step); ok {
			if checked++; want != event.Checksum {
				t.Errorf("step %d: %s, recorded as %s", event.Step, event.Checksum, want)
			}
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	loadErr := player.Load()
	_, runErr := player.AdvanceToFrame(r.FrameCount() - 1)
	_, seekErr := player.Seek(r.LastStep())
	if err := errors.Join(loadErr, runErr, seekErr); err != nil || checked < 2 {
		t.Fatalf("checked %d checksums: %v", checked, err)
	}
}

func indent(text string) string {
	var out bytes.Buffer
	for line := range strings.Lines(text) {
		_ = json.Indent(&out, []byte(line), "", "  ")
	}
	return out.String()
}

func toUTF16(text string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return wide
}

func toGzip(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return out.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	endings := func(ending string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(indent(text), "\n", ending) }
	}
	for _, name := range []string{textSample, fourJSSample2} {
		clean := sample(t, name)
		want := open(t, saved(t, clean)).Recording
		for form, change := range map[string]func(string) string{
			"pretty": indent, "CRLF": endings("\r\n"), "CR": endings("\r"), "blank lines": endings("\n \t\n"),
			"UTF-16": toUTF16, "gzip": toGzip, "no last newline": strings.TrimSpace,
			"BOM":           func(text string) string { return "\ufeff\n" + text },
			"all that, too": func(text string) string { return toGzip(toUTF16(endings("\r\n")(text))) },
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				file := open(t, saved(t, change(clean)))
				if wantSame(t, file.Recording, want); len(file.Warnings) > 0 {
					t.Error(file.Warnings)
				}
			})
		}
	}
}

func TestErrorsNameTheFileThePlaceAndTheCause(t *testing.T) {
	const unknown = `not a recording in any known format; tried replay, fourjs, jsonl (a first line such as {"replay":1}), nape, forge, keylog, link, log (lines with a step and a checksum, as in frame=7 crc=1f3a)`
	document := sample(t, fourJSSample1)
	for _, c := range [][2]string{
		{"", ": the file is empty"},
		{"\ufeff \r\n", ": the file is empty"},
		{"name,score\n1,2\n", ": " + unknown + `; the file starts with "name,score"`},
		{"\x89PNG\x1b", ": " + unknown + `; the file starts with "\x89PNG\x1b"`},
		{`{"formatVersion":9,"passType":"ticket"}`, ": " + unknown},
		{`{"replay":{"ticks":[]}}`, ": " + unknown},
		{`{replay:1}`, ":1:2: invalid JSON"},
		{`{"replay":2,"target":5}`, ":1: replay: the file has format version 2, and this replayd reads up to version 1; upgrade replayd"},
		{"{\"replay\":1}\r\n\r\n{\"step\":1,\"checksum\":12}", ":3: checksum: expected a string of hex digits"},
		{strings.Replace(document, `"formatVersion":1`, `"formatVersion":3`, 1), ": recording.formatVersion: the file has four.js format version 3, and this replayd reads up to version 2; upgrade replayd"},
		{strings.Replace(document, `"formatVersion":1,`, "", 1), ": recording.formatVersion: missing"},
		{strings.Replace(document, `"stepCount":3`, `"stepCount":"3"`, 1), ": recording.frames[2].stepCount: expected a whole number"},
		{indent(document)[:80], ":5:4: the JSON is cut off"},
	} {
		path := saved(t, c[0])
		_, err := format.ReadFile(path)
		wantMessage(t, err, path+c[1])
		if placed, ok := errors.AsType[*format.Error](err); !ok || placed.Path != path {
			t.Errorf("%v is a %T", err, err)
		}
	}
	dir := t.TempDir()
	_, err := format.ReadFile(dir)
	wantMessage(t, err, dir+": this is a folder")
	if _, err = format.ReadFile(filepath.Join(dir, "none")); !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), dir) != 1 {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	builder, _ := replay.NewBuilder(replay.Header{FixedDeltaTime: 0.5})
	for step := range 5000 { // Enough that some is written before the failure.
		_ = builder.Add(replay.Record{Kind: replay.KindChecksum, Step: step, Checksum: sim.Checksum(step)})
	}
	_ = builder.Add(replay.Record{Kind: replay.KindSnapshot, Step: 5000, Load: func() ([]byte, error) { return nil, errors.New("the disk is gone") }})
	path := saved(t, "old")
	for name, want := range map[string]string{"jsonl": "the disk is gone", "fourjs": "needs an initial snapshot", "replay": "the disk is gone", "avi": "the formats are replay, fourjs, jsonl"} {
		wantMessage(t, format.WriteFile(path, name, builder.Recording()), want)
		if entries, _ := os.ReadDir(filepath.Dir(path)); string(load(t, path)) != "old" || len(entries) != 1 {
			t.Errorf("%s left %v", name, entries)
		}
	}
	wantMessage(t, format.WriteFile(filepath.Dir(path), "jsonl", builder.Recording()), "this is a folder")
	if err := format.WriteFile(filepath.Join(path+"-none", "out"), "jsonl", builder.Recording()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gives %v", err)
	}
}

func TestWritingKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has other links and permissions")
	}
	path := saved(t, sample(t, fourJSSample1))
	link := filepath.Join(t.TempDir(), "latest")
	if err := errors.Join(os.Symlink(path, link), format.WriteFile(link, "jsonl", open(t, path).Recording)); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || open(t, path).Format != "jsonl" {
		t.Errorf("the link's target was not replaced in kind: %v, %v", info, err)
	}
}

func TestAGameThatWritesTextLinksNoOtherFormat(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "./jsonl").Output()
	if err != nil || !bytes.Contains(out, []byte("format/internal/lines")) {
		t.Fatalf("%s: %v", out, err)
	}
	for _, unwanted := range []string{"format/fourjs", "gonum", "fsnotify"} {
		if bytes.Contains(out, []byte(unwanted)) {
			t.Errorf("jsonl depends on %s", unwanted)
		}
	}
}
