package arena_test

import (
	"fmt"
	"log"

	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/arena"
)

// A glitch strikes a match between bots, and heals.
func Example() {
	play := func(faults ...arena.Fault) []sim.Checksum {
		game := arena.New(faults...)
		if err := game.Reset(sim.Setup{FixedDeltaTime: 1.0 / 60, Seed: sim.SeedOf(7)}); err != nil {
			log.Fatal(err)
		}
		result, err := sim.Run(game, sim.Batch{Count: 60, Inputs: arena.Autoplay(7, 60), Checksums: true})
		if err != nil {
			log.Fatal(err)
		}
		return result.Checksums
	}
	sound, faulty := play(), play(arena.Fault{Name: "glitch", Step: 30})
	for i := range sound {
		if sound[i] != faulty[i] {
			fmt.Println("step", i+1, "differs")
		}
	}
	// Output:
	// step 31 differs
	// step 32 differs
	// step 33 differs
}
