package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// TimeState is a [Scheduler]'s clocks. Every time is in seconds.
type TimeState struct {
	// RealTime is the sum of the elapsed times, unscaled.
	RealTime float64 `json:"realTime"`
	// RenderTime is the sum of DeltaTime.
	RenderTime float64 `json:"renderTime"`
	// SimulationTime grows by FixedDeltaTime with each step.
	SimulationTime float64 `json:"simulationTime"`
	// DeltaTime is UnscaledDeltaTime times TimeScale, or 0 while paused.
	DeltaTime float64 `json:"deltaTime"`
	// UnscaledDeltaTime is the last elapsed time.
	UnscaledDeltaTime float64 `json:"unscaledDeltaTime"`
	FixedDeltaTime    float64 `json:"fixedDeltaTime"`
	TimeScale         float64 `json:"timeScale"`
	Paused            bool    `json:"paused"`
	// InterpolationAlpha is the fraction of a step left over, from 0 to 1. It is for
	// drawing; a simulation that reads it is no longer deterministic.
	InterpolationAlpha float64 `json:"interpolationAlpha"`
	// Frame and SimulationStep count the frames and the steps that have finished.
	Frame          int `json:"frame"`
	SimulationStep int `json:"simulationStep"`
	// DroppedTime is all that the limit on sub-steps has discarded.
	DroppedTime float64 `json:"droppedTime"`
}

// SchedulerOptions tune a [Scheduler]. The zero value is the usual choice.
type SchedulerOptions struct {
	// FixedDeltaTime is the length of a step in seconds; 0 means 1/60.
	FixedDeltaTime float64
	// MaxSubSteps is the most steps that one frame runs; 0 means 5.
	MaxSubSteps int
}

// A FrameResult says what one call of [Scheduler.Advance] did.
type FrameResult struct {
	Steps int
	// DroppedTime is the seconds that this frame discarded.
	DroppedTime float64
}

// A Scheduler turns frames of any length into fixed steps. It reads no clock, and is
// not safe for concurrent use.
type Scheduler struct {
	time        TimeState
	accumulator float64
	maxSubSteps int
	advancing   bool
}

// NewScheduler returns a scheduler that is running, at a time scale of 1.
func NewScheduler(options SchedulerOptions) (*Scheduler, error) {
	if err := checkAmount("fixed step", options.FixedDeltaTime); err != nil {
		return nil, err
	}
	if options.MaxSubSteps < 0 {
		return nil, fmt.Errorf("MaxSubSteps must not be negative, but is %d", options.MaxSubSteps)
	}
	return &Scheduler{
		time:        TimeState{FixedDeltaTime: cmp.Or(options.FixedDeltaTime, 1.0/60), TimeScale: 1},
		maxSubSteps: cmp.Or(options.MaxSubSteps, 5),
	}, nil
}

// Time returns a copy of the clocks. Within a step, that step is not yet counted.
func (s *Scheduler) Time() TimeState { return s.time }

// SetPaused stops or resumes the flow of time into steps. The time scale is kept, and
// so is the time gathered so far: if that is a whole step, the next frame still runs it.
func (s *Scheduler) SetPaused(paused bool) { s.time.Paused = paused }

// SetTimeScale sets the factor on elapsed time; 0 freezes. The length of a step never changes.
func (s *Scheduler) SetTimeScale(scale float64) error {
	if err := checkAmount("time scale", scale); err != nil {
		return err
	}
	s.time.TimeScale = scale
	return nil
}

// Advance runs one frame. The elapsed seconds, times the time scale, are gathered, and
// step is called for each whole step in them, up to MaxSubSteps. If more than one step's
// time is then left, the excess is dropped and counted.
//
// An error from step ends the frame early and is returned as it is. That step does not
// count, and the next frame tries it again.
func (s *Scheduler) Advance(elapsed float64, step func() error) (FrameResult, error) {
	if err := s.gather(elapsed); err != nil {
		return FrameResult{}, err
	}
	s.advancing = true
	defer func() { s.advancing = false }()

	var frame FrameResult
	var err error
	t, dt := &s.time, s.time.FixedDeltaTime
	for ; s.accumulator >= dt && frame.Steps < s.maxSubSteps; frame.Steps++ {
		if err = step(); err != nil {
			break
		}
		s.accumulator -= dt
		t.SimulationTime += dt
		t.SimulationStep++
	}
	if s.accumulator > dt {
		frame.DroppedTime = s.accumulator - dt
		s.accumulator = dt
		t.DroppedTime += frame.DroppedTime
	}
	t.InterpolationAlpha = s.accumulator / dt
	t.Frame++
	return frame, err
}

func (s *Scheduler) gather(elapsed float64) error {
	if s.advancing {
		return errors.New("the step function called Advance; call it only from the frame loop")
	}
	if err := checkAmount("elapsed time", elapsed); err != nil {
		return err
	}
	t := &s.time
	delta := 0.0
	if !t.Paused {
		// The conversion stops a fused multiply-add, which rounds differently.
		delta = float64(elapsed * t.TimeScale)
	}
	if math.IsInf(t.RenderTime+delta, 0) || math.IsInf(t.RealTime+elapsed, 0) {
		return fmt.Errorf("%v seconds at a time scale of %v is more time than can be counted", elapsed, t.TimeScale)
	}
	t.UnscaledDeltaTime, t.DeltaTime = elapsed, delta
	t.RealTime += elapsed
	t.RenderTime += delta
	s.accumulator += delta
	return nil
}

func checkAmount(what string, amount float64) error {
	if amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return fmt.Errorf("the %s must be finite and not negative, but is %v", what, amount)
	}
	return nil
}
