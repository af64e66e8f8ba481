package host

import (
	"cmp"
	"context"
	"errors"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/paths"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
)

// Blame bisects, and then looks for the line of source that made the sides part. No player moves.
func (p *Player) Blame(ctx context.Context, c Comparison) (result blame.Result, err error) {
	done, err := p.Refresh(ctx, c)
	if err != nil {
		return blame.Result{}, err
	}
	defer done()
	verdict, err := p.bisectPresentCode(ctx, c)
	if err != nil {
		return blame.Result{}, err
	}
	err = p.withSides(ctx, c, func(ctx context.Context, sides []compare.Side) (err error) {
		var obstacle error
		if kept := p.goodCodeFor(c, sides, verdict); kept != nil {
			result, obstacle = p.blameEdits(ctx, kept, sides[1], verdict)
		}
		if result.Origin == nil {
			result, err = blame.Blame(ctx, sides, verdict, p.host.blameOptions())
		}
		if result.Origin == nil && obstacle != nil {
			result.Add(note.New("keptCodeUnusable",
				"Your code as it was when this recording last passed could not be used as side a: %v", obstacle))
		}
		return cmp.Or(changedUnder(sides), err)
	})
	return result, err
}

func (h *Host) blameOptions() blame.Options { return blame.Options{Dir: paths.Absolute(h.options.Dir)} }

// ownSource returns the target of a comparison that is of a recording with its own target, if it can be traced.
func ownSource(c Comparison, sides []compare.Side) *targets.Source {
	if len(c.Others) > 0 || len(c.Against) > 0 || !compare.IsTarget(sides[1]) {
		return nil
	}
	if source := sides[1].File().Run.Source(); source.CanTrace() {
		return source
	}
	return nil
}

// keepGoodCode keeps code that has reproduced the recording. A recording does not say how its
// values came about, so when an edit breaks it, that code is the side to compare the new code with.
func (p *Player) keepGoodCode(c Comparison, sides []compare.Side, verdict compare.Verdict) {
	if !p.host.options.Runs.Interactive || verdict.Outcome != compare.Same {
		return
	}
	source := ownSource(c, sides)
	if old := p.goodCode(); source == nil || old != nil && old.IsOf(source) {
		return
	}
	if kept := source.Keep(); kept != nil {
		p.host.goodCode.Store(p.path, kept)
	}
}

func (p *Player) goodCode() *targets.KeptCode {
	kept, _ := p.host.goodCode.Load(p.path)
	code, _ := kept.(*targets.KeptCode)
	return code
}

// goodCodeFor returns the code that last reproduced the recording, if the code that does not is another.
func (p *Player) goodCodeFor(c Comparison, sides []compare.Side, verdict compare.Verdict) *targets.KeptCode {
	if verdict.Outcome != compare.Diverged || verdict.Step == nil {
		return nil
	}
	source, kept := ownSource(c, sides), p.goodCode()
	if source == nil || kept == nil || kept.IsOf(source) {
		return nil
	}
	return kept
}

// blameEdits has kept code stand in for the recording. It fails if that does not reproduce the recording.
func (p *Player) blameEdits(
	ctx context.Context, kept *targets.KeptCode, present compare.Side, verdict compare.Verdict,
) (blame.Result, error) {
	progress.Report(ctx, "starting the code from before the edit", 0, 0)
	pool := p.host.project(p.spec()).pool
	restored, err := kept.Restore(ctx, targets.Options{Timeout: p.host.options.Timeout, Pool: pool})
	if err != nil {
		return blame.Result{}, err
	}
	defer restored.Close()
	file := *present.File()
	file.Run = runs.New(file.Recording, restored.Source, runs.Options{FromStart: true})
	defer file.Run.Close()
	if !compare.RunsAs(ctx, file.AsRecorded(), *verdict.Step) {
		return blame.Result{}, errors.New("it does not give the recorded checksums now")
	}
	options := p.host.blameOptions()
	options.PresentPlace = restored.PresentPlace
	result, err := blame.Blame(ctx, []compare.Side{file.OnTarget(), present}, verdict, options)
	result.Add(note.New("keptCode", "Side a is your code as it was when this recording last passed."))
	return result, err
}
