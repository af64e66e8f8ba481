// Command box2d serves a scene of 100 boxes on the Box2D engine as a replayd
// target. One build of it repeats exactly, and builds for different processors
// do not agree.
package main

import (
	"log"

	"github.com/replayd/replayd/sim/process"
)

func main() {
	if err := process.Serve(&scene{}); err != nil {
		log.Fatal(err)
	}
}
