package runs

// Checksums cannot show that a restore lost a field which they do not cover. So
// a restored copy shows a state only after these checks:
//
//  1. The run keeps a digest of the state with each of its own keyframes. They
//     come from a run from the start, or from a copy that has passed these checks.
//     A recorded keyframe has none.
//  2. After each restore the state must match the keyframe's digest. Once is not
//     enough, since a field that restore leaves alone keeps whatever value it had.
//  3. The first time that a keyframe is used, a run from it must also match the
//     next digest. That shows a lost value which is not in the state itself, but
//     feeds one that is, such as the generator behind some particles.
//  4. The copy is believed only as far as that next digest.
//
// A field that fails a check is tried on one more run from the start. If it
// differs there too, as a timer does, it has no true value and is left out of the
// checks. Otherwise it is lost, and from then on every state comes from the start.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/replayd/replayd/internal/base/statedigest"
)

var errStateUnchecked = errors.New("the state after the restore could not be checked")

// A stepDigest is the digest of the true state of a step.
type stepDigest struct {
	step int
	*statedigest.Digest
}

// stateChecks is what a run has learnt of whether restores give the state back.
type stateChecks struct {
	mu sync.Mutex // guards the fields below
	// triedThrough has, for a keyframe's step, the step at which a run from it matched a digest.
	triedThrough map[int]int
	// varying names the fields that differ between runs from the start, and lost
	// those that differ only after a restore.
	varying, lost []string
}

func (s *stateChecks) anyLost() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.lost) > 0
}

func (s *stateChecks) markTried(keyframe, through int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.triedThrough[keyframe] = max(s.triedThrough[keyframe], through)
}

// tried returns how far a run from a keyframe is known to give true states.
func (s *stateChecks) tried(keyframe int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(s.triedThrough[keyframe], keyframe)
}

// steady drops the fields that vary between runs.
func (s *stateChecks) steady(fields []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(fields, func(name string) bool { return slices.Contains(s.varying, name) })
}

// judge takes the fields that differ from a digest after a restore, and those
// that do so after a run from the start. It reports whether any is lost.
func (s *stateChecks) judge(afterRestore, fromStart []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.varying = append(s.varying, fromStart...)
	for _, name := range afterRestore {
		if !slices.Contains(s.varying, name) && !slices.Contains(s.lost, name) {
			s.lost = append(s.lost, name)
		}
	}
	return len(s.lost) > 0
}

// Notes say which fields the target's snapshots have been seen to lose.
func (r *Run) Notes() []string {
	r.states.mu.Lock()
	defer r.states.mu.Unlock()
	if len(r.states.lost) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(
		"Restoring a snapshot of %s does not bring back %s. States come from a run from the start instead, "+
			"so seeking is slow until the snapshots save that.",
		r.source.Label, statedigest.Describe(r.states.lost))}
}

// nextDigest returns the first digest at or after a step, or one with a nil Digest.
func (r *Run) nextDigest(step int) stepDigest {
	if next := r.keyframes.nextDigest(step); next.Digest != nil {
		return next
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lastDigest.step < step {
		return stepDigest{}
	}
	return r.lastDigest
}

// hasTrueState reports whether the copy, run on to a step, has the state of a run from the start.
func (f *follower) hasTrueState(step int) bool {
	return f.origin.kind == fromStart || step <= f.trueThrough
}

// goToKeyframeCheckingState is goToKeyframe for a goal whose state will be shown.
func (c *Cursor) goToKeyframeCheckingState(ctx context.Context, keyframe candidate, g goal) error {
	states := &c.run.states
	if states.anyLost() {
		return errStateUnchecked
	}
	if states.tried(keyframe.step) < g.step {
		if err := c.tryKeyframe(ctx, keyframe, g); err != nil {
			return err
		}
	}
	if err := c.checkRestore(ctx, keyframe, stepDigest{keyframe.step, keyframe.own.digest}); err != nil {
		return err
	}
	c.trueThrough = states.tried(keyframe.step)
	return nil
}

// tryKeyframe runs from a keyframe past the goal, to the next digest.
func (c *Cursor) tryKeyframe(ctx context.Context, keyframe candidate, g goal) error {
	end := c.run.nextDigest(g.step)
	if end.Digest == nil {
		return errStateUnchecked
	}
	// A value that restore leaves alone may be right by luck, but not twice in a
	// row, and not in a copy that has truly been past the keyframe.
	runs := 2
	if c.walker != nil && c.walker.step >= end.step && c.hasTrueState(c.walker.step) {
		runs = 1
	}
	for range runs {
		if err := c.checkRestore(ctx, keyframe, end); err != nil {
			return err
		}
	}
	c.run.states.markTried(keyframe.step, end.step)
	return nil
}

// checkRestore runs from a keyframe to a digest's step, and compares the state there.
// If all that differs turns out to vary between runs, the copy is left at that step of
// a run from the start.
func (c *Cursor) checkRestore(ctx context.Context, keyframe candidate, want stepDigest) error {
	there := goal{step: want.step}
	if err := c.goToKeyframe(ctx, keyframe, there); err != nil {
		return err
	}
	if err := c.walk(ctx, there); err != nil {
		return err
	}
	afterRestore, err := c.fieldsDiffering(ctx, want)
	if err != nil || len(afterRestore) == 0 {
		return err
	}
	if err := c.walkFromStart(ctx, there); err != nil {
		return err
	}
	fromStart, err := c.fieldsDiffering(ctx, want)
	if err != nil {
		return err
	}
	if c.run.states.judge(afterRestore, fromStart) {
		return errStateUnchecked
	}
	return nil
}

func (c *Cursor) fieldsDiffering(ctx context.Context, want stepDigest) ([]string, error) {
	state, err := c.state(ctx)
	if err != nil {
		return nil, err
	}
	fields, err := want.Differing(state)
	return c.run.states.steady(fields), err
}

func (f *follower) digest(ctx context.Context) (*statedigest.Digest, error) {
	state, err := f.state(ctx)
	if err != nil {
		return nil, err
	}
	return statedigest.Of(state)
}

func (f *follower) state(ctx context.Context) (json.RawMessage, error) {
	f.observed = true
	state, err := f.walker.State(ctx)
	return state, f.dropOnError(err)
}
