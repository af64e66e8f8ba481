package session

// How a session serves
//
// The game owns its goroutine, so the protocol runs on another, and hands each request
// over. The two never run at the same time. The game takes requests only inside Begin and
// Step, and leaves them when a run needs a step from it.

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// A target is a session as replayd sees it.
type target struct {
	session  *Session
	requests chan func() error
	answers  chan error

	wasReset bool
	setup    sim.Setup
	settings object

	// run is what is left of the run that is under way.
	run    sim.Batch
	result sim.BatchResult
	inputs payloadReader
}

// serve starts to answer replayd, and returns when it asks for a world.
func serve(s *Session) *target {
	t := &target{
		session:  s,
		requests: make(chan func() error),
		answers:  make(chan error),
		inputs:   payloadReader{calls: callCounts{}},
	}
	go func() {
		if err := process.Serve(t); err != nil {
			fmt.Fprintln(os.Stderr, "replayd:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}()
	<-t.requests
	return t
}

// ask has the game's goroutine do some work.
func (t *target) ask(work func() error) error {
	t.requests <- work
	return <-t.answers
}

// pause answers the request that is under way, and then others until one needs a step.
func (t *target) pause() {
	var answer error
	for t.run.Count == 0 {
		t.answers <- answer
		answer = (<-t.requests)()
	}
	t.takeInputs()
}

// fail refuses the request that is under way, and all that follow. It never returns.
func (t *target) fail(err error) {
	for {
		t.answers <- err
		<-t.requests
	}
}

func (t *target) takeInputs() {
	t.inputs.reset()
	for len(t.run.Inputs) > 0 && t.run.Inputs[0].Step == t.session.step {
		members, err := parseObject(t.run.Inputs[0].Payload)
		if err != nil {
			t.fail(fmt.Errorf("an input of step %d: %w", t.session.step, err))
		}
		t.inputs.objects = append(t.inputs.objects, members)
		t.run.Inputs = t.run.Inputs[1:]
	}
}

// endStep adds the step that has just been described to the run.
func (t *target) endStep() {
	if t.run.Checksums {
		t.result.Checksums = append(t.result.Checksums, t.session.checksum)
	}
	if t.run.Parts {
		t.result.Parts = append(t.result.Parts, t.describedParts())
	}
	t.run.Count--
	t.pause()
}

func (t *target) describedParts() sim.Parts {
	parts := sim.Parts{}
	for _, p := range t.session.fields.parts {
		parts[p.name] = p.checksum
	}
	return parts
}

// look has the game describe its state anew, which a load may have changed.
func (t *target) look() error {
	return t.ask(func() error {
		t.session.look()
		return nil
	})
}

func (t *target) Info() sim.Info { return t.session.info() }

func (t *target) Capabilities() sim.Capabilities {
	options := t.session.options
	return sim.Capabilities{
		Inputs:    true,
		State:     true,
		Parts:     true,
		Snapshots: options.Save != nil,
		Draw:      options.Draw != nil,
		SingleRun: true,
	}
}

// Reset lets Open return, and is answered by Begin.
func (t *target) Reset(setup sim.Setup) (err error) {
	if t.wasReset {
		return errors.New("this target can be reset only once: start it again for another run")
	}
	if len(setup.Configuration) > 0 && string(setup.Configuration) != "null" {
		if t.settings, err = parseObject(setup.Configuration); err != nil {
			return fmt.Errorf("the configuration: %w", err)
		}
	}
	t.wasReset = true
	t.setup = setup
	return t.ask(nil)
}

// RunBatch is answered by the Step that ends the run.
func (t *target) RunBatch(batch sim.Batch) (sim.BatchResult, error) {
	if err := batch.Validate(); err != nil {
		return sim.BatchResult{}, err
	}
	t.result = sim.BatchResult{}
	err := t.ask(func() error {
		if batch.From != t.session.step {
			return fmt.Errorf("cannot run from step %d, since the game is at step %d", batch.From, t.session.step)
		}
		t.run = batch
		return nil
	})
	return t.result, err
}

// Step and ApplyInput complete the interfaces. A BatchRunner is never asked for them.
func (t *target) Step() error                      { return errors.ErrUnsupported }
func (t *target) ApplyInput(json.RawMessage) error { return errors.ErrUnsupported }

func (t *target) Checksum() (sim.Checksum, error) {
	err := t.look()
	return t.session.checksum, err
}

func (t *target) Parts() (sim.Parts, error) {
	err := t.look()
	return t.describedParts(), err
}

func (t *target) State() (any, error) {
	if err := t.look(); err != nil {
		return nil, err
	}
	var state tape
	t.session.fields.copyTo(&state)
	return json.RawMessage(new(stateWriter).appendState(nil, state, t.session.fields.names)), nil
}

func (t *target) Snapshot() (saved []byte, err error) {
	err = t.ask(func() (err error) {
		saved, err = t.session.options.Save()
		return err
	})
	return saved, err
}

func (t *target) Restore(step int, saved []byte) error {
	return t.ask(func() error {
		if err := t.session.options.Load(saved); err != nil {
			return err
		}
		t.session.step = step
		t.session.look()
		return nil
	})
}

func (t *target) Draw() (shapes []sim.Shape, err error) {
	err = t.ask(func() error {
		shapes = t.session.options.Draw()
		return nil
	})
	return shapes, err
}
