package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/replay/format"
)

func statesAt(t *testing.T, sides []Side, step int) *States {
	t.Helper()
	states, err := StatesAt(t.Context(), sides, Options{}, step)
	if err != nil {
		t.Fatal(err)
	}
	return states
}

func fileOfText(t *testing.T, name, text string) File {
	t.Helper()
	read, err := format.Read(name, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return File{Name: name, Recording: read.Recording, Log: read.Log()}
}

func TestARunNeverStandsInForAStateThatIsNotItsOwn(t *testing.T) {
	unseen := &build{Unseen: func(int) int { return 7 }}
	for name, target := range map[string]*build{"checksum": {Glitch: simtest.Between(5, 99)}, "state": unseen} {
		recording := (&build{}).Record(t, take{Steps: 30, ChecksumEvery: 1, StateEvery: 10})
		sides := againstTarget(t, recording, target)
		between, onFile := statesAt(t, sides, 15), statesAt(t, sides, 20)
		if between.Own[0] != nil || between.Sides[0].StateFrom != "" || between.Own[1] == nil {
			t.Errorf("another %s: at step 15 got %+v", name, between)
		}
		if onFile.Sides[0].StateFrom != Recorded || onFile.Own[0].Text == onFile.Own[1].Text {
			t.Errorf("another %s: at step 20 got %+v", name, onFile)
		}
		moment, err := At(t.Context(), sides, Options{}, 15, true)
		if err != nil || moment.Comparable || moment.Sides[0].StateFrom != "" {
			t.Errorf("another %s: the diff at step 15 is %+v, %v", name, moment, err)
		}
	}
}

func TestStatesAreKeptOnlyForTheSameSidesAndStep(t *testing.T) {
	recording := (&build{}).Record(t, take{Steps: 30, ChecksumEvery: 1})
	own := *file(t, "a", recording, &build{}).File()
	own.Memory = &Memory{}
	against := func(target *build) []Side { return []Side{own.OnTarget(), onTarget(file(t, "a", recording, target))} }
	sound, faulty := against(&build{}), against(&build{Glitch: simtest.Between(5, 99)})
	first := statesAt(t, sound, 10)
	if statesAt(t, sound, 10) != first {
		t.Error("the states were read again")
	}
	if statesAt(t, faulty, 10).Own[1].Text == first.Own[1].Text {
		t.Error("another build has the first one's state")
	}
	if statesAt(t, faulty, 12).Own[0].Text == first.Own[0].Text {
		t.Error("another step has the first one's state")
	}
}

func TestAStepShowsTheSidesThatTheVerdictNames(t *testing.T) {
	recorded := func(name string, b *build) Side {
		return file(t, name, b.Record(t, take{Steps: 9, ChecksumEvery: 1, StateEvery: 1}), nil)
	}
	odd := &build{Unseen: func(step int) int { return step / 5 }}
	plain := &build{Unseen: func(int) int { return 0 }}
	sides := []Side{recorded("a", plain), recorded("b", plain), recorded("c", odd)}
	checksums, err := ChecksumsAt(t.Context(), sides, Options{}, 5)
	if want := bisect(t, sides, Options{}).Pair; err != nil || want != [2]int{0, 2} || *checksums.Pair != want {
		t.Errorf("the verdict has %v and the step %v, %v", want, checksums.Pair, err)
	}
	if name := statesAt(t, sides, 5).Sides[1].Name; name != "c" {
		t.Errorf("side b is %s", name)
	}
}

func TestChecksumsOfAStepFollowAShift(t *testing.T) {
	var log strings.Builder
	for step := range 40 {
		fmt.Fprintf(&log, "frame=%d crc=a%07x\n", step, step*7919)
	}
	sides := []Side{fileOfText(t, "a", log.String()).AsRecorded(), fileOfText(t, "b", log.String()).AsRecorded()}
	got, err := ChecksumsAt(t.Context(), sides, Options{Shift: new(3)}, 10)
	if err != nil || *got.Sides[0].Checksum != 0xa0000000+10*7919 || *got.Sides[1].Checksum != 0xa0000000+7*7919 {
		t.Errorf("got %+v, %v", got, err)
	}
}

// withInputs returns a file that ends at a step. Each input is a step, a space and a payload.
func withInputs(t *testing.T, lastStep int, inputs ...string) File {
	text := `{"replay":1,"target":{"name":"toy"}}` + "\n"
	for _, input := range inputs {
		step, payload, _ := strings.Cut(input, " ")
		text += fmt.Sprintf(`{"step":%s,"input":%s}`+"\n", step, payload)
	}
	return fileOfText(t, "a.replay.jsonl", text+fmt.Sprintf(`{"step":%d,"end":true}`+"\n", lastStep))
}

func TestInputsArePairedByStep(t *testing.T) {
	a := withInputs(t, 9, "1 1", "2 5", "2 6", "4 7", "8 1")
	b := withInputs(t, 6, "1 1.0", "2 5", "3 9", "4 8")
	paired := InputsAt(a, b, 7)
	var got []string
	for _, row := range paired.Inputs {
		got = append(got, fmt.Sprintln(row.Step, *cmp.Or(row.A, new("-")), *cmp.Or(row.B, new("-")), row.Differs))
	}
	want := "1 1 1.0 false\n2 5 5 false\n2 6 - true\n3 - 9 true\n4 7 8 true\n8 1 - false\n"
	if strings.Join(got, "") != want || paired.Sides != [2]InputSide{{5, true}, {4, false}} {
		t.Errorf("got %q of %+v", got, paired.Sides)
	}
}

func TestOnlyTheNearestInputsAreListed(t *testing.T) {
	crowd := slices.Concat(slices.Repeat([]string{"4 1"}, 500), slices.Repeat([]string{"5 1"}, 500))
	a := withInputs(t, 9, crowd...)
	b := withInputs(t, 9, slices.Concat([]string{"1 1"}, crowd, []string{"8 1"})...)
	rows := InputsAt(a, b, 5).Inputs
	if len(rows) != rowsBefore+rowsAfter || rows[0].Index != 500-rowsBefore || rows[rowsBefore].Step != 5 {
		t.Fatalf("got %d rows, from %+v", len(rows), rows[0])
	}
	if slices.ContainsFunc(rows, func(row InputRow) bool { return row.Differs }) {
		t.Error("cutting the list made a difference")
	}
}
