package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replayd/replayd/sim"
)

const defaultMaxSubSteps = 5

// PlayerOptions tune a [Player]. The zero value is the usual choice.
type PlayerOptions struct {
	// MaxSubSteps is the most steps that one call of Advance runs; 0 means 5.
	MaxSubSteps int
	// IgnoreVersion accepts a target whose version is not the recording's.
	IgnoreVersion bool
	// Hook, if set, runs after every step. It may look at the target and the
	// player, and pause the player, but not move it.
	Hook func(StepEvent)
	// HookChecksums gives the hook each step's checksum.
	HookChecksums bool
}

// A StepEvent tells a hook of a step that has run.
type StepEvent struct {
	// Step is the step that the target is now at.
	Step int
	// Seeking marks a step that a seek runs on its way.
	Seeking bool
	// Checksum is set only if HasChecksum is.
	Checksum    sim.Checksum
	HasChecksum bool
}

// A Player plays one recording on one target. With no hook, a step allocates
// nothing and hashes nothing, and every move is one call to a [sim.BatchRunner].
//
// After an error from the target, its state is unknown, and the player will not
// move until Load or Seek succeeds. A Player is not safe for concurrent use.
type Player struct {
	recording *Recording
	target    sim.Target
	options   PlayerOptions
	// snapshotter is nil if the target has no snapshots.
	snapshotter sim.Snapshotter

	phase phase
	step  int
	// nextInput indexes the first input at or after step.
	nextInput int

	playing                         bool
	speed, accumulator, droppedTime float64
}

// A phase says whether a player can move.
type phase uint8

const (
	unloaded phase = iota
	ready
	inHook
	failed
)

// NewPlayer checks that a target can play a recording, as [Recording.Check]
// does, and leaves the target untouched. The player is paused, at speed 1.
func NewPlayer(recording *Recording, target sim.Target, options PlayerOptions) (*Player, error) {
	switch {
	case recording == nil || target == nil:
		return nil, argumentError("a player needs a recording and a target")
	case recording.header.FixedDeltaTime <= 0:
		return nil, argumentError("the recording is a zero value; read one from a file, or make one with a Builder")
	case options.MaxSubSteps < 0:
		return nil, argumentError("MaxSubSteps must not be negative, but is %d", options.MaxSubSteps)
	}
	info, can := target.Info(), sim.CapabilitiesOf(target)
	if options.IgnoreVersion {
		info.Version = recording.header.Target.Version
	}
	if err := recording.Check(info, can); err != nil {
		return nil, err
	}
	options.MaxSubSteps = cmp.Or(options.MaxSubSteps, defaultMaxSubSteps)
	p := &Player{recording: recording, target: target, options: options, step: recording.FirstStep(), speed: 1}
	if can.Snapshots {
		p.snapshotter = target.(sim.Snapshotter)
	}
	return p, nil
}

// Load puts the target at the first step, and clears the accumulator and the
// dropped time. It keeps the speed and whether the player is playing. Call it
// before any move, and again to restart.
func (p *Player) Load() error {
	if p.phase == inHook {
		return p.notReady()
	}
	if err := p.start(); err != nil {
		return err
	}
	p.accumulator, p.droppedTime = 0, 0
	return nil
}

// Step applies the current step's inputs and runs one step. At the end it does
// nothing and returns false.
func (p *Player) Step() (bool, error) {
	switch {
	case p.phase != ready:
		return false, p.notReady()
	case p.atEnd():
		return false, nil
	}
	steps, err := p.runTo(p.step+1, false)
	return steps == 1, err
}

// AdvanceFrame runs to the next end of a frame, and returns how many steps that
// took: 0 only at the end of the recording.
func (p *Player) AdvanceFrame() (int, error) {
	switch {
	case p.phase != ready:
		return 0, p.notReady()
	case p.atEnd():
		return 0, nil
	}
	return p.runTo(p.recording.Frame(p.recording.FramesCompleted(p.step)).End, false)
}

