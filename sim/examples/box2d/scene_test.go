package main

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/sim"
)

func play(t *testing.T, s *scene, inputs ...sim.Input) []sim.Checksum {
	t.Helper()
	if err := s.Reset(sim.Setup{FixedDeltaTime: 1.0 / 60}); err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(s, sim.Batch{Count: 150, Inputs: inputs, Checksums: true})
	if err != nil {
		t.Fatal(err)
	}
	return result.Checksums
}

var push = sim.Input{Step: 90, Payload: json.RawMessage(`{"body":21,"impulse":[40,5]}`)}

func TestOneBuildRepeats(t *testing.T) {
	used := &scene{}
	first := play(t, used, push)
	if !slices.Equal(first, play(t, &scene{}, push)) || !slices.Equal(first, play(t, used, push)) {
		t.Error("two runs differ")
	}
}

func TestAPushShowsAtTheNextStep(t *testing.T) {
	calm, pushed := play(t, &scene{}), play(t, &scene{}, push)
	if !slices.Equal(calm[:90], pushed[:90]) || calm[90] == pushed[90] {
		t.Error("step 91 is not the first to differ")
	}
}

func TestBoxesStayInTheRoom(t *testing.T) {
	s := &scene{}
	play(t, s, push)
	shapes, err := s.Draw()
	if err != nil || len(shapes) != 101 || shapes[100].Entity != "bodies[id=100]" {
		t.Fatalf("got %d shapes, %v", len(shapes), err)
	}
	for _, box := range shapes[1:] {
		if math.Abs(box.X) > roomWidth/2 || box.Y < 0 || box.Y > roomHeight {
			t.Errorf("%s is at %v, %v", box.Entity, box.X, box.Y)
		}
	}
}

func TestBadInputs(t *testing.T) {
	s := &scene{}
	if err := s.Reset(sim.Setup{}); err != nil {
		t.Fatal(err)
	}
	for payload, want := range map[string]string{
		`5`:                            "an input looks like",
		`{"body":1,"impulse":[1]}`:     "an input looks like",
		`{"body":101,"impulse":[1,0]}`: "from 1 to 100, not 101",
	} {
		if err := s.ApplyInput(json.RawMessage(payload)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", payload, err, want)
		}
	}
}
