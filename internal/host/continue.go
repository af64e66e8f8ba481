package host

import (
	"context"
	"slices"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/replay"
)

// A Course says which way a player is to run, and what stops it.
type Course struct {
	Stops []Stop
	// Divergence, if set, stops at the first divergent step of that comparison.
	Divergence *Comparison
	Backward   bool
	// Here counts the step that the player is at, which it has otherwise just stopped for.
	Here bool
}

// A Halt says why a player stopped. With no hit and no verdict, it came to an end.
type Halt struct {
	Hits []Hit
	// Verdict is set at the first divergent step.
	Verdict *compare.Verdict
	Notes   []string
}

// Continue moves to the nearest step at which something stops it. If it is
// cancelled or the target fails, the player stays as far as it got.
func (p *Player) Continue(ctx context.Context, course Course) (halt Halt, err error) {
	c, own := course.Divergence, len(course.Stops)
	if c == nil {
		return p.runCourse(ctx, course)
	}
	var verdict compare.Verdict
	if len(c.Others) > 0 {
		// Between files the step may be narrowed to one that neither has a checksum of.
		if verdict, err = p.bisect(ctx, *c); err != nil {
			return halt, err
		}
		if course.Divergence = nil; verdict.Step != nil {
			course.Stops = append(slices.Clip(course.Stops), Stop{At: verdict.Step})
		}
	}
	halt, err = p.runCourse(ctx, course)
	last := len(halt.Hits) - 1
	if err != nil || last < 0 || halt.Hits[last].Stop != own {
		return halt, err
	}
	if halt.Hits = halt.Hits[:last]; len(c.Others) == 0 {
		verdict, err = p.bisect(ctx, *c)
	}
	halt.Verdict = &verdict
	return halt, err
}

func (p *Player) runCourse(ctx context.Context, course Course) (halt Halt, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, at runs.Query) error {
		recording, playhead := rev.file.Recording, rev.binding.playhead
		s, err := newSearcher(ctx, rev, playhead, course.Stops)
		if err != nil {
			return err
		}
		if course.Divergence != nil && rev.binding.run != nil {
			var leave func()
			if s.also, leave, err = p.firstMismatch(ctx, rev, course.Divergence.Against); err != nil {
				return err
			}
			defer leave()
		}
		skip := 1
		if course.Here {
			skip = 0
		}
		from, to, goal := at.Step+skip, recording.LastStep(), recording.LastStep()
		if course.Backward {
			from, to, goal = recording.FirstStep(), at.Step-skip, recording.FirstStep()
		}
		found, cleared, err := s.search(from, to, course.Backward)
		if found != nil {
			goal = *found
		}
		if err != nil {
			goal = cleared
		} else if playhead != nil {
			_, err = playhead.Look(ctx, runs.Query{Step: goal})
		}
		switch {
		case err == nil:
			halt = Halt{Hits: s.hits, Notes: s.notes()}
		case course.Backward:
			goal = min(cleared, at.Step)
		case playhead != nil:
			goal = max(min(goal, playhead.Reached()), at.Step)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.revision.binding != rev.binding {
			return ErrModified
		}
		p.step, p.approximate = clampStep(recording, goal), false
		return err
	})
	return halt, err
}

// firstMismatch returns a test for the first step at which the target differs
// from the file, or from a second build. Unlike a bisect it runs no further
// than the step that it is asked about, so a breakpoint before it is quick.
func (p *Player) firstMismatch(ctx context.Context, rev *revision, against []string) (test func(int) (bool, error), leave func(), err error) {
	var rival *runs.Run
	if leave = func() {}; len(against) > 0 {
		if rival, leave, err = p.rivalRun(ctx, rev, against); err != nil {
			return nil, nil, err
		}
	}
	ctx = progress.Muted(ctx)
	var own replay.Timeline
	other, next, mismatch := rev.file.Recording.Checksums(), rev.file.Recording.FirstStep(), -1
	return func(step int) (_ bool, err error) {
		for ; next <= step && mismatch < 0; next++ {
			if rival != nil {
				if other, err = rival.Await(ctx, next); err != nil {
					return false, err
				}
			}
			want, has := other.At(next)
			if !has {
				continue
			}
			if own, err = rev.binding.run.Await(ctx, next); err != nil {
				return false, err
			}
			if got, _ := own.At(next); got != want {
				mismatch = next
			}
		}
		return step == mismatch, nil
	}, leave, nil
}
