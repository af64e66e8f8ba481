package blame

// This file traces the step at which two targets part. If both repeat themselves, that is
// the verdict's step, and one run of each finds it. If one does not, the traced copies may
// part at another step. When that is earlier they start again, and when it is later they go on.

import (
	"context"
	"errors"

	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/tracing"
)

const (
	// digestsRead is how often digests are read on the way. More would place an earlier difference more closely.
	digestsRead = 32
	// mostRestarts and mostExtraSteps bound the search for a parting of sides that do not repeat themselves.
	mostRestarts   = 4
	mostExtraSteps = 3000
	// partingMargin is how far past a divergence runs are compared, to see whether they repeat themselves.
	partingMargin = 600
	// snapshotWorthSteps is the distance from which experiments start from a snapshot.
	snapshotWorthSteps = 1000
)

// A parting is what a pair of traced copies showed.
type parting struct {
	copies copies
	// step is where they parted, if hasParted. Traces are nil if that came before tracing began.
	step      int
	hasParted bool
	traces    [2]*tracing.Trace
	digests   []digests
	snapshots [2][]byte
}

// traceTargets gathers the evidence about two sides that can both be run.
func (inv *investigation) traceTargets(ctx context.Context) error {
	if source := inv.sides[a].run.Source(); source == inv.sides[b].run.Source() {
		inv.isFlaky = true
		if source.Parallel(2) < 2 {
			return noAnswer("oneProcess", `There is no line, since two traced runs need a "maxProcesses" of 2 or more.`)
		}
	}
	p, err := inv.findParting(ctx)
	if err != nil {
		return err
	}
	err = inv.learnSites(ctx, p.copies)
	p.copies.close()
	if err != nil {
		return err
	}
	inv.adopt(p, &segment{from: p.step, to: p.step})
	if inv.segments[0].traces[a].Len()+inv.segments[0].traces[b].Len() == 0 {
		return noAnswer("noTrace", "Nothing was traced in step %d, so there is no line. %s", p.step, howToTrace)
	}
	inv.machine = inv.newMachine(p.digests)
	if inv.machine != nil && !inv.hasPoints() {
		return nil
	}
	inv.earlier = inv.compareDigests(p.digests)
	if inv.isFlaky {
		return inv.traceFromStart(ctx)
	}
	inv.keepGoodSnapshots(ctx, p.snapshots)
	return inv.traceHistory(ctx)
}

// adopt makes a parting the one that is investigated, with its traces in a segment.
func (inv *investigation) adopt(p *parting, s *segment) {
	inv.step = p.step
	for i, side := range inv.sides {
		side.checksums = p.copies[i].checksums.Timeline()
		s.traces[i] = index(p.traces[i], &side.sites)
	}
	inv.segments = []*segment{s}
}

// findParting returns one with traces, whose copies the caller must close.
func (inv *investigation) findParting(ctx context.Context) (*parting, error) {
	step := inv.step
	wantsSnapshots := !inv.isFlaky && step-inv.firstStep() >= snapshotWorthSteps
	for try := 1; try <= mostRestarts; try++ {
		p := new(parting)
		err := inv.part(ctx, p, step, wantsSnapshots)
		if err == nil && p.traces[a] != nil {
			return p, nil
		}
		p.copies.close()
		tookSnapshot := p.snapshots[a] != nil || p.snapshots[b] != nil
		if _, changed := errors.AsType[noAnswerError](err); changed && tookSnapshot {
			// It may have been the snapshot that changed the run.
			wantsSnapshots = false
			continue
		}
		if err != nil {
			return nil, err
		}
		if !p.hasParted && inv.isStaggered {
			break
		}
		if !p.hasParted {
			inv.isStaggered = true
			continue
		}
		step = max(inv.firstStep(), p.step-(step-p.step))
		if try == mostRestarts-1 {
			// Nothing can come too early for the last try.
			step = inv.firstStep()
		}
	}
	return nil, noAnswer("notRepeated", "There is no line, since the traced runs did not diverge. "+
		"The target is not deterministic, so another try may find one.")
}

// part runs a copy of each side until they part, and traces each step from one on.
func (inv *investigation) part(ctx context.Context, p *parting, from int, wantsSnapshots bool) error {
	first := inv.firstStep()
	plan := tracing.Plan{Mode: tracing.Digests}
	if from == first {
		plan.Mode = tracing.Events
	}
	err := inv.startBoth(ctx, &p.copies, plan)
	if err == nil && from > first {
		err = inv.approach(ctx, p, from-1)
	}
	if err == nil && !p.hasParted && wantsSnapshots {
		err = inv.takeSnapshots(ctx, p)
	}
	last := min(inv.sides[b].recording.LastStep(), from+mostExtraSteps)
	for step := from; err == nil && !p.hasParted && step <= last; step++ {
		progress.Report(ctx, "tracing step", step, 0)
		if step > first {
			err = p.copies.startTrace(ctx, tracing.Plan{Mode: tracing.Events})
		}
		if err == nil && step == from {
			err = inv.runAhead(ctx, &p.copies, step)
		}
		if err == nil {
			err = inv.advance(ctx, p, step, step)
		}
		if err == nil && p.hasParted {
			p.traces, err = p.copies.readTraces(ctx)
		}
	}
	return err
}

