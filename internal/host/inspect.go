package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/internal/analysis/statetree"
	"github.com/replayd/replayd/internal/base/jsontree"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/sim"
)

// A Position is the step that an answer is about.
type Position struct {
	Step int `json:"step"`
	// Approximate is true if the answer is not checked against the straight run.
	Approximate bool `json:"approximate"`
}

// A ChecksumView is the checksums at the playhead.
type ChecksumView struct {
	Position
	// Checksum is the target's, and null with no target.
	Checksum *sim.Checksum `json:"checksum"`
	// Recorded is the file's, and null if it has none of this step.
	Recorded *sim.Checksum `json:"recorded"`
	Parts    sim.Parts     `json:"parts,omitempty"`
}

// Checksum reads the playhead.
func (p *Player) Checksum(ctx context.Context) (ChecksumView, error) { return p.ChecksumAt(ctx, nil) }

// ChecksumAt reads a step and leaves the playhead where it is. A nil step is the playhead's.
func (p *Player) ChecksumAt(ctx context.Context, step *int) (result ChecksumView, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, at runs.Query) error {
		if step != nil {
			at = runs.Query{Step: clampStep(rev.file.Recording, *step)}
		}
		result.Step = at.Step
		result.Recorded = checksumAt(rev.file.Recording.Checksums(), at.Step)
		if rev.run == nil {
			return nil
		}
		view, err := rev.playhead.Look(ctx, at)
		result.Checksum, result.Approximate = &view.Checksum, !view.Checked
		if timeline, _ := rev.run.Timeline(); view.Checked {
			result.Parts = timeline.PartsAt(at.Step)
		}
		return err
	})
	return result, err
}

// A StateView is the state at the playhead.
type StateView struct {
	Position
	// Checksum is null for a recorded state that has none.
	Checksum *sim.Checksum   `json:"checksum"`
	State    json.RawMessage `json:"state"`
	// StateFrom is "recorded" only if no target can give a state.
	StateFrom compare.Provenance `json:"stateFrom"`
	// Notes name the fields that the target's snapshots lose, if any are known.
	Notes []string `json:"notes,omitempty"`
}

// State reads the playhead.
func (p *Player) State(ctx context.Context) (result StateView, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, at runs.Query) error {
		result, err = rev.state(ctx, at)
		return err
	})
	return result, err
}

// StateOnce runs the target to a step and returns its state, in one pass that nothing later can use.
// Recorded is the file's checksum of that step, if it has one.
func (p *Player) StateOnce(ctx context.Context, step int) (result StateView, recorded *sim.Checksum, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, _ runs.Query) error {
		if err := checkStep(rev.file.Recording, step); err != nil {
			return err
		}
		recorded = checksumAt(rev.file.Recording.Checksums(), step)
		result, err = rev.stateBy(ctx, rev.run.LookOnce, runs.Query{Step: step})
		return err
	})
	return result, recorded, err
}

func describeStates(steps []int) string {
	if len(steps) == 0 {
		return ""
	}
	return fmt.Sprintf(" (the file has %d, from step %d to %d)", len(steps), steps[0], steps[len(steps)-1])
}

// RecordedState returns the state that the file holds of a step, whatever the target gives.
func (p *Player) RecordedState(step int) (StateView, error) {
	rev := p.current()
	if !rev.holdsState(step) {
		remedy := note.Remedy{Action: note.Info, Advice: "; {action} says how many there are"}
		missing := note.Wrap("noRecordedState", fmt.Errorf("step %d has no recorded state", step), remedy)
		return StateView{}, cmp.Or(checkStep(rev.file.Recording, step), missing)
	}
	return rev.recordedState(step)
}

func (rev *revision) state(ctx context.Context, at runs.Query) (StateView, error) {
	return rev.stateBy(ctx, rev.playhead.Look, at)
}

// stateBy calls look only if there is a target that reports its state.
func (rev *revision) stateBy(
	ctx context.Context, look func(context.Context, runs.Query) (runs.View, error), at runs.Query,
) (StateView, error) {
	switch run := rev.run; {
	case run != nil && run.Source().Capabilities.State:
		at.State = true
		view, err := look(ctx, at)
		position := Position{at.Step, !view.Checked}
		return StateView{position, &view.Checksum, view.State, compare.Simulated, run.Notes()}, err
	case rev.holdsState(at.Step):
		return rev.recordedState(at.Step)
	case run == nil:
		return StateView{}, fmt.Errorf("step %d has no recorded state%s, and %w",
			at.Step, describeStates(rev.file.Recording.StateSteps()), rev.problem)
	default:
		return StateView{}, fmt.Errorf("step %d has no recorded state, and %s does not report its state",
			at.Step, run.Source().Label)
	}
}

