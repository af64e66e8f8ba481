package conformance

import (
	"fmt"

	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// seedOffsets differ in every low bit, and are lost when added to 2^60 as a float.
var seedOffsets = []uint64{2, 7, 21, 37, 58, 76, 100, 123}

func (c *checker) seed() Result {
	const mend = "Such a seed comes as a decimal string, or from the JavaScript SDK as a BigInt. " +
		"Read it with strtoull or Number(BigInt.asUintN(32, BigInt(seed))), never through a float."
	if c.singleRun() {
		return skip(resetsOnce)
	}
	child := c.resetAgain()
	small, err := c.countRuns(child, 0)
	if refused(err) {
		return skip("it refuses other seeds: %v", err)
	}
	abortIf(err)
	if small == 1 {
		return warn("If the game uses random numbers, seed its generator in reset and hash the generator's state. "+
			"If not, all is well.", "%d seeds all begin the same run", len(seedOffsets))
	}
	large, err := c.countRuns(child, 1<<60)
	if refused(err) {
		return warn("That is fine if the game never has such seeds. "+mend, "with a seed past 2^53, %v", err)
	}
	abortIf(during("with a seed past 2^53, which comes as a string", err))
	// A seed that picks one of a few worlds may pick the same by chance.
	if large == 1 && small == len(seedOffsets) {
		return fault(mend, "small seeds each give their own run, but %d seeds just past 2^60 all give one", small)
	}
	return ok("changes the run")
}

// countRuns counts the different runs that seeds near a base give. A refusal is
// an error only if no step ran, since with no inputs a game may soon be over.
func (c *checker) countRuns(child *process.Child, base uint64) (int, error) {
	seen := map[string]bool{}
	for _, offset := range seedOffsets {
		setup := c.setup()
		setup.Seed = sim.SeedOf(base + offset)
		if err := child.Reset(setup); err != nil {
			return 0, err
		}
		run, err := runSingly(child, idle, 0, min(len(c.plain), 30))
		if fatal(err) || len(run) == 0 {
			return 0, err
		}
		seen[fmt.Sprint(run)] = true
	}
	return len(seen), nil
}
