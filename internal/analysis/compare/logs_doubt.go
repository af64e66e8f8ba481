package compare

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
)

// kindSteps is how many steps of a run show what kind its checksums are.
const kindSteps = 32

// doubtLogs takes back what a log cannot show.
func (p *Pair) doubtLogs(ctx context.Context) {
	if p.CutShort.Count > 0 {
		p.notes.add("cutShort", "Left out: %s, where a log has only the first digits of the other side's checksum, "+
			"as when a line is cut short.", p.CutShort)
	}
	p.doubtLog(asLog(p.A), p.B)
	p.doubtLog(asLog(p.B), p.A)
	if p.Diverged && p.found == nil && p.looksCutShort(ctx, p.To) {
		if next, _ := p.nextCompared(ctx, p.To); next < 0 {
			p.withhold("the sides differ only in a checksum that may be cut short", "cutShort", "At step %d, "+
				"the last that is compared, a log has only the first digits of the other side's checksum.", p.To)
		}
	}
	if p.Diverged && p.LastMatch < 0 && p.hasLog() {
		p.doubtKinds(ctx)
	}
}

func (p *Pair) doubtLog(log *logSide, other Side) {
	otherLog := asLog(other)
	switch same := p.outcome() == Same; {
	case log == nil:
	case p.Diverged && !log.Confirms(p.To):
		p.withhold("the sides differ only in unconfirmed steps", "unconfirmed",
			"The sides differ at step %d, but a rollback could still have changed that in %s, "+
				"whose steps from %d on are unconfirmed.", p.To, log.Name, *log.UnconfirmedFrom+log.Shift)
	case p.Diverged && otherLog != nil && otherLog.StepRadix == 16 && !log.StepRadixSure:
		p.withhold("the steps may not be in one radix", "stepRadixUnclear",
			"The steps of %s are in hex, but those of %s have only digits.", otherLog.Name, log.Name)
		p.notes.advise(note.LogStepRadix, "16",
			" If they are in hex too, pass {action}; if not, set stepRadix for it in replayd.json.")
	case same && log.FailuresOnly:
		p.withhold("a log lists only failures", "failuresOnly",
			"No checksum differs, but %s lists only failures, so it cannot show that the runs are the same.", log.Name)
	case same && p.hidesStepsAtEnd(log, other):
		p.withhold("a log's last checksums cannot be read", "unreadableEnd",
			"No checksum differs up to step %d, but after it those of %s cannot be read, from line %d on. "+
				"Look there: the run may have gone wrong.", p.To, log.Name, log.UnreadableEnd)
	case same && log.ShiftInferred && (otherLog == nil || otherLog.Shift != log.Shift):
		p.withhold("the sides agree only once shifted", "agreesOnceShifted", "Every compared step then agrees.")
		p.notes.advise(note.Shift, strconv.Itoa(log.Shift), " If the logs merely count differently, pass {action}, "+
			"which moves the last log named; if not, one side is ahead from the start.")
	}
}

// hidesStepsAtEnd reports whether a log's unreadable end is of steps that the other side has. A line
// with no ending is normal while a game writes, so it counts only if the other side ends there too.
func (p *Pair) hidesStepsAtEnd(log *logSide, other Side) bool {
	theirs := other.File().Recording.Checksums()
	otherLog := asLog(other)
	switch {
	case log.UnreadableEnd == 0:
		return false
	case log.EndIsCut:
		return theirs.Len()-theirs.Search(p.To+1) == 1 && (otherLog == nil || otherLog.UnreadableEnd == 0)
	}
	return lastChecksum(other) > p.To || otherLog != nil && otherLog.UnreadableEnd > 0
}

// doubtLogWithoutChecksums is for a recording, and a text that has nothing to set against its checksums.
func (p *Pair) doubtLogWithoutChecksums() bool {
	for _, side := range p.both() {
		if log := asLog(side); log != nil && len(log.Columns) == 0 {
			p.Comparison = nothingCompared
			p.withhold("a text has no checksums", "notALog",
				"%s has no checksums by step to compare with a recording.", log.Name)
			p.notes.advise(note.LogChecksums, "", " If it does, name them with {action}.")
			return true
		}
	}
	return false
}

// doubtKinds looks at sides that differ from their first common step on.
func (p *Pair) doubtKinds(ctx context.Context) {
	a, b := p.knownChecksums(ctx, p.To+kindSteps)
	var bitsA, bitsB sim.Checksum
	count := 0
	for step, same := range diverge.Steps(a, b, p.To) {
		if same {
			return
		}
		// A run is sure to be known only so far.
		if (usesRun(p.A) || usesRun(p.B)) && step > p.To+kindSteps {
			break
		}
		sumA, _ := a.At(step)
		sumB, _ := b.At(step)
		bitsA, bitsB = bitsA|sumA, bitsB|sumB
		count++
	}
	kindA, kindB := kindOfChecksum(p.A, bitsA), kindOfChecksum(p.B, bitsB)
	switch {
	case kindA.width != kindB.width && kindA.width != "" && kindB.width != "" || kindA.covers != kindB.covers:
		p.withhold("the checksums are of different kinds", "kindsDiffer",
			"No step agrees, and the checksums are not of one kind: %s has %s, and %s has %s.",
			p.A.File().Name, kindA, p.B.File().Name, kindB)
	case asLog(p.B) != nil && asLog(p.B).IsGuessed && len(asLog(p.B).Options.State) == 0:
		p.withhold("nothing agrees, and no word names a checksum", "nothingAgrees",
			"No step agrees in %s, which was taken for a checksum only because it looks like one.", kindB)
		p.notes.advise(note.LogChecksums, "", " Name the checksums with {action}.")
	case count > 1:
		p.notes.add("nothingAgrees", "None of the %d steps looked at agrees. "+
			"Check that the sides are of one match, and hash the same state in the same way.", count)
	}
}

type checksumKind struct{ name, covers, width string }

func (k checksumKind) String() string { return strings.TrimSpace(k.name + " " + k.width) }

func kindOfChecksum(side Side, allBits sim.Checksum) checksumKind {
	width := "of 64 bits"
	if allBits <= math.MaxUint32 {
		width = "of 32 bits or fewer"
	}
	log := asLog(side)
	switch {
	case log == nil:
		return checksumKind{name: "checksums", width: width}
	case len(log.Streams) != 1 || log.Streams[0].IsValue():
		return checksumKind{name: "checksums"}
	case log.Columns[log.Streams[0].Column].Bits > 64:
		width = "of more than 64 bits"
	}
	return checksumKind{name: strconv.Quote(log.Streams[0].Name), covers: log.Streams[0].Kind, width: width}
}
