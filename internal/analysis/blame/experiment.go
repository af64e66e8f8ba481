package blame

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/engine/tracing"
)

// An experiment is a run of one side that is treated at some of its differences. There it
// gets the other side's values, or skips a statement that the other side does not have.
type experiment struct {
	side    int
	treated []*difference
	// pinned are sites at which the side gets its own values, so that it does as it did when it was traced.
	pinned []*site
	// isControl gives the side its own values instead, and skips nothing.
	isControl bool
	// onlyBefore, if above 0, is the step from which the side gets its own values again.
	onlyBefore int
	// stackAt, if set, is a difference whose stack is wanted.
	stackAt *difference
}

// An outcome is how the checksums of an experiment came out.
type outcome int

const (
	untested outcome = iota
	// unchanged checksums are the side's own, so the treated differences are harmless.
	unchanged
	// agreed checksums are the other side's.
	agreed
	// changed checksums are neither's.
	changed
	// failed is a run that crashed, hung or was refused, as one may with values that are not its own.
	failed
)

type trial struct {
	outcome outcome
	stack   []tracing.Location
}

// treating returns an experiment on the side that can be treated at the first of some differences.
func treating(differences ...*difference) experiment {
	return experiment{side: differences[0].side(), treated: differences}
}

func (inv *investigation) canTest(d *difference) bool {
	return (d.canReplace() || d.canSkip()) && inv.sides[d.side()].target != nil
}

// test returns the outcome of an experiment, and runs it only once.
func (inv *investigation) test(ctx context.Context, e experiment) (outcome, error) {
	key := fmt.Sprintf("%d %d", e.side, e.onlyBefore)
	for _, d := range e.treated {
		key += fmt.Sprintf(" %p", d)
	}
	if known := inv.outcomes[key]; known != untested {
		return known, nil
	}
	progress.Report(ctx, fmt.Sprintf("running experiment %d", len(inv.outcomes)+1), 0, 0)
	first, err := inv.runOnce(ctx, e)
	if err == nil && inv.isFlaky && first.outcome == agreed {
		first.outcome, err = inv.ruleOutLuck(ctx, e)
	}
	if inv.outcomes == nil {
		inv.outcomes = map[string]outcome{}
	}
	inv.outcomes[key] = first.outcome
	return first.outcome, err
}

// runOnce fails only if no experiment can go on.
func (inv *investigation) runOnce(ctx context.Context, e experiment) (trial, error) {
	t, err := inv.play(ctx, e)
	switch {
	case ctx.Err() != nil:
		return trial{}, context.Cause(ctx)
	case errors.Is(err, targets.ErrModified):
		return trial{}, err
	case err != nil:
		return trial{outcome: failed, stack: t.stack}, nil
	}
	return t, nil
}

func (inv *investigation) play(ctx context.Context, e experiment) (t trial, err error) {
	segments := inv.segments
	for len(segments) > 1 && !e.touches(segments[0]) {
		segments = segments[1:]
	}
	own, theirs := inv.sides[e.side], inv.sides[other(e.side)]
	c, err := inv.begin(ctx, own, segments[0].from, e.plan(segments[0]))
	if err != nil {
		return t, err
	}
	defer c.Close()
	for i, s := range segments {
		if i > 0 {
			if err := c.StartTrace(ctx, e.plan(s)); err != nil {
				return t, err
			}
		}
		if err := c.WalkTo(ctx, s.to); err != nil {
			return t, err
		}
		if e.stackAt != nil && e.stackAt.segment == s {
			trace, err := c.ReadTrace(ctx)
			if err == nil && len(trace.Stacks) > 0 {
				t.stack = trace.Stacks[0]
			}
			return t, err
		}
	}
	_, leftOwn := c.firstMismatch(own.checksums)
	_, leftTheirs := c.firstMismatch(theirs.checksums)
	switch {
	case !leftTheirs:
		t.outcome = agreed
	case !leftOwn:
		t.outcome = unchanged
	default:
		t.outcome = changed
	}
	return t, nil
}

func (e experiment) treatsIn(s *segment, d *difference) bool {
	return (e.onlyBefore == 0 || s.from < e.onlyBefore) && s.to >= d.step
}

func (e experiment) touches(s *segment) bool {
	return e.stackAt != nil && e.stackAt.segment == s ||
		slices.ContainsFunc(e.treated, func(d *difference) bool { return e.treatsIn(s, d) })
}

func (e experiment) scope() []string {
	ids := []string{}
	for _, d := range e.treated {
		ids = append(ids, d.sites[e.side].ID)
	}
	for _, s := range e.pinned {
		ids = append(ids, s.ID)
	}
	if e.stackAt != nil {
		ids = append(ids, e.stackAt.sites[e.side].ID)
	}
	return ids
}

func (e experiment) plan(s *segment) tracing.Plan {
	plan := tracing.Plan{Mode: tracing.Off, Replace: map[string]tracing.Values{}, Scope: e.scope()}
	for _, own := range e.pinned {
		plan.Replace[own.ID] = s.traces[e.side].values(own)
	}
	for _, d := range e.treated {
		switch id := d.sites[e.side].ID; {
		case !e.treatsIn(s, d):
		case d.canReplace():
			plan.Replace[id] = e.valuesFor(s, d)
		case !e.isControl:
			plan.Skip = append(plan.Skip, id)
		}
	}
	if d := e.stackAt; d != nil && d.segment == s {
		plan.Stacks = []tracing.Pass{{ID: d.sites[e.side].ID, Pass: d.pass}}
	}
	return plan
}

func (e experiment) valuesFor(s *segment, d *difference) tracing.Values {
	giver := other(e.side)
	own, given := s.traces[e.side].values(d.sites[e.side]), s.traces[giver].values(d.sites[giver])
	switch {
	case e.isControl:
		return own
	case e.onlyBefore > 0:
		count := min(s.passesBefore(e.side, d.sites[e.side], e.onlyBefore), len(given))
		return append(given[:count], own[count:]...)
	}
	return given
}
