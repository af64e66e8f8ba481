package host

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
)

func TestAMoveIsSizedToTheTargetsSpeed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		cost := time.Duration(1 + random.Int64N(int64(time.Second)>>random.IntN(20)))
		speed := pace{mostSteps: 1}
		for range 20 {
			speed = speed.after(speed.mostSteps, time.Duration(speed.mostSteps)*cost)
			if took := time.Duration(speed.mostSteps) * cost; speed.mostSteps > 1 && took > longestMove {
				t.Fatalf("%d steps of %v each are too many", speed.mostSteps, cost)
			}
		}
		if took := time.Duration(speed.mostSteps) * cost; took < longestMove/2 {
			t.Errorf("%d steps of %v each are too few", speed.mostSteps, cost)
		}
	}
}

func TestASlowTargetPlaysStepByStepAndPausesWithinOne(t *testing.T) {
	t.Parallel()
	var isSlow atomic.Bool
	build := &simtest.Build{NoSnapshots: true, Glitch: func(int) float64 {
		if isSlow.Load() {
			time.Sleep(2 * longestMove)
		}
		return 0
	}}
	recording := build.Record(t, simtest.Take{Steps: 1000})
	source, err := targets.InProcess(t.Context(), "toy", build.New, targets.Options{})
	if err != nil {
		t.Fatal(err)
	}
	run := runs.New(recording, source, runs.Options{})
	player := playerOn(run, recording)
	defer player.Close()
	if _, err := run.Await(t.Context(), 1000); err != nil {
		t.Fatal(err)
	}
	isSlow.Store(true)
	moves := make(chan int, 1000)
	player.host.options.Notify = func(event Event) { moves <- event.(Moved).Step }
	if _, err := player.SetSpeed(16); err != nil {
		t.Fatal(err)
	}
	player.Play()
	for want := 1; want <= 4; want++ {
		if got := <-moves; got != want {
			t.Fatalf("got step %d, want %d", got, want)
		}
	}
	player.BeginPause()
	asked := player.Status().Step
	if paused := player.Pause(); paused.Playing || paused.Step > asked+1 {
		t.Errorf("asked at step %d, and got %+v", asked, paused)
	}
}
