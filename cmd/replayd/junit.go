package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/suite"
	"github.com/replayd/replayd/internal/base/outfile"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/engine/discover"
)

func reportFile(path string) outfile.File {
	return outfile.File{Path: path, OwnKind: func(path string) bool { return suite.IsJUnit(outfile.Head(path)) }}
}

// writeFailureReport writes the report of a run that has no results.
func writeFailureReport(file outfile.File, cause error) error {
	failure := suite.Result{File: "replayd verify", Outcome: compare.Unknown, Status: suite.Unchecked}
	failure.Error = errorText(cause)
	return writeReport(file, []suite.Result{failure})
}

func writeReport(file outfile.File, results []suite.Result) error {
	report, err := suite.JUnit(results, describeTestCase)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file.Path), 0o777)
	}
	if err == nil {
		err = file.WriteBytes(report)
	}
	if err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return nil
}

func describeTestCase(r suite.Result) (summary, detail string) {
	summary, remarks := describeResult(r)
	if r.Verdict == nil {
		summary, _, _ = strings.Cut(r.Error, "\n")
	}
	summary = label(r) + ": " + plain.Line(summary)
	return summary, strings.Join(slices.Concat([]string{summary}, fieldLines(r), remarks), "\n")
}

// replaceOldReport keeps an earlier run's report from passing for that of
// a run that failed. It touches no file of another kind. It reads the arguments
// itself, since the failure may be that they could not be parsed.
func (a *app) replaceOldReport(cause error) {
	report := flagValue(a.args, "--junit")
	// If its name was forgotten, --junit has taken the next flag or a recording.
	if report != "" && !strings.HasPrefix(report, "-") && !discover.IsRecording(report) && !a.reported {
		file := reportFile(report)
		err := writeFailureReport(file, cause)
		if err != nil && !file.IsStream() && file.OwnKind(report) {
			a.err.warning("the report could not be replaced, so it is still that of an earlier run: " + errorText(err))
		}
	}
}

// flagValue returns the last value that the arguments give a flag.
func flagValue(args []string, name string) (value string) {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if given, found := strings.CutPrefix(arg, name+"="); found {
			value = given
		} else if arg == name && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}
