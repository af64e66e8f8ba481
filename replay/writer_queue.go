package replay

import (
	"fmt"
	"sync"
	"time"

	"github.com/replayd/replayd/internal/base/limits"
)

const (
	// flushInterval keeps what a killed game loses under a second. A shorter one
	// would cost the binary format more in chunk headers.
	flushInterval = 800 * time.Millisecond

	// A batch this large is taken without waiting for the next flush.
	wakeRecords, wakeBytes = 4 << 10, 1 << 20
	// A batch this large makes the game wait for the sink.
	fullRecords, fullBytes = 16 << 10, 8 << 20
)

// A queue takes records from the game and gives them to the sink and the memory
// on a goroutine of its own. The game fills one batch while that empties the other.
type queue struct {
	mu      sync.Mutex // guards filling and err
	emptied sync.Cond
	filling batch
	err     error // the first failure of the sink

	wake     chan struct{}
	requests chan func()
	stopped  chan struct{}

	// These belong to the goroutine until it has stopped.
	sink      Sink // nil if there is none, or it has failed
	memory    memory
	spare     batch
	unflushed bool
}

func startQueue(sink Sink, memory memory) *queue {
	q := &queue{
		sink:     sink,
		memory:   memory,
		filling:  batch{records: make([]Record, 0, fullRecords)},
		spare:    batch{records: make([]Record, 0, fullRecords)},
		wake:     make(chan struct{}, 1),
		requests: make(chan func()),
		stopped:  make(chan struct{}),
	}
	q.emptied.L = &q.mu
	go q.run()
	return q
}

// put copies a record into the batch, once there is room.
func (q *queue) put(record Record) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := &q.filling
	for len(b.records) >= fullRecords || b.bytes >= fullBytes {
		q.emptied.Wait()
	}
	if q.err != nil {
		return q.err
	}
	b.add(record)
	if len(b.records) >= wakeRecords || b.bytes >= wakeBytes {
		select {
		case q.wake <- struct{}{}:
		default:
		}
	}
	return nil
}

func (q *queue) failure() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.err
}

// after runs a function on the goroutine, once all that was put has been passed on.
func (q *queue) after(request func()) {
	done := make(chan struct{})
	q.requests <- func() { request(); close(done) }
	<-done
}

// stop passes on what is left, closes the sink, and ends the goroutine.
func (q *queue) stop() error {
	close(q.requests)
	<-q.stopped
	return q.failure()
}

func (q *queue) run() {
	defer close(q.stopped)
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	for {
		select {
		case <-q.wake:
			q.drain()
		case <-ticker.C:
			q.drain()
			q.flush()
		case request, open := <-q.requests:
			q.drain()
			if !open {
				q.close()
				return
			}
			request()
		}
	}
}

func (q *queue) drain() {
	q.mu.Lock()
	q.filling, q.spare = q.spare, q.filling
	q.mu.Unlock()
	q.emptied.Broadcast()

	q.spare.drain(q.pass)
}

func (q *queue) pass(record Record) {
	if q.memory != nil {
		q.memory.add(record)
	}
	if q.sink != nil {
		q.unflushed = true
		q.check(q.sink.Add(record))
	}
}

func (q *queue) flush() {
	if q.sink != nil && q.unflushed {
		q.unflushed = false
		q.check(q.sink.Flush())
	}
}

func (q *queue) close() {
	if q.sink != nil {
		if err := q.sink.Close(); limits.IsRefusal(err) {
			q.fail(fmt.Errorf("the recording was written in full, but a reader will refuse it: %w", err))
		} else {
			q.check(err)
		}
	}
}

// check gives up a sink that has failed: anything written after a gap would turn
// a file that is cut off into one that is damaged.
func (q *queue) check(err error) {
	if err != nil {
		q.fail(writeError(err))
	}
}

func (q *queue) fail(err error) {
	q.sink = nil
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = err
}
