package replay

import (
	"iter"
)

// Records returns the recording as the stream that would build it again,
// ordered by step and then by kind. If a snapshot or state cannot be read, that
// error is the last item.
func (r *Recording) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		streams := r.streams()
		for {
			var earliest *stream
			for _, s := range streams {
				if s.next < s.length && (earliest == nil || s.step(s.next) < earliest.step(earliest.next)) {
					earliest = s
				}
			}
			if earliest == nil {
				return
			}
			record := Record{Kind: earliest.kind, Step: earliest.step(earliest.next)}
			err := earliest.fill(earliest.next, &record)
			earliest.next++
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// A stream is the records of one kind, by index.
type stream struct {
	kind   Kind
	length int
	step   func(i int) int
	fill   func(i int, record *Record) error
	next   int
}

func (r *Recording) streams() []*stream {
	partSteps := r.checksums.partSteps()
	count := func(present bool) int {
		if present {
			return 1
		}
		return 0
	}
	return []*stream{
		{kind: KindChecksum, length: r.checksums.Len(),
			step: func(i int) int { step, _ := r.checksums.Entry(i); return step },
			fill: func(i int, to *Record) error { _, to.Checksum = r.checksums.Entry(i); return nil }},
		{kind: KindParts, length: len(partSteps),
			step: func(i int) int { return partSteps[i] },
			fill: func(_ int, to *Record) error { to.Parts = r.checksums.PartsAt(to.Step); return nil }},
		{kind: KindSnapshot, length: count(r.initial != nil),
			step: func(int) int { return r.FirstStep() },
			fill: func(_ int, to *Record) (err error) { to.Data, err = r.InitialSnapshot(); return err }},
		{kind: KindSnapshot, length: len(r.keyframeSteps),
			step: func(i int) int { return r.keyframeSteps[i] },
			fill: func(_ int, to *Record) (err error) { to.Data, err = r.Keyframe(to.Step); return err }},
		{kind: KindState, length: len(r.stateSteps),
			step: func(i int) int { return r.stateSteps[i] },
			fill: func(_ int, to *Record) (err error) { to.Data, err = r.State(to.Step); return err }},
		{kind: KindFrame, length: len(r.frames),
			step: func(i int) int { return r.frames[i].End },
			fill: func(i int, to *Record) error { to.DroppedTime = r.frames[i].DroppedTime; return nil }},
		{kind: KindMark, length: len(r.marks),
			step: func(i int) int { return r.marks[i].Step },
			fill: func(i int, to *Record) error { to.Text = r.marks[i].Text; return nil }},
		{kind: KindInput, length: len(r.inputs),
			step: func(i int) int { return r.inputs[i].Step },
			fill: func(i int, to *Record) error { to.Data = r.inputs[i].Payload; return nil }},
		{kind: KindEnd, length: count(r.ended),
			step: func(int) int { return r.lastStep },
			fill: func(int, *Record) error { return nil }},
	}
}
