package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
)

func TestTakingSnapshotsCannotCauseADivergence(t *testing.T) {
	touchy := &build{SnapshotDisturbs: true, StateDisturbs: true}
	recording := touchy.Record(t, take{Steps: 300, ChecksumEvery: 1, KeyframeEvery: 60})
	expect(t, bisect(t, againstTarget(t, recording, touchy), Options{}), Same, 300, -1, -1)
}

func TestKeyframesNeitherHideNorCauseADivergence(t *testing.T) {
	lossy := &build{LossySnapshots: true}
	recording := lossy.Record(t, take{Steps: 300, ChecksumEvery: 1, KeyframeEvery: 60})
	expect(t, bisect(t, againstTarget(t, recording, lossy), Options{}), Same, 300, -1, -1)

	v := bisect(t, twoBuilds(t, recording, lossy, &build{LossySnapshots: true, Glitch: simtest.Between(110, 111)}), Options{})
	expect(t, v, Diverged, 109, 110, 110, "toy has the recorded checksum")
	if len(v.Fields) != 1 || !slices.Equal(v.Parts, []string{"motion"}) {
		t.Errorf("the keyframe's drift shows as fields %+v, parts %q", v.Fields, v.Parts)
	}
}

func TestNarrowingFindsAnEarlierDivergenceThatHealed(t *testing.T) {
	sound := &build{}
	faulty := &build{Glitch: func(step int) float64 { return simtest.Between(13, 15)(step) + simtest.Between(55, 999)(step) }}
	a, b := sound.Record(t, take{Steps: 100, ChecksumEvery: 10}), faulty.Record(t, take{Steps: 100, ChecksumEvery: 10})
	expect(t, bisect(t, []Side{file(t, "a", a, sound), file(t, "b", b, faulty)}, Options{}), Diverged, 12, 13, 13, "comes from re-simulation")
	expect(t, bisect(t, []Side{file(t, "a", a, sound), file(t, "b", b, sound)}, Options{}), Diverged, 50, 60, -1, "does not reproduce b", "from step 51 to 60")
}

func TestFilesWithOnlyAFinalChecksumOrNoneGetATimelineFromARun(t *testing.T) {
	sound := &build{}
	for _, final := range []bool{true, false} {
		a := sound.Record(t, take{Steps: 100, FinalOnly: final, Inputs: map[int]uint64{75: 1}})
		b := sound.Record(t, take{Steps: 100, FinalOnly: final, Inputs: map[int]uint64{75: 2}})
		v := bisect(t, []Side{file(t, "a", a, sound), file(t, "b", b, sound)}, Options{})
		expect(t, v, Diverged, 75, 76, 76, "re-simulation")
		if orNone(v.InputsDifferAt) != 75 || !strings.HasPrefix(v.Notes[0], "The inputs differ at step 75: 1 against 2") {
			t.Errorf("inputs differ at %d: %q", orNone(v.InputsDifferAt), v.Notes)
		}
	}
	// A run that does not end on the file's checksum does not stand for the file.
	a := sound.Record(t, take{Steps: 100, FinalOnly: true})
	b := (&build{Glitch: simtest.Between(40, 999)}).Record(t, take{Steps: 100, FinalOnly: true, KeyframeEvery: 25})
	expect(t, bisect(t, []Side{file(t, "a", a, sound), file(t, "b", b, sound)}, Options{}), Diverged, -1, 100, 100, "does not reproduce b")
	expect(t, bisect(t, againstTarget(t, b, sound), Options{}), Diverged, -1, 100, 100, "keyframe of step 50 is the first")
}

func TestFieldsComeOnlyFromASidesOwnState(t *testing.T) {
	sound, faulty := &build{}, &build{Glitch: simtest.Between(33, 999)}
	verdictWith := func(recorded take) Verdict {
		recorded.Steps, recorded.ChecksumEvery = 100, 1
		return bisect(t, againstTarget(t, faulty.Record(t, recorded), sound), Options{})
	}
	expect(t, verdictWith(take{}), Diverged, 32, 33, -1, "or record states")

	v := verdictWith(take{StateEvery: 1})
	if expect(t, v, Diverged, 32, 33, 33); v.Sides[0].StateFrom != Recorded || v.Sides[1].StateFrom != Simulated {
		t.Errorf("got %+v", v.Sides)
	}
	v = verdictWith(take{KeyframeEvery: 20, StateEvery: 50})
	if expect(t, v, Diverged, 32, 33, 40, "fields are from step 40", "restored from its keyframe"); v.Sides[0].StateFrom != Restored {
		t.Errorf("got %+v", v.Sides)
	}
}

