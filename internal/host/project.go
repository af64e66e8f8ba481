package host

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/internal/watch"
)

// A projectKey is a target in replayd.json, with all its settings.
type projectKey string

// A project is what all the players of one target in replayd.json share: its
// limit on processes, and its build.
type project struct {
	limiter *targets.Limiter

	building lock // guards the fields below
	built    bool
	digest   uint64 // of the sources that the last build saw
	failure  error
}

func (h *Host) project(spec targets.Spec) *project {
	key := projectKey(fmt.Sprintf("%#v", spec))
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.projects[key] == nil {
		h.projects[key] = &project{limiter: targets.NewLimiter(spec.MaxProcesses), building: newLock()}
	}
	return h.projects[key]
}

// limiter returns what limits a target's processes, or nil if nothing does.
func (h *Host) limiter(spec targets.Spec) *targets.Limiter {
	if spec.Config == "" || spec.MaxProcesses == 0 {
		return nil
	}
	return h.project(spec).limiter
}

// unlessStuck is [targets.Limiter.UnlessStuck] for any target.
func (h *Host) unlessStuck(ctx context.Context, spec targets.Spec) (_ context.Context, done func()) {
	if limiter := h.limiter(spec); limiter != nil {
		return limiter.UnlessStuck(ctx)
	}
	return ctx, func() {}
}

func sources(spec targets.Spec) watch.Set {
	return watch.Set{Root: filepath.Dir(spec.Config), Patterns: spec.Watch}
}

// build does nothing for a target that has no build command.
func (h *Host) build(ctx context.Context, spec targets.Spec) error {
	if len(spec.Build) == 0 {
		return nil
	}
	return h.project(spec).build(ctx, spec)
}

// build runs the build command, unless it has run on these very sources.
func (p *project) build(ctx context.Context, spec targets.Spec) error {
	if err := p.building.acquire(ctx); err != nil {
		return err
	}
	defer p.building.release()
	digest := sources(spec).Digest()
	// A save during the build calls for another. But a build may also write to
	// the files that it watches, so the second is the last.
	for range 2 {
		if p.built && digest == p.digest {
			break
		}
		progress.Report(ctx, "building "+spec.Label(), 0, 0)
		p.failure = spec.RunBuild(ctx)
		if p.built = ctx.Err() == nil; !p.built {
			return p.failure
		}
		p.digest, digest = digest, sources(spec).Digest()
	}
	p.digest = digest
	return p.failure
}

// forgetBuild makes the next build run, whatever the sources are.
func (p *project) forgetBuild(ctx context.Context) {
	if p.building.acquire(ctx) == nil {
		p.built = false
		p.building.release()
	}
}
