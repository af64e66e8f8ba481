package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

func (c *checker) initialize() (Result, error) {
	command := c.Command
	// Knowing how long start-up takes spares a target that never flushes the whole minute.
	took, answered := c.greetAndHangUp()
	if answered {
		command.StartTimeout = max(command.Timeout, 2*time.Second) + 4*took
	}
	child, err := c.launch(command)
	if refused(err) && !answered {
		return Result{}, obstacle{err}
	}
	if failure, ended := errors.AsType[*process.Error](err); ended && failure.Kind == process.Hang && answered {
		return fault(flushMend+" Read requests a line at a time, not to the end of stdin.", "its answer comes only once stdin is closed")
	}
	if err != nil {
		return Result{}, err
	}
	info, can := child.Info(), child.Capabilities()
	c.report.Target, c.report.Capabilities = info, can
	if c.Fits != nil {
		if err := c.Fits(info, can); err != nil {
			return Result{}, obstacle{err}
		}
	}
	if strings.TrimSpace(info.Name) == "" {
		return warn("Give it a name, by which recordings find it in replayd.json.", "its name is empty")
	}
	if c.Name != "" && c.Name != strings.TrimSpace(info.Name) {
		return warn(`Make the two the same. Its recordings find it by name, unless "files" lists them.`, "it calls itself %q, but is listed as %q", info.Name, c.Name)
	}
	return ok("%q, version %q", info.Name, info.Version)
}

func (c *checker) reset() (Result, error) {
	_, err := c.begin()
	switch {
	case errors.Is(err, replay.ErrArgument):
		return Result{}, obstacle{err}
	case refused(err) && c.Recording == nil:
		return Result{}, obstacle{fmt.Errorf("%w\nIt was given the seed 7, steps of 1/60 s and no configuration. If it needs others, name a recording", err)}
	case err != nil:
		return Result{}, err
	case c.Recording != nil:
		return ok("starts as the recording does")
	}
	return ok("takes the seed 7 and steps of 1/60 s")
}

func (c *checker) checksum() (Result, error) {
	child, err := c.begin()
	if err != nil {
		return Result{}, err
	}
	var sums [2]sim.Checksum
	for i := range sums {
		if sums[i], err = child.Checksum(); err != nil {
			return Result{}, err
		}
	}
	if sums[0] != sums[1] {
		return fault("Start each checksum from a fresh hasher, and change nothing while hashing.", "asked twice at step %d, it gives %s and then %s", c.first(), sums[0], sums[1])
	}
	return ok("is well formed, and the same when asked twice")
}

// opening resets a copy and runs a few steps. No initial snapshot hides what
// reset did. It is empty if the target refuses such a run.
func (c *checker) opening(child *process.Child, setup sim.Setup) (timeline, error) {
	var run timeline
	err := child.Reset(setup)
	if err == nil {
		run, err = singly(child, idle, 0, min(len(c.plain), 30))
	}
	if refused(err) {
		err = nil
	}
	return run, err
}

func (c *checker) secondReset() (Result, error) {
	const mend = "Make reset build everything from its params alone: random generators, counters, next ids, held inputs, caches and globals."
	child, err := c.launch(c.Command)
	if err != nil {
		return Result{}, err
	}
	before, err := c.opening(child, c.setup())
	if err == nil {
		err = c.rewind(child)
	}
	if err != nil {
		return Result{}, err
	}
	run, err := singly(child, c.script, c.first(), c.last())
	if err != nil {
		return Result{}, err
	}
	if step, left := c.leaves(run); left {
		return fault(mend, "a second run in one process differs from the first at step %d", step)
	}
	after, err := c.opening(child, c.setup())
	if err != nil {
		return Result{}, err
	}
	if i := before.differs(after); i >= 0 {
		return fault(mend, "two runs from the same reset, in one process, differ at step %d", i+1)
	}
	return ok("gives the same run again")
}

// seedOffsets differ in every low bit, and are lost when added to 2^60 as a float.
var seedOffsets = []uint64{2, 7, 21, 37, 58, 76, 100, 123}

func (c *checker) seed() (Result, error) {
	child, err := c.launch(c.Command)
	if err != nil {
		return Result{}, err
	}
	small, err := c.worlds(child, 0)
	switch {
	case err != nil:
		return Result{}, err
	case small == 0:
		return skip("it refuses other seeds")
	case small == 1:
		return warn("If the game uses chance, seed its generator in reset and hash the generator's state. If not, all is well.", "%d seeds all begin the same run", len(seedOffsets))
	}
	const mend = "A seed past 2^53 comes as a decimal string. Parse it as a 64-bit integer (BigInt, strtoull), never through a float."
	large, err := c.worlds(child, 1<<60)
	switch {
	case err != nil:
		return Result{}, fmt.Errorf("with a seed past 2^53, which comes as a string, %w", err)
	case large == 0:
		return warn(mend, "it refuses a seed past 2^53")
	// A seed that picks one of a few worlds may pick the same by chance.
	case large == 1 && small == len(seedOffsets):
		return fault(mend, "small seeds each give their own run, but %d seeds just past 2^60 all give one", len(seedOffsets))
	}
	return ok("changes the run")
}

// worlds counts the different runs that seeds near a base give, or 0 if one is refused.
func (c *checker) worlds(child *process.Child, base uint64) (int, error) {
	var seen []timeline
	for _, offset := range seedOffsets {
		setup := c.setup()
		setup.Seed = sim.SeedOf(base + offset)
		run, err := c.opening(child, setup)
		if err != nil || len(run) == 0 {
			return 0, err
		}
		if !slices.ContainsFunc(seen, func(other timeline) bool { return slices.Equal(run, other) }) {
			seen = append(seen, run)
		}
	}
	return len(seen), nil
}
