// Bounce is a small game. With "record FILE" it plays ten seconds and records
// them, and with no arguments it is a replayd target.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"log"
	"os"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/jsonl"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

func main() {
	err := errors.New("usage: bounce [record FILE]")
	if len(os.Args) == 1 {
		err = process.Serve(&Game{})
	} else if len(os.Args) == 3 && os.Args[1] == "record" {
		err = record(os.Args[2])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func record(path string) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	recorder, err := replay.NewRecorder(jsonl.NewSink(file), &Game{}, replay.RecorderOptions{Seed: sim.SeedOf(7)})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, recorder.Close()) }()

	// The game's loop. Inputs and steps go through the recorder.
	kicks := []string{`{"kick":[1.5,4]}`, `{"kick":[-1.6,2.7]}`}
	for step := range 600 {
		if step%50 == 25 {
			if err := recorder.ApplyInput(json.RawMessage(kicks[step/50%2])); err != nil {
				return err
			}
		}
		if err := recorder.Step(); err != nil {
			return err
		}
	}
	return nil
}
