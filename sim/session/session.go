// Package session connects a game that keeps its own loop. The same build records
// when a person plays, and serves as a target when replayd starts it.
//
// docs/session.md is the manual, and docs/session-rules.md specifies what all SDKs share.
package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/replayd/replayd/internal/base/points"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// A Session is one match. Make all its calls from one goroutine. None of them fails:
// after a failed write or a wrong call, the recording stops and the game plays on.
type Session struct {
	name     string
	options  Options
	describe func(*Fields)
	fields   *Fields

	// One of these is set.
	recorder *recorder
	target   *target

	begun, stopped, closed bool
	step                   int
	checksum               sim.Checksum
}

var isServing atomic.Bool

// Open makes a session. describe names everything that later steps depend on, and must change nothing.
// Under replayd, Open returns once a run is wanted, and from then on the game's prints go to stderr.
func Open(name string, describe func(*Fields), options Options) *Session {
	s := &Session{name: name, options: options.withDefaults(), describe: describe, fields: newFields()}
	if isServing.Load() {
		// Only the first session is replayed, and a replay writes no file.
		s.closed = true
		return s
	}
	if os.Getenv(process.TargetVariable) == "1" {
		isServing.Store(true)
		_ = os.Unsetenv(process.TargetVariable) // It is set, so its name is valid.
		s.target = serve(s)
	} else {
		s.recorder = newRecorder(s.options, s.fields)
	}
	s.check(s.options.validate())
	return s
}

// Replaying reports whether replayd runs the game, which then needs no menus, waiting, sound or network.
func (s *Session) Replaying() bool { return s.target != nil }

// CurrentStep returns the step that the game is at.
func (s *Session) CurrentStep() int { return s.step }

// Checksum returns the checksum that the last Step or Begin took.
func (s *Session) Checksum() sim.Checksum { return s.checksum }

// Seed records a seed and returns it. Under replayd it returns the recorded one, or 0.
func (s *Session) Seed(seed uint64) uint64 {
	switch {
	case s.closed:
	case s.begun:
		s.check(errors.New("Seed was called after Begin; call it before the world is made"))
	case s.Replaying():
		recorded, err := s.target.setup.Seed.Uint64()
		s.check(err)
		return recorded
	case s.recorder.seed != "":
		s.check(errors.New("Seed was called twice; a recording has one seed, so pass any other as an input"))
	default:
		s.recorder.seed = sim.SeedOf(seed)
	}
	return seed
}

// Begin says that the world is ready, and is at step 0.
func (s *Session) Begin() {
	if s.closed {
		return
	}
	if s.begun {
		s.check(errors.New("Begin was called twice; open a new session for each match"))
		return
	}
	s.begun = true
	s.look()
	if s.Replaying() {
		s.target.pause()
	} else if s.isRecording() {
		s.check(s.recorder.begin(s.info()))
	}
}

// Step says that a step has ended. Under replayd it returns once another
// step is wanted, and ends the process when none is.
func (s *Session) Step() {
	if !s.mayCall("Step") {
		return
	}
	s.step++
	s.look()
	if s.Replaying() {
		s.target.endStep()
	} else if s.isRecording() {
		s.check(s.recorder.endStep(s.step))
	}
}

// Rewind says that the game is back at an earlier step, and will run the later ones again.
func (s *Session) Rewind(step int) {
	switch {
	case !s.mayCall("Rewind"):
		return
	case s.Replaying():
		s.check(errors.New("Rewind was called in a replay; while Replaying, run the game with no network"))
	case !s.options.Rollback:
		s.check(errors.New("Rewind needs the Rollback option"))
	case step > s.step:
		s.check(fmt.Errorf("cannot rewind from step %d to step %d, which is later", s.step, step))
	case s.isRecording():
		s.check(s.recorder.rewind(step))
	}
	s.step = step
}

// Confirm says that every player's inputs before a step have arrived.
func (s *Session) Confirm(step int) {
	if s.isRecording() {
		s.recorder.confirm(step)
	}
}

// Mark labels the last step that has been written.
func (s *Session) Mark(text string) {
	if s.mayCall("Mark") && s.isRecording() {
		s.check(s.recorder.mark(text))
	}
}

// Desync adds the states of the last seconds to the recording. Call it on every peer. Only the first call counts.
func (s *Session) Desync() {
	if s.mayCall("Desync") && s.isRecording() {
		s.check(s.recorder.desync())
	}
}

// Close ends the recording at the last confirmed step.
func (s *Session) Close() {
	if s.Replaying() {
		// A deferred Close must not report a panic as the game's end.
		if cause := recover(); cause != nil {
			panic(cause)
		}
		s.check(fmt.Errorf("the game ended at step %d, but the replay has more steps; check what ends its loop",
			s.step))
	}
	if s.isRecording() && s.begun {
		s.check(s.recorder.end())
	}
	if s.isRecording() {
		s.recorder.release()
	}
	s.closed = true
}

func (s *Session) info() sim.Info {
	return sim.Info{Name: s.name, Version: s.options.Version, Build: cmp.Or(s.options.Build, sim.ExecutableBuild())}
}

// look has the game describe its state.
func (s *Session) look() {
	points.Pause()
	mistake := s.fields.gather(s.describe)
	points.Resume()
	s.check(mistake)
	s.checksum = s.fields.checksum
}

func (s *Session) isRecording() bool { return s.recorder != nil && !s.stopped && !s.closed }

// mayCall reports whether the session is between Begin and Close.
func (s *Session) mayCall(call string) bool {
	if !s.begun && !s.closed {
		s.check(fmt.Errorf("%s was called before Begin; call Begin once the world is ready", call))
	}
	return s.begun && !s.closed
}

// check stops the recording at the first error. Under replayd it does not return from one.
func (s *Session) check(err error) {
	if err == nil || s.stopped {
		return
	}
	if s.Replaying() {
		s.target.fail(err)
	}
	s.stopped = true
	s.recorder.release()
	s.options.OnError(err)
}
