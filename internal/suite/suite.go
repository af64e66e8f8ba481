// Package suite treats recordings as regression tests: expectations, new
// baselines, shards, running side by side, and JUnit XML. It finds no files and
// no targets, and prints nothing.
package suite

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/progress"
)

// A Status is how a recording did as a test.
type Status string

// The statuses.
const (
	// Passed means that something was checked, and all of it held.
	Passed Status = "passed"
	// Updated means that the file now has a new baseline, and passes.
	Updated  Status = "updated"
	Diverged Status = "diverged"
	// Unmet means that an expectation did not hold, although no checksum differs.
	Unmet Status = "unmet"
	// Failed means that the target started, and then crashed, hung or refused.
	Failed Status = "failed"
	// Unchecked is any other reason for having no answer.
	Unchecked Status = "unchecked"
)

// A Result is one file's verdict, or why it has none.
type Result struct {
	File string `json:"file"`
	// Outcome is of the checksums alone, as they were before any update.
	Outcome      compare.Outcome `json:"outcome"`
	Status       Status          `json:"status,omitempty"`
	Error        string          `json:"error,omitempty"`
	Expectations []Expectation   `json:"expectations,omitempty"`
	// NotUpdated says why a file that needs a new baseline did not get one.
	NotUpdated string        `json:"notUpdated,omitempty"`
	Took       time.Duration `json:"-"`
	*compare.Verdict
}

// Judge returns the result of a verdict and of the expectations, if there are any.
func Judge(file string, verdict compare.Verdict, expectations []Expectation) Result {
	r := Result{File: file, Outcome: verdict.Outcome, Status: Unchecked, Expectations: expectations, Verdict: &verdict}
	switch {
	case verdict.Outcome == compare.Diverged:
		r.Status = Diverged
	case len(r.Unmet()) > 0:
		r.Status = Unmet
	case verdict.Outcome == compare.Same || len(expectations) > 0:
		r.Status = Passed
	}
	return r
}

// Unmet returns the expectations that did not hold.
func (r Result) Unmet() []Expectation {
	return slices.DeleteFunc(slices.Clone(r.Expectations), func(e Expectation) bool { return e.Holds })
}

// Run checks up to jobs files at once. It calls show with each result, in the
// order of the paths, as soon as it can. It fails only if ctx ends.
func Run(ctx context.Context, paths []string, jobs int, check func(context.Context, string) Result, show func(Result)) ([]Result, error) {
	results, finished := make([]Result, len(paths)), make([]chan struct{}, len(paths))
	for i := range finished {
		finished[i] = make(chan struct{})
	}
	each := ctx
	if len(paths) > 1 {
		each = progress.Muted(ctx)
	}
	var taken, done atomic.Int64
	var workers sync.WaitGroup
	defer workers.Wait()
	for range min(jobs, len(paths)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(paths)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				began := time.Now()
				results[i] = check(each, paths[i])
				results[i].Took = time.Since(began)
				close(finished[i])
				progress.Report(ctx, "checked file", int(done.Add(1)), len(paths))
			}
		})
	}
	for i := range paths {
		select {
		case <-finished[i]:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		show(results[i])
	}
	return results, nil
}

// A Shard is one of several parts of a suite. The zero value is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads i/n, where i is from 1 to n.
func ParseShard(text string) (Shard, error) {
	above, below, _ := strings.Cut(text, "/")
	index, err := strconv.Atoi(strings.TrimSpace(above))
	count, otherErr := strconv.Atoi(strings.TrimSpace(below))
	if cmp.Or(err, otherErr) != nil || index < 1 || index > count {
		return Shard{}, errors.New("expected i/n with i from 1 to n, such as 2/4")
	}
	return Shard{index, count}, nil
}

// Of returns the shard's paths, in the order given. They are dealt out in sorted
// order, so neither a shell's order, the separator nor the checkout's place matters.
func (s Shard) Of(paths []string) []string {
	if s.Count == 0 {
		return paths
	}
	name := func(path string) string { return filepath.ToSlash(filepath.Clean(path)) }
	sorted := make([]string, len(paths))
	for i, path := range paths {
		sorted[i] = name(path)
	}
	slices.Sort(sorted)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		rank, _ := slices.BinarySearch(sorted, name(path))
		return rank%s.Count != s.Index-1
	})
}
