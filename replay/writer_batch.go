package replay

import (
	"math"
	"sync/atomic"

	"github.com/replayd/replayd/sim"
)

// An entry is a record without pointers, which is cheap to store.
type entry struct {
	step int
	// value is a checksum, the bits of a dropped time, a count of parts, or a
	// count of bytes.
	value uint64
	kind  Kind
}

type part struct {
	name     string
	checksum sim.Checksum
}

// A batch is entries, and in the same order the bytes and parts that they count.
type batch struct {
	entries []entry
	data    []byte
	parts   []part
}

func (b *batch) bytes() int {
	const partSize = 24
	return len(b.data) + partSize*len(b.parts)
}

// replayInto passes on each record. Their Data and Parts are reused.
func (b *batch) replayInto(add func(*Record), record *Record, scratch sim.Parts) {
	data, parts := b.data, b.parts
	for _, e := range b.entries {
		*record = Record{Kind: e.kind, Step: e.step}
		switch e.kind {
		case KindChecksum:
			record.Checksum = sim.Checksum(e.value)
		case KindFrame:
			record.DroppedTime = math.Float64frombits(e.value)
		case KindParts:
			clear(scratch)
			for _, p := range parts[:e.value] {
				scratch[p.name] = p.checksum
			}
			record.Parts, parts = scratch, parts[e.value:]
		case KindMark:
			record.Text, data = string(data[:e.value]), data[e.value:]
		case KindSnapshot, KindState, KindInput:
			record.Data, data = data[:e.value:e.value], data[e.value:]
		}
		add(record)
	}
}

// laneEntries is small enough for a lane to stay in the nearest cache.
const laneEntries = 256

// A lane is entries on their way to a batch. The game alone adds to it, without a
// lock: it stores an entry and then the length. The methods need the queue's lock.
type lane struct {
	entries [laneEntries]entry
	length  atomic.Uint32
	moved   uint32
}

func (l *lane) moveTo(b *batch) {
	length := l.length.Load()
	b.entries, l.moved = append(b.entries, l.entries[l.moved:length]...), length
}

// rewind is for the game alone, after moveTo.
func (l *lane) rewind() {
	l.moved = 0
	l.length.Store(0)
}
