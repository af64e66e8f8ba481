package replay

import "github.com/replayd/replayd/sim"

// The methods here do what many calls of Add would, at the speed that opening
// an hour's recording needs.

// Grow makes room for so many more checksums.
func (b *Builder) Grow(checksums int) {
	b.checksums.whole.sums = roomFor(b.checksums.whole.sums, checksums)
}

// AddChecksums adds the checksums of steps first, first+stride and so on.
// It does not keep the slice.
func (b *Builder) AddChecksums(first, stride int, checksums []sim.Checksum) error {
	return b.addSeries(&b.checksums, first, stride, checksums)
}

// AddPartChecksums is [Builder.AddChecksums] for one part.
func (b *Builder) AddPartChecksums(name string, first, stride int, checksums []sim.Checksum) error {
	part := b.checksums.parts[name]
	if part == nil {
		part = new(TimelineBuilder)
	}
	err := b.addSeries(part, first, stride, checksums)
	if part.whole.Len() > 0 {
		if b.checksums.parts == nil {
			b.checksums.parts = map[string]*TimelineBuilder{}
		}
		b.checksums.parts[name] = part
	}
	if err != nil {
		return argumentError("part %q: %v", name, err)
	}
	return nil
}

func (b *Builder) addSeries(to *TimelineBuilder, first, stride int, sums []sim.Checksum) error {
	if len(sums) == 0 {
		return nil
	}
	if err := b.reach(first, stride, len(sums)); err != nil {
		return err
	}
	for i, sum := range sums {
		if err := to.Add(first+stride*i, sum); err != nil {
			return err
		}
		if t, rest := &to.whole, sums[i+1:]; stride == 1 && t.steps == nil {
			t.sums = append(roomFor(t.sums, len(rest)), rest...)
			break
		}
	}
	return nil
}

// AddFrames adds count frames like the first, each ending stride steps after the last.
func (b *Builder) AddFrames(first Frame, stride, count int) error {
	if count <= 0 {
		return nil
	}
	if err := b.reach(first.End, stride, count); err != nil {
		return err
	}
	if err := b.addFrame(first); err != nil {
		return err
	}
	frames := roomFor(b.recording.frames, count-1)
	for i := 1; i < count; i++ {
		frames = append(frames, Frame{first.End + i*stride, first.DroppedTime})
	}
	b.recording.frames = frames
	return nil
}

// AddStates adds states that are fetched on demand, by their index in steps. It
// does not keep the slice. Load must be safe for concurrent use.
func (b *Builder) AddStates(steps []int, load func(i int) ([]byte, error)) error {
	if len(steps) == 0 {
		return nil
	}
	r, earlier := &b.recording, b.recording.stateSteps
	for i, step := range steps {
		if err := checkRises("state", earlier, step); err != nil {
			return err
		}
		earlier = steps[:i+1]
	}
	if err := b.reach(steps[0], steps[len(steps)-1]-steps[0], 2); err != nil {
		return err
	}
	r.states = push(r.states, stateBatch{start: len(r.stateSteps), load: load})
	r.stateSteps = append(roomFor(r.stateSteps, len(steps)), steps...)
	return nil
}

// reach notes that the run got to count evenly spaced steps.
func (b *Builder) reach(first, stride, count int) error {
	if first < b.recording.FirstStep() || first > maxStep || stride < 0 || stride > 1 && count-1 > (maxStep-first)/stride {
		return argumentError("%d steps from step %d, %d apart, do not lie within steps %d to %d", count, first, stride, b.recording.FirstStep(), maxStep)
	}
	// No parts at all say just that.
	return b.Add(Record{Kind: KindParts, Step: first + stride*(count-1)})
}
