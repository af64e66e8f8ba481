package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/suite"
	"github.com/replayd/replayd/internal/base/plain"
)

// label is the outcome, unless an expectation or an update says more.
func label(r suite.Result) string {
	switch r.Status {
	case suite.Updated, suite.Unmet:
		return string(r.Status)
	case suite.Failed, suite.Unchecked:
		return string(compare.Unknown)
	case suite.Passed:
		if r.Outcome == compare.Unknown {
			return "met"
		}
	}
	return string(r.Outcome)
}

func describeResult(r suite.Result) (summary string, remarks []string) {
	v := r.Verdict
	if v == nil {
		return "could not be checked", []string{r.Error}
	}
	summary = "compared " + describeCompared(v.Compared)
	remarks = slices.Clone(v.Notes)
	switch {
	case v.Outcome == compare.Diverged:
		summary = v.Where()
	// The file's own warning, among the notes, says that it has no end.
	case v.Reason == compare.ReasonUnfinished && v.Compared.Count > 0:
		summary = fmt.Sprintf("could not be checked past step %d", v.Compared.To)
	case v.Reason != "":
		summary = v.Reason + "; " + summary
	}
	if v.FieldsStep != nil && v.Fields[0].Path != "" {
		summary += ", in " + v.Fields[0].Path
		if *v.FieldsStep != *v.Step {
			summary += fmt.Sprintf(" as seen at step %d", *v.FieldsStep)
		}
	}
	unmet := r.Unmet()
	for _, e := range unmet {
		expected := fmt.Sprintf("Expected %s at step %d", e.Expression, e.Step)
		remarks = append(remarks, strings.Join(append([]string{expected}, e.Found...), "; ")+".")
	}
	switch {
	case r.Status == suite.Updated:
		was := map[compare.Outcome]string{
			compare.Diverged: "diverged " + summary, compare.Same: "another version", compare.Unknown: "no checksums",
		}
		return "it had " + was[r.Outcome], nil
	case r.Status == suite.Unmet:
		summary = fmt.Sprintf("%s does not hold at step %d", unmet[0].Expression, unmet[0].Step)
	case len(unmet) == 0 && len(r.Expectations) > 0:
		summary += fmt.Sprintf("; as expected at step %d", r.Expectations[0].Step)
	}
	if r.Error != "" {
		remarks = append(remarks, r.Error)
	}
	if r.NotUpdated != "" {
		remarks = append(remarks, "Not updated: "+r.NotUpdated)
	}
	return summary, remarks
}

// fieldLines are for a report whose reader cannot run bisect there and then.
func fieldLines(r suite.Result) (lines []string) {
	if r.Verdict == nil || r.FieldsStep == nil {
		return nil
	}
	for _, field := range r.Fields[:min(len(r.Fields), shownFields)] {
		expected, got := fieldValues(field)
		lines = append(lines, fmt.Sprintf("At step %d, %s is %s, but was recorded as %s.",
			*r.FieldsStep, cmp.Or(field.Path, "the state"), got, expected))
	}
	return lines
}

var statusStyles = map[suite.Status]style{
	suite.Passed: green, suite.Updated: cyan, suite.Diverged: red, suite.Unmet: red,
}

func (a *app) printResult(result suite.Result, width int) {
	summary, remarks := describeResult(result)
	status := a.out.paint(cmp.Or(statusStyles[result.Status], yellow), fmt.Sprintf("%-8s", label(result)))
	a.out.line("%s  %-*s  %s", status, width, plain.Line(result.File), plain.Line(summary))
	for _, remark := range remarks {
		const indent = 10
		a.out.line("%*s%s", indent, "", a.out.paint(dim, a.out.wrap(remark, indent)))
	}
}

func (a *app) printTotals(results []suite.Result, f verifyFlags) {
	files := map[string][]string{}
	for _, result := range results {
		files[label(result)] = append(files[label(result)], result.File)
	}
	totals := fmt.Sprintf("%d same, %d diverged, %d unknown",
		len(files["same"]), len(files["diverged"]), len(files["unknown"]))
	for _, rarer := range []string{"met", "unmet", "updated"} {
		if n := len(files[rarer]); n > 0 {
			totals += fmt.Sprintf(", %d %s", n, rarer)
		}
	}
	if len(results) == 0 {
		a.out.line("Shard %d of %d has no recordings.", f.shard.Index, f.shard.Count)
	} else if len(results) > 1 {
		a.out.line("\n%s", totals)
	}
	if diverged := files["diverged"]; len(diverged) > 0 && f.expectLog == "" {
		a.next("bisect", diverged[:1], a.repeatFlags("bisect")...)
	}
}
