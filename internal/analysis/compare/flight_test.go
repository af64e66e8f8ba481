package compare

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/jsonl"
)

// A flightPeer calls desync at one step, unless that is 0, and has then kept the states from another on.
type flightPeer struct{ wrongFrom, keptFrom, desyncAt, last int }

func (p flightPeer) record(t tester) *replay.Recording {
	value := func(step int) int {
		if p.wrongFrom > 0 && step >= p.wrongFrom {
			return step + 1000
		}
		return step
	}
	var text strings.Builder
	text.WriteString(`{"replay":1,"fixedDeltaTime":0.5}` + "\n")
	for step := range p.last + 1 {
		fmt.Fprintf(&text, `{"step":%d,"checksum":"%x"}`+"\n", step, value(step))
		if step == 0 || step != p.desyncAt {
			continue
		}
		fmt.Fprintf(&text, `{"step":%d,"mark":"desync"}`+"\n", step)
		for kept := p.keptFrom; kept <= step; kept++ {
			fmt.Fprintf(&text, `{"step":%d,"earlier":{"step":%d,"state":{"x":%d}}}`+"\n", step, kept, value(kept))
		}
	}
	recording, _, err := jsonl.Read(strings.NewReader(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

func bisectPeers(t tester, a, b flightPeer) Verdict {
	return bisect(t, []Side{file(t, "a", a.record(t), nil), file(t, "b", b.record(t), nil)}, Options{})
}

func TestFlightRecordersGiveTheFieldOrSayWhichMissedIt(t *testing.T) {
	simtest.Property(t, func(t *rapid.T) {
		fault := rapid.IntRange(1, 20).Draw(t, "fault")
		var peers [2]flightPeer
		for i := range peers {
			p := &peers[i]
			p.last = rapid.IntRange(fault, 30).Draw(t, "last")
			p.desyncAt = rapid.IntRange(1-i, p.last).Draw(t, "desyncAt")
			p.keptFrom = rapid.IntRange(0, p.desyncAt).Draw(t, "keptFrom")
		}
		peers[1].wrongFrom = fault
		v := bisectPeers(t, peers[0], peers[1])
		if !v.Exact || orNone(v.Step) != fault {
			t.Fatal(v.Headline)
		}
		bothCover := true
		for i, p := range peers {
			covers := p.keptFrom <= fault && fault <= p.desyncAt
			bothCover = bothCover && covers
			if blamed := strings.Contains(strings.Join(v.Notes, "\n"), "ab"[i:i+1]+" has no state of step"); blamed == covers {
				t.Fatalf("%+v: %q", p, v.Notes)
			}
		}
		if atFault := orNone(v.FieldsStep) == fault && v.Fields[0].Path == "x"; atFault != bothCover {
			t.Fatalf("the fields are from step %d: %q", orNone(v.FieldsStep), v.Notes)
		}
	})
}

func TestAFlightRecorderThatMissedTheStepGetsAdvice(t *testing.T) {
	a := flightPeer{keptFrom: 5, desyncAt: 20, last: 25}
	expect(t, bisectPeers(t, a, flightPeer{wrongFrom: 10, last: 30}), Diverged, 9, 10, -1,
		"b has no state of step 10: desync was not called there. Call it on every peer.")
	expect(t, bisectPeers(t, a, flightPeer{10, 14, 22, 22}), Diverged, 9, 10, 14,
		"kept steps 14 to 22, which is 4 steps (2 s) short. Keep more seconds", "may be symptoms")
	expect(t, bisectPeers(t, a, flightPeer{10, 2, 8, 22}), Diverged, 9, 10, -1, "Only the first call of desync counts")
	expect(t, bisectPeers(t, a, flightPeer{10, 23, 22, 22}), Diverged, 9, 10, -1, "See that the flight recorder is on")
	expect(t, bisectPeers(t, flightPeer{last: 20}, flightPeer{wrongFrom: 10, last: 20}), Diverged, 9, 10, -1,
		"have every player's game call desync()")
	expect(t, bisectPeers(t, a, flightPeer{last: 12}), Same, 12, -1, -1, "can be compared only up to step 12")
	expect(t, bisectPeers(t, a, flightPeer{last: 25}), Same, 25, -1, -1, "a called desync at step 20, but the files agree")
}
