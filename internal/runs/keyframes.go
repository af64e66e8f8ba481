package runs

import (
	"cmp"
	"slices"
	"sync"

	"github.com/replayd/replayd/replay"
)

const (
	// keyframeInterval keeps a seek to a second of play, until the budget is spent.
	keyframeInterval = 60
	keyframeBudget   = 256 << 20
	// keyframeTries bounds the restores of one seek before it goes from the start.
	keyframeTries = 5
)

// An origin is where a walk to a step sets out from.
type origin struct {
	kind originKind
	step int
}

type originKind int

const (
	fromStart originKind = iota
	fromRecordedKeyframe
	fromOwnKeyframe
)

// keyframes holds a run's own snapshots, and what is known against any keyframe.
type keyframes struct {
	first int

	mu       sync.Mutex // guards the fields below
	interval int
	steps    []int
	data     map[int][]byte
	size     int
	// stopped is set once taking snapshots has failed or disturbed a run.
	stopped bool
	// wrongFrom has the step at which a run from a keyframe left the straight run.
	wrongFrom map[origin]int
}

func newKeyframes(first int) *keyframes {
	return &keyframes{first: first, interval: keyframeInterval, data: map[int][]byte{}, wrongFrom: map[origin]int{}}
}

// nextWanted returns the step after the given one at which to take a snapshot.
func (k *keyframes) nextWanted(after int) (step int, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if n := len(k.steps); n > 0 {
		after = max(after, k.steps[n-1])
	}
	return after + k.interval - (after-k.first)%k.interval, !k.stopped
}

// wantsFirst reports whether the first step still needs a snapshot, which
// spares seeks near the start a new process.
func (k *keyframes) wantsFirst() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.steps) == 0 && !k.stopped
}

// add keeps a snapshot. Over the budget, every other one goes.
func (k *keyframes) add(step int, snapshot []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if n := len(k.steps); n > 0 && step <= k.steps[n-1] {
		return
	}
	k.steps, k.data[step] = append(k.steps, step), snapshot
	for k.size += len(snapshot); k.size > keyframeBudget && len(k.steps) > 1; {
		k.interval *= 2
		k.steps = slices.DeleteFunc(k.steps, func(step int) bool {
			if (step-k.first)%k.interval == 0 {
				return false
			}
			k.size -= len(k.data[step])
			delete(k.data, step)
			return true
		})
	}
}

func (k *keyframes) stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopped = true
}

func (k *keyframes) markWrong(from origin, step int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if known, ok := k.wrongFrom[from]; !ok || step < known {
		k.wrongFrom[from] = step
	}
}

// A candidate is a keyframe to try. Own snapshots come along, as the cache may
// thin them away meanwhile.
type candidate struct {
	origin
	own []byte
}

func (c candidate) snapshot(recording *replay.Recording) ([]byte, error) {
	if c.kind == fromOwnKeyframe {
		return c.own, nil
	}
	return recording.Keyframe(c.step)
}

// candidates returns keyframes from which to reach a step: the nearest two, and
// then ever further back, since neighbours tend to share a fault.
func (k *keyframes) candidates(recording *replay.Recording, step int) []candidate {
	k.mu.Lock()
	defer k.mu.Unlock()
	const window = 1 << (keyframeTries - 1)
	var nearest []origin
	for kind, steps := range map[originKind][]int{fromOwnKeyframe: k.steps, fromRecordedKeyframe: recording.KeyframeSteps()} {
		end, _ := slices.BinarySearch(steps, step+1)
		for i, found := end-1, 0; i >= 0 && found < window && (steps[i] > k.first || kind == fromOwnKeyframe); i-- {
			if wrong, known := k.wrongFrom[origin{kind, steps[i]}]; !known || step < wrong {
				nearest, found = append(nearest, origin{kind, steps[i]}), found+1
			}
		}
	}
	slices.SortFunc(nearest, func(a, b origin) int { return cmp.Or(cmp.Compare(b.step, a.step), cmp.Compare(b.kind, a.kind)) })
	var chosen []candidate
	for rank := 1; rank <= min(len(nearest), window); rank *= 2 {
		from := nearest[rank-1]
		chosen = append(chosen, candidate{from, k.data[from.step]})
	}
	return chosen
}

// gatherKeyframes is the goroutine that trails the straight run on a second
// copy and takes snapshots. The straight run takes none itself, since that can
// disturb a target.
func (r *Run) gatherKeyframes() {
	c := &Cursor{run: r}
	defer c.drop()
	for recording := r.current(); recording != nil; recording = r.awaitGrowth(recording.LastStep()) {
		goal := Query{Step: recording.LastStep()}
		if next, wanted := r.keyframes.nextWanted(r.keyframes.first); !wanted {
			return
		} else if next > goal.Step {
			continue
		}
		if _, err := r.Await(r.ctx, recording.FirstStep()); err != nil {
			return
		}
		var err error
		if c.resume(); c.in == nil {
			err = c.restart(r.ctx, goal)
		}
		if err != nil || c.walk(r.ctx, goal, true) != nil {
			return
		}
		if c.park(); recording.Ended() {
			c.drop()
		}
	}
}
