// Package targets finds the command for a recording in replayd.json, decides
// whether it may be run, and starts fresh targets from it. It knows nothing of
// recordings beyond their file name and their target's name.
package targets

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// DefaultTimeout bounds one call to a target.
const DefaultTimeout = 10 * time.Second

// A Source makes fresh copies of one target.
type Source struct {
	// Label names the target to the user.
	Label        string
	Info         sim.Info
	Capabilities sim.Capabilities
	// Timeout bounds one call.
	Timeout time.Duration
	// StartTook is how long the first copy took to start.
	StartTook time.Duration

	start func(context.Context, Role) (sim.Target, error)
	// spec has no command for a Go value.
	spec Spec
	// isVariant is set if the copies may be another build than Info says.
	isVariant bool
	pool      *Pool
	// code was at version when the first copy started, and programFiles had the fingerprint.
	code         *Code
	version      Version
	programFiles []string
	fingerprint  atomic.Pointer[string]
	// changed is set for good once the code is known to have changed.
	changed atomic.Pointer[ChangedError]
	// spare was started to learn Info, and has not been used since.
	spare            atomic.Pointer[Lease]
	helpersTakeSpare bool
}

// A Role is what a copy of a target is for. Every copy prints the same lines,
// so a log tells them apart.
type Role string

// The roles.
const (
	RoleRun      Role = "run"      // the straight run
	RolePlayhead Role = "playhead" // follows the user's moves
	RoleHelper   Role = "helper"   // takes keyframes or fetches states
	RoleDebuggee Role = "debuggee" // waits for the user's debugger, so it has no time-out
)

// Options apply to every copy of a target.
type Options struct {
	Timeout time.Duration
	// Pool may be shared by several sources. Nil is no limit.
	Pool *Pool
	// Log gets what the target prints.
	Log func(role Role, line string)
	// Code may be shared by the sources of one spec. With nil the source has its own.
	Code *Code
	// OnlyHelpers says that there will be no straight run to keep the first copy for.
	OnlyHelpers bool
}

var assignment = regexp.MustCompile(`^\w+=`)

// Open starts a command once, to learn what it is.
func Open(ctx context.Context, spec Spec, options Options) (*Source, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	code := cmp.Or(options.Code, NewCode(spec, CodeOptions{}))
	s := &Source{Label: spec.Label(), spec: spec, code: code, programFiles: spec.programFiles()}
	s.start = func(ctx context.Context, role Role) (sim.Target, error) {
		command := spec.Process(options.Timeout, func(line string) {
			if options.Log != nil {
				options.Log(role, line)
			}
		})
		if role == RoleDebuggee {
			command.Timeout = -1
			command.Env = append(command.Env, "REPLAYD_DEBUGGEE=1")
		}
		return process.Start(ctx, command)
	}
	s, err := s.open(ctx, options)
	if err != nil && len(spec.Command) > 1 && assignment.MatchString(spec.Command[0]) {
		err = fmt.Errorf("%w; no shell runs the command, so start it with env, or set env in replayd.json", err)
	}
	return s, err
}

// Spec says how the copies are started. It has no command for a Go value.
func (s *Source) Spec() Spec { return s.spec }

// Process returns the child process that the spec stands for.
func (s Spec) Process(timeout time.Duration, log func(line string)) process.Command {
	// Python knows a module by its size and the second in which it was saved. It would
	// run the cache that one copy wrote in place of an edit that kept both.
	env := append([]string{"PYTHONDONTWRITEBYTECODE=1"}, s.environment()...)
	return process.Command{Args: s.arguments(), Dir: s.Dir, Env: env, Timeout: timeout, Log: log}
}

// InProcess returns a source of Go values.
func InProcess(ctx context.Context, label string, create func() sim.Target, options Options) (*Source, error) {
	s := &Source{Label: label, code: NewCode(Spec{}, CodeOptions{})}
	s.start = func(context.Context, Role) (sim.Target, error) { return create(), nil }
	return s.open(ctx, options)
}

func (s *Source) open(ctx context.Context, options Options) (*Source, error) {
	s.Timeout = options.Timeout
	s.pool = cmp.Or(options.Pool, NewPool(0))
	s.helpersTakeSpare = options.OnlyHelpers
	lease, err := s.launchFirst(ctx)
	if err != nil {
		return nil, err
	}
	s.StartTook = lease.startTook
	s.Info, s.Capabilities = lease.target.Info(), sim.CapabilitiesOf(lease.target)
	s.spare.Store(lease)
	lease.Park()
	return s, nil
}

// Acquire returns a copy that has never been used. At the limit it takes the
// place of a parked one, or waits. It gives a [ChangedError] in place of a copy
// that may be another program than the first was.
func (s *Source) Acquire(ctx context.Context, role Role) (*Lease, error) {
	if role == RoleRun || role == RoleHelper && s.helpersTakeSpare {
		if spare := s.spare.Swap(nil); spare != nil && spare.Resume() {
			return spare, nil
		}
	}
	return s.launchSame(ctx, role)
}

func (s *Source) launch(ctx context.Context, role Role) (*Lease, error) {
	if err := s.pool.enter(ctx); err != nil {
		return nil, err
	}
	defer s.code.work.begin()()
	began := time.Now()
	target, err := s.start(ctx, role)
	if err != nil {
		s.pool.leave()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return &Lease{target: target, pool: s.pool, work: s.code.work, startTook: time.Since(began)}, nil
}

// Close ends the copy that nobody has acquired. Leases are closed by their holders.
func (s *Source) Close() {
	if spare := s.spare.Swap(nil); spare != nil {
		spare.Close()
	}
}
