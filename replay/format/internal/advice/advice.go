// Package advice finds what is valid in a recording but probably a mistake,
// whatever format it came from.
package advice

import (
	"fmt"
	"math"

	"github.com/replayd/replayd/replay"
)

// Warnings returns a sentence for each likely mistake.
func Warnings(recording *replay.Recording) []string {
	var warnings []string
	if dt := recording.Header().FixedDeltaTime; dt >= 1 {
		warnings = append(warnings, fmt.Sprintf("fixedDeltaTime is %v seconds; if that was meant as milliseconds, write %.6g", dt, dt/1000))
	}
	if !recording.Ended() {
		return warnings
	}
	switch late := recording.InputsBetween(recording.LastStep(), math.MaxInt); len(late) {
	case 0:
	case 1:
		warnings = append(warnings, fmt.Sprintf("the input of step %d is never applied, because the run ends at step %d", late[0].Step, recording.LastStep()))
	default:
		warnings = append(warnings, fmt.Sprintf("%d inputs, from step %d on, are never applied, because the run ends at step %d", len(late), late[0].Step, recording.LastStep()))
	}
	return warnings
}
