package host

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/replayd/replayd/internal/analysis/figure"
	"github.com/replayd/replayd/internal/analysis/minimize"
	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/analysis/suite"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/outfile"
	"github.com/replayd/replayd/internal/base/paths"
	"github.com/replayd/replayd/internal/base/textfile"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
)

// ErrModified fails a request whose recording or target changed under it.
var ErrModified = targets.ErrModified

var errClosed = errors.New("the player was closed")

// A Problem is an error in the form that a viewer needs to offer a remedy.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	// Message is the note's text, and its advice in the words of [note.Parameters].
	Message string `json:"message"`
	// Note has the kind as its code, unless the error has a more exact one.
	note.Note
	// Path, Line and Column, from 1, say where, if the problem is in a file.
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// FailsAfter is the last step that a target reaches, if it fails on the way to the next.
	FailsAfter *int `json:"failsAfter,omitempty"`
	// Losses are what a conversion would leave out, for the kind "loss".
	Losses []string `json:"losses,omitempty"`
	// Remedies each make a link fit, for the kind "tooLong".
	Remedies []rewrite.Remedy `json:"remedies,omitempty"`
}

// A ProblemKind says what to do about a [Problem].
type ProblemKind string

// The kinds of problem.
const (
	// ProblemRequest is an argument that cannot be right.
	ProblemRequest ProblemKind = "request"
	// ProblemLoss is a conversion that would leave something out.
	ProblemLoss ProblemKind = "loss"
	// ProblemTooLong is a link that would be longer than its limit.
	ProblemTooLong ProblemKind = "tooLong"
	// ProblemExists is an output that would replace the file at Path, which force allows.
	ProblemExists ProblemKind = "exists"
	// ProblemFile is a recording that cannot be read.
	ProblemFile ProblemKind = "file"
	// ProblemConfig is a replayd.json that cannot be read.
	ProblemConfig ProblemKind = "config"
	// ProblemNoTarget means that nothing names a target for the recording.
	ProblemNoTarget ProblemKind = "noTarget"
	// ProblemLog is a checksum log, which can be compared but not run.
	ProblemLog ProblemKind = "log"
	// ProblemUntrusted is a replayd.json that has not been accepted.
	ProblemUntrusted ProblemKind = "untrusted"
	// ProblemVersion is a target that fits but for its version.
	ProblemVersion ProblemKind = "version"
	// ProblemBuild is a failed build; the message ends with its output.
	ProblemBuild ProblemKind = "build"
	// ProblemNondeterministic is a target whose fresh runs differ.
	ProblemNondeterministic ProblemKind = "nondeterministic"
	// ProblemNoFailure is a recording that does not fail in the way that it is to be shrunk for.
	ProblemNoFailure ProblemKind = "noFailure"
	// ProblemModified is a recording or a target that changed while it was in use.
	ProblemModified ProblemKind = "modified"
	// ProblemTarget is any other failure of a target.
	ProblemTarget ProblemKind = "target"
)

// A kindedError is an error whose kind cannot be told from its type.
type kindedError struct {
	kind ProblemKind
	error
}

func (e kindedError) Unwrap() error { return e.error }

func badRequest(format string, args ...any) error {
	return kindedError{ProblemRequest, fmt.Errorf(format, args...)}
}

// Describe returns the problem that an error from this package stands for, or nil for nil.
func Describe(err error) *Problem {
	if err == nil {
		return nil
	}
	problem := &Problem{Kind: ProblemTarget, Note: note.Of(err)}
	problem.Message = problem.Worded(note.Parameters)
	if inFile, ok := errors.AsType[*textfile.Error](err); ok {
		problem.Kind, problem.Line, problem.Column = ProblemFile, inFile.Line, inFile.Column
		problem.Path = paths.Absolute(inFile.Path)
	}
	if errors.Is(err, outfile.ErrExists) {
		problem.Kind = ProblemExists
	}
	if untrusted, ok := errors.AsType[*targets.UntrustedError](err); ok {
		problem.Kind, problem.Path = ProblemUntrusted, untrusted.Path
	}
	if _, ok := errors.AsType[*targets.BuildError](err); ok {
		problem.Kind = ProblemBuild
	}
	if _, ok := errors.AsType[*runs.NondeterministicError](err); ok {
		problem.Kind = ProblemNondeterministic
	}
	if failed, ok := errors.AsType[*runs.StepError](err); ok && failed.To == failed.From+1 {
		problem.FailsAfter = &failed.From
	}
	if loss, ok := errors.AsType[*rewrite.LossError](err); ok {
		problem.Kind, problem.Losses = ProblemLoss, loss.Losses
	}
	if tooLong, ok := errors.AsType[*rewrite.TooLargeError](err); ok {
		problem.Kind, problem.Remedies = ProblemTooLong, tooLong.Remedies
	}
	if errors.Is(err, ErrModified) {
		problem.Kind = ProblemModified
	}
	if errors.Is(err, minimize.ErrNoFailure) {
		problem.Kind = ProblemNoFailure
	}
	_, refused := errors.AsType[rewrite.Refusal](err)
	if refused || errors.Is(err, figure.ErrRequest) || errors.Is(err, suite.ErrCannotEvaluate) {
		problem.Kind = ProblemRequest
	}
	if kinded, ok := errors.AsType[kindedError](err); ok {
		problem.Kind = kinded.kind
	}
	problem.Code = cmp.Or(problem.Code, note.Code(problem.Kind))
	return problem
}

// withRemedy gives an error a kind, and something to do about it.
func withRemedy(kind ProblemKind, err error, action note.Action, advice string) error {
	return kindedError{kind, note.Wrap(note.Code(kind), err, note.Remedy{Action: action, Advice: advice})}
}
