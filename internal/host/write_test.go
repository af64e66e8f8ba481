package host

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

func TestAConversionThatDoesNotReplaySaysWhatToMend(t *testing.T) {
	w := newWorkspace(t)
	// Its snapshots lack the tally, and its reset is not the recording's.
	game := OpenRequest{Path: w.path("a.jsonl"), Command: programs.CounterCommand("--tally", "--start", "5")}
	w.write("a.jsonl", `{"replay":1,"seed":7}`+"\n"+`{"step":300,"end":true}`+"\n")
	_, err := w.host.Record(t.Context(), RecordRequest{
		OpenRequest: OpenRequest{Path: game.Path, Command: programs.CounterCommand()},
		Plan:        rewrite.Plan{KeyframeEvery: 50},
		Out:         rewrite.Destination{Path: game.Path, Force: true},
	})
	w.must(err)
	text, err := os.ReadFile(game.Path)
	w.must(err)
	// Without this member, a recording starts from its first snapshot.
	w.write("a.jsonl", strings.Replace(string(text), `,"start":"reset"`, "", 1))

	for advice, edits := range map[string]rewrite.Edits{
		"snapshots save all of its state": {From: new(200)},
		"Keep the initial snapshot":       {FromReset: true},
	} {
		conversion := rewrite.Conversion{Out: rewrite.Destination{Writer: io.Discard, Format: "jsonl"}, Edits: edits}
		_, err := w.host.Convert(t.Context(), ConvertRequest{OpenRequest: game, Conversion: conversion})
		if err == nil || !strings.Contains(note.Of(err).Worded(note.Parameters), advice) {
			t.Errorf("want %q: %v", advice, err)
		}
	}
}
