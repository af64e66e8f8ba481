package host

import (
	"context"
	"math"
)

// A transport is how a player moves by itself.
type transport struct {
	speed        float64
	loop, follow bool
	// stop is set while playing, and done closes once the last play has ended.
	stop    context.CancelFunc
	done    chan struct{}
	failure error
	// changed has a value if playing may have something to do again.
	changed chan struct{}
}

func (t *transport) wake() {
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// Play moves in real time, with a [Moved] event for each move, until the end or
// Pause. At the end it starts again from the first step.
func (p *Player) Play() Status {
	p.mu.Lock()
	if t := &p.transport; t.stop == nil && p.ctx.Err() == nil {
		var ctx context.Context
		ctx, t.stop = context.WithCancel(p.ctx)
		t.done = make(chan struct{})
		t.failure = nil
		go p.play(ctx, t.stop, t.done)
	}
	p.mu.Unlock()
	return p.Status()
}

// Pause returns once the player has stopped moving.
func (p *Player) Pause() Status {
	if done := p.BeginPause(); done != nil {
		<-done
	}
	return p.Status()
}

// BeginPause is Pause that does not wait. No move begins after it. The channel is nil if the player has never played.
func (p *Player) BeginPause() (stopped <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transport.stop != nil {
		p.transport.stop()
	}
	return p.transport.done
}

// SetSpeed scales real time. 0 freezes.
func (p *Player) SetSpeed(speed float64) (Status, error) {
	if speed < 0 || math.IsNaN(speed) || math.IsInf(speed, 0) {
		return Status{}, badRequest("the speed must be 0 or more, not %v", speed)
	}
	return p.setTransport(func(t *transport) { t.speed = speed }), nil
}

// SetLoop makes playing go on from the first step at the end.
func (p *Player) SetLoop(loop bool) Status {
	return p.setTransport(func(t *transport) { t.loop = loop })
}

// SetFollow goes to the last step, now and on every reload.
func (p *Player) SetFollow(ctx context.Context, follow bool) (Status, error) {
	if follow {
		if status, err := p.Step(ctx, math.MaxInt); err != nil {
			return status, err
		}
	}
	return p.setTransport(func(t *transport) { t.follow = follow }), nil
}

// StopAll ends what goes on without a request: playing, following and a debuggee.
func (p *Player) StopAll() {
	p.Pause()
	p.setTransport(func(t *transport) { t.follow = false })
	p.hold(nil)
}

func (p *Player) setTransport(change func(*transport)) Status {
	p.mu.Lock()
	change(&p.transport)
	p.transport.wake()
	p.mu.Unlock()
	return p.Status()
}

func (p *Player) play(ctx context.Context, stop context.CancelFunc, done chan struct{}) {
	defer close(done)
	defer stop()
	err := p.playToEnd(ctx)
	paused := ctx.Err() != nil
	status := p.setTransport(func(t *transport) {
		t.stop = nil
		if !paused {
			t.failure = err
		}
	})
	if !paused {
		p.host.options.Notify(Moved{status})
	}
}