func TestAKeyframeThatMissesItsChecksumIsNotShown(t *testing.T) {
	// The keyframes leave out what differs, so they restore to another checksum than the file's.
	faulty := &build{Glitch: simtest.Between(33, 999), Unshown: func(step int) int { return step / 33 }}
	recording := faulty.Record(t, take{Steps: 100, ChecksumEvery: 1, KeyframeEvery: 20})
	expect(t, bisect(t, againstTarget(t, recording, &build{}), Options{}), Diverged, 32, 33, -1)
}

func TestNothingComparedIsNeverSame(t *testing.T) {
	sound := &build{}
	record := func(recorded take) Side { return file(t, "f", sound.Record(t, recorded), nil) }
	none := sound.Record(t, take{Steps: 50})
	expect(t, bisect(t, againstTarget(t, none, sound), Options{}), Unknown, -1, -1, -1, "no checksum past its first step")
	onlyFirst := sound.Record(t, take{Steps: 0, ChecksumEvery: 1})
	expect(t, bisect(t, againstTarget(t, onlyFirst, sound), Options{}), Unknown, 0, -1, -1)
	expect(t, bisect(t, twoBuilds(t, onlyFirst, sound, sound), Options{}), Unknown, 0, -1, -1)

	even, odd := record(take{Steps: 50, ChecksumEvery: 2}), record(take{Steps: 50, ChecksumEvery: 2, ChecksumOffset: 1})
	expect(t, bisect(t, []Side{even, odd}, Options{}), Unknown, -1, -1, -1, "no checksum of the same step")
	expect(t, bisect(t, []Side{even, even, record(take{Steps: 50})}, Options{}), Unknown, -1, -1, -1)
	withTargets := []Side{file(t, "a", even.File().Recording, sound), file(t, "b", odd.File().Recording, sound)}
	expect(t, bisect(t, withTargets, Options{}), Same, 50, -1, -1, "comes from re-simulation")
}

func TestCheapCausesComeFirst(t *testing.T) {
	a := (&build{Version: "1"}).Record(t, take{Steps: 20, ChecksumEvery: 1, Seed: 1<<63 + 1})
	b := (&build{Version: "2"}).Record(t, take{Steps: 30, ChecksumEvery: 1, Seed: 1<<63 + 2, Inputs: map[int]uint64{5: 1}})
	v := bisect(t, []Side{file(t, "a", a, nil), file(t, "b", b, nil)}, Options{})
	want := []string{
		`The target versions differ: "1" against "2".`,
		"The seeds differ: 9223372036854775809 against 9223372036854775810.",
		"The initial states differ, before any step has run.",
		"The inputs differ at step 5, which is too late to be the cause: only side b has 1.",
		"The recordings end at different steps: 20 against 30.",
	}
	if expect(t, v, Diverged, -1, 0, -1); len(v.Notes) < len(want) || !slices.Equal(v.Notes[:len(want)], want) {
		t.Errorf("got %q", v.Notes)
	}
}

func TestOtherLengthsOrInputsAloneAreNoDivergence(t *testing.T) {
	sound := &build{}
	a := sound.Record(t, take{Steps: 20, ChecksumEvery: 1})
	b := sound.Record(t, take{Steps: 30, ChecksumEvery: 1, Inputs: map[int]uint64{5: 0}})
	v := bisect(t, []Side{file(t, "a", a, nil), file(t, "b", b, nil)}, Options{})
	if expect(t, v, Same, 20, -1, -1, "end at different steps"); orNone(v.InputsDifferAt) != 5 {
		t.Errorf("inputs differ at %d", orNone(v.InputsDifferAt))
	}
}

func TestWideIntegersArriveUnchanged(t *testing.T) {
	sound := &build{}
	a := sound.Record(t, take{Steps: 2, ChecksumEvery: 1, Seed: 1<<64 - 1})
	b := sound.Record(t, take{Steps: 2, ChecksumEvery: 1, Seed: 1<<64 - 2})
	v := bisect(t, []Side{file(t, "a", a, sound), file(t, "b", b, sound)}, Options{})
	if len(v.Fields) != 1 || *v.Fields[0].A != "18446744073709551615" || *v.Fields[0].B != "18446744073709551614" {
		t.Errorf("got %+v", v.Fields)
	}
}

