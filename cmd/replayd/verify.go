package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/host"
)

// A fileResult is one file's verdict, or why it has none.
type fileResult struct {
	File    string          `json:"file"`
	Outcome compare.Outcome `json:"outcome"`
	Error   string          `json:"error,omitempty"`
	*compare.Verdict
}

func (a *app) verifyCommand() *cobra.Command {
	var f compareFlags
	command := &cobra.Command{
		Use:     "verify PATH...",
		Short:   "Check that recordings still replay to their recorded checksums",
		Example: "  replayd verify recordings/\n  replayd verify match.replay.jsonl --watch",
		Args:    files(-1),
		RunE: func(command *cobra.Command, args []string) error {
			paths := host.FindRecordings(args)
			if len(paths) == 0 {
				return fmt.Errorf("there are no recordings in %s", strings.Join(args, ", "))
			}
			if !f.watch {
				return a.verify(command.Context(), paths, f)
			}
			return a.watch(command.Context(), slices.Collect(slices.Chunk(paths, 1)), f, func(path string, v compare.Verdict) {
				a.printResult(fileResult{File: path, Outcome: v.Outcome, Verdict: &v}, 0)
			})
		},
	}
	f.add(command)
	f.addWatch(command)
	return command
}

func (a *app) verify(ctx context.Context, paths []string, f compareFlags) error {
	if err := f.options.Validate(); err != nil {
		return err
	}
	e, err := a.newEngine(ctx, f.targetFlags, host.Options{})
	if err != nil {
		return err
	}
	defer e.Close()
	width := 0
	for _, path := range paths {
		width = max(width, len([]rune(path)))
	}
	var results []fileResult
	byOutcome := map[compare.Outcome][]string{}
	for _, path := range paths {
		result := fileResult{File: path, Outcome: compare.Unknown}
		switch verdict, err := a.verifyFile(ctx, e, path, f); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			result.Error = err.Error()
		default:
			result.Outcome, result.Verdict = verdict.Outcome, &verdict
		}
		if !a.json {
			a.printResult(result, width)
		}
		results, byOutcome[result.Outcome] = append(results, result), append(byOutcome[result.Outcome], path)
	}
	if a.json {
		if err := a.printJSON(map[string]any{"results": results}); err != nil {
			return err
		}
	} else if len(paths) > 1 {
		a.out.line("\n%d same, %d diverged, %d unknown", len(byOutcome[compare.Same]), len(byOutcome[compare.Diverged]), len(byOutcome[compare.Unknown]))
	}
	if diverged := byOutcome[compare.Diverged]; len(diverged) > 0 {
		if !a.json {
			a.next(slices.Concat([]string{"bisect", diverged[0]}, f.words())...)
		}
		return exitDiverged
	}
	if len(byOutcome[compare.Unknown]) > 0 {
		return exitCouldNot
	}
	return nil
}

func (a *app) verifyFile(ctx context.Context, e *engine, path string, f compareFlags) (compare.Verdict, error) {
	player, err := e.open(ctx, path)
	if err != nil {
		return compare.Verdict{}, err
	}
	defer player.Close()
	return a.runBisect(ctx, player, host.Comparison{Options: f.options})
}

func (a *app) printResult(result fileResult, width int) {
	detail, remarks := "could not be checked", []string{result.Error}
	if v := result.Verdict; v != nil {
		detail, remarks = "compared "+describeCompared(v.Compared), v.Notes
		if v.Outcome == compare.Diverged {
			detail = divergedAt(*v)
		}
		if v.FieldsStep != nil && *v.FieldsStep == *v.Step && v.Fields[0].Path != "" {
			detail += ", in " + v.Fields[0].Path
		}
	}
	a.out.line("%s  %-*s  %s", a.out.paint(outcomeStyle(result.Outcome), fmt.Sprintf("%-8s", result.Outcome)), width, plainLine(result.File), plainLine(detail))
	for _, remark := range remarks {
		for _, line := range a.out.wrap(plainText(remark), 10) {
			a.out.line("          %s", a.out.paint(dim, line))
		}
	}
}
