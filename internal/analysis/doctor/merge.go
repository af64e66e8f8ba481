package doctor

// One fault often fails several experiments. Each of them stays failed in the
// report, but only the one that shows the fault most directly keeps its finding.

import "slices"

// dropFindings leaves an experiment failed, and says why it has no finding of its own.
func (v *verdict) dropFindings(why string) {
	v.detail += ", " + why
	v.findings = nil
}

// mergeIntoClock is for a target that time is known to change. A slow call is a
// pause too, and so is a busy machine during a straight run.
func (d *doctor) mergeIntoClock() {
	clockIn, finding := d.findFirst(hasCause(WallClock))
	if finding == nil {
		return
	}
	for name, v := range d.withFindings {
		first := v.findings[0]
		// With its clock set, the target has given runs that agree.
		explained := isUnstable(first) && (first.Step >= finding.Step || clockIn == clock)
		// A fault of a call itself would show in the same way each time.
		if name != clockIn && (v.varies || explained) {
			v.dropFindings("which the wall clock explains")
		}
	}
}

// mergeRepeats leaves one experiment's findings for each cause. If straight runs differ, it leaves only that.
func (d *doctor) mergeRepeats() {
	unstableIn, unstable := d.findFirst(isUnstable)
	best := map[Cause]string{}
	for name, v := range d.withFindings {
		first := v.findings[0]
		other, met := best[first.Cause]
		if !met || first.directness() > d.verdicts[other].findings[0].directness() {
			best[first.Cause] = name
		}
	}
	for name, v := range d.withFindings {
		cause := v.findings[0].Cause
		switch {
		case name == unstableIn:
		case unstable != nil && !isUnstable(v.findings[0]):
			v.dropFindings("but " + runsDiffer(unstableIn))
			if cause == WallClock {
				unstable.addHint(hintClock,
					"A run with pauses between steps differs too, so it may be reading a clock.")
			}
		case unstable != nil:
			v.dropFindings("for the cause found by " + unstableIn)
		case cause == StaleKeyframes && best[IncompleteSnapshot] != "":
			v.dropFindings("but new snapshots go wrong too, in " + best[IncompleteSnapshot])
		case best[cause] != name:
			v.dropFindings("for the cause found by " + best[cause])
		}
	}
}

// directness ranks findings of one cause. For a snapshot, a lost field says
// more than its symptoms, and a fresh process more than one that has run.
func (f *Finding) directness() int {
	switch {
	case f.Meaning == restoreDoesNotClear:
		return 0
	case f.showsLostField():
		return 2
	}
	return 1
}

// withFindings yields the experiments that have any, in the order of a report.
func (d *doctor) withFindings(yield func(name string, v *verdict) bool) {
	for _, name := range Names() {
		if v := d.verdicts[name]; len(v.findings) > 0 && !yield(name, v) {
			return
		}
	}
}

// findFirst returns the first finding that matches and its experiment, or nil.
func (d *doctor) findFirst(matches func(Finding) bool) (experiment string, _ *Finding) {
	for name, v := range d.withFindings {
		if i := slices.IndexFunc(v.findings, matches); i >= 0 {
			return name, &v.findings[i]
		}
	}
	return "", nil
}

func (d *doctor) hasFinding(matches func(Finding) bool) bool {
	_, finding := d.findFirst(matches)
	return finding != nil
}

func hasCause(cause Cause) func(Finding) bool {
	return func(f Finding) bool { return f.Cause == cause }
}

// isUnstable reports whether the finding is that the checksums of straight runs differ.
func isUnstable(f Finding) bool { return f.Cause == Nondeterministic || f.Cause == UnstableChecksum }

// runsDiffer says which experiment showed that straight runs differ.
func runsDiffer(experiment string) string {
	if experiment == freshRuns {
		return "fresh runs already differ"
	}
	return "runs already differ by chance in " + experiment
}