func TestAFilterExcusesOnlyWhatItCanSee(t *testing.T) {
	sound := &build{}
	recording := sound.Record(t, take{Steps: 100})
	growing := &build{Glitch: func(step int) float64 { return float64(max(step-9, 0)) / 128 }}
	v := bisect(t, twoBuilds(t, recording, sound, growing), Options{Tolerance: 0.25})
	if expect(t, v, Diverged, 41, 42, 42, "tolerance of 0.25", "32 steps, first at step 10"); v.Filter == nil {
		t.Error("the filter is not named")
	}
	expect(t, bisect(t, twoBuilds(t, recording, sound, growing), Options{Ignore: []string{"x"}}), Same, 100, -1, -1, "ignoring x")

	hidden := &build{Unshown: func(step int) int { return step / 10 }}
	expect(t, bisect(t, twoBuilds(t, recording, sound, hidden), Options{Ignore: []string{"**"}}), Diverged, 9, 10, -1, "the state leaves out")
	stateless := growing.Record(t, take{Steps: 100, ChecksumEvery: 1})
	expect(t, bisect(t, againstTarget(t, stateless, sound), Options{Ignore: []string{"x"}}), Diverged, 9, 10, -1, "could not be applied")
}

func TestAFieldThatTheChecksumMissesIsPointedOut(t *testing.T) {
	sound, faulty := &build{}, &build{Unseen: func(step int) int { return step / 5 }, Glitch: simtest.Between(20, 99)}
	recording := sound.Record(t, take{Steps: 50})
	expect(t, bisect(t, twoBuilds(t, recording, sound, faulty), Options{}), Diverged, 19, 20, 20, "unseen already differs")

	dense := take{Steps: 15, ChecksumEvery: 1, StateEvery: 1}
	files := []Side{file(t, "a", sound.Record(t, dense), nil), file(t, "b", faulty.Record(t, dense), nil)}
	expect(t, bisect(t, files, Options{}), Diverged, 4, 5, 5, "the checksum leaves out what differs")
}

func TestANondeterministicTargetIsNamedAndShowsTheFieldsOfAnotherRun(t *testing.T) {
	flaky := &build{RandomFrom: 25}
	recording := flaky.Record(t, take{Steps: 50, ChecksumEvery: 1, StateEvery: 1})
	v := bisect(t, againstTarget(t, recording, flaky), Options{})
	expect(t, v, Diverged, 24, 25, 25, "not deterministic", "from another run")
	if len(v.Fields) != 1 || v.Fields[0].Path != "value" || v.Sides[0].StateFrom != Recorded || v.Sides[1].StateFrom != AnotherRun {
		t.Errorf("got %+v from %+v", v.Fields, v.Sides)
	}
	// Another run excuses nothing, and never stands for a file.
	expect(t, bisect(t, againstTarget(t, recording, flaky), Options{Ignore: []string{"value"}}), Diverged, 24, 25, -1, "not deterministic", "another run of it did not differ")
	sparse := flaky.Record(t, take{Steps: 50, ChecksumEvery: 1, StateEvery: 20})
	expect(t, bisect(t, againstTarget(t, sparse, flaky), Options{}), Diverged, 24, 25, 40, "may be symptoms", "another run")
	bare := flaky.Record(t, take{Steps: 50, ChecksumEvery: 1})
	expect(t, bisect(t, againstTarget(t, bare, flaky), Options{}), Diverged, 24, 25, -1, "not deterministic")
}

func TestAFieldThatSnapshotsLackIsNoDifference(t *testing.T) {
	recording := (&build{Tally: true}).Record(t, take{Steps: 200, ChecksumEvery: 1, StateEvery: 1, KeyframeEvery: 60})
	off := &build{Tally: true, Glitch: simtest.Between(150, 999)}
	if v := bisect(t, againstTarget(t, recording, off), Options{}); len(v.Fields) != 1 || v.Fields[0].Path != "x" || len(v.Notes) > 0 {
		t.Errorf("got %+v, and %q", v.Fields, v.Notes)
	}
	expect(t, bisect(t, againstTarget(t, recording, off), Options{Ignore: []string{"x"}}), Same, 200, -1, -1)
	bare := &build{Tally: true, Glitch: off.Glitch, NoSnapshots: true}
	expect(t, bisect(t, twoBuilds(t, recording, &build{Tally: true}, bare), Options{Ignore: []string{"x"}}), Same, 200, -1, -1)
}

