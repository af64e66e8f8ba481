package doctor

import (
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/replay/diverge"
)

// A Cause is a kind of fault.
type Cause string

// The causes.
const (
	Nondeterministic   Cause = "nondeterministic"
	UnstableChecksum   Cause = "unstable-checksum"
	LeftoverState      Cause = "leftover-state"
	IncompleteSnapshot Cause = "incomplete-snapshot"
	StaleKeyframes     Cause = "stale-keyframes"
	WallClock          Cause = "wall-clock"
	ObserverEffect     Cause = "observer-effect"
	ChecksumBlindSpot  Cause = "checksum-blind-spot"
	InputShift         Cause = "input-shift"
	BuildDiffers       Cause = "build-differs"
	UnrecordedChange   Cause = "unrecorded-change"
	Unexplained        Cause = "unexplained"
	OutOfTime          Cause = "out-of-time"
)

// IsPlainDivergence reports whether the cause is given for a target that leaves
// the recording although no experiment found a fault in it. A bisect shows it.
func (c Cause) IsPlainDivergence() bool {
	return c == BuildDiffers || c == UnrecordedChange || c == Unexplained || c == OutOfTime
}

var meanings = map[Cause]string{
	Nondeterministic: "The run depends on something that is not in the recording: the order of a hash map, " +
		"an unseeded generator, a clock, threads, addresses or uninitialised memory.",
	UnstableChecksum: "The checksum depends on something besides the state: a hasher with a random key, " +
		"an address, padding, the order of a map, or a field that the state does not show.",
	LeftoverState: "Something survives reset: a global, a static counter, a pool or a cache. " +
		"A second match in one session will not replay.",
	IncompleteSnapshot: "A snapshot leaves out something, such as a timer, a generator, a contact cache " +
		"or the order of a list. Rollback and saved games will not give the same run.",
	StaleKeyframes: "The recording's keyframes are old: the target's own snapshots restore well, but these do not. " +
		"Record it again, with replayd record.",
	WallClock: "The simulation reads real time. Derive all time from the step number and the time step.",
	ObserverEffect: "Looking at the simulation changes it: the call sorts in place, fills a cache, " +
		"or takes a number from the game's random generator. Give local effects a generator of their own.",
	ChecksumBlindSpot: "The checksum misses a field that differs, so a divergence shows late or never. " +
		"Hash and initialise the field, or ignore it if it is only for show.",
	InputShift: "The recorder and the target disagree on when an input applies. " +
		"The inputs of step N apply after its checksum, and before the step that gives N+1.",
	BuildDiffers: "The recording was made by other code, or with another compiler, processor or library. " +
		"If the change is meant, record it again.",
	UnrecordedChange: "The live game changed its state outside a step, such as by taking a random number while " +
		"drawing. Or it used an input, an option, a file or the date that was not recorded.",
	Unexplained: "Either another build made the recording (build-differs), or the live game changed its state " +
		"outside a step or used something that was not recorded (unrecorded-change). To tell them apart, " +
		"record the live game again with this build. If that recording replays, it was the build.",
	OutOfTime: "The experiments ran out of time before they reached that step. Run the doctor with a larger budget.",
}

// restoreDoesNotClear is what an IncompleteSnapshot means if only a process that has run restores wrongly.
const restoreDoesNotClear = "Restore fails to clear something that earlier steps left in the process, " +
	"such as a cache, a contact list or a solver's order. Rollback will desync."

// A Report is what the experiments showed.
type Report struct {
	Findings    []Finding    `json:"findings"`
	Experiments []Experiment `json:"experiments"`
	// Covered is as far as the budget took every experiment. It is LastStep if time allowed.
	FirstStep int `json:"firstStep"`
	Covered   int `json:"covered"`
	LastStep  int `json:"lastStep"`
	// NoTimeFor names the experiments that the budget left no time for. Their faults are not ruled out.
	NoTimeFor []string `json:"noTimeFor,omitempty"`
}

// Word puts the advice of the findings' hints in a front end's words.
func (r *Report) Word(wording note.Wording) {
	for _, finding := range r.Findings {
		for i, hint := range finding.Details {
			finding.Hints[i] = hint.Worded(wording)
		}
	}
}

// A Finding is one fault, and the evidence for it.
type Finding struct {
	Cause Cause `json:"cause"`
	// Step is the first step that was seen to differ.
	Step int `json:"step"`
	// SnapshotStep is where the snapshot at fault was taken.
	SnapshotStep *int `json:"snapshotStep,omitempty"`
	// Experiment names what was run, and Evidence says what came of it.
	Experiment string `json:"experiment"`
	Evidence   string `json:"evidence"`
	// Meaning is what the cause usually comes down to, and how to mend it.
	Meaning string `json:"meaning"`
	// Fields have the straight run as side a and the experiment as side b, or
	// where the recording is one of the sides, that as side a.
	Fields     []diverge.Field `json:"fields"`
	FieldCount int             `json:"fieldCount"`
	FieldsStep *int            `json:"fieldsStep"`
	// Origin is present if a trace has shown the line of source.
	Origin *blame.Origin `json:"origin,omitempty"`
	// Hints has the text and the advice of each of Details.
	Hints   []string    `json:"hints"`
	Details []note.Note `json:"details"`
	// Reproduce is a command line that shows the finding again.
	Reproduce string `json:"reproduce"`
}

// maxFields is plenty: a finding is taken at the first step that differs.
const maxFields = 100

func newFinding(cause Cause, step int, evidence string, args ...any) Finding {
	return Finding{
		Cause: cause, Step: step, Evidence: fmt.Sprintf(evidence, args...), Meaning: meanings[cause],
		Fields: []diverge.Field{}, Hints: []string{}, Details: []note.Note{},
	}
}

// hintClock is the code of the hints that the target may be reading a clock.
const hintClock note.Code = "mayReadClock"

func (f *Finding) addHint(code note.Code, format string, args ...any) {
	f.addNotes(note.New(code, format, args...))
}

func (f *Finding) addNotes(hints ...note.Note) {
	f.Details = append(f.Details, hints...)
	f.Hints = note.NewList(f.Details...).Notes
}

// withFields returns the finding with the fields that differ at its own step.
func (f Finding) withFields(fields []diverge.Field) Finding {
	f.setFields(f.Step, fields)
	return f
}

func (f *Finding) setFields(step int, fields []diverge.Field) {
	if len(fields) == 0 {
		return
	}
	f.Fields, f.FieldCount = fields[:min(len(fields), maxFields)], len(fields)
	f.FieldsStep = &step
	otherProgram := f.Cause == BuildDiffers || f.Cause == Unexplained
	// Further down the list, a hint is more likely of a symptom.
	for _, field := range fields[:min(len(fields), 3)] {
		// Within one program, a few ULPs are only the start of a larger difference.
		if field.Hint == diverge.HintULPs && !otherProgram && f.Cause != Nondeterministic {
			continue
		}
		if hint := field.Hint.Meaning(); hint != "" && !slices.Contains(f.Hints, hint) {
			f.addHint(note.Code(field.Hint), "%s", hint)
		}
	}
}

// showsLostField reports whether the finding has a field that is wrong straight after a restore.
func (f *Finding) showsLostField() bool {
	return f.SnapshotStep != nil && f.FieldsStep != nil && *f.FieldsStep == *f.SnapshotStep
}

// An Experiment is one way of running the target, and how it went.
type Experiment struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Detail says how much was tried, or why nothing was.
	Detail string `json:"detail"`
}

// A Result is how an experiment went.
type Result string

// The results.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Skipped Result = "skipped"
)
