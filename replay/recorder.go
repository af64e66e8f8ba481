package replay

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/replayd/replayd/sim"
)

// A Recorder runs a target and records the run. The game calls ApplyInput and Step
// on the recorder in place of the target, and the recorder takes checksums, parts
// and keyframes by itself. It writes as a [Writer] does.
//
// If the target fails or panics in a step, the recording includes that step, so a
// replay runs into the same fault. Defer Close to keep it.
//
// A Recorder must be closed. It is not safe for concurrent use.
type Recorder struct {
	writer  *Writer
	target  sim.Target
	can     sim.Capabilities
	options RecorderOptions

	step int
	// hasInput is set once an input of this step has changed the target. From then on
	// its checksum and state are not those of the step.
	hasInput bool
	// unfinished is set during a call to the target, and stays set if a step fails or the
	// call panics. fatalInput is then a copy of the input that it was given, or empty.
	unfinished bool
	fatalInput json.RawMessage
	// rollback, if set, drives the target, and step is its last confirmed one.
	rollback *Rollback
}

// NewRecorder resets a target, unless options.Attach is set, and records its first
// step. With a nil sink the run is only kept in memory, for [Recorder.Recording].
func NewRecorder(sink Sink, target sim.Target, options RecorderOptions) (*Recorder, error) {
	if target == nil {
		return nil, argumentError("a recorder needs a target; without one, use a Writer")
	}
	can := sim.CapabilitiesOf(target)
	options, err := options.settled(can)
	if err != nil {
		return nil, err
	}
	start := StartReset
	if options.Attach {
		start = ""
	}
	header, err := checkedHeader(Header{
		Target: sim.InfoOf(target), FixedDeltaTime: options.FixedDeltaTime, Seed: options.Seed,
		Configuration: options.Configuration, Metadata: options.Metadata, FirstStep: options.FirstStep, Start: start,
	})
	if err != nil {
		return nil, err
	}
	if !options.Attach {
		if err := target.Reset(header.Setup()); err != nil {
			return nil, fmt.Errorf("reset: %w", err)
		}
	}
	var first observation
	if err := first.take(target, header.FirstStep, options.dueFirst()); err != nil {
		return nil, err
	}
	writer, err := NewWriter(sink, header, WriterOptions{KeepSeconds: options.KeepSeconds})
	if err != nil {
		return nil, err
	}
	if err := first.write(writer, header.FirstStep, options.dueFirst()); err != nil {
		_ = writer.Close()
		return nil, err
	}
	return &Recorder{writer: writer, target: target, can: can, options: options, step: header.FirstStep}, nil
}

// CurrentStep returns the step that the recording has reached.
func (r *Recorder) CurrentStep() int { return r.step }

// ApplyInput gives the target an input of the current step, and records a copy. One
// that is not JSON never reaches the target, and one that the target refuses is not recorded.
func (r *Recorder) ApplyInput(payload json.RawMessage) error {
	if !r.drives() {
		return r.cannotDrive()
	}
	if err := r.writer.bounds.checkInput(r.can, r.step, payload); err != nil {
		return err
	}
	r.hasInput = true
	r.unfinished = true
	r.fatalInput = append(r.fatalInput[:0], payload...)
	err := r.target.(sim.InputApplier).ApplyInput(payload)
	r.unfinished = false
	r.fatalInput = r.fatalInput[:0]
	if err != nil {
		return fmt.Errorf("applying an input of step %d: %w", r.step, err)
	}
	return r.writer.put(Record{Kind: KindInput, Step: r.step, Data: payload})
}

func (b *bounds) checkInput(can sim.Capabilities, step int, payload json.RawMessage) error {
	if !can.Inputs {
		return argumentError("the target takes no inputs")
	}
	return b.checkPayload(step, payload)
}

// Step runs one step of the target, and records what is due at the step it reaches.
func (r *Recorder) Step() error {
	if !r.drives() {
		return r.cannotDrive()
	}
	r.unfinished = true
	if err := r.target.Step(); err != nil {
		return fmt.Errorf("running step %d to %d: %w", r.step, r.step+1, err)
	}
	r.step++
	r.hasInput = false
	r.unfinished = false
	return r.record(r.options.due(r.step))
}

// State records the target's state at the current step. Call it before the step's inputs.
func (r *Recorder) State() error {
	switch {
	case !r.drives():
		return r.cannotDrive()
	case !r.can.State:
		return argumentError("the target does not report its state")
	case r.writer.latest[KindState] == r.step:
		return r.writer.Reach(r.step)
	case r.hasInput:
		return stateError("step %d has had an input, and its state must be taken before that", r.step)
	}
	return r.record(factState)
}

// Frame records that a rendered frame ended at the current step, and the seconds
// it dropped. Without any, every step counts as a frame.
func (r *Recorder) Frame(droppedTime float64) error {
	return r.writer.Frame(max(r.step, r.writer.step), droppedTime)
}

// Mark labels the current step.
func (r *Recorder) Mark(text string) error { return r.writer.Mark(max(r.step, r.writer.step), text) }

// Flush returns once the sink has passed on all that was recorded.
func (r *Recorder) Flush() error { return r.writer.Flush() }

// Recording returns what is kept in memory, as [Writer.Recording] does, with the
// final checksum that Close would add. See RecorderOptions.KeepSeconds. The target may
// call it from its Step, but from none of its other methods.
func (r *Recorder) Recording() (*Recording, error) {
	if !r.writer.closed {
		// This is called when something has gone wrong, and the run is worth more
		// than its last checksum.
		_ = r.finish()
	}
	return r.writer.Recording()
}

// Close records the final checksum, ends the recording and closes the sink, but not
// the file under it. A last step that has had an input keeps only a checksum that was
// taken before it.
func (r *Recorder) Close() error {
	if r.writer.closed {
		return closedError()
	}
	return cmp.Or(r.finish(), r.writer.Close())
}

// finish records what a recording that ends here needs.
func (r *Recorder) finish() error {
	switch {
	case r.rollback != nil:
		return r.rollback.finishRecording()
	case r.unfinished:
		if len(r.fatalInput) > 0 {
			_ = r.writer.Input(r.step, r.fatalInput) // If this fails, so does Reach.
			r.fatalInput = nil
		}
		return r.writer.Reach(r.step + 1)
	case r.hasInput || r.writer.latest[KindChecksum] == r.step:
		return r.writer.Reach(r.step)
	default:
		return r.record(r.options.checksumFacts())
	}
}

func (r *Recorder) record(wanted facts) error {
	var seen observation
	if err := seen.take(r.target, r.step, wanted); err != nil {
		_ = r.writer.Reach(r.step)
		return err
	}
	return seen.write(r.writer, r.step, wanted)
}

func (r *Recorder) drives() bool { return !r.writer.closed && !r.unfinished && r.rollback == nil }

func (r *Recorder) cannotDrive() error {
	switch {
	case r.writer.closed:
		return closedError()
	case r.rollback != nil:
		return stateError("a Rollback runs this recorder's target; give inputs and steps to the Rollback instead")
	default:
		return stateError("the target failed in step %d, so its state is unknown; close the recorder", r.step)
	}
}
