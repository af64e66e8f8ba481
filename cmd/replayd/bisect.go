package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) bisectCommand() *cobra.Command {
	var f compareFlags
	command := &cobra.Command{
		Use:   "bisect A [B...]",
		Short: "Find the first step and the fields at which two runs differ",
		Long: `Find the first step and the fields at which two runs differ. The arguments say what is compared:

  bisect A                 the recording A, with the target playing A's inputs
  bisect A B [C...]        recordings, with each other; a target helps to name the fields
  bisect A.log B.log       two checksum logs, or a log and a recording
  bisect A.log             one log that reports a desync, or has both peers' checksums
  bisect A.txt B.txt       two text dumps of a state
  bisect A --against CMD   the target and a second build, both playing A's inputs`,
		Example: `  replayd bisect match.replay.jsonl --target "node target.mjs"
  replayd bisect host.replay.jsonl guest.replay.jsonl
  replayd bisect match.replay.jsonl --target ./old-build --against ./new-build`,
		Args: recordings(1, -1),
		RunE: func(command *cobra.Command, paths []string) error {
			if f.watch {
				show := func(_ string, v compare.Verdict) { a.printVerdict(v) }
				return a.watch(command.Context(), watchPlan{paths: paths, show: show}, f)
			}
			return a.withSides(command.Context(), paths, f, host.Options{}, func(s sides) error {
				verdict, err := a.bisect(command.Context(), s)
				if err != nil {
					return err
				}
				return cmp.Or(a.output(verdict, func() {
					a.printVerdict(verdict)
					if verdict.CanBlame {
						a.suggest("For the line of source:", "blame", paths, a.repeatFlags("blame")...)
					}
					a.suggestAfterBisect(verdict, paths, f)
				}), verdictStatus(verdict.Outcome))
			})
		},
	}
	f.add(command)
	f.addSides(command)
	f.addWatch(command)
	return command
}

func (a *app) suggestAfterBisect(verdict compare.Verdict, paths []string, f compareFlags) {
	byChance := slices.IndexFunc(verdict.Sides, func(side compare.SideReport) bool {
		return side.StateFrom == compare.AnotherRun
	})
	settling := slices.IndexFunc(verdict.Details, func(n note.Note) bool {
		return n.Remedy != nil && n.Remedy.Value != "" && n.Code != "shifted"
	})
	switch {
	case verdict.Outcome == compare.Unknown && settling >= 0:
		remedy := verdict.Details[settling].Remedy
		a.next("bisect", paths, append(a.repeatFlags("bisect"), actionNames[remedy.Action], remedy.Value)...)
	case verdict.Outcome == compare.Unknown:
		a.next("info", paths[:1], a.repeatFlags("info")...)
	// The lines are all that there is to see of dumps and reports.
	case verdict.Outcome == compare.Same, verdict.Lines != nil && verdict.Lines.Stream == "":
	case verdict.Lines != nil:
		a.next("plot", paths, append(a.repeatFlags("plot"), "-o", "divergence.svg")...)
	// With no fields to look at, or with runs that differ by chance, experiments say more than a picture.
	case len(paths) == 1 && (verdict.FieldsStep == nil && f.against == "" || byChance >= 0):
		flags := a.repeatFlags("doctor")
		if byChance == 1 && f.against != "" {
			flags = append([]string{"--target", f.against}, a.repeatFlags("doctor", "target")...)
		}
		a.next("doctor", paths, flags...)
	default:
		flags := append(a.repeatFlags("plot"), fieldFlag(verdict)...)
		a.next("plot", paths, append(flags, "-o", "divergence.svg")...)
	}
}

func (a *app) bisect(ctx context.Context, s sides) (compare.Verdict, error) {
	ctx, done := a.err.withProgress(ctx)
	defer done()
	verdict, err := s.player.Bisect(ctx, s.comparison)
	return worded(verdict), err
}

// fieldFlag picks the first float of a verdict for a plot.
func fieldFlag(verdict compare.Verdict) []string {
	for _, field := range verdict.Fields {
		switch {
		case field.ULPs == nil || field.Path == "":
		case field.PathB != "":
			return []string{"--field", field.Path, "--field-b", field.PathB}
		default:
			return []string{"--field", field.Path}
		}
	}
	return nil
}
