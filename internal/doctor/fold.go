package doctor

// fold leaves an experiment failed, but gives its findings to another's fault.
func (v *verdict) fold(why string) { v.detail, v.findings = v.detail+", "+why, nil }

// withFindings yields the experiments that have any, in the order of a report.
func (d *doctor) withFindings(yield func(name string, v *verdict) bool) {
	for _, name := range Names() {
		if v := d.verdicts[name]; len(v.findings) > 0 && !yield(name, v) {
			return
		}
	}
}

// foldIntoClock is for a target that pauses are known to change. A slow call is
// a pause too, and so is a busy machine during a plain run.
func (d *doctor) foldIntoClock() {
	_, clock := d.found(WallClock)
	if clock == nil {
		return
	}
	for name, v := range d.withFindings {
		// A fault of a call itself would bite alike each time.
		if first := v.findings[0]; name != pace && (v.unsteady || first.Cause == Nondeterministic && first.Step >= clock.Step) {
			v.fold("which the wall clock explains")
		}
	}
}

// foldRepeats leaves each fault one finding, where several experiments met it.
func (d *doctor) foldRepeats() {
	unstableIn, unstable := d.found(Nondeterministic)
	reported := map[Cause]string{}
	for name, v := range d.withFindings {
		cause := v.findings[0].Cause
		switch first, repeated := reported[cause]; {
		case unstable != nil && cause != Nondeterministic:
			if v.fold("but " + runsDiffer(unstableIn)); cause == WallClock {
				unstable.Hints = append(unstable.Hints, "A run with pauses between steps differs too, so it may be reading a clock.")
			}
		case repeated:
			v.fold("for the cause found by " + first)
		default:
			reported[cause] = name
		}
	}
}

// runsDiffer says which experiment showed that plain runs differ.
func runsDiffer(experiment string) string {
	if experiment == freshRuns {
		return "fresh runs already differ"
	}
	return "runs already differ by chance in " + experiment
}
