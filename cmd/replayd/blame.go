package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/engine/tracing"
	"github.com/replayd/replayd/internal/host"
)

const shownFrames = 8

func (a *app) blameCommand() *cobra.Command {
	var f compareFlags
	command := &cobra.Command{
		Use:   "blame A [B...]",
		Short: "Find the line of source that makes two runs differ",
		Long: `Find the line of source that makes two runs differ. The arguments say what is compared:

  blame A --against CMD   the target and a second build, both playing A's inputs
  blame A                 two runs of a target that is not deterministic,
                          or the values traced in A with the target's
  blame A B               the values traced in two players' recordings`,
		Example: `  replayd blame match.replay.jsonl --target "node old/main.js" --against "node new/main.js"
  replayd blame host.replay.jsonl guest.replay.jsonl`,
		Args: recordings(1, -1),
		RunE: func(command *cobra.Command, paths []string) error {
			return a.withSides(command.Context(), paths, f, host.Options{}, func(s sides) error {
				result, err := a.blame(command.Context(), s)
				if err != nil {
					return err
				}
				return cmp.Or(a.output(result, func() { a.printBlame(result) }), verdictStatus(result.Outcome))
			})
		},
	}
	f.add(command)
	f.addSides(command)
	return command
}

func (a *app) blame(ctx context.Context, s sides) (blame.Result, error) {
	ctx, done := a.err.withProgress(ctx)
	defer done()
	result, err := s.player.Blame(ctx, s.comparison)
	return worded(result), err
}

func (a *app) printBlame(result blame.Result) {
	a.printVerdict(result.Verdict)
	if result.Origin != nil {
		a.printOrigin(*result.Origin)
	}
}

func (a *app) printOrigin(origin blame.Origin) {
	judgement := a.out.paint(yellow, "suspected, not confirmed")
	if origin.Confirmed {
		judgement = a.out.paint(red, "confirmed")
	}
	a.out.line("\n%s: %s", a.out.paint(bold, fileAndLine(origin.Frame)), judgement)
	if origin.Source != "" {
		a.out.line("  %d | %s", origin.Line, plain.Line(origin.Source))
	}
	var rows table
	rows.add("at step", fmt.Sprint(origin.Step))
	if origin.A != origin.B {
		rows.add("side a", origin.A)
		rows.add("side b", origin.B)
	}
	for i, frame := range origin.Stack[:min(len(origin.Stack), shownFrames)] {
		rows.add(map[bool]string{true: "in", false: "from"}[i == 0], describeFrame(frame))
	}
	a.out.table(rows, false)
	a.out.line("  %s", a.out.wrap(origin.Why, 2))

	if len(origin.Others) > 0 {
		a.out.line("\n%s", a.out.paint(bold, "Other suspects"))
	}
	for _, suspect := range origin.Others {
		a.out.line("  %s, at step %d", describeFrame(suspect.Frame), suspect.Step)
		a.out.line("    %s", a.out.wrap(suspect.Why, 4))
	}
}

func fileAndLine(frame tracing.Frame) string {
	return plain.Line(fmt.Sprintf("%s:%d", frame.File, frame.Line))
}

func describeFrame(frame tracing.Frame) string {
	if frame.Function == "" {
		return fileAndLine(frame)
	}
	return fmt.Sprintf("%s (%s)", plain.Line(frame.Function), fileAndLine(frame))
}
