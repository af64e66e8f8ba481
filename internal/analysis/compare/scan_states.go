package compare

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay/diverge"
)

// A stateScan is how far two sides' states have been compared.
type stateScan struct {
	diverge.Comparison
	// withoutChecksums counts the agreeing steps that have no checksums to compare.
	withoutChecksums int
}

// scanStates compares the states of the steps, up to a given one, at which a
// recording holds one. A run's states come from the start, never from a restore.
func (p *Pair) scanStates(ctx context.Context, through int) (stateScan, error) {
	scan := &stateScan{Comparison: nothingCompared}
	steps := p.stateSteps()
	if len(steps) == 0 {
		return *scan, nil
	}
	if kept := p.keptScan(); kept != nil {
		if err := kept.inUse.Acquire(ctx, 1); err != nil {
			return *scan, context.Cause(ctx)
		}
		defer kept.inUse.Release(1)
		// A flight recorder adds states of steps that the scan has passed.
		if len(stepsWithin(steps, 0, kept.scan.To)) != kept.scan.Count {
			kept.scan = stateScan{Comparison: nothingCompared}
		}
		if kept.scan.To <= through {
			scan = &kept.scan
		}
	}
	for _, step := range stepsWithin(steps, scan.LastMatch+1, through) {
		if scan.Diverged {
			break
		}
		progress.Report(ctx, "comparing the state of step", step, through)
		views, err := ReadEach(p.both(), func(side Side) (runs.View, error) {
			return side.showDirectly(progress.Muted(ctx), runs.Query{Step: step, State: true})
		})
		if err != nil {
			return *scan, err
		}
		same, err := p.sameStates(views[0].State, views[1].State, step)
		if err != nil {
			return *scan, err
		}
		scan.Add(step, same)
		if present, _ := p.checksumsAt(progress.Muted(ctx), step); same && !present {
			scan.withoutChecksums++
		}
	}
	return *scan, nil
}

// stateSteps returns the steps at which the pair's states are compared. Two builds
// are compared where their recording holds a state.
func (p *Pair) stateSteps() []int {
	a, b := p.recordings()
	steps := a.StateSteps()
	switch {
	case hidesState(p.A) || hidesState(p.B):
		return nil
	case IsTarget(p.B):
	case IsTarget(p.A):
		steps = b.StateSteps()
	default:
		steps = slices.DeleteFunc(slices.Clone(steps), func(step int) bool { return !storesState(p.B, step) })
	}
	return stepsWithin(steps, p.firstStep(), p.lastStep())
}

// hidesState is true of a target that does not report its state.
func hidesState(side Side) bool { return IsTarget(side) && !side.File().reportsState() }

func (p *Pair) noteUncomparedStates(v *Verdict) {
	if hidesState(p.B) && len(p.A.stored().StateSteps()) > 0 {
		v.note("statesNotCompared", "%s does not report its state, so the states in %s are not compared.",
			p.B.File().target(), p.A.File().Name)
	}
}

// A Memory keeps how far a recording's states have been compared, so that a plot
// after a bisect, or a file that has grown, does not go through them all again.
// Use one for as long as the recording only grows. The zero value is ready.
type Memory struct {
	mu    sync.Mutex
	scans []*keptScan // the latest few
	// states has the last that [StatesAt] gave for an even step, and for an odd one.
	states [2]keptStates
}

type keptScan struct {
	key   scanKey
	inUse *semaphore.Weighted // guards scan
	scan  stateScan
}

// A scanKey tells the comparisons of one recording apart.
type scanKey struct {
	other  *Memory
	runs   [2]*runs.Run // nil for a side that is a file
	filter string
}

// Forget makes the next comparison start from the first state.
func (m *Memory) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scans = nil
	m.states = [2]keptStates{}
}

// keptScan returns nil unless both sides have a memory.
func (p *Pair) keptScan() *keptScan {
	const mostScans = 8
	m := p.A.File().Memory
	key := scanKey{other: p.B.File().Memory, filter: fmt.Sprintf("%q %g", p.options.Ignore, p.options.Tolerance)}
	if m == nil || key.other == nil {
		return nil
	}
	for i, side := range p.both() {
		if IsTarget(side) {
			key.runs[i] = side.File().Run
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.scans, func(kept *keptScan) bool { return kept.key == key }); i >= 0 {
		return m.scans[i]
	}
	kept := &keptScan{key: key, inUse: semaphore.NewWeighted(1), scan: stateScan{Comparison: nothingCompared}}
	m.scans = append(m.scans[max(len(m.scans)+1-mostScans, 0):], kept)
	return kept
}
