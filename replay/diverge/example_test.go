package diverge_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
)

func ExampleTimelines() {
	host, guest := []sim.Checksum{0xa1, 0xb2, 0xc3, 0xd4}, []sim.Checksum{0xa1, 0xb2, 0xff, 0xd4}
	var a, b replay.TimelineBuilder // Or take Checksums from two recordings.
	for step := range host {
		if err := errors.Join(a.Add(step, host[step]), b.Add(step, guest[step])); err != nil {
			log.Fatal(err)
		}
	}
	if result := diverge.Timelines(a.Timeline(), b.Timeline()); result.Diverged {
		fmt.Println("they match at step", result.LastMatch, "and differ at step", result.To)
	}
	// Output: they match at step 1 and differ at step 2
}

func ExampleStates() {
	diff, err := diverge.States(
		[]byte(`{"bodies":[{"id":17,"vx":0.3}]}`),
		[]byte(`{"bodies":[{"id":17,"vx":0.30000000000000004}]}`), diverge.Filter{})
	if err != nil {
		log.Fatal(err)
	}
	for _, field := range diff.Fields {
		fmt.Println(field.Path, *field.A, *field.B, field.Hint)
	}
	// Output: bodies[id=17].vx 0.3 0.30000000000000004 ulps
}
