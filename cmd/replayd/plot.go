package main

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/figure"
	"github.com/replayd/replayd/internal/base/outfile"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/plots"
)

// A plotRequest says what to draw, how, and in which file.
type plotRequest struct {
	figure  figure.PlotRequest
	options plots.Options
	file    outfile.File
}

func (a *app) plotCommand() *cobra.Command {
	var f compareFlags
	var panels []string
	request := plotRequest{file: outfile.File{OwnKind: isPlot}}
	options := &request.options
	command := &cobra.Command{
		Use:   "plot A [B...] -o OUT",
		Short: "Draw where two runs diverge, as SVG or PNG",
		Long:  "Draw where two runs diverge. It compares the same things as bisect. OUT ends in .svg or .png.",
		Example: `  replayd plot match.replay.jsonl -o divergence.svg
  replayd plot a.replay.jsonl b.replay.jsonl --from 500 --to 700 --field 'bodies[id=17].vx' -o vx.png`,
		Args: recordings(1, -1),
		RunE: func(command *cobra.Command, paths []string) error {
			for _, panel := range panels {
				request.figure.Panels = append(request.figure.Panels, figure.Panel(panel))
			}
			request.file.Inputs = paths
			return a.plot(command.Context(), paths, f, request)
		},
	}
	addOutput(command, &request.file.Path)
	addForce(command, &request.file.Force)
	addRange(command, &request.figure.From, &request.figure.To)
	flags := command.Flags()
	flags.StringVar(&request.figure.Field, "field", "",
		"also plot the number at this `path` of the state, or an expression's value")
	flags.StringVar(&request.figure.FieldB, "field-b", "", "on side b, plot this `path` in place of --field")
	flags.StringSliceVar(&panels, "panels", nil, "draw only these `panels`: timeline, divergence, field")
	flags.StringVar((*string)(&options.Theme), "theme", "light", "the `theme`: light or dark")
	flags.IntVar(&options.Width, "width", 0, "the width in `pixels` (default 960)")
	flags.IntVar(&options.Height, "height", 0, "the height in `pixels` (default: what the panels need)")
	f.addSides(command)
	f.add(command)
	return command
}

// plotStart matches how package plots begins an SVG, and the text that it puts after a PNG's header.
var plotStart = regexp.MustCompile(`^<svg xmlns="[^"]*" width="\d+" height="\d+" viewBox="[^"]*" ` +
	`font-family="'Liberation Sans', Arial, Helvetica, Arimo, sans-serif" stroke-linejoin="round">` +
	`|(?s)^.PNG.{1,33}tEXtSoftware\x00replayd`)

func isPlot(path string) bool { return plotStart.Match(outfile.Head(path)) }

func (a *app) plot(ctx context.Context, paths []string, f compareFlags, request plotRequest) error {
	output := request.file.Path
	request.options.Format = plots.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(output), ".")))
	if request.options.Format != plots.SVG && request.options.Format != plots.PNG {
		return fmt.Errorf("the plot's file, %s, must end in .svg or .png", output)
	}
	if err := request.file.Check(); err != nil {
		return err
	}
	return a.withSides(ctx, paths, f, host.Options{Runs: runs.Options{Parts: true}}, func(s sides) error {
		a.warnOf(paths[0], worded(s.player.Info()).Warnings)
		// One log may hold its own second side.
		isAlone := len(paths) == 1 && f.against == "" && s.player.Info().Log == nil
		if noTarget := s.player.NoTarget(); noTarget != nil && isAlone {
			a.err.warning("the plot shows only the file: " + errorText(noTarget))
		}
		layout, err := a.writePlot(ctx, s, request)
		if err != nil {
			return err
		}
		return a.output(map[string]any{"file": output, "layout": layout}, func() {
			a.out.line("Wrote %s, steps %d to %d.", plain.Line(output), layout.From, layout.To)
		})
	})
}

// writePlot touches the file only once the picture is whole.
func (a *app) writePlot(ctx context.Context, s sides, request plotRequest) (plots.Layout, error) {
	ctx, done := a.err.withProgress(ctx)
	defer done()
	var image bytes.Buffer
	layout, err := s.player.Plot(ctx, s.comparison, request.figure, request.options, &image)
	if err != nil {
		return layout, err
	}
	return layout, request.file.WriteBytes(image.Bytes())
}
