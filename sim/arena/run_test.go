package arena

import (
	"encoding/json"
	"slices"

	"github.com/replayd/replayd/sim"
)

// failer is what *testing.T, *testing.B and *rapid.T share.
type failer interface {
	Helper()
	Fatal(...any)
}

// A run is an arena that Autoplay plays, and that fails the test on any error.
type run struct {
	*arena
	t      failer
	setup  sim.Setup
	inputs []sim.Input
}

func start(t failer, seed uint64, faults ...Fault) *run {
	t.Helper()
	r := &run{arena: New(faults...).(*arena), t: t, inputs: Autoplay(seed, 1000)}
	r.setup = sim.Setup{FixedDeltaTime: 1.0 / 60, Seed: sim.SeedOf(seed)}
	return r.reset()
}

func (r *run) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *run) reset() *run {
	r.t.Helper()
	r.check(r.Reset(r.setup))
	return r
}

// to runs on to a step and returns the checksums after each step on the way.
func (r *run) to(step int) []sim.Checksum {
	r.t.Helper()
	index := func(step int) int {
		i, _ := slices.BinarySearchFunc(r.inputs, step, func(in sim.Input, step int) int { return in.Step - step })
		return i
	}
	result, err := sim.Run(r.arena, sim.Batch{From: r.step, Count: step - r.step, Inputs: r.inputs[index(r.step):index(step)], Checksums: true})
	r.check(err)
	return result.Checksums
}

// each is like to, and calls visit before each step.
func (r *run) each(step int, visit func(*run)) (checksums []sim.Checksum) {
	r.t.Helper()
	for r.step < step {
		visit(r)
		checksums = append(checksums, r.to(r.step+1)...)
	}
	return checksums
}

func (r *run) checksum() sim.Checksum {
	r.t.Helper()
	checksum, err := r.Checksum()
	r.check(err)
	return checksum
}

func (r *run) snapshot() []byte {
	r.t.Helper()
	snapshot, err := r.Snapshot()
	r.check(err)
	return snapshot
}

func (r *run) state() state {
	r.t.Helper()
	s, err := r.State()
	r.check(err)
	return s.(state)
}

// stateJSON tells -0 from 0, which comparing states does not.
func (r *run) stateJSON() string {
	r.t.Helper()
	text, err := json.Marshal(r.state())
	r.check(err)
	return string(text)
}

func (r *run) draw() []sim.Shape {
	r.t.Helper()
	shapes, err := r.Draw()
	r.check(err)
	return shapes
}

// differing lists the steps at which two runs from the same step differ.
func differing(from int, a, b []sim.Checksum) (steps []int) {
	for i := range a {
		if a[i] != b[i] {
			steps = append(steps, from+1+i)
		}
	}
	return steps
}
