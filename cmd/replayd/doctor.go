package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/doctor"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/rpc/reproduce"
)

func (a *app) doctorCommand() *cobra.Command {
	var f compareFlags
	var settings doctor.Settings
	budget := doctor.DefaultBudget * time.Second
	command := &cobra.Command{
		Use:   "doctor FILE",
		Short: "Find out why your game does not replay a recording",
		Long: `Find out why your game does not replay a recording.

It plays the recording in many ways that should all give the same checksums: in fresh processes, with another clock,
with pauses, after a reset, and from snapshots. Each way is an experiment, and the one that fails points to the cause.

--only never leaves out fresh-runs and recording. The exit status is 1 if a fault is found.`,
		Example: "  replayd doctor match.replay\n  replayd doctor match.replay --repeat 20 --only fresh-runs",
		Args:    recordings(1, 1),
		RunE: func(command *cobra.Command, paths []string) error {
			settings.Budget = budget.Seconds()
			settings.Ignore, settings.Tolerance = f.options.Ignore, f.options.Tolerance
			// The player's origin names the target already.
			flags := a.repeatFlags("doctor", "target", "config", "ignore-version")
			examine := func(ctx context.Context, player *host.Player) (doctor.Report, error) {
				report, err := player.Doctor(ctx, settings)
				reproduce.Fill(report.Findings, player.Origin(), settings, flags...)
				return report, err
			}
			report, err := withPlayer(command.Context(), a, paths[0], f.targetFlags, examine)
			if err != nil {
				return err
			}
			err = a.output(report, func() { a.printReport(report) })
			if err == nil && len(report.Findings) > 0 {
				return exitDiverged
			}
			return err
		},
	}
	command.Flags().IntVar(&settings.Repeat, "repeat", doctor.DefaultRepeat,
		"the `number` of fresh runs to compare; more catch rarer faults")
	command.Flags().Var((*positiveTime)(&budget), "budget",
		"about how much `time` to spend; playing the whole file once and confirming a fault take extra")
	command.Flags().StringSliceVar(&settings.Only, "only", nil,
		"run only these `experiments`: "+strings.Join(doctor.Names(), ", "))
	f.addFilter(command)
	f.add(command)
	return command
}

func (a *app) printReport(report doctor.Report) {
	var rows []checkRow
	for _, e := range report.Experiments {
		rows = append(rows, checkRow{result: string(e.Result), name: e.Name, detail: e.Detail})
	}
	a.out.checklist(rows, "experiment")
	if len(report.NoTimeFor) > 0 {
		const untried = "The budget left no time for %s. A larger --budget runs more."
		a.out.line("\n%s", a.out.wrap(fmt.Sprintf(untried, strings.Join(report.NoTimeFor, ", ")), 0))
	} else if report.Covered < report.LastStep {
		a.out.line("\nThe budget covered steps %d to %d of %d. A larger --budget goes further.",
			report.FirstStep, report.Covered, report.LastStep)
	}
	if len(report.Findings) == 0 && len(report.NoTimeFor) > 0 {
		a.out.line("\nNo fault found in the experiments that ran")
	} else if len(report.Findings) == 0 {
		a.out.line("\n%s", a.out.paint(green, "No fault found"))
	}
	for i, finding := range report.Findings {
		a.out.line("\n%s", a.out.paint(red, fmt.Sprintf("%s, at step %d", finding.Cause, finding.Step)))
		a.out.line("  %s", a.out.wrap(plain.Line(finding.Evidence), 2))
		if i == 0 || report.Findings[i-1].Cause != finding.Cause {
			a.out.line("  %s", a.out.wrap(finding.Meaning, 2))
		}
		a.printNotes(finding.Hints)
		if finding.FieldsStep != nil {
			a.printFields(finding.Fields, finding.FieldCount, finding.FieldsStep)
		}
		if finding.Origin != nil {
			a.printOrigin(*finding.Origin)
		}
		a.out.line("\n%s %s", a.out.paint(dim, "To see it again:"), plain.Command(finding.Reproduce))
	}
}
