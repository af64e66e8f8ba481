package checklog

import (
	"fmt"
	"strings"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/logs/words"
)

// String says what was recognised, to follow "read as".
func (s Summary) String() string {
	if s.Step == "" {
		return "a dump"
	}
	text := fmt.Sprintf("%s, with the step from %q", s.Shape, s.Step)
	if s.StepRadix == 16 {
		text += " (hex)"
	}
	if s.StepsPerUnit > 1 {
		text += " (in thousandths)"
	}
	var columns []string
	for _, c := range s.Columns {
		column := fmt.Sprintf("%q (%s)", c.Name, c.Form())
		if c.Streams > 1 {
			column += fmt.Sprintf(" in %d streams", c.Streams)
		}
		columns = append(columns, column)
	}
	if len(columns) > 0 {
		text += " and checksums from " + strings.Join(columns, ", ")
	}
	if len(s.Unused) > 0 {
		text += ", but not from " + strings.Join(s.Unused, ", ")
	}
	text += fmt.Sprintf("; %s read, %d skipped", plain.Count(s.LinesRead, "line"), s.LinesSkipped)
	if s.UnconfirmedFrom != nil {
		text += "; "
		if s.Rollbacks > 0 {
			text += plain.Count(s.Rollbacks, "rollback") + ", so "
		}
		text += fmt.Sprintf("the steps from %d on are unconfirmed", *s.UnconfirmedFrom)
	}
	return text
}

// Form says how a column's values are written.
func (c Column) Form() string {
	form := "hex"
	if c.Radix == 10 {
		form = "decimal"
	}
	if c.Signed {
		form = "signed " + form
	}
	if c.Bits > 64 {
		form += ", wider than 64 bits"
	}
	return form
}

func (c *collector) warnings(log *Log, about description) (warnings []note.Note) {
	warn := func(code note.Code, format string, args ...any) {
		warnings = append(warnings, note.New(code, format, args...))
	}
	advise := func(action note.Action, value, advice string) {
		warnings[len(warnings)-1].Remedy = &note.Remedy{Action: action, Value: value, Advice: advice}
	}
	if log.Matches > 1 && c.options.Match == 0 {
		warn("logMatches", "the steps start again, so the file holds %d matches, the last from line %d",
			log.Matches, log.MatchLine)
		advise(note.LogMatch, "", "; pick one with {action}, or if the jumps are rollbacks, set {log.maxRollback}")
	}
	if len(about.otherSteps) > 0 && !about.failuresOnly && !log.IsDump {
		warn("logOtherStep", "the step could also be %q", strings.Join(about.otherSteps, `" or "`))
		advise(note.LogStep, "", "; if it is, say so with {action}")
	}
	if about.guessed && c.options.Step == "" && words.StepRank(about.step) < 0 {
		warn("logGuessedStep", "%q is taken as the step, because it counts evenly and no value is named like a step",
			about.step)
		advise(note.LogStep, "", "; if that is wrong, name the step with {action}")
	}
	switch report := log.Report; {
	case report != nil && report.Step >= 0:
		warn("logReportsDesync", "the game itself saw a desync by step %d, and reports it in line %d",
			report.Step, report.Line)
	case report != nil:
		warn("logReportsDesync", "the game itself reports a desync in line %d", report.Line)
	}
	if len(log.Losses) > 0 {
		warn("logDamaged", "a difference may be hidden: the step or checksum cannot be read in %s, first in line %d",
			plain.Count(len(log.Losses), "line"), log.Losses[0].Line)
	}
	if c.lost.cutOff {
		warn("logCutOff", "the last line, %d, has no ending and may be cut off, so it is left out", c.line)
	} else if c.lost.openRecord > 0 {
		warn("logCutOff", "the JSON breaks off in line %d, so its last record is left out", c.lost.openRecord)
	}
	return warnings
}
