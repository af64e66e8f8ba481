// Package demo records two runs of the built-in simulation, one of them on a
// faulty build. It knows where the fault is switched on, but not what it does.
package demo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/arena"
)

const (
	seed          = 7
	steps         = 1800
	keyframeEvery = 60
	fault         = "fma@600"
)

// Files are what [Record] wrote.
type Files struct {
	Sound  string `json:"sound"`
	Faulty string `json:"faulty"`
	// FaultyBuild is the command of the target that made Faulty.
	FaultyBuild []string `json:"faultyBuild"`
}

// Record plays the same match on both builds, and writes the recordings into a folder.
func Record(ctx context.Context, dir string) (Files, error) {
	files := Files{
		Sound: filepath.Join(dir, "sound.replay.jsonl"), Faulty: filepath.Join(dir, "faulty.replay.jsonl"),
		FaultyBuild: []string{"replayd", "arena", "--fault", fault},
	}
	planted, err := arena.ParseFault(fault)
	if err != nil {
		return files, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return files, err
	}
	for path, target := range map[string]sim.Target{files.Sound: arena.New(), files.Faulty: arena.New(planted)} {
		recording, err := Match(ctx, target, steps)
		if err != nil {
			return files, err
		}
		if err := format.WriteFile(path, "jsonl", recording); err != nil {
			return files, err
		}
	}
	return files, nil
}

// Match records the arena's bots, with every checksum and a keyframe each second.
func Match(ctx context.Context, target sim.Target, steps int) (*replay.Recording, error) {
	header := replay.Header{Target: target.Info(), FixedDeltaTime: replay.DefaultFixedDeltaTime, Seed: sim.SeedOf(seed)}
	builder, err := replay.NewBuilder(header)
	if err != nil {
		return nil, err
	}
	// The first error sticks, and makes every later call do nothing.
	add := func(record replay.Record, failure error) {
		if err == nil {
			if err = failure; err == nil {
				err = builder.Add(record)
			}
		}
	}
	err = target.Reset(header.Setup())
	inputs := arena.Autoplay(seed, steps)
	for step := 0; err == nil; step++ {
		checksum, failure := target.Checksum()
		add(replay.Record{Kind: replay.KindChecksum, Step: step, Checksum: checksum}, failure)
		parts, failure := target.(sim.PartReporter).Parts()
		add(replay.Record{Kind: replay.KindParts, Step: step, Parts: parts}, failure)
		if step > 0 && step%keyframeEvery == 0 {
			snapshot, failure := target.(sim.Snapshotter).Snapshot()
			add(replay.Record{Kind: replay.KindSnapshot, Step: step, Data: snapshot}, failure)
		}
		if step == steps {
			add(replay.Record{Kind: replay.KindEnd, Step: step}, nil)
			break
		}
		for ; len(inputs) > 0 && inputs[0].Step == step; inputs = inputs[1:] {
			payload := inputs[0].Payload
			add(replay.Record{Kind: replay.KindInput, Step: step, Data: payload}, target.(sim.InputApplier).ApplyInput(payload))
		}
		if err == nil {
			err = cmp.Or(context.Cause(ctx), target.Step())
		}
	}
	return builder.Recording(), err
}
