package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/targets"
)

// targetFlags say which target to run, and how.
type targetFlags struct {
	target        string
	config        string
	timeout       time.Duration
	ignoreVersion bool
	showLog       bool
	read          readFlags
}

func (f *targetFlags) addLimits(command *cobra.Command) {
	command.Flags().StringVar(&f.config, "config", "", "take targets from this replayd.json `file`, and trust it")
	command.Flags().DurationVar(&f.timeout, "timeout", targets.DefaultTimeout, "the longest that one call to a target may take")
}

func (f *targetFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.target, "target", "", "the `command` that starts your simulation (default: from replayd.json)")
	command.Flags().BoolVar(&f.ignoreVersion, "ignore-version", false, "run a target whose version is not the recording's")
	command.Flags().BoolVar(&f.showLog, "show-log", false, "copy what the target prints to stderr")
	f.addLimits(command)
	f.read.add(command)
}

// checkConfig refuses a named replayd.json that cannot be read, needed or not.
func (f targetFlags) checkConfig() (err error) {
	if f.config != "" {
		_, err = targets.LoadConfig(f.config)
	}
	return err
}

// checkFlags refuses what would silently mean something else. An unset shell
// variable must not turn --against "$NEW" into a check that passes.
func checkFlags(command *cobra.Command) error {
	flags := command.Flags()
	for _, name := range []string{"target", "against", "config"} {
		if value, err := flags.GetString(name); err == nil && flags.Changed(name) && strings.TrimSpace(value) == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	if timeout, err := flags.GetDuration("timeout"); err == nil && timeout <= 0 {
		return errors.New("--timeout must be positive, as in 10s")
	}
	if flags.Changed("poll") && !flags.Changed("watch") {
		return errors.New("--poll needs --watch")
	}
	return nil
}

// words repeats the flags for a command that is suggested next.
func (f targetFlags) words() []string {
	var words []string
	if f.target != "" {
		words = append(words, "--target", f.target)
	}
	if f.config != "" {
		words = append(words, "--config", f.config)
	}
	if f.timeout != 0 && f.timeout != targets.DefaultTimeout {
		words = append(words, "--timeout", f.timeout.String())
	}
	if f.ignoreVersion {
		words = append(words, "--ignore-version")
	}
	return append(words, f.read.given...)
}

// compareFlags say how sides are compared.
type compareFlags struct {
	targetFlags
	against     string
	expect      string
	options     compare.Options
	watch, poll bool
}

func (f *compareFlags) add(command *cobra.Command) {
	f.targetFlags.add(command)
	command.Flags().StringArrayVar(&f.options.Ignore, "ignore", nil, "let the fields that match a `pattern` differ, such as 'bodies[*].sprite' (repeatable)")
	command.Flags().Float64Var(&f.options.Tolerance, "tolerance", 0, "let floats differ by up to this `amount`")
}

func (f *compareFlags) addShift(command *cobra.Command) {
	command.Flags().Func("shift", "add this `number` to the steps of the last log named", func(text string) error {
		shift, err := strconv.Atoi(text)
		if f.options.Shift = &shift; err != nil {
			return errors.New("expected a whole number of steps")
		}
		return nil
	})
}

func (f *compareFlags) addAgainst(command *cobra.Command) {
	command.Flags().StringVar(&f.against, "against", "", "the `command` that starts a second build, for side b")
}

func (f *compareFlags) addWatch(command *cobra.Command) {
	command.Flags().BoolVar(&f.watch, "watch", false, "check again whenever a recording or the target changes")
	command.Flags().BoolVar(&f.poll, "poll", false, "with --watch, poll for changes, on a mount that gives no events")
}

func (f compareFlags) words() []string {
	words := f.targetFlags.words()
	if f.against != "" {
		words = append(words, "--against", f.against)
	}
	for _, pattern := range f.options.Ignore {
		words = append(words, "--ignore", pattern)
	}
	if f.options.Shift != nil {
		words = append(words, "--shift", strconv.Itoa(*f.options.Shift))
	}
	if f.options.Tolerance != 0 {
		words = append(words, "--tolerance", fmt.Sprint(f.options.Tolerance))
	}
	return words
}

// An engine is a host, and how the command line opens files on it.
type engine struct {
	*host.Host
	request host.OpenRequest
	// progress shows a build or a slow start.
	progress *terminal
}

func (a *app) newEngine(ctx context.Context, f targetFlags, options host.Options) (*engine, error) {
	command, err := splitFlag("--target", f.target)
	if err != nil {
		return nil, err
	}
	if err := f.checkConfig(); err != nil {
		return nil, err
	}
	options.Finder, options.Timeout = targets.Finder{Config: f.config, Roots: []string{"."}, Ask: a.trustPrompt(ctx)}, f.timeout
	if f.showLog {
		options.Log = func(line string) { a.err.line("%s %s", a.err.paint(dim, "target:"), plainText(line)) }
	}
	return &engine{host.New(options), host.OpenRequest{Command: command, IgnoreVersion: f.ignoreVersion, Read: f.read.options}, a.err}, nil
}

func (e *engine) open(ctx context.Context, path string) (*host.Player, error) {
	request := e.request
	request.Path = path
	ctx, done := e.progress.withProgress(ctx)
	defer done()
	return e.Open(ctx, request)
}

// openSides opens the files of a comparison. Among several files a target only
// adds detail, so it is an error only if it was named and fits none.
func (e *engine) openSides(ctx context.Context, paths []string, f compareFlags) (*host.Player, host.Comparison, error) {
	against, err := splitFlag("--against", f.against)
	if err != nil {
		return nil, host.Comparison{}, err
	}
	e.request.TargetOptional = len(paths) > 1 || e.request.Watch
	if f.expect != "" {
		paths = append(slices.Clip(paths), f.expect)
	}
	requests := make([]host.OpenRequest, len(paths))
	for i, path := range paths {
		requests[i] = e.request
		requests[i].Path = path
	}
	players, err := e.OpenAll(ctx, requests)
	if err != nil {
		return nil, host.Comparison{}, err
	}
	runnable := slices.DeleteFunc(slices.Clone(players), func(p *host.Player) bool { return p.Info().Log != nil })
	fitsAny := slices.ContainsFunc(runnable, func(p *host.Player) bool { return p.NoTarget() == nil })
	if f.target != "" && len(runnable) > 0 && !fitsAny && !e.request.Watch {
		return nil, host.Comparison{}, runnable[0].NoTarget()
	}
	return players[0], host.Comparison{Others: players[1:], Expected: f.expect != "", Against: against, Options: f.options}, nil
}

func splitFlag(name, line string) ([]string, error) {
	if line == "" {
		return nil, nil
	}
	words, err := targets.SplitCommand(line)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return words, nil
}

// next suggests the command to run next.
func (a *app) next(words ...string) {
	program := "replayd"
	if self, err := os.Executable(); err == nil && strings.Contains(filepath.ToSlash(self), "/go-build") && !strings.Contains(self, ".test") {
		program = "go run ./cmd/replayd"
	}
	a.out.line("\n%s %s %s", a.out.paint(dim, "Next:"), program, plainLine(targets.JoinCommand(words...)))
}
