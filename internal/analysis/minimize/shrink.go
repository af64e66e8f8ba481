package minimize

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/base/progress"
)

// shrink goes on until neither an input nor an idle step can go. The last pass
// is always one over single inputs that changed nothing.
func (s *search) shrink(ctx context.Context) error {
	for {
		if err := s.dropInputs(ctx); err != nil {
			return err
		}
		before := s.best.last
		if err := s.squeeze(ctx); err != nil || s.best.last == before {
			return err
		}
	}
}

// dropInputs is delta debugging: it leaves out stretches of inputs, of half the
// length in each pass, and then single ones for as long as any can go.
func (s *search) dropInputs(ctx context.Context) error {
	for size := len(s.best.inputs); size > 0; {
		before := len(s.best.inputs)
		activity := fmt.Sprintf("leaving out %d at a time", size)
		err := s.sweep(ctx, activity, func(from int, yield func(int, script) bool) {
			for i := from; i < len(s.best.inputs); i += size {
				if !yield(i, s.best.without(i, size)) {
					return
				}
			}
		})
		if err != nil || size == 1 && len(s.best.inputs) == before {
			return err
		}
		size = (min(size, len(s.best.inputs)) + 1) / 2
	}
	return nil
}

// squeeze takes out the idle steps before each input: all at once, or else
// stretch by stretch, and of each as much as the failure allows.
func (s *search) squeeze(ctx context.Context) error {
	first := s.Recording.FirstStep()
	return s.sweep(ctx, "taking out idle steps", func(from int, yield func(int, script) bool) {
		packed := s.best.packed(first)
		if from == 0 && packed.last < s.best.last && !yield(0, packed) {
			return
		}
		for i := from; i < len(s.best.inputs); i++ {
			for steps := s.best.idleBefore(i, first); steps > 0; steps /= 2 {
				if !yield(i, s.best.squeezed(i, steps)) {
					return
				}
			}
		}
	})
}

// An edits function yields scripts that are smaller than the best, each with the
// index of the input at which it differs, starting at the index from.
type edits func(from int, yield func(int, script) bool)

// sweep goes once through the inputs, and keeps each edit that keeps the failure.
func (s *search) sweep(ctx context.Context, activity string, smaller edits) error {
	for from := 0; ; {
		found, err := s.first(ctx, activity, func(yield func(int, script) bool) { smaller(from, yield) })
		if found == nil {
			return err
		}
		s.best, from = found.result, found.index
	}
}

// An attempt is one candidate that is being tried, or has been.
type attempt struct {
	index int
	key   scriptKey
	done  chan struct{} // closed once the fields below are set

	result *confirmed
	err    error
}

// first returns the first candidate that shows the failure, or nil. Later ones
// run ahead on the other cores, but the answer is that of trying them in order,
// so the result is the same on any machine.
func (s *search) first(ctx context.Context, activity string, candidates iter.Seq2[int, script]) (*attempt, error) {
	next, stop := iter.Pull2(candidates)
	defer stop()
	ahead, cancel := context.WithCancel(progress.Muted(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	activity = fmt.Sprintf("%d steps left; %s, at input", s.best.last-s.Recording.FirstStep(), activity)
	var queue []*attempt
	for {
		for len(queue) < s.Target.Parallel(runtime.GOMAXPROCS(0)) {
			index, candidate, more := next()
			if !more {
				break
			}
			a := &attempt{index: index, key: candidate.key(), done: make(chan struct{})}
			if s.failed[a.key] {
				continue
			}
			queue = append(queue, a)
			running.Go(func() {
				defer close(a.done)
				defer panics.Catch(&a.err)
				a.result, a.err = s.test(ahead, candidate)
			})
		}
		if len(queue) == 0 {
			return nil, context.Cause(ctx)
		}
		a := queue[0]
		progress.Report(ctx, activity, a.index, len(s.best.inputs))
		<-a.done
		if a.err != nil {
			return nil, a.err
		}
		if a.result != nil {
			return a, nil
		}
		s.failed[a.key] = true
		queue = queue[1:]
	}
}
