package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/internal/base/jsontree"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/plots"
)

// A fieldSeries is one side's values of a field.
type fieldSeries struct {
	plots.Series
	// hasStates is false if the side had no state at any of the steps.
	hasStates bool
	// undrawn names the first value that is there, but is not a number to draw.
	undrawn string
}

// fieldPanel follows one number of the state on every side.
func (p *plotter) fieldPanel(ctx context.Context, value *query.Field) (*plots.Field, error) {
	buckets := p.buckets()
	steps := p.fieldSamples(buckets)
	series, err := compare.ReadEach(p.Sides, func(side compare.Side) (fieldSeries, error) {
		if p.fieldB == nil || side != p.Sides[p.pair.Index[1]] {
			return values(ctx, side, value, steps)
		}
		series, err := values(ctx, side, p.fieldB, steps)
		series.Label = p.fieldB.String() + " in " + series.Label
		return series, err
	})
	if err != nil {
		return nil, err
	}
	return p.describeField(value, series, buckets)
}

// checkFieldB returns side b's own field, if the request has one.
func (r PlotRequest) checkFieldB(sides []compare.Side) (*query.Field, error) {
	switch {
	case r.FieldB == "":
		return nil, nil
	case r.Field == "" || len(sides) < 2:
		return nil, errors.New("a field for side b needs two sides, and a field for side a")
	}
	return query.CompileField(r.FieldB)
}

// values has a point for each of the steps at which the side's own state has the number.
func values(ctx context.Context, side compare.Side, value *query.Field, steps []int) (fieldSeries, error) {
	series := fieldSeries{Series: plots.Series{Label: side.Label()}}
	steps, err := compare.OwnSteps(ctx, side, steps, func(recorded, simulated []byte, step int) (bool, error) {
		a, err := fieldAt(ctx, side, value, step, recorded)
		if err != nil {
			return false, err
		}
		b, err := fieldAt(ctx, side, value, step, simulated)
		return a == b || a != nil && b != nil && jsontree.SameScalar(a, b), err
	})
	if err != nil {
		return series, err
	}
	for i, step := range steps {
		progress.Report(ctx, "reading states", i, len(steps))
		found, err := side.Show(progress.Muted(ctx), runs.Query{Step: step, State: true})
		if err != nil {
			return series, err
		}
		if found == nil || found.State == nil {
			continue
		}
		node, err := fieldAt(ctx, side, value, step, found.State)
		if err != nil {
			return series, err
		}
		series.hasStates = true
		if node != nil {
			series.add(step, node)
		}
	}
	return series, nil
}

// fieldAt returns nil if the state has no such field.
func fieldAt(ctx context.Context, side compare.Side, f *query.Field, step int, state []byte) (*jsontree.Node, error) {
	root, err := jsontree.Parse(state)
	if err != nil {
		return nil, err
	}
	env := query.At(side.File().Recording, step)
	env.State = root
	if checksum, has := compare.ChecksumAt(ctx, side, step); has {
		env.Checksum = &checksum
	}
	node, err := f.Value(env)
	if _, missing := errors.AsType[*query.MissingError](err); err != nil && !missing {
		return nil, fmt.Errorf("%w: at step %d: %w", ErrRequest, step, err)
	}
	return node, nil
}

func (s *fieldSeries) add(step int, node *jsontree.Node) {
	value, ok := numberOf(node)
	if !ok {
		if s.undrawn == "" {
			s.undrawn = fmt.Sprintf("At step %d, %s has %.24s, which cannot be drawn.", step, s.Label, node.Compact())
		}
		return
	}
	s.Points = append(s.Points, plots.Point{Step: step, Value: value})
	if node.IsInteger() && math.Abs(value) >= 1<<53 {
		if s.Integers == nil {
			s.Integers = map[int]*big.Int{}
		}
		s.Integers[step], _ = new(big.Int).SetString(node.Text, 10)
	}
}

// numberOf reads false and true as 0 and 1. A number too large for a float64 is
// not an infinity, so it has no value here.
func numberOf(node *jsontree.Node) (value float64, ok bool) {
	switch node.Text {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	value, ok = node.Float()
	overflows := node.Kind == jsontree.Number && math.IsInf(value, 0)
	return value, ok && !overflows
}

func (p *plotter) describeField(value *query.Field, series []fieldSeries, buckets []bucket) (*plots.Field, error) {
	field := &plots.Field{Path: value.String()}
	var notes []string
	anyValue := false
	for i, side := range series {
		side.Side = p.sideAt(i)
		if !side.hasStates {
			notes = append(notes, "No states of "+side.Label+".")
			continue
		}
		if side.undrawn != "" {
			notes = append(notes, side.undrawn)
		}
		field.Sides = append(field.Sides, side.Series)
		anyValue = anyValue || len(side.Points) > 0
	}
	// Side a has the broad line, so it must be drawn first.
	slices.SortStableFunc(field.Sides, func(a, b plots.Series) int { return cmp.Compare(a.Side, b.Side) })
	if len(field.Sides) == 0 {
		if failures := p.Failures(); len(failures) > 0 {
			return nil, failures[0]
		}
		return nil, fmt.Errorf("%w %s: no side has states, from its file or from a target", ErrRequest, field.Path)
	}
	if fault := value.Fault(); !anyValue && fault != nil {
		return nil, fmt.Errorf("%w: %w", ErrRequest, fault)
	}
	if !anyValue {
		return nil, fmt.Errorf("%w %s: no state looked at from step %d to %d has a number there",
			ErrRequest, field.Path, p.from, p.to)
	}
	notes = append(notes, samplingNotes(buckets)...)
	field.Note = strings.Join(notes, " ")
	return field, nil
}
