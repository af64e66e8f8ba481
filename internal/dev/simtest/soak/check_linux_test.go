package soak

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// withStatus lists the methods whose result is a status.
var withStatus = strings.Fields("seek step frame status restart play pause loop speed")

// check goes through the answers in the order sent, which is the order in which
// the queued ones took effect.
func (b *burst) check() {
	for i, r := range b.requests {
		var err error
		switch {
		case r.Error != nil:
			err = b.checkError(r)
		case r.bad:
			err = errors.New("was not refused")
		case slices.Contains(withStatus, r.name):
			err = b.checkStatus(r)
		case r.name == "checksum" || r.name == "state" || r.name == "draw":
			err = b.checkRead(i)
		default:
			// These leave the queue, so they may be of either take.
			if err = b.checkAside(r, b.loaded); err != nil && b.onDisk != b.loaded {
				err = b.checkAside(r, b.onDisk)
			}
		}
		if err != nil {
			b.t.Errorf("%v on %s: %v\nit got %.600s %+v\nafter %+v", r, b.file, err, r.Result, r.Error, b.last)
		}
	}
}

// checkError accepts only a failure that the lane has given cause for.
func (b *burst) checkError(r *request) error {
	code, says := r.Error.Code, func(text string) bool { return strings.Contains(r.Error.Message, text) }
	_, withNeighbour := r.params["other"]
	switch {
	case code == -32800 && r.cancelled:
		b.seen.add(cancelsLanded)
	case code == -32602 && r.bad:
		b.seen.add(refusals)
	case code == -32802 && r.params["approximate"] == true:
		b.seen.add("seeks superseded")
	case code == -32801 && (b.changing || b.restarted || b.closed || withNeighbour || b.revives()):
		b.seen.add("requests that lost their revision")
	case code == -32803 && says("SIGKILL") && (b.wounded || withNeighbour):
		b.seen.add(killsReported)
	case (says("player was closed") || says("no open player")) && (b.closed || withNeighbour):
		b.seen.add("requests that lost their player")
	case code == -32803 && says("waiting for a debugger") && (b.debugging || withNeighbour):
	case code == -32803 && says(b.file) && (b.changing || b.last.FileProblem != nil):
		b.seen.add("comparisons refused for a broken file")
	case code == -32803 && says(b.neighbour.file) && withNeighbour:
	case code == -32602 && says("outside the recording") && b.changing && r.name == "seek":
	case code == -32803 && b.build.bare && (says("does not draw") || says("does not report its state")):
	default:
		return errors.New("failed with no cause")
	}
	return nil
}

// revives reports whether a request may have started a killed target again, as one for a verdict does.
func (b *burst) revives() bool {
	wantsVerdict := func(r *request) bool { return r.name == "bisect" || r.name == "doctor" || r.name == "debugPrepare" }
	return b.wounded && slices.ContainsFunc(b.requests, wantsVerdict)
}

// still reports whether only requests can have moved the player since the last status.
func (b *burst) still() bool { return !b.last.Playing && !b.changing }

func (b *burst) checkStatus(r *request) error {
	now, want := decode[status](b.t, r.Result), b.last.Step
	known := b.still() && !now.Playing
	switch r.name {
	case "seek":
		want, known = min(r.params["step"].(int), now.LastStep), !b.last.Playing
	case "step", "frame":
		want = min(max(want+r.params["count"].(int), 0), now.LastStep)
	case "restart":
		if b.lane.wounded && !b.killed {
			b.lane.wounded = false
			b.seen.add(killsRecovered)
		}
	}
	switch {
	case known && now.Step != want && r.name != "play":
		return fmt.Errorf("want step %d", want)
	case r.name == "seek" && r.params["approximate"] == nil && now.Approximate:
		return errors.New("an exact seek is approximate")
	case now.Revision < b.last.Revision || b.takeOf(now) == nil:
		return errors.New("no such revision was on disk")
	case (now.NoTarget != nil || now.Stale != nil) && !b.wounded:
		return errors.New("the target is lost")
	}
	b.last = now
	return nil
}

func (b *burst) takeOf(s status) *take {
	for _, k := range []*take{b.onDisk, b.loaded} {
		if k.couldEndAt(s.LastStep) {
			return k
		}
	}
	return nil
}

// takesAround returns the takes of the statuses before and after a queued request.
func (b *burst) takesAround(i int) (before, after *take) {
	for _, r := range b.requests[i:] {
		if r.Error == nil && slices.Contains(withStatus, r.name) {
			return b.takeOf(b.last), b.takeOf(decode[status](b.t, r.Result))
		}
	}
	return b.takeOf(b.last), b.onDisk
}

func (b *burst) checkRead(i int) error {
	r := b.requests[i]
	read := decode[struct {
		Step        int
		Approximate bool
		Checksum    *string
		State       *struct{ Value uint32 }
		Shapes      []struct{ X int }
	}](b.t, r.Result)
	matches := func(k *take) bool {
		return k != nil && *read.Checksum == k.checksum(read.Step) && (r.name != "state" || read.State.Value == k.values[read.Step])
	}
	switch before, after := b.takesAround(i); {
	case b.still() && read.Step != b.last.Step:
		return fmt.Errorf("want step %d", b.last.Step)
	case read.Approximate && !b.last.Approximate:
		return errors.New("is approximate after an exact move")
	case r.name == "draw" && (len(read.Shapes) != 1 || read.Shapes[0].X != read.Step):
		return errors.New("is of another step")
	case r.name == "draw" || read.Checksum == nil && b.wounded:
		return nil
	case read.Checksum == nil || !matches(before) && !matches(after):
		return fmt.Errorf("the straight run has %s there", before.checksum(read.Step))
	}
	if seek := b.requests[max(i-1, 0)]; seek.name == "seek" && seek.Error == nil && seek.params["approximate"] == nil && seek.params["step"] == read.Step {
		b.seen.add(seeksMatched)
	}
	return nil
}

func (b *burst) checkAside(r *request, k *take) error {
	result := decode[struct {
		Outcome   string
		Step      *int
		Checksums any
		Data      string
	}](b.t, r.Result)
	step := -1
	if result.Step != nil {
		step = *result.Step
	}
	switch r.name {
	case "timeline":
		got, _ := result.Checksums.([]any)
		from, to := r.params["from"].(int), r.params["to"].(int)
		for step := from; step <= to; step++ {
			if len(got) != to-from+1 || got[step-from] != k.checksum(step) && (got[step-from] != nil || !b.wounded) {
				return fmt.Errorf("the straight run has %s at step %d", k.checksum(step), step)
			}
		}
	case "bisect":
		outcome, want := "diverged", k.wrongFrom
		switch {
		case r.params["other"] != nil:
			return nil
		case r.params["against"] != nil:
			want = driftAt
		case want == 0:
			outcome, want = "same", -1
		}
		if result.Outcome != outcome || step != want {
			return fmt.Errorf("want %s at step %d", outcome, want)
		}
		b.seen.add(verdicts)
	case "find":
		want := -1
		for step := range band {
			if findWhen(k, step) == r.params["when"] {
				want = step
			}
		}
		// With its target lost, a player searches the file.
		if step != want && !b.wounded {
			return fmt.Errorf("want step %d", want)
		}
		b.seen.add(finds)
	case "plot":
		if !strings.Contains(result.Data, "</svg>") {
			return errors.New("is no picture")
		}
	}
	return nil
}
