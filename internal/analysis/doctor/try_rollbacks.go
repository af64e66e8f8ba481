package doctor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/replayd/replayd/internal/engine/runs"
)

// Rollbacks go back up to rollbackDepth steps, on every step of a few stretches.
const rollbackStretches, rollbackSteps, rollbackDepth = 3, 60, 7

// tryRollbacks restores into the running process, as netcode does, which shows
// what a restore fails to take back. It first compares the state after each
// restore, and then runs without, since asking may rebuild what is wrong.
func (d *doctor) tryRollbacks(ctx context.Context, allowed time.Duration) (verdict, error) {
	steps := d.rollbackSteps()
	states, err := d.plainStates(ctx, steps, allowed/4)
	if err != nil {
		return verdict{}, err
	}
	rounds := []stateByStep{nil}
	if len(states) > 0 {
		rounds = []stateByStep{states, nil}
		allowed = allowed * 3 / 8
	}
	var result verdict
	for _, compared := range rounds {
		result, err = d.try(ctx, variation{
			cause: IncompleteSnapshot, script: d.rollBack(steps, compared),
			subject: "A run that rolled back to its own snapshot",
			tried:   "short rollbacks at every step of a few ranges",
		}, allowed)
		if err != nil || result.result == Failed {
			break
		}
	}
	// A game's own loop may count the steps of its match, and no restore takes that count back.
	if failure, ok := errors.AsType[*runs.StepError](err); ok && d.source.Capabilities.SingleRun {
		if runs.MayBeGameOver(failure.Err) {
			return skipped("rollbacks add steps to the match, and the game ended by step %d: %v",
				failure.To, failure.Err), nil
		}
	}
	if !result.has(IncompleteSnapshot) {
		return result, err
	}
	return d.explainRollback(ctx, result, states)
}

func (d *doctor) rollbackSteps() []int {
	starts := spread(d.first, max(d.horizon-rollbackSteps, d.first), rollbackStretches)
	if d.againstFile.Diverged {
		starts = append(starts, max(d.againstFile.To-rollbackSteps/2, d.first))
	}
	var steps []int
	for _, start := range starts {
		steps = append(steps, spread(start, min(start+rollbackSteps, d.horizon), rollbackSteps+1)...)
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

func (d *doctor) rollBack(steps []int, states stateByStep) script {
	return func(p *probe) {
		recent := map[int][]byte{}
		visiting(steps, d.horizon, func(p *probe) {
			step := p.step
			back := step - 1 - (step*3)%rollbackDepth
			if recent[back] != nil {
				p.restore(back, recent[back])
				p.checkState(states)
				p.runTo(step)
			}
			delete(recent, step-rollbackDepth)
			recent[step] = ask(p, (*runs.Walker).Snapshot)
		})(p)
	}
}

// explainRollback tells a snapshot that lacks something from a restore that
// fails to clear something, by restoring into a fresh process. It also tries
// the latest step that the rollback may have come from: a field that snapshots
// lack may have had reset's value at the earlier one.
func (d *doctor) explainRollback(ctx context.Context, rolledBack verdict, states stateByStep) (verdict, error) {
	finding := &rolledBack.findings[0]
	taken := *finding.SnapshotStep
	for _, step := range []int{taken, min(taken+rollbackDepth, d.horizon)} {
		end := max(min(step+farSteps, d.horizon), finding.Step)
		fresh, err := d.judgeNewSnapshot(ctx, restoration{step: step, end: end, states: states})
		if err != nil || fresh.result != Passed {
			return fresh, err
		}
	}
	finding.Evidence += " A fresh process restores that snapshot well."
	finding.Meaning = restoreDoesNotClear
	return rolledBack, nil
}
