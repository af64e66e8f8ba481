// Package minimize shrinks a recording to the fewest inputs and steps that still
// show a failure. Every candidate runs on a fresh target, from the first step. It
// knows no files, and prints nothing.
package minimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

// ErrNoFailure is wrapped by the error for a recording that does not fail in the way asked for.
var ErrNoFailure = errors.New("there is nothing to shrink")

// A Task says what to shrink. It has Against or When but not both, and with neither the
// failure is the target's own.
type Task struct {
	Recording *replay.Recording
	Target    *targets.Source
	// Against is a second build, which is to differ from Target.
	Against *targets.Source
	// When is to hold at some step.
	When *query.Expr
	// Accept, if set, may refuse the first result, so that no search is made in vain.
	Accept func(*replay.Recording) error
}

// A Size is how much of a recording there is.
type Size struct {
	Steps  int `json:"steps"`
	Inputs int `json:"inputs"`
}

// A Report says what came of a search.
type Report struct {
	Size
	Original Size `json:"original"`
	// Failure says what the result shows, and Step at which step. A crash is on the way to it.
	Failure string `json:"failure"`
	Step    int    `json:"step"`
	// Minimal is true if the failure went away with each single input that was left out.
	Minimal bool `json:"minimal"`
	// Interrupted means that the result is only the best so far.
	Interrupted bool `json:"interrupted"`
	// Runs counts the times that a candidate was run.
	Runs     int      `json:"runs"`
	Warnings []string `json:"warnings"`
}

// Shrink returns a recording that has shown the failure on at least two fresh
// runs. Once there is one, the end of ctx is no error: it gives the best so far.
func Shrink(ctx context.Context, task Task) (*replay.Recording, Report, error) {
	s, err := newSearch(task)
	if err != nil {
		return nil, Report{}, err
	}
	if err := s.begin(ctx); err != nil {
		return nil, Report{}, cmp.Or(context.Cause(ctx), err)
	}
	err = s.shrink(ctx)
	if err == nil {
		err = s.runResult(ctx)
	}
	report := s.report(ctx, err)
	result, err := s.result()
	return result, report, err
}

// A search holds the best candidate so far.
type search struct {
	Task
	// initial is the snapshot that the run starts from, read once.
	initial []byte
	// crash is the failure to keep, where that is the target's own. Otherwise it is empty.
	crash crash

	best   *confirmed
	failed map[scriptKey]bool // candidates that did not show the failure

	runs atomic.Int64
	// flaky is set once a candidate has shown the failure in one run and not in another.
	flaky atomic.Bool
}

func newSearch(task Task) (s *search, err error) {
	s = &search{Task: task, failed: map[scriptKey]bool{}}
	switch {
	case task.When != nil && task.When.NeedsState() && !task.Target.Capabilities.State:
		return nil, fmt.Errorf("the expression reads the state, which %s does not report", task.Target.Label)
	case task.Recording.StartsFromSnapshot():
		s.initial, err = task.Recording.InitialSnapshot()
	}
	return s, err
}

// begin finds the failure in the whole recording, and cuts it there.
func (s *search) begin(ctx context.Context) error {
	whole := script{s.Recording.Inputs(), s.Recording.LastStep()}
	first, err := s.try(ctx, whole.cut(whole.last, s.When != nil), s.When)
	if err != nil {
		return err
	}
	if !s.shows(first) {
		return s.explainAbsence(first)
	}
	candidate := whole.cut(first.step, s.When != nil)
	second, err := s.try(ctx, candidate, s.When)
	if err != nil {
		return err
	}
	s.crash = first.crash
	// A line that differs between two runs of one recording cannot tell crashes apart.
	if second.crash.way == first.crash.way && second.crash != first.crash {
		s.crash.words = ""
	}
	s.best, err = s.confirm(ctx, candidate, first, second)
	if err != nil {
		return err
	}
	if s.best == nil {
		err := fmt.Errorf("the failure showed at step %d, but not there in a second run of the same recording, "+
			"so it cannot be shrunk", first.step)
		return note.Wrap("notRepeated", err, note.Remedy{Action: note.Doctor, Advice: "; {action} looks for the cause"})
	}
	if s.Accept == nil {
		return nil
	}
	result, err := s.result()
	if err != nil {
		return err
	}
	return s.Accept(result)
}

