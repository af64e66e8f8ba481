package compare

import (
	"context"

	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
)

// A Moment is two sides at one step.
type Moment struct {
	Step  int           `json:"step"`
	Sides [2]SideMoment `json:"sides"`
	// Comparable is false if a side's own state cannot be had at this step, so
	// that an empty Fields says nothing.
	Comparable bool            `json:"comparable"`
	Fields     []diverge.Field `json:"fields"`
	FieldCount int             `json:"fieldCount"`
	// NextComparable is the next step at which a file holds a state or keyframe,
	// if this one is not comparable.
	NextComparable *int `json:"nextComparable"`
}

// A SideMoment is one side at one step.
type SideMoment struct {
	SideReport
	Checksum *sim.Checksum `json:"checksum"`
	// Shapes is the side's drawing, if that was asked for and can be had.
	Shapes []sim.Shape `json:"shapes,omitempty"`
}

// At shows the two sides that [Bisect] would name, at any step.
func At(ctx context.Context, sides []Side, options Options, step int, draw bool) (Moment, error) {
	s, err := newStepSession(sides, options)
	if err != nil {
		return Moment{}, err
	}
	defer s.Close()
	p, err := s.LocateToEnd(ctx)
	if err != nil {
		return Moment{}, err
	}
	views, err := p.showOwn(ctx, runs.Query{Step: step, State: true, Draw: draw})
	if err != nil {
		return Moment{}, err
	}
	moment := Moment{Step: step, Fields: []diverge.Field{}}
	for i, side := range p.both() {
		moment.Sides[i] = momentOf(ctx, side, step, views[i])
	}
	if p.found != nil && (step == p.To || p.isDumps()) {
		diff, err := p.logFields()
		moment.Comparable = diff != nil && p.Diverged
		if moment.Comparable {
			moment.Fields, moment.FieldCount = append(moment.Fields, firstFields(diff.Fields)...), len(diff.Fields)
		}
		return moment, err
	}
	diff, err := p.diff(views[0], views[1])
	if diff != nil && !diff.agreesByChance() {
		moment.Comparable = true
		moment.Fields, moment.FieldCount = firstFields(diff.Fields), len(diff.Fields)
	} else if later := StoredSteps(step+1, p.lastStep(), p.A, p.B); len(later) > 0 {
		moment.NextComparable = &later[0]
	}
	return moment, err
}

// newStepSession returns a session that looks at only one step. It must be closed.
func newStepSession(sides []Side, options Options) (*Session, error) {
	s, err := NewSession(sides, options)
	if err != nil {
		return nil, err
	}
	// The filter applies to the fields of this step; it need not be walked up to it.
	s.options = Options{Shift: options.Shift}
	// Among more sides, the states may decide which two are a and b.
	s.skipsStates = len(sides) == 2
	return s, nil
}

// showOwn is show, with no view of a side for which a run would stand in wrongly.
func (p *Pair) showOwn(ctx context.Context, query runs.Query) ([]*View, error) {
	return ReadEach(p.both(), func(side Side) (*View, error) {
		own, err := OwnSteps(ctx, side, []int{query.Step}, p.sameStates)
		if err != nil || len(own) == 0 && CanShow(side, query.Step) {
			return nil, err
		}
		return side.Show(ctx, query)
	})
}

// momentOf takes the side's view of the step, which may be nil.
func momentOf(ctx context.Context, side Side, step int, view *View) SideMoment {
	moment := SideMoment{SideReport: reportOf(side)}
	if checksum, has := ChecksumAt(ctx, side, step); has {
		moment.Checksum = &checksum
	}
	if view != nil {
		moment.StateFrom, moment.Shapes = view.from, view.Shapes
	}
	return moment
}
