package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/base/jsontree"
	"github.com/replayd/replayd/internal/base/statedigest"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay"
)

// States are those of sides a and b at one step. They may be shared, and must not be changed.
type States struct {
	Sides [2]SideReport
	// Own has each side's state, or nil where that is not known.
	Own [2]*jsontree.Node
	// Compared is Own less the fields that a restore may have lost on either side.
	Compared [2]*jsontree.Node
	// Notes say what is left out, or why a state could not be read.
	Notes []string
}

// keptStates spare a viewer the runs and the parsing when it only opens another row.
type keptStates struct {
	states *States
	step   int
	shift  *int
	sides  []sideKey
}

// A sideKey tells a side from any that could have another state.
type sideKey struct {
	name      string
	recording *replay.Recording
	run       *runs.Run
	isTarget  bool
}

func (k keptStates) answers(asked keptStates) bool {
	sameShift := k.shift == asked.shift || k.shift != nil && asked.shift != nil && *k.shift == *asked.shift
	return k.step == asked.step && sameShift && slices.Equal(k.sides, asked.sides)
}

// StatesAt returns the states of the two sides that [Bisect] would name. The step must not be negative.
func StatesAt(ctx context.Context, sides []Side, options Options, step int) (*States, error) {
	asked := keptStates{step: step, shift: options.Shift}
	for _, side := range sides {
		file := side.File()
		asked.sides = append(asked.sides, sideKey{file.Name, file.Recording, file.Run, IsTarget(side)})
	}
	memory := sides[0].File().Memory
	if states := memory.recallStates(asked); states != nil {
		return states, nil
	}
	s, err := newStepSession(sides, options)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	p, err := s.LocateToEnd(ctx)
	if err != nil {
		return nil, err
	}
	if asked.states, err = p.statesAt(ctx, step); err != nil {
		return nil, err
	}
	if len(s.Failures()) == 0 {
		memory.keepStates(asked)
	}
	return asked.states, nil
}

func (p *Pair) statesAt(ctx context.Context, step int) (*States, error) {
	views, err := p.showOwn(ctx, runs.Query{Step: step, State: true})
	if err != nil {
		return nil, err
	}
	states := &States{}
	var omitted []string
	for i, side := range p.both() {
		states.Sides[i] = reportOf(side)
		if failure := side.reader().failure; views[i] == nil && failure != nil {
			states.Notes = append(states.Notes, fmt.Sprintf("%s: %v", side.Label(), failure))
		}
		if IsTarget(side) {
			states.Notes = append(states.Notes, side.File().Run.Notes()...)
		}
		if views[i] == nil || views[i].State == nil {
			continue
		}
		states.Sides[i].StateFrom = views[i].from
		omitted = append(omitted, views[i].omitted...)
		if states.Own[i], err = jsontree.Parse(views[i].State); err != nil {
			return nil, err
		}
	}
	states.Compared = states.Own
	if len(omitted) == 0 {
		return states, nil
	}
	omitted = slices.Compact(slices.Sorted(slices.Values(omitted)))
	states.Notes = append(states.Notes,
		"Not compared, since a keyframe may not hold it: "+statedigest.Describe(omitted)+".")
	for i, own := range states.Own {
		if states.Compared[i], err = without(own, omitted); err != nil {
			return nil, err
		}
	}
	return states, nil
}

// without returns nil if there is no state, or nothing is left of it.
func without(state *jsontree.Node, names []string) (*jsontree.Node, error) {
	if state == nil {
		return nil, nil
	}
	rest, err := statedigest.Without([]byte(state.Text), names)
	if rest == nil {
		return nil, err
	}
	return jsontree.Parse(rest)
}

// recallStates returns nil if they are not kept. The memory may be nil.
func (m *Memory) recallStates(asked keptStates) *States {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if kept := m.states[asked.step%2]; kept.answers(asked) {
		return kept.states
	}
	return nil
}

func (m *Memory) keepStates(kept keptStates) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.states[kept.step%2] = kept
}