// explainAbsence says why the whole recording does not show the failure.
func (s *search) explainAbsence(found outcome) error {
	steps := fmt.Sprintf("steps %d to %d", s.Recording.FirstStep(), s.Recording.LastStep())
	switch {
	case found.fault != nil:
		return found.fault
	case found.crashed != nil && s.Against != nil:
		return fmt.Errorf("one build crashed or hung before the two differed; "+
			"to shrink that failure, make it the target and name no second build: %w", found.crashed)
	case found.crashed != nil:
		return fmt.Errorf("the target failed before the expression held; "+
			"to shrink that failure, give no expression: %w", found.crashed)
	case s.Against != nil:
		return fmt.Errorf("%w: %s and %s agree at all of %s", ErrNoFailure, s.Target.Label, s.Against.Label, steps)
	case s.When != nil && len(found.missing) > 0:
		return fmt.Errorf("%w: the expression holds at none of %s, and no step has %s",
			ErrNoFailure, steps, strings.Join(found.missing, " or "))
	case s.When != nil:
		return fmt.Errorf("%w: the expression holds at none of %s", ErrNoFailure, steps)
	}
	return fmt.Errorf("%w: %s runs %s without crashing; to shrink a divergence name a second build, "+
		"such as the one that made the file, or else give an expression", ErrNoFailure, s.Target.Label, steps)
}

// runResult runs the best candidate once more, as it will be written.
func (s *search) runResult(ctx context.Context) error {
	result, err := s.result()
	if err != nil {
		return err
	}
	last, err := s.play(progress.Muted(ctx), result, s.When)
	if err != nil {
		return err
	}
	if !s.shows(last) || last.step != s.best.last {
		s.flaky.Store(true)
	}
	if !slices.Equal(last.checksums, s.best.checksums) && s.best.whyNoChecksums == "" {
		s.best.whyNoChecksums = s.notDeterministic()
	}
	return nil
}

// result returns the best candidate, with the checksums of its own run.
func (s *search) result() (*replay.Recording, error) {
	if s.best.whyNoChecksums != "" {
		return s.build(s.best.script, nil)
	}
	return s.build(s.best.script, s.best.checksums)
}

// report is told why the search stopped early, if it did.
func (s *search) report(ctx context.Context, stopped error) Report {
	first := s.Recording.FirstStep()
	r := Report{
		Size:     Size{s.best.last - first, len(s.best.inputs)},
		Original: Size{s.Recording.LastStep() - first, len(s.Recording.Inputs())},
		Step:     s.best.last, Runs: int(s.runs.Load()), Warnings: []string{},
		Minimal:     stopped == nil && !s.flaky.Load(),
		Interrupted: stopped != nil && ctx.Err() != nil,
	}
	switch {
	case s.Against != nil:
		r.Failure = fmt.Sprintf("%s and %s differ at step %d", s.Target.Label, s.Against.Label, r.Step)
	case s.When != nil:
		r.Failure = fmt.Sprintf("%s holds at step %d", s.When, r.Step)
	default:
		r.Failure = s.best.crashed.Error()
	}
	warn := func(when bool, text string) {
		if when {
			r.Warnings = append(r.Warnings, text)
		}
	}
	warn(r.Interrupted, "the search was interrupted, so this is only the best so far; minimize the result to go on")
	warn(stopped != nil && !r.Interrupted,
		fmt.Sprintf("the search could not go on, so this is only the best so far: %v", stopped))
	warn(s.flaky.Load(), "the failure does not show in every run of the same inputs, "+
		"so the result may not always show it, or be the smallest")
	warn(s.best.whyNoChecksums != "",
		s.best.whyNoChecksums+", so the result has no checksums; replayd doctor looks for the cause")
	warn(s.Target.Outdated() || s.Against != nil && s.Against.Outdated(),
		"a program changed during the search, so the result may come from the old build or the new one")
	return r
}

// build makes a recording of a script. Checksums start at the first step.
func (s *search) build(of script, checksums []sim.Checksum) (*replay.Recording, error) {
	header := s.Recording.Header()
	header.Target = s.Target.Info
	if s.Against != nil && s.Against.Info.Name != header.Target.Name {
		header.Target.Name = s.Recording.Header().Target.Name // It let both builds play.
	}
	builder, err := replay.NewBuilder(header)
	if err != nil {
		return nil, err
	}
	var records []replay.Record
	if s.Recording.StartsFromSnapshot() {
		records = append(records, replay.Record{Kind: replay.KindSnapshot, Step: header.FirstStep, Data: s.initial})
		// Without snapshots, the first checksum must show that a reset gives the same start.
		canRestore := s.Target.Capabilities.Snapshots && (s.Against == nil || s.Against.Capabilities.Snapshots)
		if first, has := s.Recording.Checksums().At(header.FirstStep); has && !canRestore && len(checksums) == 0 {
			checksums = []sim.Checksum{first}
		}
	}
	for _, input := range of.inputs {
		records = append(records, replay.Record{Kind: replay.KindInput, Step: input.Step, Data: input.Payload})
	}
	err = builder.AddChecksums(header.FirstStep, 1, checksums)
	for _, record := range append(records, replay.Record{Kind: replay.KindEnd, Step: of.last}) {
		err = cmp.Or(err, builder.Add(record))
	}
	return builder.Recording(), err
}
