package targets

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/replayd/replayd/internal/engine/watch"
)

// ErrModified matches every [ChangedError].
var ErrModified = errors.New("the recording or its target changed meanwhile")

// A ChangedError means that a new copy of a target may not be the program that
// the first copy was, so their runs cannot be compared.
type ChangedError struct {
	Target string
	// What says what changed, as in "rules.js was changed".
	What string
}

func (e *ChangedError) Error() string {
	return fmt.Sprintf("%s has changed since its first run began (%s), so its runs cannot be compared; try again",
		e.Target, e.What)
}

// Is makes the error match [ErrModified].
func (e *ChangedError) Is(target error) bool { return target == ErrModified }

// Outdated reports whether a new copy may be another program than the first
// was. Ask it before calling a mismatch between two copies nondeterminism.
func (s *Source) Outdated() bool { return s.CheckUnchanged() != nil }

// CheckUnchanged is [Source.Outdated] as a [ChangedError]. It looks at every source file.
func (s *Source) CheckUnchanged() error {
	if !s.code.Scan() {
		return &ChangedError{s.Label, "it is being built"}
	}
	// A single command has too few runs to learn more about what its target writes.
	if !s.code.options.LongLived {
		return s.check(ProbableEdits)
	}
	return s.check(SuspectedEdits)
}

// KnownChange returns the [ChangedError] that the source has given, if any. It reads no file.
func (s *Source) KnownChange() error {
	if changed := s.changed.Load(); changed != nil {
		return changed
	}
	return nil
}

// ProgramTouched reports whether the program or a script in the command has been
// written to since the last call. It is cheap enough to ask before every seek.
func (s *Source) ProgramTouched() bool {
	now := watch.Fingerprint(s.programFiles)
	before := s.fingerprint.Swap(&now)
	return before != nil && *before != now
}

// NoteWholeRun says that a copy has run to a verdict, which shows what the target does not write.
func (s *Source) NoteWholeRun() { s.code.noteWholeRun(s.version) }

// Version is that of the code which the source's copies run.
func (s *Source) Version() Version { return s.version }

// MarkOutdated records a change that is not in the target's files.
func (s *Source) MarkOutdated(what string) {
	s.changed.CompareAndSwap(nil, &ChangedError{s.Label, what})
}

func (s *Source) check(which Edits) error {
	if edited := s.code.EditedSince(s.version, which); len(edited) > 0 {
		s.MarkOutdated(s.spec.nameOf(edited[0]) + " was changed")
	}
	return s.KnownChange()
}

// nameOf returns a file's path from the target's folder, or only its name if it lies elsewhere.
func (s Spec) nameOf(path string) string {
	if relative, err := filepath.Rel(s.absolute("."), path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.Base(path)
}

// mostStarts is how often a target is started in search of a start during which
// none of its files changes.
const mostStarts = 3

// launchFirst starts the first copy, and notes the version of the code that it
// runs. Nobody can tell which text of a file it has read if that file was saved
// meanwhile, so then it starts again. What changes every time is its own output.
func (s *Source) launchFirst(ctx context.Context) (*Lease, error) {
	changes := changeCount{}
	for attempt := 1; ; attempt++ {
		s.version = s.code.Version()
		lease, err := s.launchAndScan(ctx, RoleRun)
		if err != nil {
			return nil, err
		}
		edited := s.code.EditedSince(s.version, LikelyEdits)
		generated := changes.add(attempt, edited)
		if len(edited) > 0 && attempt < mostStarts {
			lease.Close()
			continue
		}
		s.code.mark(generated, func(file *trackedFile) { file.writer = everyStart })
		if len(generated) < len(edited) {
			lease.Close()
			return nil, s.check(LikelyEdits)
		}
		s.version = s.code.Version()
		s.ProgramTouched() // This takes the first fingerprint.
		return lease, nil
	}
}

// launchSame starts a later copy, and makes sure that it is the first one's program.
func (s *Source) launchSame(ctx context.Context, role Role) (*Lease, error) {
	if err := s.KnownChange(); err != nil {
		return nil, err
	}
	lease, err := s.launchAndScan(ctx, role)
	if ctx.Err() != nil && err != nil {
		return nil, err
	}
	if err == nil {
		s.checkInfo(lease)
	}
	// An edit also explains a copy that failed to start.
	if changed := s.check(CertainEdits); changed != nil {
		if err == nil {
			lease.Close()
		}
		return nil, changed
	}
	return lease, err
}

func (s *Source) checkInfo(lease *Lease) {
	switch now, was := lease.target.Info(), s.Info; {
	case now.Name != was.Name || now.Version != was.Version:
		s.MarkOutdated(fmt.Sprintf("it was %s version %q, and is now %s version %q",
			was.Name, was.Version, now.Name, now.Version))
	case now.Build != was.Build && !s.isVariant:
		s.MarkOutdated("it reports another build")
	}
}

// launchAndScan scans after the start, so as to see every edit that the copy may have read.
func (s *Source) launchAndScan(ctx context.Context, role Role) (*Lease, error) {
	if err := s.code.betweenBuilds(ctx, func() error { return nil }); err != nil {
		return nil, err
	}
	lease, err := s.launch(ctx, role)
	cancelled := s.code.betweenBuilds(ctx, func() error {
		s.code.Scan()
		return nil
	})
	if cancelled != nil {
		if err == nil {
			lease.Close()
		}
		return nil, cancelled
	}
	return lease, err
}