func TestACrashIsAnErrorUnlessADivergenceComesFirst(t *testing.T) {
	recording := (&build{}).Record(t, take{Steps: 500, ChecksumEvery: 1})
	if _, err := Bisect(t.Context(), againstTarget(t, recording, &build{CrashAt: 400}), Options{}); err == nil || !strings.Contains(err.Error(), "399 to 400") {
		t.Errorf("got %v", err)
	}
	expect(t, bisect(t, againstTarget(t, recording, &build{CrashAt: 400, Glitch: simtest.Between(399, 999)}), Options{}), Diverged, 398, 399, -1)
}

func TestACrashPastTheLastChecksumIsNoPass(t *testing.T) {
	recording := (&build{}).Record(t, take{Steps: 500, ChecksumEvery: 300, ChecksumOffset: 10})
	expect(t, bisect(t, againstTarget(t, recording, &build{}), Options{}), Same, 310, -1, -1)
	if _, err := Bisect(t.Context(), againstTarget(t, recording, &build{CrashAt: 400}), Options{}); err == nil || !strings.Contains(err.Error(), "399 to 400") {
		t.Errorf("got %v", err)
	}
}

func TestAPartThatTheWholeMissesIsADivergence(t *testing.T) {
	withParts := func(ai string) (text string) {
		for step, value := range strings.Fields(ai) {
			text += fmt.Sprintf(`{"step":%d,"checksum":"a%[1]d","parts":{"ai":%q}}`+"\n", step, value)
		}
		return `{"replay":1}` + "\n" + text
	}
	expect(t, bisect(t, logSides(t, withParts("1 2 3 4"), withParts("1 2 f f")), Options{}), Diverged, 1, 2, -1, "The parts differ at step 2")
	expect(t, bisect(t, logSides(t, withParts("1 2 3 4"), withParts("f f f f")), Options{}), Diverged, -1, 0, -1)
}

func TestOfThreeFilesTheEarliestDivergenceAndTheOddOneAreNamed(t *testing.T) {
	record := func(name string, from int) Side {
		return file(t, name, (&build{Glitch: simtest.Between(from, 999)}).Record(t, take{Steps: 50, ChecksumEvery: 1}), nil)
	}
	v := bisect(t, []Side{record("a", 40), record("b", 99), record("c", 20)}, Options{})
	if expect(t, v, Diverged, 19, 20, -1, "agree against c"); v.Pair != [2]int{0, 2} {
		t.Errorf("the pair is %v", v.Pair)
	}
}

func TestAMomentSaysWhenItCannotCompare(t *testing.T) {
	recording := (&build{Glitch: simtest.Between(3, 99)}).Record(t, take{Steps: 10, ChecksumEvery: 1, KeyframeEvery: 5})
	sides := againstTarget(t, recording, &build{})
	for step, want := range map[int]struct {
		comparable   bool
		fields, next int
	}{2: {true, 0, -1}, 3: {false, 0, 5}, 5: {true, 1, -1}} {
		m, err := At(t.Context(), sides, Options{}, step, false)
		if err != nil || m.Comparable != want.comparable || m.FieldCount != want.fields || orNone(m.NextComparable) != want.next {
			t.Errorf("step %d: got %+v, %v", step, m, err)
		}
	}
}

func TestTheHeadlineNamesOneStepOnlyIfNoEarlierOneCanDiffer(t *testing.T) {
	for want, v := range map[string]Verdict{
		"Diverged at step 100":              {Outcome: Diverged, Step: new(100), Exact: true},
		"Diverged by step 100":              {Outcome: Diverged, Step: new(100)},
		"Diverged between steps 61 and 100": {Outcome: Diverged, Step: new(100), LastMatch: new(60)},
		"Same at 1 compared step":           {Outcome: Same, Compared: Compared{Count: 1}},
		"Same so far":                       {Outcome: Same, Unfinished: true},
		"Unknown: nothing to compare":       {Outcome: Unknown},
	} {
		if v.setHeadline(); v.Headline != want {
			t.Errorf("got %q, want %q", v.Headline, want)
		}
	}
}
