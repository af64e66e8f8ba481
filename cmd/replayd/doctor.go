package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/doctor"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) doctorCommand() *cobra.Command {
	var f compareFlags
	var settings doctor.Settings
	var budget time.Duration
	command := &cobra.Command{
		Use:     "doctor FILE",
		Short:   "Run experiments on the target to name the cause",
		Example: "  replayd doctor match.replay\n  replayd doctor match.replay --repeat 20 --only fresh-runs",
		Args:    files(1),
		RunE: func(command *cobra.Command, paths []string) error {
			if budget <= 0 {
				return errors.New("--budget must be positive")
			}
			settings.Budget, settings.Ignore, settings.Tolerance = budget.Seconds(), f.options.Ignore, f.options.Tolerance
			report, err := a.doctor(command.Context(), paths[0], f.targetFlags, settings)
			if err != nil {
				return err
			}
			if !a.json {
				a.printReport(report)
			} else if err := a.printJSON(report); err != nil {
				return err
			}
			if len(report.Findings) > 0 {
				return exitDiverged
			}
			return nil
		},
	}
	f.add(command)
	command.Flags().IntVar(&settings.Repeat, "repeat", doctor.DefaultRepeat, "compare this `many` fresh runs; more catch rarer faults")
	command.Flags().DurationVar(&budget, "budget", doctor.DefaultBudget*time.Second, "about how long to look; confirming a finding takes extra")
	command.Flags().StringSliceVar(&settings.Only, "only", nil, "run only these `experiments`: "+strings.Join(doctor.Names(), ", "))
	return command
}

func (a *app) doctor(ctx context.Context, path string, f targetFlags, settings doctor.Settings) (doctor.Report, error) {
	e, err := a.newEngine(ctx, f, host.Options{})
	if err != nil {
		return doctor.Report{}, err
	}
	defer e.Close()
	player, err := e.open(ctx, path)
	if err != nil {
		return doctor.Report{}, err
	}
	a.warn(player, path)
	ctx, done := a.err.withProgress(ctx)
	defer done()
	return player.Doctor(ctx, settings)
}

func (a *app) printReport(report doctor.Report) {
	styles := map[doctor.Result]style{doctor.Passed: green, doctor.Failed: red, doctor.Skipped: yellow}
	for _, e := range report.Experiments {
		detail := strings.ReplaceAll(plainText(e.Detail), "\n", "\n"+strings.Repeat(" ", 25))
		a.out.line("%s  %-14s  %s", a.out.paint(styles[e.Result], fmt.Sprintf("%-7s", e.Result)), e.Name, a.out.paint(dim, detail))
	}
	if report.Covered < report.LastStep {
		a.out.line("\nThe budget covered steps %d to %d of %d. A larger --budget goes further.", report.FirstStep, report.Covered, report.LastStep)
	}
	if len(report.Findings) == 0 {
		a.out.line("\n%s", a.out.paint(green, "No fault found"))
	}
	for i, finding := range report.Findings {
		a.out.line("\n%s", a.out.paint(red, fmt.Sprintf("%s, at step %d", finding.Cause, finding.Step)))
		a.out.line("  %s", strings.Join(a.out.wrap(plainLine(finding.Evidence), 2), "\n  "))
		if i == 0 || report.Findings[i-1].Cause != finding.Cause {
			a.out.line("  %s", strings.Join(a.out.wrap(finding.Meaning, 2), "\n  "))
		}
		a.printNotes(finding.Hints)
		if finding.FieldsStep != nil {
			a.printFields(finding.Fields, finding.FieldCount, *finding.FieldsStep)
		}
		a.out.line("\n%s %s", a.out.paint(dim, "To see it again:"), plainLine(finding.Reproduce))
	}
}
