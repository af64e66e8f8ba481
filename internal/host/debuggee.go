package host

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/engine/attach"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/sim"
)

// A Debuggee is a process that waits for the user's own debugger.
type Debuggee struct {
	// Step is the one that it will yield. It waits at the step before.
	Step int `json:"step"`
	attach.Process
}

// Stepped is what a debuggee's one step gave.
type Stepped struct {
	Step     int          `json:"step"`
	Checksum sim.Checksum `json:"checksum"`
	// Straight is the straight run's checksum, and null if that run failed at this step.
	Straight *sim.Checksum `json:"straight"`
	// Recorded is the file's, and null if it has none of this step.
	Recorded *sim.Checksum `json:"recorded"`
}

// A heldCopy is a player's debuggee. It outlives a reload, so that saving a
// source file does not end the user's debugging.
type heldCopy struct {
	*runs.Debuggee
	pid     int
	result  Stepped
	stepped atomic.Bool
}

// A DebugRequest says which step to debug, and on which side.
type DebugRequest struct {
	// Step defaults to the first divergent step of the sides, or the one at which the target fails.
	Step *int `json:"step,omitempty"`
	// Side is an index into the verdict's sides. It defaults to the player's own recording on its own target.
	Side *int `json:"side,omitempty"`
}

// PrepareDebuggee brings a fresh copy of a target to just before a step, in place of any that the player holds.
func (p *Player) PrepareDebuggee(ctx context.Context, request DebugRequest, c Comparison) (d Debuggee, err error) {
	if held := p.debuggee.Load(); held != nil && held.BlocksOthers() {
		p.hold(nil)
	}
	answered, err := p.Refresh(ctx, c)
	if err != nil {
		return Debuggee{}, err
	}
	defer answered()
	if err := cmp.Or(p.NoTarget(), p.current().stale); err != nil {
		return Debuggee{}, err
	}
	var notes []string
	step := request.Step
	if step == nil {
		if step, notes, err = p.stepAtFault(ctx, c); err != nil {
			return Debuggee{}, err
		}
	}
	err = p.withDebuggedFile(ctx, request.Side, c, func(ctx context.Context, file compare.File) (err error) {
		d, err = p.startDebuggee(ctx, file, *step)
		return err
	})
	d.Notes = append(d.Notes, notes...)
	return d, err
}

// withDebuggedFile gives work a file that has a run.
func (p *Player) withDebuggedFile(
	ctx context.Context, side *int, c Comparison, work func(context.Context, compare.File) error,
) error {
	if side == nil {
		ctx, rev, done, err := p.enter(ctx)
		if err != nil {
			return err
		}
		defer done()
		if rev.problem != nil {
			return rev.problem
		}
		return work(ctx, compare.File{Recording: rev.file.Recording, Run: rev.run})
	}
	return p.withSides(ctx, c, func(ctx context.Context, sides []compare.Side) error {
		if *side < 0 || *side >= len(sides) {
			return badRequest("there is no side %d: the sides are 0 to %d", *side, len(sides)-1)
		}
		file := *sides[*side].File()
		if file.Run == nil {
			return badRequest("%s has no target to debug", file.Name)
		}
		return work(ctx, file)
	})
}

func (p *Player) startDebuggee(ctx context.Context, file compare.File, step int) (_ Debuggee, err error) {
	if err := checkStep(file.Recording, step); err != nil {
		return Debuggee{}, err
	}
	if step == file.Recording.FirstStep() {
		return Debuggee{}, badRequest("step %d is the initial state, which no step leads to; "+
			"the first that can be debugged is %d", step, step+1)
	}
	p.hold(nil)
	source := file.Run.Source()
	spec := source.Spec()
	if len(spec.Command) == 0 {
		// The built-in game runs inside replayd, and a debugger needs a process.
		if source, err = p.host.openSource(ctx, targets.Spec{Command: arenaCommand}, p.printed); err != nil {
			return Debuggee{}, err
		}
		source.Close()
	}
	started, err := file.Run.Debuggee(ctx, source, step)
	if err != nil {
		return Debuggee{}, err
	}
	process := attach.Find(started.PID(), spec.Attach)
	straight, _ := file.Run.Timeline()
	result := Stepped{Step: step, Straight: checksumAt(straight, step)}
	result.Recorded = checksumAt(file.Recording.Checksums(), step)
	p.hold(&heldCopy{Debuggee: started, pid: process.PID, result: result})
	return Debuggee{step, process}, nil
}

func (p *Player) stepAtFault(ctx context.Context, c Comparison) (step *int, notes []string, err error) {
	verdict, err := p.bisect(ctx, c)
	if err == nil && verdict.Outcome == compare.Diverged {
		if !verdict.Exact {
			notes = append(notes, fmt.Sprintf("Step %d is the first that is known to differ. "+
				"The checksums are sparse, so the cause may be earlier.", *verdict.Step))
		}
		return verdict.Step, notes, nil
	}
	if rev := p.current(); rev.run != nil && ctx.Err() == nil {
		timeline, failure := rev.run.Await(ctx, rev.file.Recording.LastStep())
		if failure != nil && ctx.Err() == nil && timeline.Len() > 0 {
			last, _ := timeline.Entry(timeline.Len() - 1)
			return new(last + 1), []string{"This is the step at which the target fails."}, nil
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return nil, nil, badRequest("no step of %s is known to diverge, so name the step to debug", p.request.Name)
}

// hold ends the debuggee that the player has, and keeps another, if not nil.
func (p *Player) hold(next *heldCopy) {
	if old := p.debuggee.Swap(next); old != nil {
		old.Close()
	}
}

// StepDebuggee runs the one step, for as long as that takes. Cancelling it ends the process.
func (p *Player) StepDebuggee(ctx context.Context, pid int) (Stepped, error) {
	held := p.debuggee.Load()
	if held == nil || held.pid != pid {
		return Stepped{}, badRequest("process %d is not waiting to be debugged", pid)
	}
	if held.stepped.Swap(true) {
		return Stepped{}, badRequest("process %d has run its step; prepare another", pid)
	}
	result := held.result
	var err error
	if result.Checksum, err = held.Step(ctx); err != nil && p.debuggee.Load() != held {
		return Stepped{}, fmt.Errorf("process %d was ended before it had finished step %d", pid, result.Step)
	}
	return result, err
}

// EndDebuggee ends a debuggee's process, if it is still there.
func (p *Player) EndDebuggee(pid int) {
	if held := p.debuggee.Load(); held != nil && held.pid == pid && p.debuggee.CompareAndSwap(held, nil) {
		held.Close()
	}
}
