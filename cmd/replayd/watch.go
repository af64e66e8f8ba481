package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/plain"
	"github.com/replayd/replayd/internal/suite"
)

// A watchedResult is one line of --watch --json.
type watchedResult struct {
	suite.Result
	Change host.Change `json:"change,omitempty"`
}

// watch makes each comparison now and after every change, until interrupted.
func (a *app) watch(ctx context.Context, comparisons [][]string, f compareFlags, show func(path string, v compare.Verdict)) error {
	if err := f.options.Validate(); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	events := make(chan host.Event, 64)
	e, err := a.newEngine(ctx, f.targetFlags, host.Options{Notify: func(event host.Event) {
		// A talkative target must not fill the channel during the first check.
		if _, logged := event.(host.Logged); logged {
			return
		}
		select {
		case events <- event:
		case <-ctx.Done():
		}
	}})
	if err != nil {
		stop()
		return err
	}
	defer e.Close()
	defer stop()
	e.request.Watch, e.request.Poll = true, f.poll

	w := watchPrinter{a, show, map[string]*watchedFile{}}
	for _, paths := range comparisons {
		player, comparison, err := e.openSides(ctx, paths, f)
		if err != nil {
			if len(comparisons) == 1 || ctx.Err() != nil {
				return err
			}
			w.problem(paths[0], err.Error()+"\nIt is not watched.")
			continue
		}
		for i, opened := range append([]*host.Player{player}, comparison.Others...) {
			status := opened.Status()
			w.files[status.Player] = &watchedFile{path: sidePaths(paths, f)[i], status: status}
		}
		switch verdict, err := a.runBisect(ctx, player, comparison); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			w.verdict(paths[0], verdict, "")
		case !errors.Is(err, host.ErrModified):
			w.problem(paths[0], err.Error())
		}
	}
	if len(w.files) == 0 {
		return exitCouldNot
	}
	a.err.line("%s", a.err.paint(dim, "\nWatching for changes. Ctrl-C stops."))
	for {
		select {
		case event := <-events:
			w.event(event)
		case <-ctx.Done():
			return exitInterrupted
		}
	}
}

type watchPrinter struct {
	*app
	show  func(path string, v compare.Verdict)
	files map[string]*watchedFile // by player
}

type watchedFile struct {
	path   string
	status host.Status
}

func (w watchPrinter) event(event host.Event) {
	switch event := event.(type) {
	case host.Reloaded:
		if file := w.files[event.Player]; file != nil {
			w.reloaded(file.path, file.status, event.Status)
			file.status = event.Status
		}
	case host.Checked:
		file := w.files[event.Player]
		if file == nil {
			return
		}
		w.heading(describeChange(event))
		if event.Verdict == nil {
			w.problem(file.path, event.Problem.Message)
		} else {
			w.verdict(file.path, *event.Verdict, event.Change)
		}
	}
}

// reloaded tells each problem once, and its end if no new check will.
func (w watchPrinter) reloaded(path string, before, after host.Status) {
	tell := func(heading string, was, is *host.Problem) {
		if is != nil && (was == nil || was.Message != is.Message) {
			w.heading(heading)
			w.problem(path, is.Message)
		}
	}
	tell("keeping the last good version", before.FileProblem, after.FileProblem)
	tell("the last result is stale", before.Stale, after.Stale)
	tell("there is no target", before.NoTarget, after.NoTarget)
	if before.FileProblem != nil && after.FileProblem == nil && before.Revision == after.Revision {
		w.heading(plain.Line(path) + " is back as it was")
	}
}

func describeChange(event host.Checked) string {
	switch event.Change {
	case host.Appeared:
		return "a divergence appeared"
	case host.Relocated:
		return fmt.Sprintf("the divergence moved from step %d to %d", *event.PreviousStep, *event.Verdict.Step)
	case host.Gone:
		return fmt.Sprintf("the divergence at step %d went away", *event.PreviousStep)
	case host.Unchanged:
		return "checked again, with the same outcome"
	default:
		return "checked again"
	}
}

func (w watchPrinter) heading(text string) {
	if !w.json {
		w.out.line("\n%s %s", w.out.paint(dim, time.Now().Format(time.TimeOnly)), w.out.paint(bold, text))
	}
}

// A failure to print ends the process by its broken pipe, so errors are not returned.
func (w watchPrinter) verdict(path string, v compare.Verdict, change host.Change) {
	if w.json {
		_ = w.printJSON(watchedResult{suite.Result{File: path, Outcome: v.Outcome, Verdict: &v}, change})
	} else {
		w.show(path, v)
	}
}

func (w watchPrinter) problem(path, message string) {
	result := suite.Result{File: path, Outcome: compare.Unknown, Error: message}
	if w.json {
		_ = w.printJSON(result)
	} else {
		w.printResult(result, 0)
	}
}
