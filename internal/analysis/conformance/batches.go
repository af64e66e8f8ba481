package conformance

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// A batchRun is what a copy gave in long requests.
type batchRun struct {
	run timeline
	// sendsUnwanted is set if it gave checksums that were not asked for.
	sendsUnwanted bool
	// ranParts are the last that a run gave, and askedParts those that checksum gave then.
	ranParts, askedParts sim.Parts
}

// makeMixedBatch runs a third of the steps with checksums, a third without, and a third with parts too.
func (c *checker) makeMixedBatch() *batchRun {
	third := len(c.plain) / 3
	if third < 2 {
		return nil
	}
	b := &batchRun{}
	err := attempt(func() {
		child := c.begin()
		b.run = c.runLong(child, c.script, c.first(), c.first()+third, false).Checksums
		b.sendsUnwanted = runUnhashed(child, c.batches(c.script, c.first()+third, c.first()+2*third))
		// A difference in those steps shows in the ones that follow.
		b.run = append(b.run, c.plain[third:2*third]...)
		c.finishWithParts(child, b)
	})
	if !c.sharedRunAgrees(b.run, err) {
		return nil
	}
	return b
}

// finishWithParts runs to the end, with parts if the target has declared them.
func (c *checker) finishWithParts(child *process.Child, b *batchRun) {
	ran := c.runLong(child, c.script, c.first()+len(b.run), c.last(), c.report.Capabilities.Parts)
	b.run = append(b.run, ran.Checksums...)
	if len(ran.Parts) > 0 {
		b.ranParts = ran.Parts[len(ran.Parts)-1]
		b.askedParts = must(child.Parts())
	}
}

// batches divides steps into as few requests as the engine might.
func (c *checker) batches(inputs script, from, to int) (batches []sim.Batch) {
	longest := runs.LongestBatch(c.report.Capabilities, c.setup(), c.Command.Timeout)
	for ; from < to; from += longest {
		end := min(from+longest, to)
		batches = append(batches, sim.Batch{From: from, Count: end - from, Inputs: inputs(from, end)})
	}
	return batches
}

func (c *checker) runLong(child *process.Child, inputs script, from, to int, parts bool) (all sim.BatchResult) {
	for _, batch := range c.batches(inputs, from, to) {
		batch.Checksums, batch.Parts = true, parts
		ran := must(child.RunBatch(batch))
		all.Checksums = append(all.Checksums, ran.Checksums...)
		all.Parts = append(all.Parts, ran.Parts...)
	}
	return all
}

var someChecksums = regexp.MustCompile(`"checksums"\s*:\s*\[\s*"`)

// runUnhashed asks for no checksums, and reports whether it got any.
func runUnhashed(child *process.Child, batches []sim.Batch) (sendsUnwanted bool) {
	for _, batch := range batches {
		batch.Inputs = append([]sim.Input{}, batch.Inputs...)
		var params bytes.Buffer
		encoder := json.NewEncoder(&params)
		encoder.SetEscapeHTML(false)
		abortIf(encoder.Encode(batch))
		answer, err := child.Call("run", bytes.TrimSpace(params.Bytes()))
		abortIf(during(`with "checksums":false`, err))
		sendsUnwanted = sendsUnwanted || someChecksums.Match(answer)
	}
	return sendsUnwanted
}

// runInBatches runs a fresh copy in at least two requests, so that one starts in mid-run.
func (c *checker) runInBatches(inputs script, count int) timeline {
	child := c.begin()
	middle := c.first() + count/3
	head := c.runLong(child, inputs, c.first(), middle, false)
	tail := c.runLong(child, inputs, middle, c.first()+count, false)
	return slices.Concat(head.Checksums, tail.Checksums)
}

// batch leaves the inputs out if it runs by itself, as they have a check of their own.
func (c *checker) batch() Result {
	const mend = "Run count whole steps of fixedDeltaTime, with a checksum after each. " +
		"Whatever happens once for each request belongs inside that loop."
	passed := ok("many steps in one request match one step in each")
	if c.mixedBatch() != nil {
		return passed
	}
	want := c.runMadeUp(c.begin(), idle)
	if len(want) < 2 {
		return skip("it needs a run of two steps")
	}
	if i := want.differs(c.runInBatches(idle, len(want))); i >= 0 {
		return fault(mend, "many steps in one request differ from one step in each, at step %d", c.first()+1+i)
	}
	return passed
}

func (c *checker) noChecksums() Result {
	const mend = "Apply the inputs and run the steps whether or not checksums are wanted, " +
		"and do not change the state while hashing."
	b := c.mixedBatch()
	if b == nil {
		child := c.begin()
		half := len(c.plain) / 2
		var singly []sim.Batch
		for step := c.first(); step < c.first()+half; step++ {
			singly = append(singly, c.batches(c.script, step, step+1)...)
		}
		b = &batchRun{sendsUnwanted: runUnhashed(child, singly)}
		rest := must(runSingly(child, c.script, c.first()+half, c.last()))
		if c.plain[half:].differs(rest) >= 0 {
			return fault(mend, `after %d steps with "checksums":false the run differs`, half)
		}
	}
	if b.sendsUnwanted {
		return warn("Skip the hashing, which slows every seek.", `it sends checksums although "checksums" is false`)
	}
	return ok(`"checksums":false runs the same steps`)
}

func (c *checker) parts() Result {
	const mend = `When run has "parts":true, give "parts": for each step run, ` +
		`the object that checksum would give there.`
	if !c.report.Capabilities.Parts {
		return skip("not declared")
	}
	b := c.mixedBatch()
	if b == nil {
		b = &batchRun{}
		if err := attempt(func() { c.finishWithParts(c.begin(), b) }); err != nil {
			return fault(mend, "%v", err)
		}
	}
	switch step, differs := c.differsAt(b.run); {
	case b.ranParts == nil:
		return fault(mend, "they are declared, but run gives none")
	case b.askedParts == nil:
		return warn(`Add "parts" to the result of checksum too.`, "run gives them, but checksum does not")
	case !maps.Equal(b.askedParts, b.ranParts):
		return fault(mend, "at step %d, run and checksum give different parts", c.last())
	case differs && !c.failed("inputs"):
		return fault("Do not change the state while hashing.", "asking for parts changes the run, from step %d", step)
	}
	return ok("run and checksum give the same parts")
}
