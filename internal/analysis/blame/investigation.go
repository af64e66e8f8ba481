package blame

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/tracing"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// The indexes of the two sides.
const (
	a = 0
	b = 1
)

func other(side int) int { return 1 - side }

var sideNames = [2]string{"a", "b"}

// A side is one of the two, and what is known of it.
type side struct {
	label     string
	recording *replay.Recording
	// run and target are nil for a recording, which can only be read.
	run    *runs.Run
	target *tracing.Target
	// checksums are those of the run or recording that the traces are of.
	checksums replay.Timeline
	sites     siteTable
	// snapshot is of the step before the sides part, if a copy that restores it goes on as this side did.
	snapshot []byte

	// skipsLoading is set if traces begin at the reset, and not with the process.
	skipsLoading bool
	// These come from a [Variation].
	pauses     map[int]time.Duration
	firstRunTo int
}

// An investigation is the search for the origin of one divergence.
type investigation struct {
	sides   [2]*side
	options Options
	// step is where the traced sides part.
	step int
	// isFlaky is set if a side is known not to repeat itself.
	isFlaky bool
	// isStaggered has the traced copies run in different seconds.
	isStaggered bool

	// earlier has the sites that differed before step, and a step at or before which each began to.
	earlier map[*site]int
	// segments are the traces, in the order of their steps. The last one ends at step.
	segments []*segment
	// lacksHistory is set if the earlier differences could not be traced.
	lacksHistory bool
	// machine is set if the traces are of machine code. fields are those that the verdict found to differ.
	machine *machine
	fields  []diverge.Field

	outcomes map[string]outcome
	notes    []note.Note
}

// A segment is both sides' traces of some steps.
type segment struct {
	from, to int
	// only has the sites that were recorded, or is nil for all.
	only   [2][]string
	traces [2]*indexedTrace
	// isCut is set if a trace lacks its end, so that it says nothing if the other has more.
	isCut bool
}

func (inv *investigation) run(ctx context.Context, pair [2]compare.Side) (*Origin, error) {
	for i, compared := range pair {
		if err := inv.addSide(ctx, i, compared); err != nil {
			return nil, err
		}
	}
	if !inv.hasTwoTargets() {
		return inv.conclude(ctx, inv.readRecordedPoints)
	}
	return inv.conclude(ctx, inv.traceTargets)
}

// conclude gathers the evidence, and judges it.
func (inv *investigation) conclude(ctx context.Context, gather func(context.Context) error) (*Origin, error) {
	if err := gather(ctx); err != nil {
		return nil, err
	}
	found, err := inv.judge(ctx, inv.differences())
	if err != nil {
		return nil, err
	}
	if inv.machine != nil {
		return inv.machine.judge(ctx, found)
	}
	return inv.report(ctx, found)
}

func (inv *investigation) addSide(ctx context.Context, index int, compared compare.Side) (err error) {
	file := compared.File()
	s := &side{label: file.Name, recording: file.Recording}
	inv.sides[index] = s
	if s.checksums, err = compared.Checksums(ctx, inv.step); err != nil {
		return err
	}
	hasOwnPoints := !compare.IsTarget(compared) && keepsPointsOf(s.recording, inv.step)
	if hasOwnPoints || !compare.RunsAs(ctx, compared, inv.step) {
		return nil
	}
	s.run = file.Run
	if !s.run.Source().CanTrace() {
		return untraceable(s.run.Source().Label, tracing.ErrUntraceable)
	}
	if s.checksums, err = s.run.Await(ctx, inv.step); err != nil {
		return err
	}
	s.label = s.run.Source().Label
	s.target, err = tracing.Open(ctx, s.run.Source())
	return err
}

func (inv *investigation) close() {
	for _, s := range inv.sides {
		if s != nil && s.target != nil {
			s.target.Close()
		}
	}
}

func (inv *investigation) hasTwoTargets() bool {
	return inv.sides[a].target != nil && inv.sides[b].target != nil
}

func (inv *investigation) firstStep() int { return inv.sides[b].recording.FirstStep() }

func (inv *investigation) note(code note.Code, format string, args ...any) {
	inv.notes = append(inv.notes, note.New(code, format, args...))
}

// inParallel does some work for the numbers from 0 to count-1.
func inParallel(count int, work func(index int) error) error {
	var group errgroup.Group
	for index := range count {
		group.Go(panics.Guard(func() error { return work(index) }))
	}
	return group.Wait()
}

func onBothSides(work func(side int) error) error { return inParallel(2, work) }
