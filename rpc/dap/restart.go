package dap

import (
	"cmp"
	"reflect"
)

type restartArguments struct {
	Arguments *launchArguments `json:"arguments"`
}

// restart reads the files and builds the target again, and begins as a launch does.
// If that fails, the old ones stay.
func (s *session) restart(r *request, restart restartArguments) error {
	old := s.launched
	arguments, err := s.completeArguments(*cmp.Or(restart.Arguments, &old.arguments))
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(arguments, old.arguments) {
		if err := s.open(r, arguments); err != nil {
			return err
		}
	}
	// A launch with new arguments may have been given the same player again.
	if s.launched.player == old.player {
		if err := s.rebuild(r); err != nil {
			return err
		}
	}
	s.reply(r, nil)
	s.announceRunning()
	s.begin(r)
	return nil
}

// rebuild starts the launch's targets again, also for a change that replayd cannot see.
func (s *session) rebuild(r *request) error {
	ctx, done := s.withProgress(r, "Restarting")
	defer done()
	l := s.launched
	for _, player := range l.players() {
		if _, err := player.Restart(ctx); err != nil {
			return err
		}
	}
	if err := l.checkStart(); err != nil {
		s.relist(l)
		return err
	}
	s.adopt(l)
	return nil
}
