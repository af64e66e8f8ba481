package dap

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/internal/targets"
)

// clientFeatures is go-dap's InitializeRequestArguments, in which an absent
// linesStartAt1 would read as false.
type clientFeatures struct {
	LinesStartAt1             *bool `json:"linesStartAt1"`
	ColumnsStartAt1           *bool `json:"columnsStartAt1"`
	SupportsProgressReporting bool  `json:"supportsProgressReporting"`
}

func firstNumber(startsAt1 *bool) int {
	if startsAt1 != nil && !*startsAt1 {
		return 0
	}
	return 1
}

func (s *session) features() clientFeatures {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client
}

func (s *session) initialize(r *request, client clientFeatures) error {
	s.mu.Lock()
	s.client = client
	s.mu.Unlock()
	s.reply(r, dap.Capabilities{
		SupportsConfigurationDoneRequest: true, SupportsRestartRequest: true, SupportsCancelRequest: true,
		SupportsStepBack: true, SupportsGotoTargetsRequest: true, SupportsLoadedSourcesRequest: true,
		SupportsFunctionBreakpoints: true, SupportsConditionalBreakpoints: true, SupportsDataBreakpoints: true,
		SupportsExceptionInfoRequest: true, SupportsClipboardContext: true,
		ExceptionBreakpointFilters: []dap.ExceptionBreakpointsFilter{{
			Filter: divergenceFilter, Label: "First divergence", Default: true,
			Description: "Stop at the first step that differs from the recording, the other file or the second build",
		}},
	})
	s.emit("initialized", nil)
	return nil
}

type launchArguments struct {
	Recording string   `json:"recording"`
	Other     string   `json:"other"`
	Others    []string `json:"others"`
	Target    command  `json:"target"`
	Against   command  `json:"against"`

	Cwd              string   `json:"cwd"`
	WorkspaceFolders []string `json:"workspaceFolders"`
	Trusted          bool     `json:"trusted"`
	IgnoreVersion    bool     `json:"ignoreVersion"`
	Timeout          float64  `json:"timeout"`

	Step        *int   `json:"step"`
	StopOnEntry *bool  `json:"stopOnEntry"`
	Source      string `json:"source"`
}

// A command is {"command": [argv]}. People who write launch.json also give just
// the list, or a command line.
type command []string

func (c *command) UnmarshalJSON(text []byte) (err error) {
	var object struct{ Command []string }
	var line string
	switch {
	case string(text) == "null":
		return nil
	case json.Unmarshal(text, &line) == nil:
		*c, err = targets.SplitCommand(line)
		return err
	case json.Unmarshal(text, &object) == nil || json.Unmarshal(text, &object.Command) == nil:
		if *c = object.Command; len(*c) > 0 && (*c)[0] != "" {
			return nil
		}
	}
	return fmt.Errorf(`"target" and "against" must be like {"command": ["node", "target.mjs"]}, not %.80s`, text)
}

// launched is a recording that is being debugged.
type launched struct {
	arguments  launchArguments
	host       *host.Host
	player     *host.Player
	comparison host.Comparison
	listing    listing // guarded by the session's mu, as a restart replaces it

	logMu   sync.Mutex // guards the fields below, and the setting of player
	lastLog int
}

func (s *session) launch(r *request, arguments launchArguments) error {
	if s.launched != nil {
		return errors.New("a recording has been launched already")
	}
	if err := s.open(r, arguments); err != nil {
		return err
	}
	if s.reply(r, nil); s.configured {
		s.begin(r)
	}
	return nil
}

func attach(*session, *request) error {
	return errors.New(`replayd has nothing to attach to; use "request": "launch" with a "recording"`)
}

func (s *session) configurationDone(r *request) error {
	if s.reply(r, nil); !s.configured && s.launched != nil {
		s.begin(r)
	}
	s.configured = true
	return nil
}

type restartArguments struct {
	Arguments *launchArguments `json:"arguments"`
}

// restart reads the files and builds the target again. If that fails, the old ones stay.
func (s *session) restart(r *request, restart restartArguments) error {
	l := s.launched
	if restart.Arguments != nil && !reflect.DeepEqual(*restart.Arguments, l.arguments) {
		if err := s.open(r, *restart.Arguments); err != nil {
			return err
		}
	} else {
		for _, player := range append([]*host.Player{l.player}, l.comparison.Others...) {
			if _, err := player.Restart(r.ctx); err != nil {
				return err
			}
		}
		s.adopt(l)
	}
	s.reply(r, nil)
	s.begin(r)
	return nil
}

func (s *session) disconnect(r *request) error {
	s.close()
	s.reply(r, nil)
	s.stop(errDisconnected)
	return nil
}

func (s *session) close() {
	if s.launched != nil {
		s.launched.host.Close()
	}
}

func (a launchArguments) check() error {
	switch {
	case a.Recording == "":
		return errors.New(`the launch configuration needs "recording", the path of a recording`)
	case !slices.Contains([]string{"", sourceInputs, sourceRecording, sourceNone}, a.Source):
		return fmt.Errorf(`"source" must be %q, %q or %q, not %q`, sourceInputs, sourceRecording, sourceNone, a.Source)
	case a.Timeout < 0 || a.Timeout > (365*24*time.Hour).Seconds():
		return fmt.Errorf(`"timeout" must be a positive number of seconds, not %v`, a.Timeout)
	}
	if info, err := os.Stat(cmp.Or(a.Cwd, ".")); err != nil || !info.IsDir() {
		return fmt.Errorf(`"cwd" is %s, which is not a folder`, a.Cwd)
	}
	return nil
}

