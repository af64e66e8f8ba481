package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/jsontree"
	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/internal/query"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/replay/diverge"
)

// A Stop is a reason for a search to end at a step. All that is set must hold.
type Stop struct {
	At   *int
	When *query.Expr
	// Changes holds where the value is not what it was a step earlier.
	Changes *query.Expr
}

// A Hit is a stop that holds.
type Hit struct {
	// Stop is its index.
	Stop int
	// Before and After are the JSON text of a value that changed, or "" for a missing one.
	Before, After string
	// Fault is set if the search ended because the expression failed.
	Fault error
}

// A searcher tests steps against stops, fetching only what they read.
type searcher struct {
	ctx context.Context
	rev *revision
	// cursor is nil with no target.
	cursor     *runs.Cursor
	stops      []Stop
	conditions []*query.Condition
	// changeSeen is set for the stops whose value has ever been there.
	changeSeen []bool
	// also, if set, is one more test, whose hit has the index len(stops).
	also func(step int) (bool, error)

	now, before *sample
	// hits are of the step found, and kept has its sample and the one before.
	hits []Hit
	kept [2]*sample
}

// A sample is one step, with its state once that has been asked for.
type sample struct {
	step    int
	fetched bool
	view    runs.View
	state   *jsontree.Node
	err     error
}

func (rev *revision) simulatesStates() bool {
	return rev.binding.run != nil && rev.binding.run.Source().Capabilities.State
}

func newSearcher(ctx context.Context, rev *revision, cursor *runs.Cursor, stops []Stop) (*searcher, error) {
	s := &searcher{ctx: ctx, rev: rev, cursor: cursor, stops: stops, conditions: make([]*query.Condition, len(stops)), changeSeen: make([]bool, len(stops))}
	for i, stop := range stops {
		if stop.When != nil {
			s.conditions[i] = stop.When.Condition()
		}
	}
	switch run := rev.binding.run; {
	case s.reads((*query.Expr).NeedsChecksum) && run == nil && rev.file.Recording.Checksums().Len() == 0:
		return nil, fmt.Errorf("the file has no checksums to search, and %w", rev.binding.problem)
	case !s.reads((*query.Expr).NeedsState) || rev.simulatesStates() || len(rev.file.Recording.StateSteps()) > 0:
		return s, nil
	case run == nil:
		return nil, fmt.Errorf("the file has no states to search, and %w", rev.binding.problem)
	default:
		return nil, fmt.Errorf("the file has no states to search, and %s does not report its state", run.Source().Label)
	}
}

func (s *searcher) reads(needs func(*query.Expr) bool) bool {
	return slices.ContainsFunc(s.stops, func(stop Stop) bool {
		return stop.When != nil && needs(stop.When) || stop.Changes != nil && needs(stop.Changes)
	})
}

// search returns the step found, or nil, and how far it has found nothing.
func (s *searcher) search(from, to int, backward bool) (step *int, cleared int, err error) {
	found, cleared, err := s.cursor.Search(s.ctx, runs.Search{From: from, To: to, Backward: backward, Test: s.test})
	if !found || err != nil {
		s.hits = nil
		return nil, cleared, err
	}
	for _, kept := range s.kept {
		if s.cursor != nil && kept != nil && kept.view.Checked {
			s.cursor.Keep(kept.step, kept.view)
		}
	}
	return &s.kept[1].step, cleared, nil
}

func (s *searcher) test(step int) (bool, error) {
	s.advance(step)
	var hits []Hit
	for i, stop := range s.stops {
		if stop.At != nil && *stop.At != step {
			continue
		}
		hit, holds, err := s.holds(i)
		for _, fetched := range []*sample{s.before, s.now} {
			if fetched != nil && fetched.err != nil {
				return false, fetched.err
			}
		}
		if hit.Fault = err; holds || err != nil {
			hits = append(hits, hit)
		}
	}
	if s.also != nil {
		if holds, err := s.also(step); err != nil {
			return false, err
		} else if holds {
			hits = append(hits, Hit{Stop: len(s.stops)})
		}
	}
	if hits != nil {
		s.hits, s.kept = hits, [2]*sample{s.before, s.now}
	}
	return hits != nil, nil
}

