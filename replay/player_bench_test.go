package replay_test

import (
	"testing"

	"github.com/replayd/replayd/internal/simtest"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

var benchmarkRun = run{last: 10_000, inputEvery: 20, snapshots: []int{0}}

// bareTarget is a variable so that the compiler cannot inline the counter,
// which it could not do to a real simulation either.
var bareTarget interface {
	sim.Target
	sim.InputApplier
} = new(simtest.Counter)

func reportSteps(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(benchmarkRun.last), "ns/step")
}

func BenchmarkBareLoop(b *testing.B) {
	all, target := benchmarkRun.record(b).Inputs(), bareTarget
	b.ReportAllocs()
	for b.Loop() {
		inputs := all
		for step := range benchmarkRun.last {
			for ; len(inputs) > 0 && inputs[0].Step == step; inputs = inputs[1:] {
				if err := target.ApplyInput(inputs[0].Payload); err != nil {
					b.Fatal(err)
				}
			}
			if err := target.Step(); err != nil {
				b.Fatal(err)
			}
		}
	}
	reportSteps(b)
}

func BenchmarkPlayer(b *testing.B) {
	player := loaded(b, benchmarkRun.record(b), bareTarget, replay.PlayerOptions{})
	b.ReportAllocs()
	for b.Loop() {
		err := player.Load()
		for more := err == nil; more; {
			more, err = player.Step()
		}
		must(b, err)
	}
	reportSteps(b)
}

func BenchmarkPlayerSeek(b *testing.B) {
	player := loaded(b, benchmarkRun.record(b), bareTarget, replay.PlayerOptions{})
	b.ReportAllocs()
	for b.Loop() {
		must(b, errorOf(player.Seek(benchmarkRun.last)))
	}
	reportSteps(b)
}