func (a launchArguments) path(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(a.Cwd, name)
	}
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

func (a launchArguments) finder(config string) targets.Finder {
	finder := targets.Finder{Config: config, Roots: []string{a.path(".")}}
	for _, folder := range a.WorkspaceFolders {
		finder.Roots = append(finder.Roots, a.path(folder))
	}
	if !a.Trusted {
		return finder
	}
	finder.TrustedRoots = finder.Roots
	if len(a.WorkspaceFolders) > 0 {
		finder.TrustedRoots = finder.Roots[1:]
	} else if nearest, found := targets.Nearest(finder.Roots[0]); found && a.Cwd == "" {
		// With no folder named, the client vouches for the project that it started us in.
		finder.TrustedRoots = []string{filepath.Dir(nearest)}
	}
	return finder
}

func (s *session) open(r *request, a launchArguments) error {
	if err := a.check(); err != nil {
		return err
	}
	l := &launched{arguments: a, comparison: host.Comparison{Against: a.Against}}
	l.host = host.New(host.Options{
		Finder: a.finder(s.options.Config), Dir: a.path("."), Runs: runs.Options{Parts: true, Interactive: true},
		Timeout: cmp.Or(time.Duration(a.Timeout*float64(time.Second)), s.options.Timeout),
		Notify:  func(host.Event) { s.copyLog(l) },
	})
	ctx, done := s.withProgress(r, "Opening")
	defer done()
	if err := l.open(ctx); err != nil {
		l.host.Close()
		return err
	}
	s.close()
	s.adopt(l)
	return nil
}

func (l *launched) open(ctx context.Context) error {
	a := l.arguments
	request := host.OpenRequest{Path: a.path(a.Recording), Name: a.Recording, Command: a.Target, IgnoreVersion: a.IgnoreVersion}
	player, err := l.host.Open(ctx, request)
	if problem := host.Describe(err); problem != nil && problem.Kind == host.ProblemVersion {
		return fmt.Errorf(`%w (in a launch configuration, "ignoreVersion": true)`, err)
	} else if err != nil {
		return err
	}
	l.logMu.Lock()
	l.player = player
	l.logMu.Unlock()
	if status := player.Status(); a.Step != nil && (*a.Step < status.FirstStep || *a.Step > status.LastStep) {
		return fmt.Errorf(`"step" is %d, but %s has steps %d to %d`, *a.Step, a.Recording, status.FirstStep, status.LastStep)
	}
	for _, name := range append([]string{a.Other}, a.Others...) {
		if name == "" {
			continue
		}
		request.Path, request.Name, request.TargetOptional = a.path(name), name, true
		other, err := l.host.Open(ctx, request)
		if err != nil {
			return err
		}
		l.comparison.Others = append(l.comparison.Others, other)
	}
	if len(a.Against) > 0 && len(l.comparison.Others) == 0 {
		// A second build that cannot start should fail the launch, not the first search.
		first := player.Status().FirstStep
		_, err = player.Timeline(ctx, host.StepRange{From: &first}, 1, a.Against)
	}
	return err
}

// adopt makes a launch the session's, and says what is wrong with it.
func (s *session) adopt(l *launched) {
	status := l.player.Status()
	s.mu.Lock()
	s.launched, l.listing = l, newListing(l.arguments.path(l.arguments.Recording), status, firstNumber(s.client.LinesStartAt1))
	changed := s.placeLines()
	s.mu.Unlock()
	for _, breakpoint := range changed {
		s.emit("breakpoint", dap.BreakpointEventBody{Reason: "changed", Breakpoint: breakpoint})
	}
	for _, warning := range l.player.Info().Warnings {
		s.print("console", "%s: %s", l.arguments.Recording, warning)
	}
	for _, problem := range []*host.Problem{status.FileProblem, status.Stale} {
		if problem != nil {
			s.print("important", "Going on with the last good version: %s", problem.Message)
		}
	}
	if status.NoTarget != nil {
		s.print("important", `Only what is in the file can be shown, unless the launch configuration gets a "target": %s`, status.NoTarget.Message)
	}
	s.copyLog(l)
}

// copyLog shows what the straight run has printed. Other copies print the same
// lines again whenever they pass a step.
func (s *session) copyLog(l *launched) {
	l.logMu.Lock()
	defer l.logMu.Unlock()
	if l.player == nil {
		return
	}
	var text []byte
	for _, line := range l.player.Log(l.lastLog) {
		if skipped := line.Number - l.lastLog - 1; skipped > 0 {
			s.print("console", "%d lines of the target's log came too fast, and are left out.", skipped)
		}
		if l.lastLog = line.Number; line.Source == string(targets.RoleRun) {
			text = append(append(text, line.Text...), '\n')
		}
	}
	if text != nil {
		s.print("stdout", "%s", text[:len(text)-1])
	}
}
