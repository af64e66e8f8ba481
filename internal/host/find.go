package host

import (
	"context"
	"fmt"

	"github.com/replayd/replayd/internal/query"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/replay/diverge"
)

// A FindRequest asks for the first step of a range at which all that is set holds.
type FindRequest struct {
	// When is a condition.
	When string `json:"when,omitempty"`
	// Changes is a field or an expression whose value differs from that of the step before.
	Changes string `json:"changes,omitempty"`
	StepRange
	// Backward finds the last such step.
	Backward bool `json:"backward,omitempty"`
}

// Found answers a [FindRequest].
type Found struct {
	// Step is null if there is none.
	Step *int `json:"step"`
	// From and To are the range.
	From int `json:"from"`
	To   int `json:"to"`
	// Before and After are the JSON text of a value that changed, where it is there.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Notes name fields that no step had, and whatever else limits the answer.
	Notes []string `json:"notes"`
}

func (r FindRequest) stop() (stop Stop, err error) {
	if r.When != "" || r.Changes == "" {
		stop.When, err = query.Compile(r.When)
	}
	if r.Changes != "" && err == nil {
		stop.Changes, err = query.CompileValue(r.Changes)
	}
	if err != nil {
		return stop, badRequest("%w", err)
	}
	return stop, nil
}

// Validate reports an expression that cannot be read.
func (r FindRequest) Validate() error {
	_, err := r.stop()
	return err
}

// Find searches the straight run, or with no target the file. No player moves.
func (p *Player) Find(ctx context.Context, request FindRequest) (found Found, err error) {
	stop, err := request.stop()
	if err != nil {
		return found, err
	}
	ctx, rev, done, err := p.enter(ctx)
	if err != nil {
		return found, err
	}
	defer done()
	if found.From, found.To, err = request.resolve(rev.file.Recording); err != nil {
		return found, err
	}
	var cursor *runs.Cursor
	if run := rev.binding.run; run != nil {
		cursor = run.Cursor()
		defer cursor.Release()
	}
	s, err := newSearcher(ctx, rev, cursor, []Stop{stop})
	if err != nil {
		return found, err
	}
	if found.Step, _, err = s.search(found.From, found.To, request.Backward); err != nil {
		return found, err
	}
	found.Notes = s.notes()
	through := found.To
	if found.Step != nil {
		hit := s.hits[0]
		if hit.Fault != nil {
			return Found{}, badRequest("at step %d: %w", *found.Step, hit.Fault)
		}
		found.Before, found.After, through = hit.Before, hit.After, *found.Step
	}
	if run := rev.binding.run; run != nil && (s.reads((*query.Expr).NeedsState) || s.reads((*query.Expr).NeedsChecksum)) {
		timeline, _ := run.Timeline()
		if left := diverge.Timelines(rev.file.Recording.Checksums(), timeline); left.Diverged && left.To <= through {
			found.Notes = append(found.Notes, fmt.Sprintf("The target has left the recording by step %d. This is of the target's run.", left.To))
		}
	}
	return found, nil
}

// Env returns what an expression sees at the playhead. It fetches the state and
// the checksum only if asked to.
func (p *Player) Env(ctx context.Context, state, checksum bool) (env query.Env, err error) {
	err = p.atPlayhead(ctx, func(ctx context.Context, rev *revision, at runs.Query) (err error) {
		env = query.At(rev.file.Recording, at.Step)
		timeline := rev.file.Recording.Checksums()
		if run := rev.binding.run; checksum && run != nil {
			timeline, err = run.Await(ctx, at.Step)
		}
		if sum, has := timeline.At(at.Step); checksum && has {
			env.Checksum = &sum
		}
		if state && err == nil {
			env.State, _, err = rev.tree(ctx, at)
		}
		return err
	})
	return env, err
}
