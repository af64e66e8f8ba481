package doctor

// A snapshot is judged in two ways. Its state is compared straight after the
// restore, which names a lost field itself and is cheap. And a fresh process runs
// far from it, since a restored state often looks right at first.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/replayd/replayd/internal/engine/runs"
)

const (
	// stateRestores is how many snapshots have their state compared.
	stateRestores = 60
	// farSteps is the length of a run from a snapshot.
	farSteps = 3600
)

// A restoration is one snapshot to restore into a fresh process and run from.
type restoration struct {
	step     int
	snapshot []byte
	// end is the last step to run to.
	end int
	// states are compared straight after the restore and at the end, if they have those steps.
	states stateByStep
	// mayLoseState has the state compared after the restore even if the run is right.
	mayLoseState bool
	allowed      time.Duration // 0 for no limit
}

// restoreAndRun asks for no state before the end, which might rebuild what the snapshot lacks.
func (r restoration) restoreAndRun(p *probe) {
	p.restore(r.step, r.snapshot)
	p.runTo(r.end)
	p.checkState(r.states)
}

func (r restoration) restoreAndCompare(p *probe) {
	p.restore(r.step, r.snapshot)
	p.checkState(r.states)
}

// judgeRestore passes a snapshot that gives the straight run. A field that is
// wrong straight after the restore is reported in place of what follows from it.
func (d *doctor) judgeRestore(ctx context.Context, what string, r restoration) (verdict, error) {
	v := variation{cause: IncompleteSnapshot, script: r.restoreAndRun, subject: "A fresh process restored from " + what}
	first, err := d.run(ctx, plan{script: v.script, allowed: r.allowed})
	if err != nil {
		return verdict{}, fmt.Errorf("restoring %s of step %d: %w", what, r.step, err)
	}
	if first.differs || r.mayLoseState {
		restored, err := d.run(ctx, plan{script: r.restoreAndCompare})
		if err == nil && restored.differs {
			v.script, first = r.restoreAndCompare, restored
		}
	}
	if !first.differs {
		return verdict{result: Passed, cutShort: first.timedOut, reached: first.reached}, nil
	}
	return d.confirm(ctx, v, first)
}

func (d *doctor) judgeSnapshot(ctx context.Context, r restoration) (verdict, error) {
	return d.judgeRestore(ctx, "a snapshot", r)
}

// judgeNewSnapshot takes a new snapshot in place of one that went wrong, and judges it with no limit on time.
func (d *doctor) judgeNewSnapshot(ctx context.Context, r restoration) (verdict, error) {
	taken, taking, err := d.takeSnapshots(ctx, []int{r.step}, 0)
	if err != nil {
		return verdict{}, err
	}
	if taking.differs {
		return d.freshRunsDiffer(ctx, taking.step), nil
	}
	renewed := restoration{step: r.step, snapshot: taken[r.step], end: r.end, states: r.states, mayLoseState: true}
	return d.judgeSnapshot(ctx, renewed)
}

// takeSnapshots takes as many of some rising steps as time allows.
func (d *doctor) takeSnapshots(ctx context.Context, at []int, allowed time.Duration) (map[int][]byte, outcome, error) {
	taken := map[int][]byte{}
	script := visiting(at, d.first, func(p *probe) { taken[p.step] = ask(p, (*runs.Walker).Snapshot) })
	taking, err := d.run(ctx, plan{script: script, allowed: allowed})
	return taken, taking, err
}

// A restoreBatch is the snapshots of one experiment.
type restoreBatch struct {
	// forState and forRuns are the steps of the snapshots to judge in each way. No run passes end.
	forState, forRuns []int
	end               int
	load              func(step int) ([]byte, error)
	states            stateByStep
	judge             func(context.Context, restoration) (verdict, error)
	// enough is how many findings end the experiment.
	enough int
	// resets is set if a reset between restores needs no new process.
	resets bool
}

func (b restoreBatch) endOfRun(step int) int { return min(step+farSteps, b.end) }

// stateSteps returns the steps at which the batch compares states.
func (b restoreBatch) stateSteps() []int {
	steps := slices.Concat(b.forState, b.forRuns)
	for _, step := range b.forRuns {
		steps = append(steps, b.endOfRun(step))
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// compareStates is the script that restores each snapshot for its state. It uses
// one process for all, so a difference only says which snapshot to judge first.
func (b restoreBatch) compareStates(p *probe) {
	for _, step := range b.forState {
		if p.err != nil || p.comparisons > 0 && time.Now().After(p.walker.Deadline) {
			return
		}
		r := restoration{step: step, states: b.states}
		r.snapshot, p.err = b.load(step)
		if b.resets {
			p.start()
		}
		r.restoreAndCompare(p)
	}
}

// judgeBatch restores each snapshot into a fresh process, until it has found enough.
func (d *doctor) judgeBatch(ctx context.Context, batch restoreBatch, allowed time.Duration) (verdict, error) {
	deadline := time.Now().Add(allowed)
	steps := batch.forRuns
	lossy := -1
	if len(batch.states) > 0 {
		batch.resets = !d.source.Capabilities.SingleRun
		got, err := d.run(ctx, plan{script: batch.compareStates, allowed: allowed / 4})
		if err == nil && got.differs {
			lossy = got.step
			others := slices.DeleteFunc(slices.Clone(steps), func(step int) bool { return step == lossy })
			steps = append([]int{lossy}, others...)
		}
	}
	result := verdict{result: Failed}
	tried := 0
	reached := d.first
	timedOut := false
	for _, step := range steps {
		timeLeft := time.Until(deadline)
		if len(result.findings) == batch.enough || tried > 0 && (timeLeft <= 0 || !d.schedule.hasTimeFor(1)) {
			timedOut = true
			reached = min(reached, step)
			break
		}
		tried++
		snapshot, err := batch.load(step)
		if err != nil {
			return verdict{}, err
		}
		one, err := batch.judge(ctx, restoration{
			step: step, snapshot: snapshot, end: batch.endOfRun(step),
			states: batch.states, mayLoseState: step == lossy, allowed: allowed / 4,
		})
		switch {
		case err != nil:
			return verdict{}, err
		case one.result == Passed:
			timedOut = timedOut || one.cutShort
			reached = max(reached, one.reached)
		case one.has(StaleKeyframes) && len(result.findings) > 0:
		case !one.has(IncompleteSnapshot), one.findings[0].showsLostField():
			return one, nil
		default:
			// Confirming is outside the budget, or one bad keyframe would hide the next.
			deadline = time.Now().Add(timeLeft)
			result.findings = append(result.findings, one.findings...)
			result.varies = one.varies
		}
	}
	switch {
	case tried == 0:
		return outOfTime(d.first), nil
	case len(result.findings) == 0:
		result = passed("%d restored into fresh processes, the last at step %d", tried, steps[tried-1])
		return result.cutShortIf(timedOut, reached), nil
	}
	result.detail = fmt.Sprintf("%d of %d went wrong after a restore", len(result.findings), tried)
	return result, nil
}
