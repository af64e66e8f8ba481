package replay

import (
	"slices"

	"github.com/replayd/replayd/sim"
)

// Grow makes room for so many more checksums.
func (b *Builder) Grow(checksums int) {
	if t := &b.checksums.whole; cap(t.sums)-len(t.sums) < checksums {
		// Unlike slices.Grow, make leaves the pages that are never used untouched.
		t.sums = append(make([]sim.Checksum, 0, len(t.sums)+checksums), t.sums...)
	}
}

// AddChecksums adds the checksums of steps first, first+stride and so on, as
// Add would, only faster. It does not keep the slice.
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
	if first < b.recording.FirstStep() || first > maxStep || stride < 0 || stride > 0 && len(sums)-1 > (maxStep-first)/stride {
		return argumentError("%d checksums from step %d, %d apart, do not lie within steps %d to %d", len(sums), first, stride, b.recording.FirstStep(), maxStep)
	}
	// No parts at all only say that the run got this far.
	if err := b.Add(Record{Kind: KindParts, Step: first + stride*(len(sums)-1)}); err != nil {
		return err
	}
	for i, sum := range sums {
		if err := to.Add(first+stride*i, sum); err != nil {
			return err
		}
		if t, rest := &to.whole, sums[i+1:]; stride == 1 && t.steps == nil {
			if cap(t.sums)-len(t.sums) < len(rest) {
				t.sums = slices.Grow(t.sums, max(len(rest), len(t.sums)))
			}
			t.sums = append(t.sums, rest...)
			break
		}
	}
	return nil
}
