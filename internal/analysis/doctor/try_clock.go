package doctor

// The clock experiment changes what time it is for the target, which shows a
// clock that is too coarse for pauses to move, and one so fine that no two
// runs agree. Any target gets another time zone. A Node target gets a clock
// that gives the same readings in every run.

import (
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

//go:embed clock.js
var clockScript string

// A clockSetting is one time of day for a target to run at.
type clockSetting struct {
	zone  string
	start time.Time
	tick  time.Duration
}

// The settings differ in every part of the date, by amounts that a small
// modulus does not hide. Both are in the past, so that no tool that starts the
// target finds its caches expired.
var clockSettings = [2]clockSetting{
	{"Pacific/Chatham", time.Date(2001, 2, 3, 4, 5, 6, 7e6, time.UTC), time.Millisecond},
	{"Pacific/Marquesas", time.Date(2020, 9, 22, 21, 58, 47, 668e6, time.UTC), 211 * time.Millisecond},
}

// clockRounds says which of two clocks each confirming run has. A fault that
// strikes by chance, or in every nth process, will not follow it.
var clockRounds = []int{1, 0, 0, 1, 0, 1, 1, 1, 0, 0}

// clockMargin is how far past a difference two set clocks get to show one.
const clockMargin = 120

func (c clockSetting) applyTo(spec targets.Spec) targets.Spec {
	script := fmt.Appendf(nil, "%ssetClock(%d, %d);", clockScript, c.start.UnixMilli(), c.tick.Milliseconds())
	options := spec.Getenv("NODE_OPTIONS")
	env := map[string]string{}
	maps.Copy(env, spec.Env)
	env["TZ"] = c.zone
	env["NODE_OPTIONS"] = options + " --import=data:text/javascript;base64," + base64.StdEncoding.EncodeToString(script)
	spec.Env = env
	return spec
}

func (d *doctor) tryClock(ctx context.Context, allowed time.Duration) (verdict, error) {
	var unstable *Finding
	if found := d.verdicts[freshRuns].findings; len(found) > 0 {
		unstable = &found[0]
	}
	if unstable != nil && unstable.Cause == UnstableChecksum && unstable.Step == d.first {
		return skipped("checksums already differ before any step"), nil
	}
	if unstable != nil && !d.schedule.hasTimeFor(len(clockRounds)) {
		return d.noTimeFor(), nil
	}
	result, err := d.trySetClocks(ctx, allowed, unstable)
	if err != nil {
		// A sound target may refuse another date, and an old Node the option.
		result = skipped("the target does not run with its clock changed")
	}
	if result.result != Failed && unstable != nil {
		if fields := d.unixTimeFields(ctx, unstable.Step); len(fields) > 0 {
			return failed(newFinding(WallClock, unstable.Step,
				"Two fresh runs first differ at step %d, and only in fields that hold the current time.",
				unstable.Step).withFields(fields)), nil
		}
	}
	return result, nil
}

func (d *doctor) trySetClocks(ctx context.Context, allowed time.Duration, unstable *Finding) (verdict, error) {
	var set [2]*targets.Source
	for i, setting := range clockSettings {
		source, err := d.subject.Open(ctx, setting.applyTo(d.subject.Spec))
		if err != nil {
			return verdict{}, err
		}
		defer source.Close()
		set[i] = source
	}
	if unstable != nil {
		return d.compareClocks(ctx, set, unstable.Step)
	}
	reached := d.horizon
	for _, source := range set {
		got, err := d.run(ctx, plan{script: straightTo(d.horizon), source: source, allowed: allowed / 2})
		if err != nil {
			return verdict{}, err
		}
		if got.differs {
			result, err := d.compareClocks(ctx, set, got.step)
			if err == nil && result.result != Failed {
				// Both set clocks may differ from the real one in the same way.
				result, err = d.compareClocks(ctx, [2]*targets.Source{d.source, source}, got.step)
			}
			if err == nil && result.result != Failed {
				result = d.freshRunsDiffer(ctx, got.step)
			}
			return result, err
		}
		reached = min(reached, got.reached)
	}
	result := passed("other time zones, and for Node other clocks, to step %d", reached)
	return result.cutShortIf(reached < d.horizon, reached), nil
}

// compareClocks fails if runs with one clock agree with each other,
// and differ from those with the other, at or soon after a step.
func (d *doctor) compareClocks(ctx context.Context, sources [2]*targets.Source, near int) (verdict, error) {
	noEffect := skipped("fresh runs already differ, and setting the clock does not make them agree")
	var timelines [2]replay.Timeline
	for i, source := range sources {
		var builder replay.TimelineBuilder
		script := d.stepSingly(min(near+clockMargin, d.horizon))
		if _, err := d.run(ctx, plan{script: script, source: source, expected: unchecked, keep: &builder}); err != nil {
			return noEffect, err
		}
		timelines[i] = builder.Timeline()
	}
	difference := diverge.Timelines(timelines[0], timelines[1])
	if !difference.Diverged {
		return noEffect, nil
	}
	step := difference.To
	var states [2][]byte
	for _, i := range clockRounds {
		got, err := d.run(ctx, plan{
			script: d.stepSingly(step), source: sources[i], expected: &timelines[i], stopAfter: step - d.first + 1,
		})
		if err != nil || got.differs {
			return noEffect, err
		}
		states[i] = got.state
	}
	finding := newFinding(WallClock, step,
		"Runs with another clock or time zone differ at step %d. Runs with the same one agree up to there.", step)
	return failed(finding.withFields(d.diff(states[0], states[1]))), nil
}

// stepSingly sends one step to a request, so that a target that reads the clock
// for each request does so equally often in every run.
func (d *doctor) stepSingly(last int) script {
	return visiting(spread(d.first, last, last-d.first+1), last, func(*probe) {})
}

// unixTimeFields returns the fields in which two fresh runs first differ, if they
// all hold the time at which each ran. That works without setting the target's clock.
func (d *doctor) unixTimeFields(ctx context.Context, step int) []diverge.Field {
	if !d.source.Capabilities.State {
		return nil
	}
	began := time.Now()
	runA, runB, err := d.sampleTwice(ctx, spread(max(step-1, d.first), step, 2), 0)
	ended := time.Now()
	last := len(runA) - 1
	if err != nil || last < 0 || runA[last].checksum == runB[last].checksum {
		return nil
	}
	// A field that differed while the checksums agreed is not why they differ.
	if last > 0 && len(d.diff(runA[0].state, runB[0].state)) > 0 {
		return nil
	}
	fields := d.diff(runA[last].state, runB[last].state)
	isOther := func(field diverge.Field) bool {
		return !isTimeBetween(field.A, began, ended) || !isTimeBetween(field.B, began, ended)
	}
	if slices.ContainsFunc(fields, isOther) {
		return nil
	}
	return fields
}

// isTimeBetween reports whether a JSON value is a Unix time within a span, in any usual unit.
func isTimeBetween(value *string, from, to time.Time) bool {
	if value == nil {
		return false
	}
	number, err := strconv.ParseFloat(*value, 64)
	return err == nil && slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, func(perSecond float64) bool {
		seconds := number / perSecond
		return float64(from.Unix()) <= seconds && seconds <= float64(to.Unix()+1)
	})
}
