package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/rewrite"
)

func (a *app) recordCommand() *cobra.Command {
	var f targetFlags
	var request host.RecordRequest
	var steps int
	plan := &request.Plan
	command := &cobra.Command{
		Use:   "record [FILE] -o OUT",
		Short: "Run a recording's inputs, or none, and record what the target does now",
		Long: `Run a recording's inputs, or none, and record what the target does now: a checksum of every step,
keyframes, and its present version. The result is then tried on a fresh target. OUT may be FILE.`,
		Example: `  replayd record match.replay -o match.replay --ignore-version
  replayd record --target "node target.mjs" --steps 3600 --seed 7 -o idle.replay`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return files(1)(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			plan.Steps = given(command, "steps", steps)
			switch dt := plan.FixedDeltaTime; {
			case command.Flags().Changed("fixed-delta-time") && (dt <= 0 || math.IsNaN(dt)):
				return fmt.Errorf("--fixed-delta-time must be a positive number of seconds, not %v", dt)
			case request.Out.Path == "" || request.Out.Path == "-":
				return errors.New("-o must name a file")
			case len(args) > 0 && request.TargetName != "":
				return errors.New("--name is for a run with no recording; a recording names its own target")
			}
			return a.record(command.Context(), args, request, f)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&request.Out.Path, "output", "o", "", "the `file` to write")
	_ = command.MarkFlagRequired("output") // The flag exists.
	addFormatFlag(command, &request.Out.Format)
	flags.IntVar(&steps, "steps", 0, fmt.Sprintf("how many `steps` to run (default: FILE's, or %d)", rewrite.DefaultSteps))
	flags.IntVar(&plan.KeyframeEvery, "keyframe-every", 60, "take a keyframe every so many `steps`, or 0 for none")
	flags.IntVar(&plan.StateEvery, "state-every", 0, "record the state every so many `steps`")
	flags.Func("seed", "the `number` that the target is reset with (default: FILE's)", func(text string) error {
		quoted, _ := json.Marshal(text)
		return plan.Seed.UnmarshalJSON(quoted)
	})
	flags.Float64Var(&plan.FixedDeltaTime, "fixed-delta-time", 0, "the length of a step, in `seconds` (default: FILE's, or 1/60)")
	flags.Func("configuration", "the `JSON` that the target is reset with (default: FILE's)", func(text string) error {
		return json.Unmarshal([]byte(text), &plan.Configuration)
	})
	flags.BoolVar(&plan.FromReset, "from-reset", false, "start from the target's reset, not from FILE's initial snapshot")
	flags.StringVar(&request.TargetName, "name", "", "with no FILE, the `name` of a target in replayd.json, or arena")
	f.add(command)
	return command
}

func (a *app) record(ctx context.Context, paths []string, request host.RecordRequest, f targetFlags) error {
	e, err := a.newEngine(ctx, f, host.Options{})
	if err != nil {
		return err
	}
	defer e.Close()
	if request.OpenRequest = e.request; len(paths) > 0 {
		request.Path = paths[0]
	}
	ctx, done := a.err.withProgress(ctx)
	written, err := e.Record(ctx, request)
	if done(); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(writtenFile{File: request.Out.Path, Written: written})
	}
	a.printWritten(request.Out.Path, written)
	f.ignoreVersion = false
	if written.Check == rewrite.Replays {
		a.next(slices.Concat([]string{"verify", request.Out.Path}, f.words())...)
	} else {
		a.next(slices.Concat([]string{"bisect", request.Out.Path}, f.words())...)
	}
	return nil
}
