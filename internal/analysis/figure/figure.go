// Package figure gathers the series for a plot of some sides: their checksums, how far a
// divergence has spread, and the values of a field. Package plots draws them.
package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/plots"
	"github.com/replayd/replayd/replay"
)

// A Panel is one of the plots in a figure.
type Panel string

// The panels.
const (
	PanelTimeline   Panel = "timeline"
	PanelDivergence Panel = "divergence"
	PanelField      Panel = "field"
)

// A PlotRequest says what to plot.
type PlotRequest struct {
	// From and To default to the first and last step of any side.
	From *int `json:"from,omitempty"`
	To   *int `json:"to,omitempty"`
	// Panels defaults to the timeline, the divergence if there is one, and
	// Field if that is set.
	Panels []Panel `json:"panels,omitempty"`
	// Field is the path of a number in the state, or an expression.
	Field string `json:"field,omitempty"`
	// FieldB takes the place of Field on side b, for an object that has another id there.
	FieldB string `json:"fieldB,omitempty"`
	// OmitVerdict leaves out the title and the verdict's notes, for a viewer that shows them itself.
	OmitVerdict bool `json:"omitVerdict,omitempty"`
}

// ErrRequest marks a request for a figure that cannot be.
var ErrRequest = errors.New("cannot plot")

// A plotter gathers the panels of one figure.
type plotter struct {
	*compare.Session
	// pair is nil with only one side. Otherwise a and b are its timelines.
	pair      *compare.Pair
	verdict   compare.Verdict
	timelines []replay.Timeline
	a, b      replay.Timeline
	from, to  int
	// fieldB is nil if side b has the same field as the others.
	fieldB *query.Field
}

// Gather returns the series for a plot of one or more sides.
func Gather(
	ctx context.Context, sides []compare.Side, options compare.Options, request PlotRequest,
) (plots.Figure, error) {
	var figure plots.Figure
	session, err := compare.NewSession(sides, options)
	if err != nil {
		return figure, err
	}
	defer session.Close()
	// A bad request should not have to wait for a long run.
	field, err := request.check(sides)
	if err != nil {
		return figure, fmt.Errorf("%w: %w", ErrRequest, err)
	}
	p := &plotter{Session: session}
	if p.fieldB, err = request.checkFieldB(sides); err != nil {
		return figure, fmt.Errorf("%w: %w", ErrRequest, err)
	}
	if len(sides) > 1 {
		p.planEarly(ctx, request)
		if p.pair, err = p.LocateToEnd(ctx); err != nil {
			return figure, err
		}
		p.verdict = p.pair.Outline(ctx)
	}
	if p.from, p.to, err = request.steps(p.Sides); err != nil {
		return figure, fmt.Errorf("%w: %w", ErrRequest, err)
	}
	var failure error
	p.timelines, failure = p.Timelines(ctx, p.to)
	if ctx.Err() != nil {
		return figure, context.Cause(ctx)
	}
	figure.From, figure.To = p.from, p.to
	if p.pair != nil {
		p.a, p.b = p.timelines[p.pair.Index[0]], p.timelines[p.pair.Index[1]]
	}
	if p.verdict.Step != nil {
		figure.Divergence = &plots.Divergence{Step: p.pair.To, Earliest: p.pair.Earliest()}
	}
	if request.wants(PanelTimeline, true) {
		figure.Timeline = p.timelinePanel()
	}
	spreads := p.pair != nil && !p.pair.IsOneMoment() && (p.pair.Diverged || p.pair.Excused.Count > 0)
	wantsSpread, wantsField := request.wants(PanelDivergence, spreads), request.wants(PanelField, request.Field != "")
	if err := p.readStates(ctx, wantsSpread, wantsField); err != nil {
		return figure, err
	}
	if wantsSpread {
		if figure.Spread, err = p.spreadPanel(ctx); err != nil {
			return figure, err
		}
	}
	if wantsField {
		figure.Field, err = p.fieldPanel(ctx, field)
	}
	var details []string
	if !request.OmitVerdict {
		figure.Title, details = p.describeVerdict()
	}
	figure.Subtitle = strings.Join(append(details, p.describeGaps(failure)...), " ")
	return figure, err
}

func (r PlotRequest) wants(panel Panel, byDefault bool) bool {
	return slices.Contains(r.Panels, panel) || len(r.Panels) == 0 && byDefault
}

// check refuses a request that cannot be met, and returns its field, if it has one.
func (r PlotRequest) check(sides []compare.Side) (*query.Field, error) {
	// Which steps a log has is known only once its match and its shift are chosen.
	hasLog := slices.ContainsFunc(sides, func(side compare.Side) bool { return side.File().Log != nil })
	if _, _, err := r.steps(sides); err != nil && !hasLog {
		return nil, err
	}
	for _, panel := range r.Panels {
		switch {
		case panel != PanelTimeline && panel != PanelDivergence && panel != PanelField:
			return nil, fmt.Errorf("there is no panel %q; the panels are timeline, divergence and field", panel)
		case panel == PanelDivergence && len(sides) < 2:
			return nil, errors.New("the divergence panel needs two sides: a target, or a second file")
		case panel == PanelField && r.Field == "":
			return nil, errors.New("the field panel needs the path of a field")
		}
	}
	if r.Field == "" {
		return nil, nil
	}
	return query.CompileField(r.Field)
}

// steps returns the range to plot.
func (r PlotRequest) steps(sides []compare.Side) (from, to int, err error) {
	first, last := math.MaxInt, 0
	for _, side := range sides {
		recording := side.File().Recording
		first, last = min(first, recording.FirstStep()), max(last, recording.LastStep())
	}
	from, to = *cmp.Or(r.From, &first), *cmp.Or(r.To, &last)
	if from < 0 || from > to || from > last || to < first {
		return 0, 0, fmt.Errorf("steps %d to %d are not a range within steps %d to %d", from, to, first, last)
	}
	return max(from, first), min(to, last), nil
}

// sideAt says what the i-th side is in the picture.
func (p *plotter) sideAt(i int) plots.Side {
	switch {
	case p.pair == nil:
		return 0
	case i == p.pair.Index[0]:
		return plots.SideA
	case i == p.pair.Index[1]:
		return plots.SideB
	}
	return plots.SideOther
}

func (p *plotter) describeVerdict() (title string, details []string) {
	title, details = p.verdict.Headline, p.verdict.Notes
	switch odd := p.verdict.OddOnesOut; {
	case p.pair == nil:
		title = p.Sides[0].Label()
		details = []string{"Nothing to compare with: no second file, and no target that runs."}
	case len(odd) == 1:
		title += ": " + p.Names(odd) + " is the odd one out"
	case len(odd) > 1:
		title += ": " + p.Names(odd) + " are the odd ones out"
	}
	return title, details
}

// describeGaps says why data is missing. It takes the failure of a target that did not get to the end of the range.
func (p *plotter) describeGaps(failure error) (details []string) {
	if failure != nil {
		firstLine, _, _ := strings.Cut(failure.Error(), "\n")
		details = append(details, firstLine)
	}
	for _, n := range p.StateNotes() {
		details = append(details, n.Text)
	}
	return details
}
