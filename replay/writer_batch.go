package replay

import (
	"math"
	"sync/atomic"

	"github.com/replayd/replayd/sim"
)

// An entry is a record without pointers, which is cheap to store.
type entry struct {
	step int
	// value is the bits of a dropped time, or a count: of the checksums from this
	// step on, of parts, or of bytes.
	value uint64
	kind  Kind
}

type part struct {
	name     string
	checksum sim.Checksum
}

// A batch is entries, and in the same order the checksums, bytes and parts that they count.
type batch struct {
	entries []entry
	sums    []sim.Checksum
	data    []byte
	parts   []part
}

func (b *batch) records() int { return len(b.entries) + len(b.sums) }

func (b *batch) bytes() int {
	const partSize = 24
	return len(b.data) + partSize*len(b.parts)
}

// addChecksums adds those of consecutive steps.
func (b *batch) addChecksums(first int, sums []sim.Checksum) {
	if len(sums) == 0 {
		return
	}
	b.sums = append(b.sums, sums...)
	if n := len(b.entries); n > 0 {
		if last := &b.entries[n-1]; last.kind == KindChecksum && last.step+int(last.value) == first {
			last.value += uint64(len(sums))
			return
		}
	}
	b.entries = append(b.entries, entry{first, uint64(len(sums)), KindChecksum})
}

// replayInto passes on each record, and checksums by the run. All that it passes is reused.
func (b *batch) replayInto(add func(*Record), addChecksums func(first int, sums []sim.Checksum), record *Record, scratch sim.Parts) {
	sums, data, parts := b.sums, b.data, b.parts
	for _, e := range b.entries {
		*record = Record{Kind: e.kind, Step: e.step}
		switch e.kind {
		case KindChecksum:
			addChecksums(e.step, sums[:e.value])
			sums = sums[e.value:]
			continue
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

// laneSize is small enough for a lane to stay in the nearest cache.
const laneSize = 512

// A lane is the checksums of consecutive steps, on their way to a batch. The game
// alone adds to it, without a lock: it stores a checksum and then the length.
type lane struct {
	sums   [laneSize]sim.Checksum
	length atomic.Uint32
	// The queue's lock guards these.
	first int
	moved uint32
}

// add takes the checksum of the next step, if there is room.
func (l *lane) add(checksum sim.Checksum) bool {
	n := l.length.Load()
	if n >= laneSize {
		return false
	}
	l.sums[n] = checksum
	l.length.Store(n + 1)
	return true
}

func (l *lane) moveTo(b *batch) {
	length := l.length.Load()
	b.addChecksums(l.first+int(l.moved), l.sums[l.moved:length])
	l.moved = length
}

// restart is for the game alone, after moveTo.
func (l *lane) restart(first int) {
	l.first, l.moved = first, 0
	l.length.Store(0)
}
