package host

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/engine/watch"
	"github.com/replayd/replayd/sim"
)

// A Player is one recording on one target, at one step. It is safe for
// concurrent use; moves and reads of the playhead take turns.
type Player struct {
	host    *Host
	id      string
	path    string
	request OpenRequest
	log     targetLog

	ctx     context.Context // ends on Close
	cancel  context.CancelCauseFunc
	closing sync.Once
	// moving is held while the playhead's target is in use.
	moving *semaphore.Weighted
	// reloading is held while the file or target is being replaced, and guards
	// codeVersion, which is of the code that was last tried.
	reloading    *semaphore.Weighted
	codeVersion  targets.Version
	subscription *watch.Subscription
	checker      checker
	debuggee     atomic.Pointer[heldCopy]
	// rebinding is set from a Reloading event until its Reloaded.
	rebinding atomic.Bool

	mu          sync.Mutex // guards the fields below
	revision    *revision
	step        int
	approximate bool
	transport   transport
}

// A revision is a player's file and target as a reload found them. It never changes,
// so a request sees the same one for its whole life.
type revision struct {
	// number rises with each new file or binding.
	number int
	file   loadedFile
	target foundTarget
	*binding
	// fileProblem is why the file on disk is not this one, and stale why the target on disk is not the binding's.
	fileProblem, stale error
}

func newPlayer(h *Host, id, path string, request OpenRequest) *Player {
	p := &Player{
		host: h, id: id, path: path, request: request,
		moving: semaphore.NewWeighted(1), reloading: semaphore.NewWeighted(1),
		transport: transport{speed: 1, changed: make(chan struct{}, 1)},
	}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	p.log.changed = func() {
		if p.ctx.Err() == nil {
			h.options.Notify(Logged{id})
		}
	}
	return p
}

// Close ends the player's work and its processes.
func (p *Player) Close() {
	p.closing.Do(func() {
		p.host.mu.Lock()
		delete(p.host.players, p.id)
		p.host.mu.Unlock()
		p.cancel(errClosed)
		if p.subscription != nil {
			p.subscription.Stop()
		}
		p.Pause()
		p.checker.stop()
		// Held for good: no reload may bring another binding.
		_ = p.reloading.Acquire(context.Background(), 1)
		p.current().close()
		p.hold(nil)
	})
}

func (p *Player) current() *revision {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.revision
}

func (p *Player) spec() targets.Spec { return p.current().target.spec }

// enter pins the revision that a new request is to see.
func (p *Player) enter(ctx context.Context) (_ context.Context, _ *revision, done func(), err error) {
	if err := p.noticeRebuild(ctx); err != nil {
		return nil, nil, nil, err
	}
	return p.pin(ctx)
}

// pin keeps the current revision alive until done is called. The context ends
// with [ErrModified] if that revision's results stop being true.
func (p *Player) pin(ctx context.Context) (_ context.Context, _ *revision, done func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, nil, nil, errClosed
	}
	rev := p.revision
	rev.users.Add(1)
	ctx, unjoin := joinContexts(ctx, rev.ctx)
	ctx, release := p.host.project(rev.target.spec).pool.UnlessStuck(ctx)
	return ctx, rev, func() { release(); unjoin(); rev.users.Done() }, nil
}

// A Status is where a player stands.
type Status struct {
	Player string `json:"player"`
	// Revision rises whenever the recording or the target is replaced, or the recording grows.
	Revision int `json:"revision"`
	Step     int `json:"step"`
	// Steps is how many there are to run, from FirstStep to LastStep.
	Steps     int `json:"steps"`
	FirstStep int `json:"firstStep"`
	LastStep  int `json:"lastStep"`
	// Approximate is true while the state is not checked against the straight run.
	Approximate bool `json:"approximate"`
	// Frame counts the frames completed, of Frames.
	Frame   int     `json:"frame"`
	Frames  int     `json:"frames"`
	Playing bool    `json:"playing"`
	Speed   float64 `json:"speed"`
	Loop    bool    `json:"loop"`
	Follow  bool    `json:"follow"`
	// Target is absent with no target, and NoTarget then says why.
	Target   *TargetStatus `json:"target,omitempty"`
	NoTarget *Problem      `json:"noTarget,omitempty"`
	// Reloading is true while the target is built or started again. No earlier verdict holds.
	Reloading bool `json:"reloading,omitempty"`
	// FileProblem says why the file on disk could not be read. The last good revision can be played, but not compared.
	FileProblem *Problem `json:"fileProblem,omitempty"`
	// Stale says why the changed target could not be used. The old one can be played, but gives no verdict.
	Stale *Problem `json:"stale,omitempty"`
	// Stopped says why playing stopped, until the next move.
	Stopped *Problem `json:"stopped,omitempty"`
}

// A TargetStatus says what a player runs on.
type TargetStatus struct {
	Label        string           `json:"label"`
	Name         string           `json:"name"`
	Version      string           `json:"version"`
	Capabilities sim.Capabilities `json:"capabilities"`
	// Config is the replayd.json that names the target, if one does.
	Config string `json:"config,omitempty"`
	// BuiltIn is true for replayd's own game, whose source the user does not have.
	BuiltIn bool `json:"builtIn,omitempty"`
}

// Status never waits.
func (p *Player) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	rev := p.revision
	recording := rev.file.Recording
	first, last := recording.FirstStep(), recording.LastStep()
	status := Status{
		Player: p.id, Revision: rev.number, Step: p.step, Approximate: p.approximate,
		Steps: last - first, FirstStep: first, LastStep: last,
		Frame: recording.FramesCompleted(p.step), Frames: recording.FrameCount(),
		Playing: p.transport.stop != nil, Speed: p.transport.speed, Loop: p.transport.loop, Follow: p.transport.follow,
		Reloading: p.rebinding.Load(), NoTarget: Describe(rev.problem), FileProblem: Describe(rev.fileProblem),
		Stale: Describe(rev.stale), Stopped: Describe(p.transport.failure),
	}
	if rev.run != nil {
		s := rev.run.Source()
		status.Target = &TargetStatus{
			Label: s.Label, Name: s.Info.Name, Version: s.Info.Version, Capabilities: s.Capabilities,
			Config: rev.target.spec.Config, BuiltIn: rev.target.spec.IsBuiltIn(),
		}
	}
	return status
}

// NoTarget returns why the player has no target, or nil if it has one.
func (p *Player) NoTarget() error { return p.current().problem }