func (rev *revision) holdsState(step int) bool {
	_, has := slices.BinarySearch(rev.file.Recording.StateSteps(), step)
	return has
}

func (rev *revision) recordedState(step int) (view StateView, err error) {
	view = StateView{Position: Position{Step: step}, StateFrom: compare.Recorded}
	view.Checksum = checksumAt(rev.file.Recording.Checksums(), step)
	view.State, err = rev.file.Recording.State(step)
	return view, err
}

// A Drawing is the target's picture of the playhead.
type Drawing struct {
	Position
	Shapes []sim.Shape `json:"shapes"`
}

// Draw reads the playhead.
func (p *Player) Draw(ctx context.Context) (result Drawing, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, at runs.Query) error {
		run := rev.run
		if run == nil {
			return rev.problem
		}
		if !run.Source().Capabilities.Draw {
			return fmt.Errorf("%s does not draw", run.Source().Label)
		}
		at.Draw = true
		view, err := rev.playhead.Look(ctx, at)
		result = Drawing{Position{at.Step, !view.Checked}, view.Shapes}
		return err
	})
	return result, err
}

// A TreeRequest asks for the visible part of the state.
type TreeRequest struct {
	// Ranges are the open containers. The default is the top of the state.
	Ranges []statetree.Range `json:"ranges,omitempty"`
	// Search, if set, makes them ranges of its matches instead, and their paths are not used.
	Search string `json:"search,omitempty"`
}

// pages returns one for each range.
func (r TreeRequest) pages(tree statetree.Tree) (pages []statetree.Page, err error) {
	if len(r.Ranges) == 0 {
		r.Ranges = []statetree.Range{{}}
	}
	if r.Search != "" {
		return tree.Search(r.Search, r.Ranges), nil
	}
	for _, want := range r.Ranges {
		page, err := tree.Page(want)
		if err != nil {
			return nil, badRequest("%w", err)
		}
		pages = append(pages, page)
	}
	return pages, nil
}

// A TreeView is part of the state at the playhead, with a page for each range asked for.
type TreeView struct {
	Position
	StateFrom compare.Provenance `json:"stateFrom"`
	Pages     []statetree.Page   `json:"pages"`
	// Notes are as in a StateView.
	Notes []string `json:"notes,omitempty"`
}

// Tree reads the playhead, and the step before it to mark what changed.
func (p *Player) Tree(ctx context.Context, request TreeRequest) (result TreeView, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, at runs.Query) error {
		var tree statetree.Tree
		if at.Step > rev.file.Recording.FirstStep() && !at.Approximate {
			// Without the earlier state nothing is marked, which is no reason to fail.
			tree.Before, _, _ = rev.tree(ctx, runs.Query{Step: at.Step - 1})
		}
		var view StateView
		if tree.Now, view, err = rev.tree(ctx, at); err != nil {
			return err
		}
		result.Position, result.StateFrom = view.Position, view.StateFrom
		result.Notes = view.Notes
		result.Pages, err = request.pages(tree)
		return err
	})
	return result, err
}

// A treeCache keeps the last two parsed states, one for odd steps and one for
// even, so that opening a row parses nothing.
type treeCache [2]struct {
	view StateView
	root *jsontree.Node
}

func (rev *revision) tree(ctx context.Context, at runs.Query) (*jsontree.Node, StateView, error) {
	slot := &rev.trees[at.Step%2]
	if slot.root != nil && slot.view.Step == at.Step && !slot.view.Approximate {
		return slot.root, slot.view, nil
	}
	view, err := rev.state(ctx, at)
	if err != nil {
		return nil, view, err
	}
	slot.view = view
	slot.root, err = jsontree.Parse(view.State)
	return slot.root, view, err
}

// FramesAt counts the frames that are complete at a step.
func (p *Player) FramesAt(step int) int { return p.current().file.Recording.FramesCompleted(step) }

// Env returns what an expression sees at a step, and leaves the playhead where
// it is. It fetches the state and the checksum only if asked to.
func (p *Player) Env(ctx context.Context, step int, state, checksum bool) (env query.Env, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, _ runs.Query) (err error) {
		at := runs.Query{Step: clampStep(rev.file.Recording, step)}
		env = query.At(rev.file.Recording, at.Step)
		timeline := rev.file.Recording.Checksums()
		if run := rev.run; checksum && run != nil {
			timeline, err = run.Await(ctx, at.Step)
		}
		if checksum {
			env.Checksum = checksumAt(timeline, at.Step)
		}
		if state && err == nil {
			env.State, _, err = rev.tree(ctx, at)
		}
		return err
	})
	return env, err
}
