package document

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/replayd/replayd/replay"
)

// Losses lists what [From] leaves out, or says why it would refuse.
func Losses(recording *replay.Recording) (losses []string, err error) {
	if err := checkFits(recording); err != nil {
		return nil, err
	}
	if err := new(Document).takeFreeJSON(recording); err != nil {
		return nil, err
	}
	add := func(count int, one, many string) {
		if count == 1 {
			losses = append(losses, "1 "+one)
		} else if count > 1 {
			losses = append(losses, fmt.Sprintf("%d %s", count, many))
		}
	}
	add(recording.Checksums().Len()-1, "checksum before the last step", "checksums before the last step")
	if parts := recording.Checksums().PartNames(); len(parts) > 0 {
		losses = append(losses, "the checksums of parts ("+strings.Join(parts, ", ")+")")
	}
	add(len(recording.StateSteps()), "state", "states")
	add(len(recording.Marks()), "mark", "marks")
	if _, err := convert(bytes.TrimSpace(recording.Header().Metadata), 1, exact); err != nil {
		losses = append(losses, "the exact value of a number in the metadata")
	}
	if !recording.Ended() {
		losses = append(losses, "the fact that the run has no end")
	}
	return losses, nil
}
