package host

// How a player plays
//
// At each tick it works out how many steps real time asks for, and makes one move. A move is kept
// short, by going by how long the last one took. So on a target that cannot keep up, playing slows
// down, the steps are still shown as they come, and a pause has at most one short move to wait for.

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay"
)

const (
	// tick is one frame of a common display.
	tick = time.Second / 60
	// longestCatchUp drops time when the target cannot keep up, so that playing does not fall ever further behind.
	longestCatchUp = 5 * tick
	// longestMove is how long a move of more than one step should take.
	longestMove = 2 * tick
	// shortestPauseWait is how long a pause waits at least for a move to end by itself.
	shortestPauseWait = 250 * time.Millisecond
)

// A pace is what the last move has shown of a target's speed.
type pace struct {
	// mostSteps should fit into longestMove.
	mostSteps int
	took      time.Duration
}

// after returns the pace after a move.
func (p pace) after(steps int, took time.Duration) pace {
	return pace{mostSteps: runs.StepsThatFit(longestMove, steps, took, p.mostSteps), took: took}
}

// playToEnd returns early when ctx ends, which is a pause.
func (p *Player) playToEnd(ctx context.Context) (err error) {
	defer panics.Catch(&err)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	status := p.Status()
	rewind := status.Step == status.LastStep && !status.Follow
	speed := pace{mostSteps: 1}
	for accumulator, last := 0.0, time.Now(); ; {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
		if ctx.Err() != nil {
			return nil
		}
		status, now := p.Status(), time.Now()
		if status.Step == status.LastStep && !status.Follow {
			rewind = rewind || status.Loop
			if !rewind || status.Steps == 0 {
				return nil
			}
		}
		if status.Speed == 0 || status.Follow && status.Step == status.LastStep {
			// Time moves nothing, so no tick is waited for.
			select {
			case <-ctx.Done():
			case <-p.transport.changed:
			}
			last = time.Now()
			continue
		}
		fixedDeltaTime := p.current().file.Recording.Header().FixedDeltaTime
		accumulator += min(now.Sub(last), longestCatchUp).Seconds() * status.Speed
		steps := int(min(math.Floor(accumulator/fixedDeltaTime), float64(speed.mostSteps)))
		accumulator = math.Mod(accumulator, fixedDeltaTime)
		last = now
		if steps < 1 {
			continue
		}
		moved, took, err := p.playMove(ctx, steps, rewind, max(2*speed.took, shortestPauseWait))
		if err != nil && !errors.Is(err, ErrModified) {
			return err
		}
		speed = speed.after(steps, took)
		rewind = false
		if moved.Step != status.Step {
			p.host.options.Notify(Moved{moved})
		}
	}
}

// playMove makes one move, and says how long the target took. Cancelling a move may end the
// playhead's process, and a new one is slow to get back there. So after a pause it gets time to finish.
func (p *Player) playMove(
	playing context.Context, steps int, rewind bool, pauseWait time.Duration,
) (_ Status, took time.Duration, _ error) {
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	defer context.AfterFunc(playing, func() { time.AfterFunc(pauseWait, cancel) })()
	began := time.Now()
	status, err := p.move(ctx, false, func(recording *replay.Recording, from int) int {
		// Until now it has waited for reads of the playhead.
		began = time.Now()
		switch {
		case playing.Err() != nil:
			cancel()
			return from
		case rewind && from == recording.LastStep():
			return recording.FirstStep()
		}
		return clampStep(recording, from+steps)
	})
	return status, time.Since(began), err
}