// AdvanceToFrame runs to the end of a frame, counted from 0, and returns how many
// steps that took. A frame that ended before the current step is an error.
func (p *Player) AdvanceToFrame(frame int) (int, error) {
	if p.phase != ready {
		return 0, p.notReady()
	}
	if count := p.recording.FrameCount(); frame < 0 || frame >= count {
		return 0, argumentError("there is no frame %d; the recording has %d, counted from 0", frame, count)
	}
	end := p.recording.Frame(frame).End
	if end < p.step {
		return 0, argumentError("frame %d ended at step %d, and the player is at step %d; seek to go back",
			frame, end, p.step)
	}
	return p.runTo(end, false)
}

// Seek restores the nearest keyframe at or before a step, even to go forward,
// runs the rest, and returns how many steps that took. With no such keyframe, or
// a target that cannot restore, it starts again from the first step. It clears
// the accumulator.
//
// Seek trusts the keyframe. If a target's snapshots leave something out, it can
// land on another state than stepping there would.
func (p *Player) Seek(step int) (int, error) {
	if p.phase != ready && p.phase != failed {
		return 0, p.notReady()
	}
	if r := p.recording; step < r.FirstStep() || step > r.LastStep() {
		return 0, argumentError("step %d is outside the recording, which has steps %d to %d",
			step, r.FirstStep(), r.LastStep())
	}
	if err := p.rewindFor(step); err != nil {
		return 0, err
	}
	p.accumulator = 0
	return p.runTo(step, true)
}

// Verify reports whether the target has the recording's final checksum. It is an
// error anywhere but at the end, and if the recording has no checksum there.
func (p *Player) Verify() (bool, error) {
	want, recorded := p.recording.checksums.At(p.step)
	switch {
	case !p.loaded():
		return false, p.notReady()
	case !p.atEnd():
		return false, stateError("the player is at step %d, and can verify only at the end, step %d",
			p.step, p.recording.lastStep)
	case !recorded:
		return false, stateError("the recording has no checksum of its last step, %d", p.step)
	}
	got, err := p.target.Checksum()
	if err != nil {
		return false, p.fail(fmt.Errorf("checksum of step %d: %w", p.step, err))
	}
	return got == want, nil
}

func (p *Player) atEnd() bool  { return p.step >= p.recording.lastStep }
func (p *Player) loaded() bool { return p.phase == ready || p.phase == inHook }

func (p *Player) notReady() error {
	switch p.phase {
	case unloaded:
		return stateError("the player is not loaded; call Load first")
	case inHook:
		return stateError("a hook must not move the player")
	default:
		return stateError("the target failed, so its state is unknown; call Load or Seek")
	}
}

func (p *Player) fail(err error) error {
	p.phase = failed
	return err
}

// rewindFor puts the target at the best place from which to run to a step.
func (p *Player) rewindFor(step int) error {
	keyframes := p.recording.KeyframeSteps()
	after, _ := slices.BinarySearch(keyframes, step+1)
	if after == 0 || p.snapshotter == nil {
		return p.start()
	}
	from := keyframes[after-1]
	data, err := p.recording.Keyframe(from)
	if err != nil {
		return err
	}
	if p.phase == failed { // It may never have had the Reset that Restore relies on.
		if err := p.target.Reset(p.recording.header.Setup()); err != nil {
			return fmt.Errorf("reset: %w", err)
		}
	}
	if err := p.snapshotter.Restore(from, data); err != nil {
		return p.fail(fmt.Errorf("restoring the keyframe of step %d: %w", from, err))
	}
	p.placeAt(from)
	return nil
}

func (p *Player) start() error {
	if err := p.recording.Start(p.target); err != nil {
		return p.fail(err)
	}
	p.placeAt(p.recording.FirstStep())
	return nil
}

func (p *Player) placeAt(step int) {
	p.phase = ready
	p.step = step
	p.nextInput = len(p.recording.InputsBetween(0, step))
}
