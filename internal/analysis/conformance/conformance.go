// Package conformance checks that a program keeps the target protocol, and says
// how to mend what it gets wrong. What a sound target might also do is a warning
// at most. It never knows of replayd.json, and prints nothing.
//
// To add a check, write its method and give it a row in the table checks. As in a
// test, a call that goes wrong ends the check at once: see [must].
//
// A game may be slow to start, so the checks share copies of it: see copies.go.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// Options say what to check.
type Options struct {
	// Command must have Args and a positive Timeout.
	Command process.Command
	// Copies run one at a time, unless the first takes longer than a positive SlowStart to
	// start. Later ones then start side by side: MaxProcesses of them, or any number for 0.
	SlowStart    time.Duration
	MaxProcesses int
	// Name, if set, is what recordings must call the target in order to find it.
	Name string
	// Recording, if set, supplies the setup, the initial snapshot and the inputs.
	Recording *replay.Recording
	// Fits, if set, ends the check with its error once the target has said what it is.
	Fits func(sim.Info, sim.Capabilities) error
}

type check struct {
	name, method string
	// needs are earlier checks whose fault would be mistaken for this one's.
	needs []string
	run   func(*checker) Result
}

var checks = []check{
	{"initialize", "initialize", nil, (*checker).initialize},
	{"reset", "reset", []string{"initialize"}, (*checker).reset},
	{"start", "restore", []string{"reset"}, (*checker).initialSnapshot},
	{"checksum", "checksum", []string{"start"}, (*checker).checksum},
	{"run", "run", []string{"start"}, (*checker).firstRun},
	{"fresh-run", "run", []string{"run"}, (*checker).freshRun},
	{"run-checksums", "run", []string{"checksum", "run"}, (*checker).runChecksums},
	{"batch", "run", []string{"fresh-run"}, (*checker).batch},
	{"no-checksums", "run", []string{"fresh-run"}, (*checker).noChecksums},
	{"count-zero", "run", []string{"fresh-run"}, (*checker).countZero},
	{"inputs", "run", []string{"batch", "run-checksums"}, (*checker).inputs},
	{"checksum-moves", "checksum", []string{"fresh-run"}, (*checker).checksumMoves},
	{"second-reset", "reset", []string{"fresh-run"}, (*checker).secondReset},
	{"seed", "reset", []string{"second-reset"}, (*checker).seed},
	{"snapshot", "snapshot", []string{"start"}, (*checker).snapshot},
	{"restore", "restore", []string{"snapshot", "checksum", "fresh-run"}, (*checker).restore},
	{"state", "state", []string{"start"}, (*checker).state},
	{"draw", "draw", []string{"start"}, (*checker).draw},
	{"parts", "run", []string{"checksum", "batch"}, (*checker).parts},
	{"recording", "", []string{"inputs", "checksum-moves"}, (*checker).recorded},
	{"unknown-method", "", []string{"initialize"}, (*checker).unknownMethod},
	{"exit", "", []string{"initialize"}, (*checker).exit},
}

// A checker is one target under examination.
type checker struct {
	Options
	ctx    context.Context
	report Report
	// blocked maps a check to the one at fault, which may be itself.
	blocked map[string]string
	copies
	// greeted is how a copy did whose stdin was closed behind the first request.
	greeted greeting
	// fromSnapshot is set if runs start from the recording's initial snapshot, and not from a reset alone.
	fromSnapshot bool
	// asksChecksumFirst is set if the plain run's copy was asked for one at its first step. All others then are.
	asksChecksumFirst bool
	// plain is the run that others are compared with. It has one step to a request.
	plain timeline
	// These make a shared run when it is first needed. The last two give nil unless it is the plain run again.
	plainRun   func() (Result, error)
	fullTour   func() *tour
	mixedBatch func() *batchRun
	// sharedFailure is the first thing that went wrong in one of those two.
	sharedFailure error
}

// An obstacle ends the whole check without blaming the target.
type obstacle struct{ error }

// Check runs every check. An error means that the
// target could not be checked, not that it is at fault.
func Check(ctx context.Context, options Options) (Report, error) {
	c := &checker{Options: options, ctx: ctx, blocked: map[string]string{}}
	defer c.stopAll()
	c.plainRun = sync.OnceValues(func() (result Result, err error) {
		err = attempt(func() { result = c.makePlainRun() })
		return result, err
	})
	c.fullTour = sync.OnceValue(c.makeFullTour)
	c.mixedBatch = sync.OnceValue(c.makeMixedBatch)
	for i, check := range checks {
		progress.Report(ctx, "checking the target", i, len(checks))
		var result Result
		err := attempt(func() { result = c.perform(check) })
		if ctx.Err() != nil {
			return Report{}, context.Cause(ctx)
		}
		if blocked, ok := errors.AsType[obstacle](err); ok {
			return Report{}, blocked.error
		}
		if err != nil {
			result = failedCall(err)
		}
		if result.Status == Fault {
			c.blocked[check.name] = check.name
			c.stop()
		}
		result.Check, result.Method = check.name, check.method
		c.report.Checks = append(c.report.Checks, result)
	}
	c.reportSharedFailure()
	return c.report, nil
}

// reportSharedFailure keeps a run that went wrong from passing, if no check met the fault again.
func (c *checker) reportSharedFailure() {
	if c.sharedFailure == nil || c.report.Count(Fault) > 0 {
		return
	}
	i := slices.IndexFunc(c.report.Checks, func(result Result) bool { return result.Check == "fresh-run" })
	result := fault("The fault comes and goes, or it takes two kinds of request. "+freshRunMend,
		"a run with many kinds of request went wrong, though each kind works by itself: %v", c.sharedFailure)
	result.Check, result.Method = c.report.Checks[i].Check, c.report.Checks[i].Method
	c.report.Checks[i] = result.with(note.Doctor, " On a recording, {action} looks for the cause.")
}

func (c *checker) perform(check check) Result {
	if i := slices.IndexFunc(check.needs, c.failed); i >= 0 {
		c.blocked[check.name] = c.blocked[check.needs[i]]
		return skip("fix %s first", c.blocked[check.name])
	}
	return check.run(c)
}

func (c *checker) failed(check string) bool { return c.blocked[check] != "" }

// An abort is the panic that ends a check. It never leaves this package.
type abort struct{ err error }

// attempt runs work, and returns the error that aborted it, if any.
func attempt(work func()) (err error) {
	defer func() {
		cause := recover()
		if aborted, is := cause.(abort); is {
			err = aborted.err
		} else if cause != nil {
			panic(cause)
		}
	}()
	work()
	return nil
}

// abortIf ends the check, or the nearest [attempt] in it, with an error.
func abortIf(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// must is [abortIf] for a call that has an answer.
func must[T any](answer T, err error) T {
	abortIf(err)
	return answer
}

// during says when an error happened. It returns nil for nil.
func during(when string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s, %w", when, err)
}

// refused reports whether a call failed and left the target alive.
func refused(err error) bool { return err != nil && !fatal(err) }

// fatal reports whether a call failed and ended the target.
func fatal(err error) bool {
	_, ended := errors.AsType[*process.Error](err)
	return ended
}
