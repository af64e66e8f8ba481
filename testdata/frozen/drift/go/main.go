// Drift is the game of the frozen transcripts, as a user of the first SDK wrote it.
// ../drift.mjs and ../drift.c are the same game, less the fault.
//
//	drift        a sound target
//	drift N      a target that is off by one bit from step N on
//	drift build  copies fault.src to fault.txt
//
// $DRIFT_FAULT names a file that holds N.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

type world struct {
	X, VX float64
	Seed  uint64
	Step  uint32
}

type game struct {
	world world
	dt    float64
	fault uint32
}

func (*game) Info() sim.Info { return sim.Info{Name: "drift", Version: "1"} }

func (g *game) Reset(setup sim.Setup) error {
	var configuration struct{ X float64 }
	if setup.Configuration != nil {
		if err := json.Unmarshal(setup.Configuration, &configuration); err != nil {
			return err
		}
	}
	seed, err := setup.Seed.Uint64()
	g.world, g.dt = world{X: configuration.X, VX: 1, Seed: seed}, setup.FixedDeltaTime
	return err
}

func (g *game) ApplyInput(payload json.RawMessage) error {
	var input struct{ Push *float64 }
	if json.Unmarshal(payload, &input) != nil || input.Push == nil {
		return errors.New("an input needs a push")
	}
	g.world.VX = float64(g.world.VX*0.5) + *input.Push
	return nil
}

func (g *game) Step() error {
	w := &g.world
	w.X += float64(w.VX * g.dt)
	if w.Step++; w.Step == g.fault {
		w.X = math.Nextafter(w.X, math.Inf(1))
	}
	return nil
}

func (g *game) Parts() (sim.Parts, error) {
	var body, rest sim.Hasher
	body.Float64(g.world.X)
	body.Float64(g.world.VX)
	rest.Uint64(g.world.Seed)
	rest.Uint32(g.world.Step)
	rest.Int(-2)
	rest.Float32(0.1)
	rest.Bool(true)
	rest.Text("caf\u00e9")
	rest.Bytes([]byte{1, 2})
	return sim.Parts{"body": body.Sum(), "rest": rest.Sum()}, nil
}

func (g *game) Checksum() (sim.Checksum, error) {
	parts, err := g.Parts()
	return parts["body"] ^ parts["rest"], err
}

func (g *game) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, g.world) }

func (g *game) Restore(_ int, snapshot []byte) error {
	return binary.Read(bytes.NewReader(snapshot), binary.LittleEndian, &g.world)
}

func (g *game) State() (any, error) {
	type body struct {
		ID int     `json:"id"`
		X  float64 `json:"x"`
		VX float64 `json:"vx"`
	}
	return struct {
		Bodies []body    `json:"bodies"`
		Seed   uint64    `json:"seed"`
		Odd    []float64 `json:"odd"`
	}{[]body{{1, g.world.X, g.world.VX}}, g.world.Seed, []float64{math.Copysign(0, -1), math.NaN(), math.Inf(-1)}}, nil
}

func (g *game) Draw() ([]sim.Shape, error) {
	return []sim.Shape{
		{Kind: sim.ShapeCircle, X: g.world.X, Y: 1, Radius: 2, Color: "#3d8bdb", Outline: true, Entity: "bodies[id=1]"},
		{Kind: sim.ShapeRect, X: 1, Y: 2, Width: 3, Height: 4, Angle: 0.5},
		{Kind: sim.ShapeLine, Points: []float64{0, 0, 1, 1}},
		{Kind: sim.ShapePolygon, Points: []float64{0, 0, 1, 1, 2, 0}},
		{Kind: sim.ShapeText, X: 1, Y: 2, Height: 3, Text: "go"},
	}, nil
}

func run() error {
	fault := []byte("0")
	if len(os.Args) > 1 {
		fault = []byte(os.Args[1])
	}
	var err error
	if string(fault) == "build" {
		if fault, err = os.ReadFile("fault.src"); err != nil {
			return err
		}
		return os.WriteFile("fault.txt", fault, 0o644)
	}
	if path := os.Getenv("DRIFT_FAULT"); path != "" {
		if fault, err = os.ReadFile(path); err != nil {
			return err
		}
	}
	var g game
	if _, err := fmt.Sscan(string(fault), &g.fault); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "drift is ready")
	return process.Serve(&g)
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
