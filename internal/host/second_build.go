package host

import (
	"context"
	"slices"
	"sync"

	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
)

// A secondBuild is the last attempt to run a binding's recording on another command.
// It is kept so that a plot after a bisect does not run it again.
type secondBuild struct {
	command []string
	// run is nil if the command did not start.
	run   *runs.Run
	users sync.WaitGroup
	// version is of the code that was tried, or in which an edit was last noticed. The binding's mu guards it.
	version targets.Version
}

// close waits for the requests that use the run. It accepts nil.
func (s *secondBuild) close() {
	if s != nil && s.run != nil {
		s.users.Wait()
		closeRun(s.run)
	}
}

func (h *Host) commandSpec(command []string) targets.Spec {
	return targets.Spec{Command: command, Dir: h.options.Dir}
}

// keptRun returns the run of a second build, or nil if there is none that can be used. It needs b.mu.
func (b *binding) keptRun(command []string) *runs.Run {
	if b.second == nil || b.second.run == nil || !slices.Equal(b.second.command, command) {
		return nil
	}
	_, failure := b.second.run.Timeline()
	// The sources are looked at only if the program has been written to.
	source := b.second.run.Source()
	if source.KnownChange() != nil || source.ProgramTouched() && source.Outdated() || failure != nil {
		return nil
	}
	return b.second.run
}

// secondRun returns the run of a pinned revision on a second build, or nil for no command.
func (p *Player) secondRun(ctx context.Context, rev *revision, command []string) (_ *runs.Run, done func(), _ error) {
	if len(command) == 0 {
		return nil, func() {}, nil
	}
	if rev.file.Log() != nil {
		return nil, nil, rev.problem
	}
	rev.mu.Lock()
	second, run := rev.second, rev.keptRun(command)
	if run != nil {
		second.users.Add(1)
	}
	rev.mu.Unlock()
	if run == nil {
		return p.startSecondRun(ctx, rev, command)
	}
	run.Extend(rev.file.Recording)
	return run, second.users.Done, nil
}

func (p *Player) startSecondRun(ctx context.Context, rev *revision, command []string) (*runs.Run, func(), error) {
	spec := p.host.commandSpec(command)
	spec.SecondBuild = rev.run != nil && rev.run.Source().Label == spec.Label()
	code := p.host.project(spec).code
	code.Scan()
	run, err := p.startRun(ctx, OpenRequest{Name: p.request.Name, IgnoreVersion: true}, rev.file.Recording, spec)
	second := &secondBuild{command: command, run: run, version: code.Version()}
	if run != nil {
		second.version = run.Source().Version()
		second.users.Add(1)
	}
	rev.mu.Lock()
	defer rev.mu.Unlock()
	rev.users.Go(rev.second.close)
	rev.second = second
	return run, second.users.Done, err
}

// closeUnusedSecondBuild ends the player's second build, unless a comparison that it is in still names that.
func (p *Player) closeUnusedSecondBuild() {
	players := p.host.allPlayers()
	_, rev, done, err := p.pin(p.ctx)
	if err != nil {
		return // The player has closed, and its second build with it.
	}
	defer done()
	rev.mu.Lock()
	defer rev.mu.Unlock()
	uses := func(other *Player) bool {
		return other.compares(p) && slices.Equal(other.checker.comparison().Against, rev.second.command)
	}
	if rev.second != nil && !slices.ContainsFunc(players, uses) {
		rev.users.Go(rev.second.close)
		rev.second = nil
	}
}

// noticeSecondBuild keeps the runs of a comparison's second build from being used again if its code
// has been edited, or with distrust if an edit may have gone unseen. It reports whether it did so.
func (p *Player) noticeSecondBuild(c Comparison, which targets.Edits, distrust bool) (outdated bool) {
	if len(c.Against) == 0 {
		return false
	}
	code := p.host.project(p.host.commandSpec(c.Against)).code
	code.Scan()
	for _, player := range c.players(p) {
		b := player.current().binding
		b.mu.Lock()
		second := b.second
		tried := second != nil && slices.Equal(second.command, c.Against)
		if tried && (distrust && code.Partial() || len(code.EditedSince(second.version, which)) > 0) {
			outdated = true
			second.version = code.Version()
			if second.run != nil {
				second.run.Source().MarkOutdated("its files were changed")
			}
		}
		b.mu.Unlock()
	}
	return outdated
}