// advance makes before the step to compare with: the one before, or with only
// the file's states to go by, the last that has one.
func (s *searcher) advance(step int) {
	recording, earlier := s.rev.file.Recording, step-1
	if !s.rev.simulatesStates() && s.reads((*query.Expr).NeedsState) {
		if i, _ := slices.BinarySearch(recording.StateSteps(), step); i > 0 {
			earlier = recording.StateSteps()[i-1]
		}
	}
	switch {
	case earlier < recording.FirstStep():
		s.before = nil
	case s.now != nil && s.now.step == earlier:
		s.before = s.now
	case s.before == nil || s.before.step != earlier:
		s.before = &sample{step: earlier}
	}
	s.now = &sample{step: step}
	// The target goes only forwards cheaply, so the earlier state must come first.
	if s.before != nil && slices.ContainsFunc(s.stops, func(stop Stop) bool { return stop.Changes != nil && stop.Changes.NeedsState() }) {
		s.fetch(s.before)
	}
}

func (s *searcher) holds(i int) (hit Hit, holds bool, err error) {
	hit, stop := Hit{Stop: i}, s.stops[i]
	if stop.Changes != nil {
		if s.before == nil || stop.Changes.NeedsState() && (s.fetch(s.before) == nil || s.fetch(s.now) == nil) {
			return hit, false, nil
		}
		before, errBefore := s.value(stop.Changes, s.before)
		after, errAfter := s.value(stop.Changes, s.now)
		s.changeSeen[i] = s.changeSeen[i] || before != nil || after != nil
		if errAfter != nil || errBefore != nil || sameValue(before, after) {
			return hit, false, errAfter
		}
		hit.Before, hit.After = textOf(before), textOf(after)
	}
	if stop.When == nil {
		return hit, true, nil
	}
	holds, err = s.conditions[i].Holds(s.env(stop.When, s.now))
	return hit, holds, err
}

func (s *searcher) value(e *query.Expr, at *sample) (*jsontree.Node, error) {
	node, err := e.Value(s.env(e, at))
	if _, missing := errors.AsType[*query.MissingError](err); missing {
		return nil, nil
	}
	return node, err
}

func sameValue(a, b *jsontree.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Text == b.Text:
		return true
	}
	// A target may print an object's keys in any order.
	diff, err := diverge.States([]byte(a.Text), []byte(b.Text), diverge.Filter{})
	return err == nil && len(diff.Fields) == 0
}

func textOf(node *jsontree.Node) string {
	if node == nil {
		return ""
	}
	return node.Compact()
}

func (s *searcher) env(e *query.Expr, at *sample) query.Env {
	env := query.At(s.rev.file.Recording, at.step)
	env.FetchState = func() *jsontree.Node { return s.fetch(at) }
	if !e.NeedsChecksum() {
		return env
	}
	timeline := s.rev.file.Recording.Checksums()
	if run := s.rev.binding.run; run != nil && at.err == nil {
		timeline, at.err = run.Await(progress.Muted(s.ctx), at.step)
	}
	if checksum, has := timeline.At(at.step); has {
		env.Checksum = &checksum
	}
	return env
}

// fetch returns nil if there is no state, and leaves any failure in the sample.
func (s *searcher) fetch(at *sample) *jsontree.Node {
	if at.fetched || at.err != nil {
		return at.state
	}
	at.fetched = true
	ctx, recording := s.ctx, s.rev.file.Recording
	if at == s.now && s.before != nil && s.before.fetched {
		ctx = progress.Muted(ctx)
	}
	if s.rev.simulatesStates() {
		at.view, at.err = s.cursor.Look(ctx, runs.Query{Step: at.step, State: true})
	} else if _, has := slices.BinarySearch(recording.StateSteps(), at.step); has {
		at.view.State, at.err = recording.State(at.step)
	}
	if at.err == nil && at.view.State != nil {
		at.state, at.err = jsontree.Parse(at.view.State)
	}
	return at.state
}

// notes say what the search could not see.
func (s *searcher) notes() []string {
	notes, recording := []string{}, s.rev.file.Recording
	if s.reads((*query.Expr).NeedsState) && !s.rev.simulatesStates() {
		notes = append(notes, fmt.Sprintf("No target gives states, so only those in the file were searched: %d of %d steps have one.",
			len(recording.StateSteps()), recording.LastStep()-recording.FirstStep()+1))
	}
	if s.reads((*query.Expr).NeedsChecksum) && s.rev.binding.run == nil {
		notes = append(notes, "With no target, only the checksums in the file were searched.")
	}
	for i, stop := range s.stops {
		if s.hits != nil || s.before == nil {
			break
		}
		var missing []string
		if stop.When != nil {
			missing = s.conditions[i].NeverFound()
		}
		if stop.Changes != nil && !s.changeSeen[i] {
			missing = append(missing, stop.Changes.String())
		}
		for _, path := range missing {
			notes = append(notes, fmt.Sprintf("No step that was searched has %s. Is it spelt right?", path))
		}
	}
	return notes
}
