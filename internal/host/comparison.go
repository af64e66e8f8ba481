package host

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/plots"
)

// A Comparison says what a player is set against. With neither Others nor
// Against, that is its own file against its target.
type Comparison struct {
	// Others are compared with the player as files, as they were recorded.
	Others []*Player
	// Expected makes the player's side its run, and Others the checksums expected of it.
	Expected bool
	// Against is a second build. With Others, it is their target.
	Against []string
	Options compare.Options
}

// sides pins every player of a comparison. With lone set, a file that has no
// target and nothing to be set against is one side, and no error.
func (p *Player) sides(ctx context.Context, c Comparison, lone bool) (_ context.Context, sides []compare.Side, done func(), err error) {
	var releases []func()
	done = func() {
		for _, release := range slices.Backward(releases) {
			release()
		}
	}
	defer func() {
		if err != nil {
			done()
		}
	}()
	if err := c.Options.Validate(); err != nil {
		return ctx, nil, done, badRequest("%w", err)
	}
	players := append([]*Player{p}, c.Others...)
	// A reload waits for the requests on its player, so none may begin with one pinned.
	for _, player := range players {
		if err := player.noticeRebuild(ctx); err != nil {
			return ctx, nil, done, err
		}
	}
	var own *revision
	for i, player := range players {
		pinned, rev, release, err := player.pin(ctx)
		if err != nil {
			return ctx, nil, done, err
		}
		ctx, releases = pinned, append(releases, release)
		side := player.side(rev)
		if i == 0 {
			own = rev
		} else if len(c.Against) > 0 && side.Log == nil {
			if side.Run, release, err = player.rivalRun(ctx, rev, c.Against); err != nil {
				return ctx, nil, done, err
			}
			releases = append(releases, release)
		}
		sides = append(sides, side)
	}
	dropSharedFolders(sides)
	switch {
	case c.Expected && own.binding.run == nil:
		return ctx, nil, done, own.binding.problem
	case c.Expected:
		sides[0].OnTarget = true
		return ctx, append(sides[1:], sides[0]), done, nil
	case len(c.Others) > 0:
		return ctx, sides, done, nil
	case own.binding.run == nil && lone && len(c.Against) == 0:
		return ctx, sides, done, nil
	case own.binding.run == nil:
		return ctx, nil, done, own.binding.problem
	}
	onTarget := sides[0]
	onTarget.OnTarget = true
	if len(c.Against) == 0 {
		return ctx, []compare.Side{sides[0], onTarget}, done, nil
	}
	run, release, err := p.rivalRun(ctx, own, c.Against)
	if err != nil {
		return ctx, nil, done, err
	}
	second := onTarget
	second.Run, releases = run, append(releases, release)
	return ctx, []compare.Side{onTarget, second}, done, nil
}

// dropSharedFolders leaves of the sides' names only what tells them apart.
func dropSharedFolders(sides []compare.Side) {
	for {
		end := strings.IndexAny(sides[0].Name, "/"+string(filepath.Separator)) + 1
		folder := sides[0].Name[:end]
		if end == 0 || slices.ContainsFunc(sides, func(side compare.Side) bool { return !strings.HasPrefix(side.Name, folder) }) {
			return
		}
		for i := range sides {
			sides[i].Name = sides[i].Name[end:]
		}
	}
}

func (p *Player) side(rev *revision) compare.Side {
	side := compare.Side{Name: p.request.Name, Recording: rev.file.Recording, Log: rev.file.Log, Run: rev.binding.run}
	if problem := Describe(rev.binding.problem); problem != nil && problem.Kind != ProblemNoTarget {
		side.NoRun, _, _ = strings.Cut(problem.Message, "\n")
	}
	return side
}

// Bisect finds where the sides part. No player moves. A watching player makes
// the same comparison again after each reload.
func (p *Player) Bisect(ctx context.Context, c Comparison) (compare.Verdict, error) {
	asked := p.checker.remember(c)
	verdict, err := p.bisect(ctx, c)
	if err == nil {
		p.checker.settle(asked, verdict)
	}
	if p.subscription != nil && len(c.Against) > 0 {
		p.subscription.Poke() // to watch the second build too
	}
	return verdict, err
}

func (p *Player) bisect(ctx context.Context, c Comparison) (compare.Verdict, error) {
	ctx, sides, done, err := p.sides(ctx, c, false)
	if err != nil {
		return compare.Verdict{}, err
	}
	defer done()
	verdict, err := compare.Bisect(ctx, sides, c.Options)
	if ctx.Err() != nil {
		return compare.Verdict{}, context.Cause(ctx)
	}
	for _, player := range append([]*Player{p}, c.Others...) {
		verdict.Notes = append(verdict.Notes, player.caveats()...)
	}
	return verdict, err
}

// caveats are what a verdict's reader should know of the file and the target.
func (p *Player) caveats() []string {
	var notes []string
	for _, warning := range p.current().file.Warnings {
		notes = append(notes, p.request.Name+": "+warning)
	}
	status := p.Status()
	if status.FileProblem != nil {
		notes = append(notes, "This is of the last good version of "+p.request.Name+", which cannot be read as it is now.")
	}
	if status.Stale != nil {
		notes = append(notes, "This is stale: the target has changed, but the new one could not be used.")
	}
	return notes
}

// Diff shows the sides at one step. No player moves.
func (p *Player) Diff(ctx context.Context, c Comparison, step int, draw bool) (compare.Moment, error) {
	ctx, sides, done, err := p.sides(ctx, c, false)
	if err != nil {
		return compare.Moment{}, err
	}
	defer done()
	if err := checkStep(sides[0].Recording, step); err != nil {
		return compare.Moment{}, err
	}
	return compare.At(ctx, sides, c.Options, step, draw)
}

// Plot draws the sides. No player moves.
func (p *Player) Plot(ctx context.Context, c Comparison, request compare.FigureRequest, options plots.Options, w io.Writer) (plots.Layout, error) {
	// A bad size or format should not have to wait for a long run.
	if _, err := plots.Render(io.Discard, plots.Figure{Timeline: &plots.Timeline{}}, options); err != nil {
		return plots.Layout{}, badRequest("%w", err)
	}
	ctx, sides, done, err := p.sides(ctx, c, true)
	if err != nil {
		return plots.Layout{}, err
	}
	defer done()
	figure, err := compare.Figure(ctx, sides, c.Options, request)
	if err != nil {
		return plots.Layout{}, err
	}
	layout, err := plots.Render(w, figure, options)
	if err != nil {
		return layout, badRequest("%w", err)
	}
	return layout, nil
}
