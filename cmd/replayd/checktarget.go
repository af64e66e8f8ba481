package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/conformance"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) checkTargetCommand() *cobra.Command {
	var f targetFlags
	var name string
	command := &cobra.Command{
		Use:   "check-target [FILE]",
		Short: "Check that your game is connected properly, and say what to fix",
		Long: `Check that your game is connected properly, and say what to fix.

It checks --target, or FILE's target, or else every target in replayd.json. Name a recording if you have one:
it supplies a real seed and configuration, and inputs cannot be checked without it.`,
		Example: "  replayd check-target\n  replayd check-target match.replay --target \"node target.mjs\"",
		Args:    recordings(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			path := strings.Join(args, "")
			check := func(ctx context.Context, e *engine) ([]host.Conformance, error) {
				results, warnings, err := e.CheckTargets(ctx, e.requestFor(path), name)
				a.warnOf(path, warnings)
				return results, err
			}
			results, err := withEngine(command.Context(), a, f, check)
			if err != nil {
				return err
			}
			return a.printConformance(results)
		},
	}
	f.add(command)
	addTargetName(command, &name)
	exclude(command, "name", "target")
	return command
}

func (a *app) printConformance(results []host.Conformance) (status error) {
	type entry struct {
		Label   string `json:"label"`
		Outcome string `json:"outcome"`
		Error   string `json:"error,omitempty"`
		*conformance.Report
	}
	var entries []entry
	for i, result := range results {
		result = worded(result)
		if result.Err != nil {
			failure := errorText(result.Err)
			a.err.failure("could not check " + plain.Line(result.Label) + ": " + failure)
			entries = append(entries, entry{Label: result.Label, Outcome: "unknown", Error: failure})
			status = cmp.Or[error](status, exitCouldNot)
			continue
		}
		outcome := "ok"
		if result.Count(conformance.Fault) > 0 {
			outcome, status = "fault", exitDiverged
		}
		entries = append(entries, entry{Label: result.Label, Outcome: outcome, Report: &result.Report})
		if !a.json {
			if i > 0 {
				a.out.line("")
			}
			a.printChecks(result)
		}
	}
	if !a.json {
		return status
	}
	outcome := map[error]string{nil: "ok", exitDiverged: "fault", exitCouldNot: "unknown"}[status]
	return cmp.Or(a.printJSON(map[string]any{"outcome": outcome, "results": entries}), status)
}

func (a *app) printChecks(result host.Conformance) {
	var rows []checkRow
	for _, check := range result.Checks {
		rows = append(rows, checkRow{string(check.Status), check.Check, check.Detail, check.Mend})
	}
	a.out.checklist(rows, "check")
	verdict := a.out.paint(green, "No fault in "+plain.Line(result.Label))
	if result.Count(conformance.Fault) > 0 {
		verdict = a.out.paint(red, plain.Line(result.Label)+" needs fixing")
	}
	var counts []string
	for _, status := range []conformance.Status{conformance.Fault, conformance.Warning} {
		if n := result.Count(status); n > 0 {
			counts = append(counts, plain.Count(n, string(status)))
		}
	}
	for _, status := range []conformance.Status{conformance.OK, conformance.Skipped} {
		if n := result.Count(status); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	a.out.line("\n%s: %s", verdict, strings.Join(counts, ", "))
}
