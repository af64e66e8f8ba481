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
	seed  = 7
	steps = 1800
	fault = "fma@600"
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
	recorder, err := replay.NewRecorder(nil, target, replay.RecorderOptions{Seed: sim.SeedOf(seed), NoInitialSnapshot: true})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(play(ctx, recorder, steps), recorder.Close()); err != nil {
		return nil, err
	}
	return recorder.Recording()
}

func play(ctx context.Context, recorder *replay.Recorder, steps int) error {
	inputs := arena.Autoplay(seed, steps)
	for step := range steps {
		for ; len(inputs) > 0 && inputs[0].Step == step; inputs = inputs[1:] {
			if err := recorder.ApplyInput(inputs[0].Payload); err != nil {
				return err
			}
		}
		if err := cmp.Or(context.Cause(ctx), recorder.Step()); err != nil {
			return err
		}
	}
	return nil
}
