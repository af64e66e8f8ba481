package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/figure"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/plots"
)

// A Comparison says what a player is compared with. With neither Others nor
// Against, that is its own file against its target.
type Comparison struct {
	// Others are compared with the player as files, as they were recorded.
	Others []*Player
	// Expected makes the player's side its run, and Others the checksums expected of it.
	Expected bool
	// Against is a second build. With Others, it is their target.
	Against []string
	Options compare.Options

	// acceptsOneSide makes a file with no target and nothing to be compared with one side, and no error.
	acceptsOneSide bool
	// mustRun keeps a log from being compared with the peers that it tells of.
	mustRun bool
}

// players returns the player that is compared, and then the others.
func (c Comparison) players(first *Player) []*Player { return append([]*Player{first}, c.Others...) }

// Bisect finds where the sides part, as they are on disk now. No player moves.
// A watching player makes the same comparison again after each reload.
func (p *Player) Bisect(ctx context.Context, c Comparison) (compare.Verdict, error) {
	before := p.checker.comparison()
	asked := p.checker.remember(c)
	if len(before.Against) > 0 {
		for _, player := range before.players(p) {
			player.closeUnusedSecondBuild()
		}
	}
	done, err := p.Refresh(ctx, c)
	if err != nil {
		return compare.Verdict{}, err
	}
	defer done()
	verdict, err := p.bisectPresentCode(ctx, c)
	if err == nil {
		p.checker.settle(asked, verdict)
	}
	if p.subscription != nil && len(c.Against) > 0 {
		p.subscription.Poke() // to watch the second build too
	}
	return verdict, err
}

// bisectPresentCode bisects once more if the first answer turns out to be of older code.
func (p *Player) bisectPresentCode(ctx context.Context, c Comparison) (compare.Verdict, error) {
	earlier := p.distrustEarlierRuns(c)
	defer p.markRunsUsed(c)
	verdict, err := p.bisect(ctx, c)
	_, edited := errors.AsType[*targets.ChangedError](err)
	if err == nil || isTargetFailure(err) && ctx.Err() == nil {
		var failure error
		if edited, failure = p.reloadUnlessRepeated(ctx, earlier, verdict.Step); failure != nil {
			return compare.Verdict{}, failure
		}
	}
	if edited {
		return p.bisect(ctx, c)
	}
	return verdict, err
}

func isReported(n note.Note) bool { return n.Code == "reported" }

func isTargetFailure(err error) bool {
	kind := Describe(err).Kind
	return kind == ProblemTarget || kind == ProblemNondeterministic
}

func (p *Player) bisect(ctx context.Context, c Comparison) (verdict compare.Verdict, err error) {
	err = p.withSides(ctx, c, func(ctx context.Context, sides []compare.Side) error {
		found, err := compare.Bisect(ctx, sides, c.Options)
		if outdated := cmp.Or(context.Cause(ctx), changedUnder(sides)); outdated != nil {
			return outdated
		}
		for _, player := range c.players(p) {
			if player.Status().Reloading {
				return ErrModified
			}
			for _, warning := range player.current().file.warnings() {
				if warning.Code == "logReportsDesync" && slices.ContainsFunc(found.Details, isReported) {
					continue
				}
				warning.Text = player.request.Name + ": " + warning.Text
				found.Add(warning)
			}
		}
		if err == nil {
			p.keepGoodCode(c, sides, found)
		}
		verdict = found
		return err
	})
	return verdict, err
}

// Diff shows the sides at one step. No player moves.
func (p *Player) Diff(ctx context.Context, c Comparison, step int, draw bool) (moment compare.Moment, err error) {
	err = p.withSides(ctx, c, func(ctx context.Context, sides []compare.Side) (err error) {
		if err = checkStep(sides[0].File().Recording, step); err == nil {
			moment, err = compare.At(ctx, sides, c.Options, step, draw)
		}
		return err
	})
	return moment, err
}

// Plot draws the sides. No player moves.
func (p *Player) Plot(
	ctx context.Context, c Comparison, request figure.PlotRequest, options plots.Options, w io.Writer,
) (layout plots.Layout, err error) {
	// A bad size or format should not have to wait for a long run.
	if _, err := plots.Render(io.Discard, plots.Figure{Timeline: &plots.Timeline{}}, options); err != nil {
		return layout, badRequest("%w", err)
	}
	c.acceptsOneSide = true
	var plotted plots.Figure
	err = p.withSides(ctx, c, func(ctx context.Context, sides []compare.Side) (err error) {
		plotted, err = figure.Gather(ctx, sides, c.Options, request)
		return err
	})
	if err != nil {
		return layout, err
	}
	if layout, err = plots.Render(w, plotted, options); err != nil {
		return layout, badRequest("%w", err)
	}
	return layout, nil
}
