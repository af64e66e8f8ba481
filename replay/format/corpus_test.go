package format_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/replayd/replayd/internal/simtest"
)

func TestCorpusOpensAndSurvivesBothFormats(t *testing.T) {
	paths, _ := filepath.Glob(simtest.Corpus(t, "fourjs", "*.replay.json"))
	if len(paths) == 0 {
		t.Fatal("the corpus has no four.js files")
	}
	type facts struct {
		AdapterName, AdapterVersion         string
		FixedDeltaTime                      float64
		TotalFrames, TotalSteps, InputCount int
		SnapshotSteps                       []int
		FinalChecksum                       uint64
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want facts
			if err := json.Unmarshal(load(t, strings.Replace(path, ".replay.json", ".expected.json", 1)), &want); err != nil {
				t.Fatal(err)
			}
			r := open(t, path).Recording
			final, _ := r.Checksums().At(r.LastStep())
			h := r.Header()
			got := facts{h.Target.Name, h.Target.Version, h.FixedDeltaTime, r.FrameCount(), r.LastStep(), len(r.Inputs()), r.KeyframeSteps(), uint64(final)}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
			if !bytes.Equal(load(t, write(t, "fourjs", r)), load(t, path)) {
				t.Error("written again, the file differs")
			}
			viaText := open(t, write(t, "jsonl", r)).Recording
			if !bytes.Equal(load(t, write(t, "fourjs", viaText)), load(t, path)) {
				t.Error("after a trip through the text format, the file differs")
			}
		})
	}
}
