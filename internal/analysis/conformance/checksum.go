package conformance

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
)

func (c *checker) checksum() Result {
	first, second := c.askChecksumTwice()
	if first != second {
		return fault("Start each checksum from a fresh hasher, and change nothing while hashing.",
			"asked twice at step %d, it gives %s and then %s", c.first(), first, second)
	}
	return ok("is well formed, and the same when asked twice")
}

func (c *checker) askChecksumTwice() (first, second sim.Checksum) {
	if t := c.fullTour(); t != nil {
		return t.asked[0], t.askedAgain
	}
	if _, err := c.plainRun(); errors.As(err, &obstacle{}) {
		abortIf(err)
	}
	child := c.begin()
	return must(child.Checksum()), must(child.Checksum())
}

func constant(run timeline) bool { return len(slices.Compact(slices.Clone(run))) < 2 }

// checksumMoves needs evidence that the world moved, since one at rest rightly keeps its checksum.
func (c *checker) checksumMoves() Result {
	const mend = "Hash everything that later steps depend on, anew at each call. " +
		"A checksum that never changes makes every replay pass."
	if len(c.plain) < 2 {
		return skip("it needs a run of two steps")
	}
	if !constant(c.plain) {
		return ok("changes as the game runs")
	}
	same := fmt.Sprintf("it is %s at every step from %d to %d", c.plain[0], c.first()+1, c.last())
	var recorded timeline
	for step := c.first() + 1; c.Recording != nil && step <= c.last(); step++ {
		if sum, has := c.Recording.Checksums().At(step); has {
			recorded = append(recorded, sum)
		}
	}
	// If the first one matches, this may be a world at rest whose inputs are lost.
	if !constant(recorded) && recorded[0] != c.plain[0] {
		return fault(mend, "%s, while the recording's changes", same)
	}
	field := c.movingField()
	switch played := len(c.script(c.first(), c.last())) > 0; {
	case field == "":
		return warn("That is right for a world at rest: check with a recording in which something happens. "+mend,
			"%s", same)
	case played || c.plain[0] == 0:
		return fault(mend, "%s, while %s changes in the state", same, field)
	}
	return warn("That is right only if the field is for show. "+mend, "%s, while %s changes in the state", same, field)
}

var clockName = regexp.MustCompile(`(?i)step|tick|frame|turn|time|clock|elapsed|(^|\.)[tn]$`)

// movingField names a field of the state that changes in the plain run and is
// not just a count of steps, or is empty. The check of state reports its failures.
func (c *checker) movingField() string {
	var stops []stop
	if !c.report.Capabilities.State || attempt(func() { stops = c.tour(calls{state: true}).stops }) != nil {
		return ""
	}
	for i := 2; i < len(stops); i++ {
		diff, _ := diverge.States(stops[i-1].state, stops[i].state, diverge.Filter{})
		for _, field := range diff.Fields {
			if !clockName.MatchString(field.Path) {
				return field.Path
			}
		}
	}
	return ""
}
