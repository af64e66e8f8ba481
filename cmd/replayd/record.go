package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) recordCommand() *cobra.Command {
	var f targetFlags
	var request host.RecordRequest
	plan := &request.Plan
	command := &cobra.Command{
		Use:   "record [FILE] -o OUT",
		Short: "Play a recording's inputs on the target, and write a new recording",
		Long: `Play a recording's inputs on the target, and write a new recording.

OUT gets a checksum of every step, keyframes, and the target's present version. It is then played once, as a check.
With no FILE, or past its end, the target runs with no inputs. With --force, OUT may be FILE.`,
		Example: `  replayd record match.replay -o match.replay --force --ignore-version
  replayd record --target "node target.mjs" --steps 3600 --seed 7 -o idle.replay
  replayd record --name arena -o arena.replay`,
		Args: recordings(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.record(command.Context(), strings.Join(args, ""), request, f)
		},
	}
	flags := command.Flags()
	addOutput(command, &request.Out.Path)
	addForce(command, &request.Out.Force)
	addFormat(command, &request.Out.Format)
	flags.Func("steps",
		fmt.Sprintf("the `number` of steps to run (default: FILE's, or %d)", rewrite.DefaultSteps),
		setOptional(&plan.Steps))
	flags.IntVar(&plan.KeyframeEvery, "keyframe-every", 60, "take a keyframe every so many `steps`, or 0 for none")
	flags.IntVar(&plan.StateEvery, "state-every", 0, "record the state every so many `steps` (default: never)")
	flags.Func("seed", "the `seed` that the target is reset with (default: FILE's)", setSeed(&plan.Seed))
	flags.Func("fixed-delta-time", "the time step in `seconds`, such as 1/50 (default: FILE's, or 1/60)",
		setSeconds(&plan.FixedDeltaTime))
	flags.Func("configuration", "the `JSON` that the target is reset with (default: FILE's)",
		setJSON(&plan.Configuration))
	addFromReset(command, &plan.FromReset)
	f.add(command)
	addTargetName(command, &request.TargetName)
	return command
}

func (a *app) record(ctx context.Context, path string, request host.RecordRequest, f targetFlags) error {
	written, err := withEngine(ctx, a, f, func(ctx context.Context, e *engine) (rewrite.Written, error) {
		request.OpenRequest = e.requestFor(path)
		return e.Record(ctx, request)
	})
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(writtenFile{File: request.Out.Path, Written: written})
	}
	a.printWritten(request.Out.Path, written)
	if len(written.Losses) > 0 {
		return nil // The checksums may be among them.
	}
	next := "bisect"
	if written.Check == rewrite.Replays {
		next = "verify"
	}
	a.next(next, []string{request.Out.Path}, a.repeatFlags(next, ofTheInput...)...)
	return nil
}
