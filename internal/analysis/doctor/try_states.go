package doctor

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
)

const (
	stateSamples = 60
	// stateMemory bounds the states kept from one run.
	stateMemory = 128 << 20
)

// tryStates looks for states that differ under equal checksums: between two
// fresh runs, and between a run and the recording.
func (d *doctor) tryStates(ctx context.Context, allowed time.Duration) (result verdict, _ error) {
	compared := 0
	lastCompared, lastSampled := d.first, d.first
	// Once a difference is found, the gap before it is sampled in turn.
	for from, to := d.first, d.horizon; from <= to; {
		runA, runB, err := d.sampleTwice(ctx, spread(from, to, stateSamples), allowed/3)
		if err != nil {
			return verdict{}, err
		}
		to = -1
		for i, a := range runA {
			b := runB[i]
			// If both differ from the straight run, that is for state-calls to explain.
			if d.isStraight(a) != d.isStraight(b) {
				return d.differByChance(a, b), nil
			}
			if a.checksum == b.checksum {
				if fields := d.diff(a.state, b.state); len(fields) > 0 {
					result = blindSpot("Two fresh runs", a.step, fields)
					to = a.step - 1
					break
				}
				compared++
				lastCompared = a.step
			}
			from = a.step + 1
			lastSampled = max(lastSampled, a.step)
		}
	}
	if result.result == Failed {
		return result, nil
	}
	result, err := d.compareRecordedStates(ctx, allowed/3)
	switch {
	case err != nil || result.result == Failed:
		return result, err
	case lastCompared == d.first:
		return skipped("no states after the first step could be compared"), nil
	}
	result = passed("%d states of two runs, to step %d", compared, lastCompared)
	return result.cutShortIf(lastSampled < d.horizon, lastSampled), nil
}

func (d *doctor) differByChance(a, b sample) verdict {
	if d.isStraight(b) {
		a, b = b, a
	}
	finding := newFinding(Nondeterministic, a.step,
		"Two fresh runs that were asked for the same states differ by step %d.", a.step)
	result := failed(finding.withFields(d.diff(a.state, b.state)))
	result.varies = true
	return result
}

func blindSpot(sides string, step int, fields []diverge.Field) verdict {
	finding := newFinding(ChecksumBlindSpot, step,
		"%s have the same checksum at step %d, but not the same state.", sides, step)
	return failed(finding.withFields(fields))
}

// compareRecordedStates fails if the recording has another state than a run with its checksum.
func (d *doctor) compareRecordedStates(ctx context.Context, allowed time.Duration) (verdict, error) {
	checksums := d.recording.Checksums()
	steps := slices.DeleteFunc(slices.Clone(d.recording.StateSteps()), func(step int) bool {
		_, hasChecksum := checksums.At(step)
		return !hasChecksum || step > d.againstFile.LastMatch
	})
	if len(steps) == 0 {
		return verdict{}, nil
	}
	script := visiting(pick(steps, observations), d.first, func(p *probe) {
		if checksum, _ := checksums.At(p.step); checksum == p.checksum {
			states := stateByStep{}
			states[p.step], p.err = d.recording.State(p.step)
			p.checkState(states)
		}
	})
	got, err := d.run(ctx, plan{script: script, expected: unchecked, allowed: allowed})
	if !got.differs {
		return verdict{}, err
	}
	return blindSpot("The recording and a fresh run", got.step, got.stateFields), nil
}

// A sample is a state, and the checksum that came just before it.
type sample struct {
	step     int
	checksum sim.Checksum
	state    json.RawMessage
}

func (d *doctor) isStraight(s sample) bool {
	checksum, _ := d.straight.At(s.step)
	return s.checksum == checksum
}

// sample returns a fresh run's states at as many of some steps as time and memory
// allow. Its checksums go unchecked, since asking for states may change them.
func (d *doctor) sample(ctx context.Context, steps []int, allowed time.Duration) (samples []sample, err error) {
	size := 0
	script := visiting(steps, d.first, func(p *probe) {
		state := ask(p, (*runs.Walker).State)
		samples = append(samples, sample{p.step, p.checksum, state})
		size += len(state)
		if p.err == nil && size > stateMemory {
			p.err = errStop
		}
	})
	_, err = d.run(ctx, plan{script: script, expected: unchecked, allowed: allowed})
	return samples, err
}

// sampleTwice returns the samples of two fresh runs, as far as both got.
func (d *doctor) sampleTwice(ctx context.Context, steps []int, allowed time.Duration) (a, b []sample, err error) {
	a, err = d.sample(ctx, steps, allowed)
	if err == nil {
		b, err = d.sample(ctx, steps, allowed)
	}
	count := min(len(a), len(b))
	return a[:count], b[:count], err
}

// plainStates returns the states of a fresh run, for restored runs to be compared
// with. It has none if the target's states are known not to be dependable.
func (d *doctor) plainStates(ctx context.Context, steps []int, allowed time.Duration) (stateByStep, error) {
	if !d.source.Capabilities.State || !d.verdicts[stateCalls].isClear() || !d.verdicts[stateComparison].isClear() {
		return nil, nil
	}
	states := stateByStep{}
	samples, err := d.sample(ctx, steps, allowed)
	for _, s := range samples {
		if d.isStraight(s) {
			states[s.step] = s.state
		}
	}
	return states, err
}
