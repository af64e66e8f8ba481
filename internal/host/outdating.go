package host

import (
	"maps"
	"slices"
	"sync"

	"github.com/replayd/replayd/internal/analysis/suite"
	"github.com/replayd/replayd/internal/base/paths"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/engine/watch"
)

// A Basis is the files that a result about a recording rests on, as they were when it was worked out.
type Basis struct {
	path string
	// stamps are of the recording, and of the replayd.json files that may say how to open it.
	stamps string
	// code is nil if no target was looked for.
	code    *targets.Code
	version targets.Version
}

// BasisOf returns what the reading of a file rests on. Call it before the file is read.
func (h *Host) BasisOf(path string) Basis { return Basis{path: path, stamps: h.stampsToOpen(path)} }

func (h *Host) stampsToOpen(path string) string { return watch.Fingerprint(h.filesToOpen(path)) }

// isOutdated takes the target's files as its last scan found them.
func (h *Host) isOutdated(basis Basis) bool {
	if h.stampsToOpen(basis.path) != basis.stamps {
		return true
	}
	return basis.code != nil && len(basis.code.EditedSince(basis.version, targets.LikelyEdits)) > 0
}

// A ResultWatcher says when results about recordings that have no player go out of date:
// a test's outcome, or a failure to open. It is safe for concurrent use.
type ResultWatcher struct {
	host     *Host
	outdated func(paths []string)

	subscribing   sync.Mutex // guards subscriptions, which is nil once closed
	subscriptions map[resultGroup]*watch.Subscription

	mu      sync.Mutex // guards results, and keeps the calls of outdated in order with new results
	results map[string]watchedResult
}

// A resultGroup is the results that share a subscription, so that a target's folders are walked once for all.
type resultGroup struct {
	code *targets.Code
	poll bool
}

type watchedResult struct {
	basis Basis
	group resultGroup
}

// NewResultWatcher returns a watcher that calls outdated once for each result. Close it before the host.
func (h *Host) NewResultWatcher(outdated func(paths []string)) *ResultWatcher {
	return &ResultWatcher{
		host: h, outdated: outdated,
		subscriptions: map[resultGroup]*watch.Subscription{}, results: map[string]watchedResult{},
	}
}

// Watch follows a new result in place of the recording's last one. It calls deliver after
// any word that the last one is out of date, and before any such word about the new one.
func (w *ResultWatcher) Watch(basis Basis, poll bool, deliver func()) {
	group := resultGroup{basis.code, poll}
	key := paths.Absolute(basis.path)
	w.mu.Lock()
	if last, found := w.results[key]; found && w.host.isOutdated(last.basis) {
		w.outdated([]string{last.basis.path})
	}
	deliver()
	w.results[key] = watchedResult{basis, group}
	w.mu.Unlock()

	w.subscribing.Lock()
	defer w.subscribing.Unlock()
	if w.subscriptions == nil {
		return
	}
	if w.subscriptions[group] == nil {
		files := func() watch.Set { return w.filesOf(group) }
		w.subscriptions[group] = w.host.watcher.Subscribe(files, poll, func() { w.look(group) })
	}
	// The files were read before they were watched.
	w.subscriptions[group].Poke()
}

// Watching prepares a request for [Host.VerifyAll], and returns a show that also watches each result.
func (w *ResultWatcher) Watching(request *VerifyRequest, poll bool, show func(suite.Result)) func(suite.Result) {
	bases := new(sync.Map)
	request.bases = bases
	return func(result suite.Result) {
		basis, found := bases.Load(result.File)
		if !found {
			show(result) // It was cancelled before it began.
			return
		}
		w.Watch(basis.(Basis), poll, func() { show(result) })
	}
}

// Close returns once outdated has been called for the last time.
func (w *ResultWatcher) Close() {
	w.subscribing.Lock()
	subscriptions := w.subscriptions
	w.subscriptions = nil
	w.subscribing.Unlock()
	for _, subscription := range subscriptions {
		subscription.Stop()
	}
}

func (w *ResultWatcher) basesOf(group resultGroup) (bases []Basis) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, result := range w.results {
		if result.group == group {
			bases = append(bases, result.basis)
		}
	}
	return bases
}

func (w *ResultWatcher) filesOf(group resultGroup) (set watch.Set) {
	bases := w.basesOf(group)
	if len(bases) > 0 && group.code != nil {
		set = group.code.Files()
	}
	for _, basis := range bases {
		set.Files = append(set.Files, w.host.filesToOpen(basis.path)...)
	}
	slices.Sort(set.Files)
	set.Files = slices.Compact(set.Files)
	return set
}

// look reports the results of a group that have gone out of date, and forgets them.
func (w *ResultWatcher) look(group resultGroup) {
	if group.code != nil && !group.code.Scan() {
		w.lookAgain(group) // A build is under way.
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var outdated []string
	maps.DeleteFunc(w.results, func(_ string, result watchedResult) bool {
		if result.group != group || !w.host.isOutdated(result.basis) {
			return false
		}
		outdated = append(outdated, result.basis.path)
		return true
	})
	if len(outdated) > 0 {
		slices.Sort(outdated)
		w.outdated(outdated)
	}
}

func (w *ResultWatcher) lookAgain(group resultGroup) {
	w.subscribing.Lock()
	defer w.subscribing.Unlock()
	if subscription := w.subscriptions[group]; subscription != nil {
		subscription.Poke()
	}
}
