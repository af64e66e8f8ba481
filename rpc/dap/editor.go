package dap

import (
	"context"
	"errors"
	"time"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/host"
)

// A session inside the daemon has one playhead with the editor that shows its
// recording. Normally they have one player, and each only has to be told that
// the other has moved it. A launch with another target or other options needs a
// player of its own, and then the side that is told also seeks.

// restTime is how long the playhead must rest before the debugger stops there.
// A stop makes the client read the stack and the variables again.
const restTime = 150 * time.Millisecond

var errEditorMoved = errors.New("the editor moved the playhead")

// isAtRest reports whether a playhead shows one step, with a state that has been checked.
func isAtRest(status host.Status) bool { return !status.Playing && !status.Approximate }

func (s *session) editorDidMove() {
	if !s.editorRunning.Load() {
		s.enqueue(ownUpdate((*session).showEditorRunning))
	}
	s.stopAfterRest()
}

func (s *session) stopAfterRest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resting == nil {
		s.resting = time.AfterFunc(restTime, func() { s.enqueue(ownRequest((*session).followEditor)) })
	}
	s.resting.Reset(restTime)
}

// showEditorRunning takes the last stop away if the editor has left its step.
func (s *session) showEditorRunning(*request) error {
	if s.launched == nil || s.editorStep == nil {
		return nil
	}
	status := s.hub.editorOf(s.launched).Status()
	if status.Playing || status.Step != *s.editorStep {
		s.leaveStop()
	}
	return nil
}

// leaveStop comes before a stop that the client did not ask for. Otherwise VS Code keeps the last stop's reason.
func (s *session) leaveStop() {
	if !s.editorRunning.Swap(true) {
		s.announceRunning()
	}
}

// pauseEditor stops the editor's playhead for the client's pause.
func (s *session) pauseEditor(r *request) error {
	if !s.editorRunning.Load() {
		return nil
	}
	editor := s.hub.editorOf(s.launched)
	takePlayhead(r.ctx, editor)
	s.stopped(r, dap.StoppedEventBody{Reason: "pause"}, s.moveTo(r, editor.Status().Step))
	return nil
}

// editorOpened shows the step of the last stop in an editor that has just opened the recording.
func (s *session) editorOpened(*request) error {
	if s.editorStep != nil {
		s.leadEditor()
	}
	return nil
}

// followEditor stops at the editor's step, if that is new and at rest.
func (s *session) followEditor(r *request) error {
	editor := s.hub.editorOf(s.launched)
	status := editor.Status()
	if s.editorStep == nil || !isAtRest(status) {
		return nil
	}
	if *s.editorStep == status.Step && !s.editorRunning.Load() {
		return nil
	}
	s.leaveStop()
	body := dap.StoppedEventBody{Reason: "goto"}
	if *s.editorStep == status.Step {
		body.Reason = "pause"
	}
	var err error
	if editor != s.launched.player {
		err = s.moveTo(r, status.Step)
	}
	s.announceStop(r, body, err)
	return nil
}

// leadEditor shows the session's step in the editor.
func (s *session) leadEditor() {
	if s.hub == nil {
		return
	}
	editor := s.hub.editorOf(s.launched)
	if editor != s.launched.player {
		// The request that caused the stop may have been paused, so this is one of its own.
		r := ownRequest(nil)
		s.track(r)
		defer s.untrack(r)
		takePlayhead(r.ctx, editor)
		status, err := editor.Seek(r.ctx, s.launched.player.Status().Step, false)
		if err != nil && r.ctx.Err() == nil {
			s.print("console", "The replay editor cannot follow: %v", err)
		}
		s.editorStep = &status.Step
	} else if s.launched.ownHost != nil {
		return
	}
	s.hub.notify(host.Moved{Status: editor.Status()})
}

// takePlayhead stops a player from moving by itself, which would undo the session's move.
func takePlayhead(ctx context.Context, player *host.Player) {
	player.Pause()
	_, _ = player.SetFollow(ctx, false) // Only turning it on can fail.
}

// showReload brings the listing and the variables up to a reload that the session did not ask for.
func (s *session) showReload(r *request) error {
	l := s.launched
	s.relist(l)
	status := l.player.Status()
	for _, problem := range []*host.Problem{status.FileProblem, status.Stale} {
		if problem != nil {
			const effect = "The last good version can be stepped through, but not continued"
			s.print("console", "%s: %s", effect, problem.Worded(wording))
		}
	}
	if status.Revision != s.stopRevision {
		s.withdrawException()
	}
	s.invalidateVariables()
	s.checkBreakpoints(r.ctx)
	return nil
}

// withdrawException stops again with no reason, if the last stop was for a divergence or a failure.
func (s *session) withdrawException() {
	if s.exception != nil {
		s.leaveStop()
		s.stopAfterRest()
	}
}

func (s *session) invalidateVariables() {
	if s.editorStep != nil && s.features().SupportsInvalidatedEvent {
		s.containers.expire()
		s.emit("invalidated", dap.InvalidatedEventBody{Areas: []dap.InvalidatedAreas{"variables"}})
	}
}
