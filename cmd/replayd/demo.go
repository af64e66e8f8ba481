package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/cmd/replayd/internal/demo"
	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/base/outfile"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) demoCommand() *cobra.Command {
	var dir string
	var force bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "See a desync traced to its line in the built-in game, with nothing to set up",
		Long: "Record a match of the built-in game on a correct build and on a faulty one.\n" +
			"Then plot where they diverge, and find the line of source that causes it.",
		Example: "  replayd demo",
		Args:    arguments(0),
		RunE:    func(command *cobra.Command, _ []string) error { return a.demo(command.Context(), dir, force) },
	}
	command.Flags().StringVar(&dir, "dir", "replayd-demo", "the `folder` for the recordings and the plot")
	addForce(command, &force)
	return command
}

func (a *app) demo(ctx context.Context, dir string, force bool) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	plot := outfile.File{Path: filepath.Join(dir, "divergence.svg"), Force: force, OwnKind: isPlot}
	if err := plot.Check(); err != nil {
		return err
	}
	recorded, err := demo.Record(ctx, dir, force)
	if err != nil {
		return err
	}
	// Both builds are named, so that no replayd.json nearby has a say.
	f := compareFlags{against: targets.JoinCommand(recorded.FaultyBuild...)}
	f.target = "replayd arena"
	return a.withSides(ctx, []string{recorded.Sound, recorded.Faulty}, f, host.Options{}, func(s sides) error {
		found, err := a.blame(ctx, s)
		if err != nil {
			return err
		}
		if _, err := a.writePlot(ctx, s, plotRequest{file: plot}); err != nil {
			return err
		}
		result := struct {
			blame.Result
			demo.Files
			Plot string `json:"plot"`
		}{found, recorded, plot.Path}
		return a.output(result, func() {
			a.out.line("Recorded one match of the built-in game twice: " +
				"on a sound build, and on one that fuses a multiply and an add.\n")
			a.printVerdict(found.Verdict)
			a.out.line("\nWrote the plot to %s.", plain.Line(plot.Path))
			if found.Origin != nil {
				a.printOrigin(*found.Origin)
			}
			a.next("bisect", []string{recorded.Sound}, "--against", "replayd arena --fault entity-ids@300")
		})
	})
}