// approach runs the copies to a step, and takes digests on the way.
func (inv *investigation) approach(ctx context.Context, p *parting, goal int) error {
	first := inv.firstStep()
	stride := (goal-first)/digestsRead + 1
	// The first digest is of loading and the reset alone.
	for from, to := first, first; from <= goal; from, to = to+1, min(to+stride, goal) {
		progress.Report(ctx, "running the traced copies to step", to, goal)
		if err := inv.advance(ctx, p, from, to); err != nil || p.hasParted {
			return err
		}
		sums, err := p.copies.readTraces(ctx)
		if err != nil {
			return err
		}
		p.digests = append(p.digests, digests{from, sums})
	}
	return nil
}

// advance runs the copies through some steps, and makes sure that they run as the untraced sides did.
func (inv *investigation) advance(ctx context.Context, p *parting, from, to int) (err error) {
	if p.step, p.hasParted, err = p.copies.walkTo(ctx, from, to); err != nil || inv.isFlaky {
		return err
	}
	for i, s := range inv.sides {
		if step, found := p.copies[i].firstMismatch(s.checksums); found {
			return inv.explainMismatch(ctx, s, step)
		}
	}
	switch {
	case p.hasParted && p.step < inv.step:
		return noAnswer("filtered", "There is no line, since the checksums already differ from step %d on, in "+
			"fields that are ignored or within the tolerance.", p.step)
	case !p.hasParted && to >= inv.step:
		return noAnswer("notInChecksum", "There is no line, since the checksums of step %d agree. "+
			"Add the field that differs to the checksum.", inv.step)
	}
	return nil
}

// explainMismatch is for a traced copy that left its side. That is the tracing's doing, unless untraced copies do too.
func (inv *investigation) explainMismatch(ctx context.Context, s *side, step int) error {
	const tries = 4
	// A clock may make the slower traced run part earlier than untraced runs do from each other.
	through := min(inv.step+partingMargin, s.recording.LastStep())
	expected, _ := s.run.Await(ctx, through) // If the run fails further on, there is still all that came before.
	through = inv.firstStep() + expected.Len() - 1
	for range tries {
		walker, err := runs.NewWalker(ctx, s.run.Source(), s.recording)
		if err != nil {
			return err
		}
		walker.Expected = expected
		if err = walker.Start(ctx); err == nil {
			err = walker.WalkTo(ctx, through)
		}
		walker.Close()
		if _, inv.isFlaky = errors.AsType[*runs.Mismatch](err); inv.isFlaky {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return traceChangesRun(s, step)
}

func traceChangesRun(s *side, step int) error {
	return noAnswer("traceChangesRun", "There is no line, since %s has another checksum at step %d when it is traced. "+
		"The game may read a clock: the doctor can check that. For C or C++, give the traced build the same "+
		"compiler options as the target. %s",
		s.label, step, memoryAdvice)
}

const memoryAdvice = "A game in C or C++ may be reading memory that it never wrote, or past the end of an " +
	"array. Valgrind, or a build with -fsanitize=address,undefined, can show that."

func (inv *investigation) takeSnapshots(ctx context.Context, p *parting) error {
	return onBothSides(func(side int) (err error) {
		if inv.sides[side].run.Source().Capabilities.Snapshots {
			p.snapshots[side], err = p.copies[side].Snapshot(ctx)
		}
		return err
	})
}

// keepGoodSnapshots keeps those from which a fresh copy takes the step as its side did.
func (inv *investigation) keepGoodSnapshots(ctx context.Context, snapshots [2][]byte) {
	_ = onBothSides(func(side int) error {
		s := inv.sides[side]
		if s.snapshot = snapshots[side]; s.snapshot == nil {
			return nil
		}
		if got, err := inv.runOnce(ctx, experiment{side: side}); err != nil || got.outcome != unchanged {
			s.snapshot = nil
		}
		return nil
	})
}

func (inv *investigation) learnSites(ctx context.Context, c copies) error {
	err := onBothSides(func(side int) error {
		described, err := c[side].Sites(ctx)
		inv.sides[side].sites.add(described)
		return err
	})
	if err == nil {
		match(&inv.sides[a].sites, &inv.sides[b].sites)
	}
	return err
}
