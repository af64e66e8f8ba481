package compare

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/replayd/replayd/internal/jsontree"
	"github.com/replayd/replayd/internal/panics"
	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/internal/query"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/plots"
	"github.com/replayd/replayd/replay"
)

// fieldPanel follows one number of the state on every side.
func (s *session) fieldPanel(ctx context.Context, timelines []replay.Timeline, p *pair, value *query.Field, from, to int) (*plots.Field, error) {
	var a, b replay.Timeline
	if p != nil {
		a, b = timelines[p.index[0]], timelines[p.index[1]]
	}
	buckets := s.buckets(a, b, from, to)
	var steps []int
	for _, in := range buckets {
		held := anchors(in.from, in.to, s.sides...)
		steps = append(append(steps, in.from, max(in.firstDiffering, in.from)), held[:min(len(held), 1)]...)
	}
	steps = append(steps, to)
	slices.Sort(steps)
	steps = slices.Compact(steps)

	series := make([]plots.Series, len(s.sides))
	var group errgroup.Group
	for i, e := range s.sides {
		group.Go(func() (err error) {
			defer panics.Catch(&err)
			series[i].Label = e.label()
			series[i].Points, err = s.viewers[i].values(ctx, e, value, steps)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return s.describeField(value, series, buckets)
}

// values gives NaN where the state has no such number, and no point where there is no state.
func (v *viewer) values(ctx context.Context, e evidence, value *query.Field, steps []int) ([]plots.Point, error) {
	var points []plots.Point
	for i, step := range steps {
		if !e.mayShow(step) {
			continue
		}
		progress.Report(ctx, "reading states", i, len(steps))
		found, err := v.look(progress.Muted(ctx), e, runs.Query{Step: step, State: true})
		if err != nil {
			return nil, err
		}
		if found == nil || found.State == nil {
			continue
		}
		env := query.At(e.Recording, step)
		if env.State, err = jsontree.Parse(found.State); err != nil {
			return nil, err
		}
		if checksum, has := e.checksumAt(ctx, step); has {
			env.Checksum = &checksum
		}
		node, err := value.Value(env)
		if _, missing := errors.AsType[*query.MissingError](err); err != nil && !missing {
			return nil, fmt.Errorf("%w: at step %d: %w", ErrBadFigure, step, err)
		}
		points = append(points, plots.Point{Step: step, Value: numberOf(node)})
	}
	return points, nil
}

func numberOf(node *jsontree.Node) float64 {
	switch {
	case node == nil:
	case node.Text == "true":
		return 1
	case node.Text == "false":
		return 0
	default:
		if value, ok := node.Float(); ok {
			return value
		}
	}
	return math.NaN()
}

func (s *session) describeField(value *query.Field, series []plots.Series, buckets []bucket) (*plots.Field, error) {
	field := &plots.Field{Path: value.String()}
	var notes []string
	anyValue := false
	for _, side := range series {
		if len(side.Points) == 0 {
			notes = append(notes, "No states of "+side.Label+".")
			continue
		}
		field.Sides = append(field.Sides, side)
		anyValue = anyValue || slices.ContainsFunc(side.Points, func(point plots.Point) bool { return !math.IsNaN(point.Value) })
	}
	if len(field.Sides) == 0 {
		for _, v := range s.viewers {
			if v.problem != nil {
				return nil, v.problem
			}
		}
		return nil, fmt.Errorf("%w %s: no side has states, from its file or from a target", ErrBadFigure, field.Path)
	}
	if fault := value.Fault(); !anyValue && fault != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadFigure, fault)
	}
	if !anyValue {
		return nil, fmt.Errorf("%w %s: no state looked at from step %d to %d has a number there", ErrBadFigure, field.Path, buckets[0].from, buckets[len(buckets)-1].to)
	}
	if sampled(buckets) {
		notes = append(notes, fmt.Sprintf("Sampled about every %d steps.", buckets[0].to-buckets[0].from+1))
	}
	field.Note = strings.Join(notes, " ")
	return field, nil
}
