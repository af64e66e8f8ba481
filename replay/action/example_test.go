package action_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/action"
	"github.com/replayd/replayd/sim"
)

// runner is a game that reads its input from an action.State.
type runner struct {
	actions action.State
	x       float64
	jumps   int
}

func (*runner) Info() sim.Info          { return sim.Info{Name: "runner", Version: "1"} }
func (r *runner) Reset(sim.Setup) error { *r = runner{}; return nil }

func (r *runner) ApplyInput(payload json.RawMessage) error { return r.actions.ApplyInput(payload) }

func (r *runner) Step() error {
	r.x += r.actions.Value("move")
	if r.actions.JustPressed("jump") {
		r.jumps++
	}
	r.actions.EndStep()
	return nil
}

func (r *runner) Checksum() (sim.Checksum, error) {
	var h sim.Hasher
	r.actions.Hash(&h)
	h.Float64(r.x)
	h.Int(r.jumps)
	return h.Sum(), nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	// Record three steps of live input.
	game := new(runner)
	recorder, err := replay.NewRecorder(nil, game, replay.RecorderOptions{})
	check(err)
	actions, err := action.NewRecorder([]string{"jump"}, []string{"move"})
	check(err)
	for _, device := range []map[string]float64{{"move": 0.5}, {"move": 0.5, "jump": 1}, {"jump": 1}} {
		payloads, err := actions.Poll(func(name string) float64 { return device[name] })
		check(err)
		for _, payload := range payloads {
			fmt.Println(recorder.CurrentStep(), string(payload))
			check(recorder.ApplyInput(payload))
		}
		check(recorder.Step())
	}
	check(recorder.Close())
	recording, err := recorder.Recording()
	check(err)

	// Play them in a new game's own loop.
	again, player := new(runner), action.NewPlayer(recording)
	for !player.Done() {
		for _, payload := range player.Next() {
			check(again.ApplyInput(payload))
		}
		check(again.Step())
	}
	fmt.Println(game.x, game.jumps, "and again", again.x, again.jumps)
	// Output:
	// 0 {"kind":"axis","action":"move","value":0.5}
	// 1 {"kind":"press","action":"jump"}
	// 2 {"kind":"axis","action":"move","value":0}
	// 1 1 and again 1 1
}
