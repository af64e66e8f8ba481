package compare

import (
	"context"

	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/sim"
)

// StepChecksums are every side's checksums of one step.
type StepChecksums struct {
	Step  int             `json:"step"`
	Sides []SideChecksums `json:"sides"`
	// Pair has the indexes in Sides of sides a and b. It is null if there is only one side.
	Pair *[2]int `json:"pair"`
}

// SideChecksums are one side's checksums of a step.
type SideChecksums struct {
	SideReport
	// Checksum is null if the side has none of the step.
	Checksum *sim.Checksum `json:"checksum"`
	Parts    sim.Parts     `json:"parts,omitempty"`
}

// ChecksumsAt returns the checksums of one or more sides, with logs in line as in a verdict.
func ChecksumsAt(ctx context.Context, sides []Side, options Options, step int) (StepChecksums, error) {
	result := StepChecksums{Step: step}
	s, err := newStepSession(sides, options)
	if err != nil {
		return result, err
	}
	defer s.Close()
	if len(sides) > 1 {
		p, err := s.LocateToEnd(ctx)
		if err != nil {
			return result, err
		}
		result.Pair = &p.Index
	}
	for _, side := range s.Sides {
		timeline := side.stored().Checksums()
		if step <= side.runThrough() {
			// A run that failed has no checksum there.
			timeline, _ = side.Checksums(progress.Muted(ctx), step)
		}
		own := SideChecksums{SideReport: reportOf(side), Parts: timeline.PartsAt(step)}
		if checksum, has := timeline.At(step); has {
			own.Checksum = &checksum
		}
		result.Sides = append(result.Sides, own)
	}
	return result, context.Cause(ctx)
}
