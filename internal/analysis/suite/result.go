package suite

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
)

// A Status is how a recording did as a test.
type Status string

// The statuses.
const (
	// Passed means that something was checked, and all of it held.
	Passed Status = "passed"
	// Updated means that the file now has a new baseline, and passes.
	Updated  Status = "updated"
	Diverged Status = "diverged"
	// Unmet means that an expectation did not hold, although no checksum differs.
	Unmet Status = "unmet"
	// Failed means that the target started, and then crashed, hung or refused.
	Failed Status = "failed"
	// Unchecked is any other reason for having no answer.
	Unchecked Status = "unchecked"
)

// A Result is one file's verdict, or why it has none.
type Result struct {
	File string `json:"file"`
	// Outcome leaves out the expectations, and is as it was before any update.
	Outcome      compare.Outcome `json:"outcome"`
	Status       Status          `json:"status,omitempty"`
	Error        string          `json:"error,omitempty"`
	Expectations []Expectation   `json:"expectations,omitempty"`
	// NotUpdated says why a file that needs a new baseline did not get one.
	NotUpdated string        `json:"notUpdated,omitempty"`
	Took       time.Duration `json:"-"`
	// Err is the error behind Error.
	Err error `json:"-"`
	*compare.Verdict

	// errorNote and updateNote are the notes behind Error and NotUpdated.
	errorNote, updateNote note.Note
}

// SetError says why the file could not be checked, or not wholly.
func (r *Result) SetError(err error) {
	r.Err = err
	r.errorNote = note.Of(err)
	r.Error = r.errorNote.Worded(note.Parameters)
}

// Word puts the result's advice in a front end's words.
func (r *Result) Word(wording note.Wording) {
	r.Error = cmp.Or(r.errorNote.Worded(wording), r.Error)
	r.NotUpdated = cmp.Or(r.updateNote.Worded(wording), r.NotUpdated)
	if r.Verdict != nil {
		r.Verdict = new(note.Word(*r.Verdict, wording))
	}
}

// Judge returns the result of a verdict and of the expectations, if there are any.
func (rules Rules) Judge(file string, verdict compare.Verdict, expectations []Expectation) Result {
	// An expectation stands in for checksums that are missing or say nothing, not for ones in doubt.
	inDoubt := verdict.Reason != "" && verdict.Reason != compare.ReasonConstant
	if verdict.Unfinished && !rules.AllowUnfinished && verdict.Outcome != compare.Diverged {
		inDoubt = true
		why := note.New("unfinished", "Only a whole recording passes.")
		const advice = " If the steps that this one has are enough, use {action}."
		allow := note.Remedy{Action: note.AllowUnfinished, Advice: advice}
		verdict.Withhold(compare.ReasonUnfinished, why.With(allow))
	}
	r := Result{File: file, Outcome: verdict.Outcome, Status: Unchecked, Expectations: expectations, Verdict: &verdict}
	switch {
	case verdict.Outcome == compare.Diverged:
		r.Status = Diverged
	case len(r.Unmet()) > 0:
		r.Status = Unmet
	case verdict.Outcome == compare.Same || len(expectations) > 0 && !inDoubt && !rules.MustCompare:
		r.Status = Passed
	}
	return r
}

// Unmet returns the expectations that did not hold.
func (r Result) Unmet() []Expectation {
	return slices.DeleteFunc(slices.Clone(r.Expectations), func(e Expectation) bool { return e.Holds })
}

// Rules are what a test asks beyond the checksums.
type Rules struct {
	// Expect must hold at the last step.
	Expect []*query.Expr
	// Update gives the file a new baseline if it needs one.
	Update bool
	// MustCompare keeps expectations from standing in for checksums that were asked for by name.
	MustCompare bool
	// AllowUnfinished lets a recording with no end pass for the steps that it has.
	AllowUnfinished bool
}

// Apply adds the expectations to a file's verdict, and then updates the file if
// that is due. With an error, the result is of the verdict alone.
func (rules Rules) Apply(
	ctx context.Context, name string, verdict compare.Verdict, file *format.File, run *runs.Run,
) (Result, error) {
	expectations, err := expect(ctx, run, file.Recording, rules.Expect)
	r := rules.Judge(name, verdict, expectations)
	if err != nil || !rules.Update || !r.needsBaseline(file.Recording.Header().Target, run.Source().Info) {
		return r, err
	}
	if len(r.Unmet()) > 0 {
		r.NotUpdated = "an expectation does not hold"
	} else if err := rewrite.UpdateBaseline(ctx, run, file); err != nil {
		r.updateNote = note.Of(err)
		r.NotUpdated = r.updateNote.Worded(note.Parameters)
	} else {
		r.Status = Updated
	}
	if r.Status == Passed {
		r.Status = Unchecked // It is of another version, and stays so.
	}
	return r, nil
}

// needsBaseline reports whether a file would not pass a plain check on a target,
// for a reason that a new baseline mends.
func (r Result) needsBaseline(recorded, present sim.Info) bool {
	otherVersion := recorded.Version != "" && recorded.Version != present.Version
	return r.Status == Diverged || r.Status == Unchecked || otherVersion
}
