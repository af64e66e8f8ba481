package process_test

import (
	"context"
	"fmt"
	"log"

	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/arena"
	"github.com/replayd/replayd/sim/process"
)

// This is the whole main function of a target. Your game takes the arena's place.
func ExampleServe() {
	if err := process.Serve(arena.New()); err != nil {
		log.Fatal(err)
	}
}

func ExampleStart() {
	child, err := process.Start(context.Background(), process.Command{Args: []string{"go", "run", "../examples/bounce/go"}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = child.Close() }()
	if err := child.Reset(sim.Setup{FixedDeltaTime: 0.02}); err != nil {
		log.Fatal(err)
	}
	result, err := child.RunBatch(sim.Batch{Count: 100, Checksums: true})
	fmt.Println(child.Info().Name, len(result.Checksums), err)
	// Output: bounce 100 <nil>
}
