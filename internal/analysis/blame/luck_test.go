package blame_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// TestLuckyStreak has a coin that seems for a while to follow a harmless clock. The clock must not get the blame.
func TestLuckyStreak(t *testing.T) {
	p := newPointsGame(t, "coin")
	heads := filepath.Join(t.TempDir(), "heads.replay.jsonl")
	p.run(t, 0, nil, p.game, "-record", heads)

	for _, c := range []struct {
		name, falls string
		isTwoBuilds bool
	}{
		{"two builds", "tails", true},
		{"a recording and a build", "tails", false},
		{"two runs", "by-turns", false},
	} {
		// The longest streak is one run short of an experiment and all its rounds.
		for _, streak := range []int{1, 7, 16} {
			t.Run(fmt.Sprint(c.name, ", ", streak), func(t *testing.T) {
				t.Parallel()
				lucky := fmt.Sprintf("'%s' -falls=%s -streak=%d -tickets='%s'", p.game, c.falls, streak, t.TempDir())
				args := []string{heads, "--target", lucky}
				if c.isTwoBuilds {
					args = []string{heads, "--target", fmt.Sprintf("'%s'", p.game), "--against", lucky}
				}
				got := p.blame(t, 1, args...)
				if got.Origin == nil || !got.Origin.Confirmed || !strings.HasSuffix(got.Origin.Source, "// coin") {
					t.Errorf("got %+v and %q", got.Origin, got.Notes)
				}
			})
		}
	}
}
