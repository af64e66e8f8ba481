package compare

import (
	"slices"

	"github.com/replayd/replayd/internal/join"
	"github.com/replayd/replayd/replay"
)

const (
	// A state costs a seek, so a long range is sampled: about one for every
	// few pixels, or very few where each seek starts again from the first step.
	sampleCount     = 300
	slowSampleCount = 16
)

// A bucket is a stretch of steps that one sample stands for.
type bucket struct {
	from, to int
	// firstDiffering is the first step whose checksums differ, or -1.
	firstDiffering int
	// firstMatch and lastMatch are the outermost steps whose checksums agree, or -1.
	firstMatch, lastMatch int
}

func (s *session) buckets(a, b replay.Timeline, from, to int) []bucket {
	count := sampleCount
	if slices.ContainsFunc(s.sides, func(e evidence) bool { return e.Run != nil && e.Run.SlowToSeek() }) {
		count = slowSampleCount
	}
	width := (to - from + count) / count
	var buckets []bucket
	for start := from; start <= to; start += width {
		buckets = append(buckets, bucket{start, min(start+width-1, to), -1, -1, -1})
	}
	for step, same := range join.Steps(a, b, from) {
		if step > to {
			break
		}
		switch in := &buckets[(step-from)/width]; {
		case same && in.firstMatch < 0:
			in.firstMatch, in.lastMatch = step, step
		case same:
			in.lastMatch = step
		case in.firstDiffering < 0:
			in.firstDiffering = step
		}
	}
	return buckets
}

func sampled(buckets []bucket) bool { return buckets[0].to > buckets[0].from }
