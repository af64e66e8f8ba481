package bench

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/internal/simtest"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/arena"
	"github.com/replayd/replayd/sim/process"
)

// A workload is a target and what it plays.
type workload struct {
	name   string
	create func() sim.Target
	steps  int
	inputs func(seed uint64, steps int) []sim.Input
}

// The arena costs what a small game does. The counter costs next to nothing, so
// it shows the engine's own time per step.
var workloads = []workload{
	{"arena", func() sim.Target { return arena.New() }, 36_000, arena.Autoplay},
	{"counter", func() sim.Target { return new(simtest.Counter) }, 1_000_000, counterInputs},
}

func counterInputs(_ uint64, steps int) (inputs []sim.Input) {
	for step := 0; step < steps; step += 20 {
		inputs = append(inputs, sim.Input{Step: step, Payload: []byte("5")})
	}
	return inputs
}

// TestMain lets the test binary be a workload's child process.
func TestMain(m *testing.M) {
	for _, w := range workloads {
		if len(os.Args) == 2 && os.Args[1] == w.name {
			if err := process.Serve(w.create()); err != nil {
				panic(err)
			}
			return
		}
	}
	m.Run()
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func (w workload) record(b *testing.B) *replay.Recording {
	const seed = 7
	builder, err := replay.NewBuilder(replay.Header{Target: w.create().Info(), FixedDeltaTime: replay.DefaultFixedDeltaTime, Seed: sim.SeedOf(seed)})
	check(b, err)
	for _, input := range w.inputs(seed, w.steps) {
		check(b, builder.Add(replay.Record{Kind: replay.KindInput, Step: input.Step, Data: input.Payload}))
	}
	check(b, builder.Add(replay.Record{Kind: replay.KindEnd, Step: w.steps}))
	return builder.Recording()
}

// bareLoop is what a game would write for itself, with a checksum at every step.
func bareLoop(b *testing.B, target sim.Target, recording *replay.Recording) (last sim.Checksum) {
	applier, inputs := target.(sim.InputApplier), recording.Inputs()
	err := target.Reset(recording.Header().Setup())
	for step := range recording.LastStep() {
		for ; len(inputs) > 0 && inputs[0].Step == step; inputs = inputs[1:] {
			check(b, applier.ApplyInput(inputs[0].Payload))
		}
		check(b, err)
		check(b, target.Step())
		last, err = target.Checksum()
	}
	check(b, err)
	return last
}

// straightRun includes starting and ending the target.
func (w workload) straightRun(b *testing.B, recording *replay.Recording, child bool) sim.Checksum {
	ctx := context.Background()
	self, err := os.Executable()
	check(b, err)
	var source *targets.Source
	if child {
		source, err = targets.Open(ctx, targets.Spec{Command: []string{self, w.name}}, targets.Options{})
	} else {
		source, err = targets.InProcess(ctx, w.name, w.create, targets.Options{})
	}
	check(b, err)
	defer source.Close()
	run := runs.New(recording, source, runs.Options{})
	defer run.Close()
	timeline, err := run.Await(ctx, w.steps)
	check(b, err)
	last, _ := timeline.At(w.steps)
	return last
}

// BenchmarkDrive takes turns between the two, so that a busy machine slows both alike.
func BenchmarkDrive(b *testing.B) {
	for _, w := range workloads {
		for _, where := range []string{"in-process", "child"} {
			b.Run(w.name+"/"+where, func(b *testing.B) {
				recording := w.record(b)
				var bare, engine time.Duration
				for b.Loop() {
					began := time.Now()
					want := bareLoop(b, w.create(), recording)
					between := time.Now()
					if got := w.straightRun(b, recording, where == "child"); got != want {
						b.Fatalf("the engine ends on %v, and the bare loop on %v", got, want)
					}
					bare, engine = bare+between.Sub(began), engine+time.Since(between)
				}
				steps := float64(b.N * w.steps)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(bare)/steps, "bare-ns/step")
				b.ReportMetric(float64(engine)/steps, "engine-ns/step")
				b.ReportMetric(float64(engine)/float64(bare), "x-bare")
			})
		}
	}
}
