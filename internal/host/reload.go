package host

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"

	"github.com/replayd/replayd/internal/panics"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/internal/watch"
	"github.com/replayd/replayd/replay/format"
)

// watch starts reloading the player when its files change.
func (p *Player) watch() {
	p.subscription = p.host.watcher.Subscribe(p.watchSet, p.request.Poll, func() {
		// Its problems are in the status, and reach the client with the event.
		_ = p.reload(p.ctx, reloadChanged)
	})
	// The files were read before they were watched.
	p.subscription.Poke()
}

func (p *Player) watchSet() watch.Set {
	spec := p.spec()
	set := sources(spec)
	set.Files = append(spec.ProgramFiles(), p.path)
	set.Files = append(set.Files, targets.Spec{Command: p.checker.comparison().Against, Dir: p.host.options.Dir}.ProgramFiles()...)
	set.Files = append(set.Files, p.host.options.Finder.Places(p.path)...)
	for i, file := range set.Files {
		set.Files[i], _ = filepath.Abs(file)
	}
	return set
}

// A reloadScope says how much a reload looks at.
type reloadScope int

const (
	// reloadProgram looks at the target only, for a player that may not be watching its file.
	reloadProgram reloadScope = iota
	reloadChanged
	// reloadAll builds and runs again whether or not anything is seen to have changed.
	reloadAll
)

// Restart reads the file, builds the target and drops every cache, for changes
// that replayd cannot see.
func (p *Player) Restart(ctx context.Context) (Status, error) {
	err := p.reloadOnRequest(ctx, reloadAll)
	return p.Status(), err
}

// noticeRebuild keeps a request from being answered out of an old program's
// caches, also where no watcher has said so yet.
func (p *Player) noticeRebuild(ctx context.Context) error {
	p.mu.Lock()
	run, stale := p.revision.binding.run, p.staleBecause != nil
	p.mu.Unlock()
	if run == nil || stale || !run.Source().ProgramChanged() {
		return nil
	}
	return p.reloadOnRequest(ctx, reloadProgram)
}

func (p *Player) reloadOnRequest(ctx context.Context, scope reloadScope) error {
	ctx, done := p.host.unlessStuck(ctx, p.spec())
	defer done()
	return p.reload(ctx, scope)
}

// reload fails only if ctx ends, or for a bug. Other problems go into the status.
func (p *Player) reload(ctx context.Context, scope reloadScope) error {
	ctx, release := joinContexts(ctx, p.ctx)
	defer release()
	if err := p.reloading.acquire(ctx); err != nil {
		return err
	}
	defer p.reloading.release()
	err := p.revise(ctx, scope)
	if _, bug := errors.AsType[*panics.Error](err); bug {
		// A watcher's reload has no request to fail.
		p.mu.Lock()
		p.fileProblem = err
		p.mu.Unlock()
		p.host.options.Notify(Reloaded{p.Status()})
	}
	return err
}

// revise needs the reloading lock.
func (p *Player) revise(ctx context.Context, scope reloadScope) (err error) {
	defer panics.Catch(&err)
	before, old := p.Status(), p.current()
	p.checker.noteAnswer(old)

	next := update{file: old.file, reading: old.reading, binding: old.binding, target: p.target, fileProblem: p.fileProblem, stale: p.staleBecause}
	change := format.Unchanged
	if scope != reloadProgram {
		file, how, found, err := p.reloadFile(old)
		if next.fileProblem = err; err == nil {
			next.file, next.reading, change = file, how, found
		}
		next.target = p.host.findTarget(p.request, next.file)
	}
	if scope == reloadAll && next.target.spec.Config != "" {
		p.host.project(next.target.spec).forgetBuild(ctx)
	}
	targetChanged := scope == reloadAll || !p.target.same(next.target) || p.codeStamp != p.stampCode(next.target.spec)
	if change == format.Grown && old.binding.run != nil && !canPlay(old.binding.run.Source(), next.file.Recording) {
		change = format.Replaced
	}
	if targetChanged || change == format.Replaced {
		p.rebind(ctx, &next, old, change)
	}
	if ctx.Err() != nil {
		if next.binding != old.binding {
			next.binding.close()
		}
		return context.Cause(ctx)
	}
	p.apply(next, old)
	p.announce(before, old)
	return nil
}

// An update is what a reload found.
type update struct {
	file               *format.File
	reading            reading
	binding            *binding
	target             foundTarget
	fileProblem, stale error
}

func (p *Player) rebind(ctx context.Context, next *update, old *revision, change format.Change) {
	stamp := p.codeStamp
	bound, err := p.bind(ctx, next.file.Recording, next.target)
	if ctx.Err() != nil {
		p.codeStamp = stamp
	}
	// A target that is gone or no longer trusted must not go on running.
	withdrawn := next.target.problem != nil && Describe(err).Kind != ProblemConfig
	if err == nil || withdrawn || old.binding.run == nil || change == format.Replaced {
		next.binding, next.stale = bound, nil
		return
	}
	bound.close()
	old.binding.run.Source().MarkOutdated()
	next.stale = err
}

func (p *Player) apply(next update, old *revision) {
	recording := next.file.Recording
	if next.binding == old.binding && next.binding.run != nil {
		next.binding.run.Extend(recording)
	}
	p.mu.Lock()
	p.target, p.fileProblem, p.staleBecause = next.target, next.fileProblem, next.stale
	if next.file != old.file || next.binding != old.binding {
		p.revision = &revision{number: old.number + 1, file: next.file, reading: next.reading, binding: next.binding}
		if p.step = clampStep(recording, p.step); p.transport.follow {
			p.step = recording.LastStep()
		}
		p.approximate = p.approximate && next.binding == old.binding
		p.transport.stir()
	}
	p.mu.Unlock()
	if next.binding != old.binding {
		old.binding.close()
	}
}

// announce tells the client what changed, and has verdicts checked again.
func (p *Player) announce(before Status, old *revision) {
	after := p.Status()
	problems := func(s Status) []*Problem { return []*Problem{s.NoTarget, s.FileProblem, s.Stale} }
	revised := after.Revision != before.Revision
	if revised || !reflect.DeepEqual(problems(before), problems(after)) {
		p.host.options.Notify(Reloaded{after})
	}
	for _, player := range p.host.allPlayers() {
		if player.request.Watch && (revised && player.compares(p) || player == p && old.binding.rivalChanged()) {
			player.checkAgain()
		}
	}
}

// A codeStamp changes with a target's code.
type codeStamp struct {
	sources uint64
	program string
}

func (p *Player) stampCode(spec targets.Spec) codeStamp {
	stamp := codeStamp{program: spec.ProgramFingerprint()}
	if p.request.Watch {
		stamp.sources = sources(spec).Digest()
	}
	return stamp
}
