package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/conformance"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) checkTargetCommand() *cobra.Command {
	var f targetFlags
	var name string
	command := &cobra.Command{
		Use:   "check-target [FILE]",
		Short: "Check that a target keeps the protocol, and say how to mend it",
		Long: `Check that a target keeps the protocol, and say how to mend it.

It checks --target, or FILE's target, or else every target in replayd.json. A recording
supplies a real seed, configuration and start, and is the only way to check inputs.`,
		Example: "  replayd check-target\n  replayd check-target match.replay --target \"node target.mjs\"",
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return files(1)(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			path := strings.Join(args, "")
			if len(args) == 1 && path == "" {
				return errors.New("the recording's name is empty")
			}
			if name != "" && (path != "" || f.target != "") {
				return errors.New("--name picks a target of replayd.json, so it goes with neither a recording nor --target")
			}
			results, err := a.checkTargets(command.Context(), f, path, name)
			if err != nil {
				return err
			}
			return a.printConformance(results)
		},
	}
	f.add(command)
	command.Flags().StringVar(&name, "name", "", "check only the target of this `name` in replayd.json")
	return command
}

func (a *app) checkTargets(ctx context.Context, f targetFlags, path, name string) ([]host.Conformance, error) {
	e, err := a.newEngine(ctx, f, host.Options{})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	ctx, done := a.err.withProgress(ctx)
	defer done()
	e.request.Path = path
	results, warnings, err := e.CheckTargets(ctx, e.request, name)
	for _, warning := range warnings {
		a.err.line("%s %s: %s", a.err.paint(yellow, "warning:"), plainLine(path), plainLine(warning))
	}
	return results, err
}

func (a *app) printConformance(results []host.Conformance) (status error) {
	type entry struct {
		Label   string `json:"label"`
		Outcome string `json:"outcome"`
		Error   string `json:"error,omitempty"`
		*conformance.Report
	}
	var entries []entry
	outcome := "ok"
	for i, result := range results {
		e := entry{Label: result.Label, Outcome: "ok", Report: &result.Report}
		if result.Err != nil {
			e.Outcome, e.Error, e.Report = "unknown", result.Err.Error(), nil
			if status == nil {
				outcome, status = e.Outcome, exitCouldNot
			}
			a.err.line("%s could not check %s: %s", a.err.paint(red, "replayd:"), plainLine(e.Label), plainText(e.Error))
		} else if result.Count(conformance.Fault) > 0 {
			e.Outcome, outcome, status = "fault", "fault", exitDiverged
		}
		if entries = append(entries, e); !a.json && result.Err == nil {
			if i > 0 {
				a.out.line("")
			}
			a.printChecks(result)
		}
	}
	if a.json {
		if err := a.printJSON(map[string]any{"outcome": outcome, "results": entries}); err != nil {
			return err
		}
	}
	return status
}

func (a *app) printChecks(result host.Conformance) {
	const indent = 25
	styles := map[conformance.Status]style{conformance.OK: green, conformance.Skipped: dim, conformance.Warning: yellow, conformance.Fault: red}
	hang := func(text string) string {
		return strings.Join(a.out.wrap(plainText(text), indent), "\n"+strings.Repeat(" ", indent))
	}
	for _, check := range result.Checks {
		a.out.line("%s  %-14s  %s", a.out.paint(styles[check.Status], fmt.Sprintf("%-7s", check.Status)), check.Check, hang(check.Detail))
		if check.Mend != "" {
			a.out.line("%*s%s", indent, "", a.out.paint(cyan, hang(check.Mend)))
		}
	}
	verdict := a.out.paint(green, "No fault in "+plainLine(result.Label))
	if result.Count(conformance.Fault) > 0 {
		verdict = a.out.paint(red, plainLine(result.Label)+" needs mending")
	}
	var counts []string
	for _, status := range []conformance.Status{conformance.Fault, conformance.Warning, conformance.OK, conformance.Skipped} {
		if n := result.Count(status); n > 1 && (status == conformance.Fault || status == conformance.Warning) {
			counts = append(counts, fmt.Sprintf("%d %ss", n, status))
		} else if n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	a.out.line("\n%s: %s", verdict, strings.Join(counts, ", "))
}
