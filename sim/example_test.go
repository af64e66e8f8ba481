package sim_test

import (
	"fmt"
	"log"

	"github.com/replayd/replayd/sim"
)

// A stone has the four methods that every target needs.
type stone struct {
	height, speed, dt float64
	hasher            sim.Hasher
}

func (*stone) Info() sim.Info { return sim.Info{Name: "stone", Version: "1"} }

func (s *stone) Reset(setup sim.Setup) error {
	s.height, s.speed, s.dt = 100, 0, setup.FixedDeltaTime
	return nil
}

func (s *stone) Step() error {
	// float64() keeps a processor from fusing the product with the sum, which gives other bits.
	s.speed -= float64(9.81 * s.dt)
	s.height += float64(s.speed * s.dt)
	return nil
}

func (s *stone) Checksum() (sim.Checksum, error) {
	s.hasher.Reset()
	s.hasher.Float64(s.height)
	s.hasher.Float64(s.speed)
	return s.hasher.Sum(), nil
}

func ExampleTarget() {
	var target sim.Target = new(stone)
	if err := target.Reset(sim.Setup{FixedDeltaTime: 0.02}); err != nil {
		log.Fatal(err)
	}
	result, err := sim.Run(target, sim.Batch{Count: 2, Checksums: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Checksums)
	// Output: [fd5089c4598799b1 d249a20c46e82a4f]
}
