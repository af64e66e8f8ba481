package doctor

// A recording may have a snapshot of step 0 without saying whether its run began
// at a reset. Replaying it restores that snapshot, which hides what reset leaves
// behind, and spoils every run if the snapshot loses state. So the experiments
// start from a reset alone wherever that gives the recording at least as well.

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

// startIsInDoubt reports whether the run may have begun at a reset, although a replay restores a snapshot.
func (d *doctor) startIsInDoubt() bool {
	return d.recording.StartsFromSnapshot() && d.first == 0 && d.source.Capabilities.Snapshots
}

// chooseStart sets the recording that the experiments play.
func (d *doctor) chooseStart(ctx context.Context, allowed time.Duration) (err error) {
	if d.recording.StartsFromSnapshot() {
		d.fromResetAlone, err = d.withoutSnapshot()
	}
	if err != nil || !d.startIsInDoubt() {
		return err
	}
	last := d.recording.LastStep()
	states, err := d.recordedStates(last)
	if err != nil {
		return err
	}
	reset, resetErr := d.follow(ctx, d.fromResetAlone, last, states, allowed/2)
	if resetErr != nil || reset.differs && reset.step == d.first || !d.schedule.hasTimeFor(2) {
		return nil
	}
	restored, restoredErr := d.follow(ctx, d.recording, last, states, allowed/2)
	// The last recorded checksum that the run from a reset gives.
	matched := d.lastChecksumBefore(reset.reached + 1)
	if reset.differs {
		matched = d.lastChecksumBefore(reset.step)
	}
	bothFinished := restoredErr == nil && !reset.timedOut && !restored.timedOut
	endAlike := reset.differs == restored.differs && reset.step == restored.step && reset.checksum == restored.checksum
	switch {
	case restoredErr != nil && matched > restored.reached:
		d.initialSnapshotFailsBy = &matched
	case restored.differs && (matched >= restored.step || !reset.differs && reset.reached >= restored.step):
		d.initialSnapshotFailsBy = &restored.step
	case !bothFinished || !endAlike:
		return nil
	}
	d.played = d.fromResetAlone
	return nil
}

// lastChecksumBefore returns the last earlier step that has a recorded checksum, or the one before the first.
func (d *doctor) lastChecksumBefore(step int) int {
	checksums := d.recording.Checksums()
	earlier := checksums.Search(step)
	if earlier == 0 {
		return d.first - 1
	}
	last, _ := checksums.Entry(earlier - 1)
	return last
}

// follow runs a fresh copy until it differs from the recorded checksums or the given states.
func (d *doctor) follow(
	ctx context.Context, played *replay.Recording, last int, states stateByStep, allowed time.Duration,
) (outcome, error) {
	script := visiting(slices.Sorted(maps.Keys(states)), last, func(p *probe) { p.checkState(states) })
	return d.run(ctx, plan{script: script, recording: played, expected: new(d.recording.Checksums()), allowed: allowed})
}

// recordedStates returns a spread of the recording's states up to a step, with the last of them.
func (d *doctor) recordedStates(last int) (_ stateByStep, err error) {
	states := stateByStep{}
	if !d.source.Capabilities.State {
		return states, nil
	}
	for _, step := range pick(upTo(d.recording.StateSteps(), last), stateSamples) {
		states[step], err = d.recording.State(step)
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

func (d *doctor) withoutSnapshot() (*replay.Recording, error) {
	header := d.recording.Header()
	header.FirstStep, header.Start = 0, replay.StartReset
	if d.first > 0 {
		return buildRecording(header, nil, nil)
	}
	return buildRecording(header, nil, d.recording.InputsBetween(d.first, d.recording.LastStep()+1))
}

// withInputs returns what the experiments play, with other inputs.
func (d *doctor) withInputs(inputs []sim.Input) (*replay.Recording, error) {
	var start []replay.Record
	if d.played.StartsFromSnapshot() {
		start = append(start, replay.Record{Kind: replay.KindSnapshot, Step: d.first, Load: d.played.InitialSnapshot})
	}
	if checksum, has := d.played.Checksums().At(d.first); has {
		start = append(start, replay.Record{Kind: replay.KindChecksum, Step: d.first, Checksum: checksum})
	}
	return buildRecording(d.played.Header(), start, inputs)
}

func buildRecording(header replay.Header, records []replay.Record, inputs []sim.Input) (*replay.Recording, error) {
	builder, err := replay.NewBuilder(header)
	if err != nil {
		return nil, err
	}
	for _, input := range inputs {
		records = append(records, replay.Record{Kind: replay.KindInput, Step: input.Step, Data: input.Payload})
	}
	slices.SortStableFunc(records, func(a, b replay.Record) int { return a.Step - b.Step })
	for _, record := range records {
		if err := builder.Add(record); err != nil {
			return nil, err
		}
	}
	return builder.Recording(), nil
}

// fromReset returns an examination of so many steps from a reset alone, with a straight run of its own.
func (d *doctor) fromReset(ctx context.Context, steps int) (_ *doctor, err error) {
	other := &doctor{
		Settings: d.Settings, subject: d.subject, recording: d.recording, played: d.fromResetAlone,
		source: d.source, filter: d.filter, horizon: steps, verdicts: d.verdicts, schedule: d.schedule,
	}
	other.straight, err = other.freshTimeline(ctx, steps, 0)
	return other, err
}

// blameInitialSnapshot is for a replay that leaves the recording at a step. It
// fails if a run from a reset alone does not, and the snapshot is shown to be why.
func (d *doctor) blameInitialSnapshot(ctx context.Context, step int) (verdict, error) {
	states, err := d.recordedStates(step)
	if err != nil {
		return verdict{}, err
	}
	snapshot, err := d.recording.InitialSnapshot()
	if err != nil {
		return verdict{}, err
	}
	got, failure := d.follow(ctx, d.fromResetAlone, step, states, 0)
	if failure != nil || got.differs {
		return passed("a run from a reset does not match the recording either"), context.Cause(ctx)
	}
	other, err := d.fromReset(ctx, step)
	if err != nil {
		return verdict{}, err
	}
	return other.judgeKeyframe(ctx, restoration{snapshot: snapshot, end: step, states: states})
}

var spoiledBySnapshot = verdict{result: Failed, detail: "the replay goes wrong from its snapshot of step 0"}

// judgeFromReset stands in for the bisect where the initial snapshot spoils a
// replay. Recording the file again would mend that, so it must not hide that
// the run from a reset diverges too.
func (d *doctor) judgeFromReset(ctx context.Context, failsBy int) (verdict, error) {
	result := spoiledBySnapshot
	if !d.blamesSnapshots() {
		blamed, err := d.blameInitialSnapshot(ctx, failsBy)
		if err != nil {
			return verdict{}, err
		}
		if blamed.result != Failed {
			blamed = d.freshRunsDiffer(ctx, failsBy)
		}
		result.findings = blamed.findings
	}
	if len(result.findings) > 0 && !result.has(StaleKeyframes) || !d.comparesExactly() {
		return result, nil
	}
	got, err := d.follow(ctx, d.played, d.recording.LastStep(), nil, 0)
	if err == nil && got.differs {
		result.findings = append(result.findings, d.divergenceFinding(d.lastChecksumBefore(got.step)+1, got.step))
	}
	return result, err
}

func (d *doctor) blamesSnapshots() bool {
	return d.hasFinding(func(f Finding) bool { return f.SnapshotStep != nil })
}
