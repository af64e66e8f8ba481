package dap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/host"
)

// launched is a recording that is being debugged.
type launched struct {
	arguments launchArguments
	path      string // of the recording
	// ownHost is nil if the players are borrowed from the session's hub.
	ownHost *host.Host
	player  *host.Player
	// The worker replaces these under the session's mu.
	comparison host.Comparison
	listing    listing

	logMu   sync.Mutex // guards lastLog
	lastLog int
}

func (l *launched) players() []*host.Player {
	return append([]*host.Player{l.player}, l.comparison.Others...)
}

// currentLaunch is s.launched, for goroutines other than the worker.
func (s *session) currentLaunch() *launched {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.launched
}

func (s *session) launch(r *request, arguments launchArguments) error {
	if s.launched != nil {
		return errors.New("a recording has been launched already")
	}
	arguments, err := s.completeArguments(arguments)
	if err != nil {
		return err
	}
	if err := s.open(r, arguments); err != nil {
		return err
	}
	if !s.configured {
		s.setMoving(r, false)
	}
	s.reply(r, nil)
	if s.configured {
		s.begin(r)
	}
	return nil
}

func attach(*session, *request) error {
	return errors.New(`replayd has nothing to attach to; use "request": "launch" with a "recording"`)
}

func (s *session) configurationDone(r *request) error {
	s.reply(r, nil)
	if !s.configured && s.launched != nil {
		s.begin(r)
	}
	s.configured = true
	return nil
}

// checkStart says why a launch cannot begin on the files as they are now.
func (l *launched) checkStart() error {
	if err := l.player.Unusable(host.Comparison{}); err != nil {
		return err
	}
	if targetFailed(l.player) {
		return l.player.NoTarget()
	}
	a, status := l.arguments, l.player.Status()
	first, last := status.FirstStep, status.LastStep
	if a.Step != nil && (*a.Step < first || *a.Step > last) {
		return fmt.Errorf(`"step" is %d, but %s has steps %d to %d`, *a.Step, a.Recording, first, last)
	}
	return nil
}

func (s *session) disconnect(r *request) error {
	s.closeLaunch()
	s.reply(r, nil)
	s.stop(errDisconnected)
	return nil
}

func (s *session) closeLaunch() {
	s.mu.Lock()
	l := s.launched
	s.launched = nil
	s.mu.Unlock()
	if l != nil {
		s.closePlayers(l)
	}
}

func (s *session) closePlayers(l *launched) {
	if l.ownHost != nil {
		l.ownHost.Close()
	} else if l.player != nil {
		s.hub.release(s, l.player)
	}
	if l.ownHost == nil || s.followsComparison(l) {
		s.releaseSides(l.comparison)
	}
}

// open replaces the session's launch, unless it fails.
func (s *session) open(r *request, a launchArguments) (err error) {
	if err := a.check(); err != nil {
		return err
	}
	l := &launched{arguments: a, path: a.path(a.Recording), comparison: host.Comparison{Against: a.Against}}
	if s.hub == nil || !s.hub.canServe(a) {
		if l.ownHost, err = s.newHost(l); err != nil {
			return err
		}
	}
	ctx, done := s.withProgress(r, "Opening")
	defer done()
	if err := s.openPlayers(ctx, l); err != nil {
		s.closePlayers(l)
		return err
	}
	s.closeLaunch()
	s.adopt(l)
	return nil
}

func (s *session) newHost(l *launched) (*host.Host, error) {
	editor := l.arguments.editor()
	if s.hub != nil {
		// Trust is the daemon's to say, not a launch's.
		editor = s.hub.editor
		editor.Dir = l.arguments.Cwd
		editor.Timeout = cmp.Or(l.arguments.Timeout, editor.Timeout)
		editor.Trusted = editor.Trusted && len(editor.Folders) > 0
	}
	return host.NewForEditor(editor, host.Options{
		Finder:  targets.Finder{Config: s.options.Config},
		Timeout: s.options.Timeout,
		Notify: func(event host.Event) {
			if s.currentLaunch() == l {
				s.hear(l, event)
			}
		},
	})
}

