package dap

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
)

// A recording has one thread.
const threadID = 1

// A stop is the body of a stopped event, with the step for clients that follow it.
type stop struct {
	dap.StoppedEventBody
	Step int `json:"step"`
}

// stopped ends a move that the client asked for, and takes the editor there.
func (s *session) stopped(r *request, body dap.StoppedEventBody, err error) {
	if s.announceStop(r, body, err) && !errors.Is(context.Cause(r.ctx), errEditorMoved) {
		s.leadEditor()
	}
}

// announceStop tells the client, unless another request has taken over. An error
// is a reason to stop like any other: nothing ends the session but the client.
func (s *session) announceStop(r *request, body dap.StoppedEventBody, err error) (announced bool) {
	s.containers.expire()
	switch cause := context.Cause(r.ctx); {
	case err == nil:
	case errors.Is(cause, errPaused) || errors.Is(cause, errEditorMoved):
		body = dap.StoppedEventBody{Reason: "pause"}
	case cause != nil:
		return false
	default:
		body = dap.StoppedEventBody{Reason: "exception", Description: "Cannot go on", Text: plain.Text(errorText(err))}
	}
	s.copyLog(s.launched)
	if body.Text != "" {
		s.print("console", "%s", body.Text)
	}
	s.exception = nil
	if body.Reason == "exception" {
		s.exception = &dap.ExceptionInfoResponseBody{
			ExceptionId: body.Description, Description: body.Text, BreakMode: "always",
		}
	}
	status := s.launched.player.Status()
	step := status.Step
	s.stopStep, s.editorStep = &step, &step
	s.stopRevision = status.Revision
	s.editorRunning.Store(false)
	s.setMoving(r, false)
	body.ThreadId = threadID
	body.AllThreadsStopped = true
	s.emit("stopped", stop{body, step})
	s.checkBreakpointsSoon()
	return true
}

// announceRunning tells the client of a move that it did not ask for with a step or a continue.
func (s *session) announceRunning() {
	s.emit("continued", dap.ContinuedEventBody{ThreadId: threadID, AllThreadsContinued: true})
}

// shownStep is the step that the client was last told of, which is the one that it asks
// about. The editor may have moved the playhead since.
func (s *session) shownStep() int {
	status := s.launched.player.Status()
	return min(max(*cmp.Or(s.stopStep, &status.Step), status.FirstStep), status.LastStep)
}

func (s *session) exceptionInfo(r *request) error {
	if s.exception == nil {
		return errors.New("this stop is not for a divergence or a failure")
	}
	s.reply(r, s.exception)
	return nil
}

// begin goes to where the launch starts, and runs on unless it is to stop there.
func (s *session) begin(r *request) {
	a := s.launched.arguments
	if a.NoDebug {
		s.runWithoutDebugging(r)
		return
	}
	s.stopStep = nil
	err := s.moveTo(r, *cmp.Or(a.Step, new(s.launched.player.Status().FirstStep)))
	if err != nil || *cmp.Or(a.StopOnEntry, new(a.Step != nil)) {
		s.stopped(r, dap.StoppedEventBody{Reason: "entry"}, err)
		return
	}
	s.checkBreakpoints(r.ctx)
	s.run(r, host.Course{Here: true})
}

// mostReloads ends a move on files that never stop changing.
const mostReloads = 5

// move takes the playhead for one move, and shows its progress. It does the
// work again if a watcher has reloaded the player under it.
func (s *session) move(r *request, title string, work func(context.Context, *host.Player) error) error {
	ctx, done := s.withProgress(r, title)
	defer done()
	player := s.launched.player
	takePlayhead(ctx, player)
	for reloads := 0; ; reloads++ {
		before := player.Status().Revision
		err := work(ctx, player)
		if !errors.Is(err, host.ErrModified) || player.Status().Revision == before || reloads == mostReloads {
			return err
		}
	}
}

func (s *session) moveTo(r *request, step int) error {
	return s.move(r, "Seeking", func(ctx context.Context, player *host.Player) error {
		_, err := player.Seek(ctx, step, false)
		return err
	})
}

