package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/internal/analysis/suite"
	"github.com/replayd/replayd/internal/engine/discover"
	"github.com/replayd/replayd/internal/host"
)

type verifyFlags struct {
	compareFlags
	jobs              int
	junit             string
	shard             suite.Shard
	expressions       []string
	update, gitBisect bool
	allowUnfinished   bool
	force             bool
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify PATH...",
		Short: "Check that recordings still replay to their recorded checksums",
		Long: `Check that recordings still replay to their recorded checksums.

A PATH is a file, a folder or a pattern such as 'tests/**/boss-*.replay'.`,
		Example: `  replayd verify recordings/
  replayd verify match.replay.jsonl --watch
  replayd verify recordings/ --shard 2/4 --junit report.xml
  replayd verify win.replay --expect 'state.players[id=1].score == 1200'
  git bisect run replayd verify match.replay --config replayd.json --git-bisect`,
		Args: recordings(1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.validate(command); err != nil {
				return err
			}
			paths, err := discover.Recordings(command.Context(), args...)
			switch {
			case err != nil && !f.watch:
				return err
			case len(paths) == 0 && !f.watch:
				return fmt.Errorf("there are no recordings in %s", strings.Join(args, ", "))
			case f.expectLog != "" && len(paths) > 1:
				return fmt.Errorf("--expect-log is for one recording, not %d", len(paths))
			case !f.watch:
				return a.verify(command.Context(), paths, f)
			}
			show := func(path string, v compare.Verdict) {
				a.printResult(worded(suite.Rules{AllowUnfinished: f.allowUnfinished}.Judge(path, v, nil)), 0)
			}
			return a.watch(command.Context(), watchPlan{paths: args, separately: true, show: show}, f.compareFlags)
		},
	}
	f.add(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.expressions, "expect", nil, "an `expression` that must hold at the last step (repeatable)")
	flags.StringVar(&f.expectLog, "expect-log", "",
		"check the run against the checksums in this `log`, not the recorded ones")
	flags.BoolVar(&f.update, "update", false,
		"rewrite each file that diverges, is from another version or has no checksums")
	flags.BoolVar(&f.allowUnfinished, "allow-unfinished", false,
		"let a recording that was cut off pass, if the steps that it has match")
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "the `number` of files to check at once (default: one for each core)")
	flags.StringVar(&f.junit, "junit", "", "also write the results to this `file`, as JUnit XML")
	addForce(command, &f.force)
	flags.Func("shard", "split the files in n, and check group i, as `i/n`", func(text string) (err error) {
		f.shard, err = suite.ParseShard(text)
		return err
	})
	flags.BoolVar(&f.gitBisect, "git-bisect", false,
		"for git bisect run: exit with 1 for a bad commit, and 125 for one that cannot be built or checked")
	f.addWatch(command)
	f.addFilter(command)
	f.addLogs(command)
	exclude(command, "watch", "expect", "update", "jobs", "junit", "shard", "git-bisect")
	exclude(command, "update", "git-bisect", "expect-log")
	exclude(command, "shard", "git-bisect")
	return command
}

func (f *verifyFlags) validate(command *cobra.Command) error {
	given := command.Flags().Changed
	if !given("jobs") {
		f.jobs = runtime.GOMAXPROCS(0)
	}
	switch {
	case f.jobs < 1:
		return errors.New("--jobs must be 1 or more")
	case given("junit") && discover.IsRecording(f.junit):
		return fmt.Errorf("--junit names the report to write, but %s looks like a recording", f.junit)
	}
	return f.options.Validate()
}

func (f verifyFlags) expectations() (compiled []*query.Expr, _ error) {
	for _, text := range f.expressions {
		expression, err := query.Compile(text)
		if err != nil {
			if _, notAFile := os.Stat(text); notAFile != nil {
				return nil, fmt.Errorf("--expect: %w", err)
			}
			return nil, errors.New("--expect takes an expression; " +
				"for the checksums in a file, use --expect-log " + text)
		}
		compiled = append(compiled, expression)
	}
	return compiled, nil
}

func (a *app) verify(ctx context.Context, paths []string, f verifyFlags) error {
	report := reportFile(f.junit)
	report.Force = f.force
	report.Inputs = slices.Concat(paths, []string{f.expectLog, f.config})
	if f.junit != "" && !report.IsStream() {
		// A run that is killed must not leave the last run's green report.
		if err := writeFailureReport(report, errors.New("replayd verify did not finish")); err != nil {
			return err
		}
	}
	results, err := a.checkAll(ctx, f.shard.Of(paths), f)
	if err != nil {
		return err
	}
	if f.junit != "" {
		a.reported = true
		if err := writeReport(report, results); err != nil {
			return err
		}
	}
	if err := a.output(map[string]any{"results": results}, func() { a.printTotals(results, f) }); err != nil {
		return err
	}
	some := func(statuses ...suite.Status) bool {
		return slices.ContainsFunc(results, func(r suite.Result) bool { return slices.Contains(statuses, r.Status) })
	}
	switch {
	case some(suite.Diverged, suite.Unmet) || f.gitBisect && some(suite.Failed):
		return exitDiverged
	case f.gitBisect && some(suite.Unchecked):
		return exitSkip
	case some(suite.Failed, suite.Unchecked):
		return exitCouldNot
	}
	return nil
}

func (a *app) checkAll(ctx context.Context, paths []string, f verifyFlags) ([]suite.Result, error) {
	expect, err := f.expectations()
	if err != nil {
		return nil, err
	}
	width := 0
	for _, path := range paths {
		width = max(width, len([]rune(path)))
	}
	rules := suite.Rules{Expect: expect, Update: f.update, AllowUnfinished: f.allowUnfinished}
	return withEngine(ctx, a, f.targetFlags, func(ctx context.Context, e *engine) ([]suite.Result, error) {
		return suite.Run(ctx, paths, f.jobs, func(ctx context.Context, path string) suite.Result {
			request := host.VerifyRequest{Options: f.options, Log: f.expectLog, Rules: rules}
			request.OpenRequest = e.requestFor(path)
			return worded(e.Verify(ctx, request))
		}, func(result suite.Result) {
			if !a.json {
				a.err.above(func() { a.printResult(result, width) })
			}
		})
	})
}
