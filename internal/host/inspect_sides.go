package host

import (
	"context"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/statetree"
)

// A SideLetter is one of the two sides that a verdict names.
type SideLetter string

// The letters.
const (
	SideA SideLetter = "a"
	SideB SideLetter = "b"
)

// A DiffTreeRequest asks for the visible part of two sides' states.
type DiffTreeRequest struct {
	TreeRequest
	Step int `json:"step" wire:"required"`
	// Side lists only that side's fields. The default is those of both.
	Side SideLetter `json:"side,omitempty"`
}

// A DiffTreeView is part of two sides' states at a step, with a page for each range asked for.
type DiffTreeView struct {
	Step int `json:"step"`
	// Sides has no stateFrom for a side whose own state of the step is not known. None of its fields are listed.
	Sides [2]compare.SideReport `json:"sides"`
	Pages []statetree.Page      `json:"pages"`
	// Notes say what is left out, or why a state could not be read.
	Notes []string `json:"notes,omitempty"`
}

// DiffTree shows the states of the two sides that a verdict names, and where they differ. No player moves.
func (p *Player) DiffTree(ctx context.Context, c Comparison, request DiffTreeRequest) (view DiffTreeView, err error) {
	side, isOneSide := map[SideLetter]int{SideA: 0, SideB: 1}[request.Side]
	if !isOneSide && request.Side != "" {
		return view, badRequest("there is no side %q; the sides are a and b", request.Side)
	}
	if err := checkStep(p.current().file.Recording, request.Step); err != nil {
		return view, err
	}
	err = p.withSides(ctx, c, func(ctx context.Context, sides []compare.Side) error {
		earlier := &compare.States{}
		if request.Step > 0 {
			// Without the earlier states nothing is marked as changed, which is no reason to fail.
			if found, err := compare.StatesAt(ctx, sides, c.Options, request.Step-1); err == nil {
				earlier = found
			}
		}
		states, err := compare.StatesAt(ctx, sides, c.Options, request.Step)
		if err != nil {
			return err
		}
		tree := statetree.Tree{A: states.Compared[0], B: states.Compared[1]}
		if !isOneSide && tree.A == nil {
			side = 1
		}
		tree.Now, tree.Before = states.Own[side], earlier.Own[side]
		if !isOneSide && tree.A != nil && tree.B != nil {
			tree.Now, tree.Also = tree.A, tree.B
		}
		view = DiffTreeView{Step: request.Step, Sides: states.Sides, Notes: states.Notes}
		view.Pages, err = request.pages(tree)
		return err
	})
	return view, err
}

// DiffChecksums returns every side's checksums of a step. No player moves.
func (p *Player) DiffChecksums(ctx context.Context, c Comparison, step int) (result compare.StepChecksums, err error) {
	c.acceptsOneSide = true
	err = p.withSides(ctx, c, func(ctx context.Context, sides []compare.Side) (err error) {
		result, err = compare.ChecksumsAt(ctx, sides, c.Options, step)
		return err
	})
	return result, err
}

// DiffInputs pairs the inputs of the player's file with those of another's, around a step.
func (p *Player) DiffInputs(other *Player, step int) compare.PairedInputs {
	return compare.InputsAt(p.comparedFile(p.current()), other.comparedFile(other.current()), step)
}