func (s *session) openPlayers(ctx context.Context, l *launched) (err error) {
	a := l.arguments
	l.player, err = s.openPlayer(ctx, l, a.Recording, true)
	if err != nil {
		return err
	}
	if err := l.checkStart(); err != nil {
		return err
	}
	if s.followsComparison(l) {
		l.comparison, _ = s.hub.borrowComparison(s, l)
		return nil
	}
	for _, name := range append([]string{a.Other}, a.Others...) {
		if name == "" {
			continue
		}
		other, err := s.openPlayer(ctx, l, name, false)
		if err != nil {
			return err
		}
		l.comparison.Others = append(l.comparison.Others, other)
	}
	if len(a.Against) > 0 && len(l.comparison.Others) == 0 {
		// A second build that cannot start should fail the launch, not the first search.
		first := l.player.Status().FirstStep
		_, err = l.player.Timeline(ctx, host.StepRange{From: &first}, 1, a.Against)
	}
	return err
}

// openPlayer opens the recording that is debugged, or a file to compare it with.
func (s *session) openPlayer(ctx context.Context, l *launched, name string, debugged bool) (*host.Player, error) {
	a := l.arguments
	request := host.OpenRequest{
		Path: a.path(name), Name: name, Command: a.Target,
		IgnoreVersion: a.IgnoreVersion, TargetOptional: !debugged,
	}
	if s.hub != nil {
		request.Name = s.hub.host.Name(request.Path)
		request.Watch, request.Poll = !a.NoDebug, s.poll
	}
	if l.ownHost != nil {
		return l.ownHost.Open(ctx, request)
	}
	return s.hub.open(ctx, s, request, debugged)
}

// relist makes a launch the session's, with a listing of its recording as it is now.
func (s *session) relist(l *launched) {
	listing := newListing(l.path, l.player.Status(), firstNumber(s.features().LinesStartAt1))
	s.mu.Lock()
	l.listing = listing
	s.launched = l
	changed := s.placeLines()
	s.mu.Unlock()
	s.announceBreakpoints(changed)
}

// adopt is relist that also says what is wrong with the launch.
func (s *session) adopt(l *launched) {
	s.relist(l)
	s.checkedRevision = 0
	for _, warning := range l.player.Info().Warnings {
		s.print("console", "%s: %s", l.arguments.Recording, warning)
	}
	if problem := l.player.Status().NoTarget; problem != nil {
		const effect = `Only what is in the file can be shown, unless the launch configuration gets a "target"`
		s.print("important", "%s: %s", effect, problem.Worded(wording))
	}
	s.copyLog(l)
}

// hear passes on what a launch's players say by themselves.
func (s *session) hear(l *launched, event host.Event) {
	isOurs := func(id string) bool {
		s.mu.Lock()
		players := l.players()
		s.mu.Unlock()
		return slices.ContainsFunc(players, func(p *host.Player) bool { return p.Status().Player == id })
	}
	switch event := event.(type) {
	case host.Reloading:
		if isOurs(event.Player) {
			s.print("console", "Loading the recording and the target again.")
		}
	case host.Reloaded:
		if s.hub != nil && isOurs(event.Player) {
			s.enqueue(ownUpdate((*session).showReload))
		}
	case host.Logged:
		s.copyLog(l)
	}
}

// refresh brings the launch up to the files on disk, before it is searched for a divergence.
func (s *session) refresh(r *request) (done func(), err error) {
	ctx, endProgress := s.withProgress(r, "Looking for changes")
	defer endProgress()
	l := s.launched
	done, err = l.player.Refresh(ctx, l.comparison)
	s.relist(l)
	return done, err
}

// copyLog shows what the straight run has printed. Other copies print the same
// lines again whenever they pass a step.
func (s *session) copyLog(l *launched) {
	l.logMu.Lock()
	defer l.logMu.Unlock()
	var lines []string
	for _, line := range l.player.Log(l.lastLog) {
		if skipped := line.Number - l.lastLog - 1; skipped > 0 {
			s.print("console", "%d lines of the target's log came too fast, and are left out.", skipped)
		}
		l.lastLog = line.Number
		if line.Source == string(targets.RoleRun) {
			lines = append(lines, line.Text)
		}
	}
	if lines != nil {
		s.print("stdout", "%s", strings.Join(lines, "\n"))
	}
}
