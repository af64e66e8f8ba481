package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/arena"
)

// A foundTarget is what the search for a recording's target came to.
type foundTarget struct {
	// spec has no command for the built-in target.
	spec    targets.Spec
	problem error
}

func (p *Player) findTarget(recording *replay.Recording) foundTarget {
	if len(p.request.Command) > 0 {
		return foundTarget{spec: targets.Spec{Command: p.request.Command, Dir: p.host.options.Dir}}
	}
	name := recording.Header().Target.Name
	spec, err := p.host.options.Finder.Find(name, p.path)
	if err == nil && p.host.options.Restricted {
		spec, err = targets.Spec{}, &targets.UntrustedError{Path: spec.Config}
	}
	_, untrusted := errors.AsType[*targets.UntrustedError](err)
	switch {
	case err == nil || untrusted:
		return foundTarget{spec, err}
	case !errors.Is(err, targets.ErrNotFound):
		return foundTarget{problem: kindedError{ProblemConfig, err}}
	case name == arena.New().Info().Name:
		return foundTarget{spec: targets.Spec{Name: name}}
	}
	return foundTarget{problem: kindedError{ProblemNoTarget, fmt.Errorf(
		`no target is set for %s; give a command with --target, or add one to %s: {"targets":[{"name":%q,"command":["node","target.mjs"]}]}`,
		p.request.Name, targets.ConfigName, cmp.Or(name, "mygame"))}}
}

// A binding is a recording on a target, and all that is derived from the two.
// It outlives a revision only where the recording has merely grown.
type binding struct {
	// run is nil with no target, and problem then says why.
	run      *runs.Run
	problem  error
	playhead *runs.Cursor // guarded by the player's moving lock
	trees    treeCache    // the same

	ctx    context.Context // ends when the binding is out of date
	cancel context.CancelCauseFunc

	mu      sync.Mutex // guards the fields below
	against *rival
	users   sync.WaitGroup
}

// bind always returns a binding, which has no run if there is an error.
func (p *Player) bind(ctx context.Context, recording *replay.Recording, target foundTarget) (*binding, error) {
	b := &binding{problem: target.problem}
	b.ctx, b.cancel = context.WithCancelCause(p.ctx)
	if b.problem == nil && target.spec.Config != "" {
		b.problem = p.host.project(target.spec).build(ctx, target.spec)
	}
	// After the build, which may write to these files, and before they are run.
	p.codeStamp = p.stampCode(target.spec)
	if b.problem == nil {
		b.run, b.problem = p.startRun(ctx, recording, target.spec, p.request.IgnoreVersion, p.printed)
	}
	if b.run != nil {
		b.playhead = b.run.Playhead()
		if p.host.options.Runs.Interactive {
			b.run.Begin()
		}
	}
	return b, b.problem
}

func (p *Player) startRun(ctx context.Context, recording *replay.Recording, spec targets.Spec, ignoreVersion bool, log func(targets.Role, string)) (*runs.Run, error) {
	source, err := p.host.openSource(ctx, spec, log)
	if err != nil {
		return nil, err
	}
	if err := fits(recording, source, ignoreVersion); err != nil {
		source.Close()
		return nil, fmt.Errorf("%s cannot be played on %s: %w", p.request.Name, source.Label, err)
	}
	return runs.New(recording, source, p.host.options.Runs), nil
}

func (p *Player) printed(role targets.Role, line string) {
	if p.log.add(role, line); role == targets.RoleRun && p.host.options.Log != nil {
		p.host.options.Log(line)
	}
}

func fits(recording *replay.Recording, source *targets.Source, ignoreVersion bool) error {
	sameVersion := sim.Info{Name: source.Info.Name, Version: recording.Header().Target.Version}
	if err := recording.Check(sameVersion, source.Capabilities); err != nil || ignoreVersion {
		return err
	}
	if err := recording.Check(source.Info, source.Capabilities); err != nil {
		return kindedError{ProblemVersion, fmt.Errorf("%w; pass --ignore-version to run it anyway", err)}
	}
	return nil
}

func (h *Host) openSource(ctx context.Context, spec targets.Spec, log func(targets.Role, string)) (*targets.Source, error) {
	options := targets.Options{Timeout: h.options.Timeout, Log: log}
	if len(spec.Command) == 0 {
		return targets.InProcess(ctx, spec.Name, func() sim.Target { return arena.New() }, options)
	}
	if spec.Config != "" {
		options.Limiter = h.project(spec).limiter
	}
	progress.Report(ctx, "starting "+spec.Label(), 0, 0)
	return targets.Open(ctx, spec, options)
}

// use counts a request as a user of the binding until done is called, and ends
// its context if the binding goes out of date.
func (b *binding) use(ctx context.Context) (_ context.Context, done func(), ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return ctx, nil, false
	}
	b.users.Add(1)
	ctx, release := joinContexts(ctx, b.ctx)
	return ctx, func() { release(); b.users.Done() }, true
}

// joinContexts returns a context like the first that also ends with the second.
func joinContexts(ctx, other context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() { stop(); cancel(nil) }
}

// close fails the requests that use the binding, and ends its processes.
func (b *binding) close() {
	b.mu.Lock()
	b.cancel(ErrModified)
	b.mu.Unlock()
	b.users.Wait()
	if b.against != nil {
		b.against.close()
	}
	if b.run != nil {
		b.playhead.Release()
		closeRun(b.run)
	}
}

func closeRun(run *runs.Run) {
	run.Close()
	run.Source().Close()
}