// stepBy returns a handler that moves by a count of steps or of frames.
func stepBy(count int, advance func(*host.Player, context.Context, int) (host.Status, error)) handlerFunc {
	return func(s *session, r *request) error {
		s.reply(r, nil)
		body := dap.StoppedEventBody{Reason: "step"}
		err := s.move(r, "Seeking", func(ctx context.Context, player *host.Player) error {
			before := player.Status()
			after, err := advance(player, ctx, count)
			if err == nil && after.Step == before.Step {
				body.Description = atEnd(count < 0).Description
			}
			return err
		})
		s.stopped(r, body, err)
		return nil
	}
}

func atEnd(backward bool) dap.StoppedEventBody {
	if backward {
		return dap.StoppedEventBody{Reason: "entry", Description: "At the start of the recording"}
	}
	return dap.StoppedEventBody{Reason: "end", Description: "At the end of the recording"}
}

func resume(backward bool) handlerFunc {
	return func(s *session, r *request) error {
		s.reply(r, dap.ContinueResponseBody{AllThreadsContinued: true})
		s.refreshAndRun(r, host.Course{Backward: backward})
		return nil
	}
}

func (s *session) refreshAndRun(r *request, course host.Course) {
	done, err := s.refresh(r)
	if err != nil {
		s.stopped(r, dap.StoppedEventBody{}, err)
		return
	}
	defer done()
	s.run(r, course)
}

var errBreakpointsChanged = errors.New("the breakpoints changed")

// run goes to the nearest breakpoint. If the breakpoints change, it goes on with the new ones from where it has got to.
func (s *session) run(r *request, course host.Course) {
	var body dap.StoppedEventBody
	start := s.launched.player.Status().Step
	err := s.move(r, "Searching", func(ctx context.Context, player *host.Player) (err error) {
		// After a reload, the steps that the old code passed have yet to be searched.
		if player.Status().Step != start {
			if _, err := player.Seek(ctx, start, false); err != nil {
				return err
			}
		}
		for {
			course.Here = course.Here && player.Status().Step == start
			body, err = s.search(ctx, course)
			if !errors.Is(err, errBreakpointsChanged) || ctx.Err() != nil {
				return err
			}
		}
	})
	s.stopped(r, body, err)
}

// search runs with the breakpoints as they are now.
func (s *session) search(ctx context.Context, course host.Course) (dap.StoppedEventBody, error) {
	l := s.launched
	if err := l.player.Unusable(l.comparison); err != nil {
		return dap.StoppedEventBody{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.mu.Lock()
	s.restartSearch = cancel
	active := s.active()
	for _, b := range active {
		course.Stops = append(course.Stops, b.stop)
	}
	if s.divergence {
		course.Divergence = &l.comparison
	}
	s.mu.Unlock()
	halt, err := l.player.Continue(ctx, course)
	for _, note := range halt.Notes {
		s.print("console", "%s", note)
	}
	return describeHalt(halt, active, course.Backward), err
}

func (s *session) pause(r *request) error {
	s.reply(r, nil)
	s.cancelWhere(errPaused, func(other *request) bool { return other.moves })
	if s.editorRunning.Load() {
		s.enqueue(ownRequest((*session).pauseEditor))
	}
	return nil
}

func (s *session) goTo(r *request, arguments dap.GotoArguments) error {
	step, ok := s.launched.listing.stepOfRow(arguments.TargetId - 1)
	if !ok {
		return fmt.Errorf("there is no goto target %d", arguments.TargetId)
	}
	s.reply(r, nil)
	s.stopped(r, dap.StoppedEventBody{Reason: "goto"}, s.moveTo(r, step))
	return nil
}

type seekArguments struct {
	Step *int `json:"step"`
}

// seek always ends in a stop, since it may have interrupted a search.
func (s *session) seek(r *request, arguments seekArguments) error {
	err := errors.New(`replayd/seek needs a "step"`)
	if arguments.Step != nil {
		err = s.launched.player.CheckStep(*arguments.Step)
	}
	if err != nil {
		s.refuse(r, err)
		s.stopped(r, dap.StoppedEventBody{Reason: "pause"}, nil)
		return nil
	}
	err = s.moveTo(r, *arguments.Step)
	if err != nil {
		s.refuse(r, err)
	} else {
		s.reply(r, arguments)
	}
	s.stopped(r, dap.StoppedEventBody{Reason: "goto"}, err)
	return nil
}
