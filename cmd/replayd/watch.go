package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/host"
)

// A watchedResult is one line of --watch --json.
type watchedResult struct {
	fileResult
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

	w := watchPrinter{a, show, map[string]string{}}
	for _, paths := range comparisons {
		player, comparison, err := e.openSides(ctx, paths, f)
		if err != nil {
			return err
		}
		for i, opened := range append([]*host.Player{player}, comparison.Others...) {
			w.paths[opened.Status().Player] = paths[i]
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
	paths map[string]string // by player
}

func (w watchPrinter) event(event host.Event) {
	switch event := event.(type) {
	case host.Reloaded:
		path := w.paths[event.Player]
		if event.FileProblem != nil {
			w.heading("keeping the last good version")
			w.problem(path, event.FileProblem.Message)
		}
		if event.Stale != nil {
			w.heading("the last result is stale")
			w.problem(path, event.Stale.Message)
		}
		if event.NoTarget != nil && event.NoTarget.Kind != host.ProblemNoTarget {
			w.heading("there is no target")
			w.problem(path, event.NoTarget.Message)
		}
	case host.Checked:
		w.heading(describeChange(event))
		if event.Verdict == nil {
			w.problem(w.paths[event.Player], event.Problem.Message)
		} else {
			w.verdict(w.paths[event.Player], *event.Verdict, event.Change)
		}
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
		_ = w.printJSON(watchedResult{fileResult{File: path, Outcome: v.Outcome, Verdict: &v}, change})
	} else {
		w.show(path, v)
	}
}

func (w watchPrinter) problem(path, message string) {
	result := fileResult{File: path, Outcome: compare.Unknown, Error: message}
	if w.json {
		_ = w.printJSON(result)
	} else {
		w.printResult(result, 0)
	}
}
