package host

import (
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest/programs"
	"github.com/replayd/replayd/internal/engine/runs"
)

func TestASecondBuildEndsWithItsComparison(t *testing.T) {
	t.Parallel()
	player, _ := openCounter(t, runs.Options{Interactive: true}, 300, "")
	pids := t.TempDir()
	against := Comparison{Against: programs.CounterCommand("--drift", "100", "--pids", pids)}
	bisect := func(c Comparison) {
		t.Helper()
		verdict, err := player.Bisect(t.Context(), c)
		if err != nil || (verdict.Step != nil) != (len(c.Against) > 0) {
			t.Fatalf("got %q, %v", verdict.Headline, err)
		}
	}
	living := func() int {
		living, _ := programs.Living(pids)
		return len(living)
	}

	for range 2 {
		bisect(against)
		if living() == 0 {
			t.Fatal("the second build is not kept for a plot")
		}
		bisect(Comparison{})
		programs.Eventually(t, "the second build has ended", func() bool { return living() == 0 })
	}
}
