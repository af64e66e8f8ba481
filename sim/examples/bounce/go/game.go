package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"

	"github.com/replayd/replayd/sim"
)

// World is everything that later steps depend on.
type World struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	VX     float64 `json:"vx"`
	VY     float64 `json:"vy"`
	Random uint32  `json:"random"`
}

// Game is a ball that bounces in a gusty wind.
type Game struct {
	world  World
	dt     float64
	hasher sim.Hasher
}

func (*Game) Info() sim.Info { return sim.Info{Name: "bounce", Version: "1"} }

func (g *Game) Reset(setup sim.Setup) error {
	seed, err := setup.Seed.Uint64()
	g.world, g.dt = World{Y: 2, Random: uint32(seed)}, setup.FixedDeltaTime
	return err
}

func (g *Game) ApplyInput(payload json.RawMessage) error {
	var input struct{ Kick []float64 }
	if json.Unmarshal(payload, &input) != nil || len(input.Kick) != 2 {
		return errors.New(`an input is like {"kick":[1.5,4]}`)
	}
	g.world.VX += input.Kick[0]
	g.world.VY += input.Kick[1]
	return nil
}

func (g *Game) Step() error {
	w := &g.world
	w.Random = w.Random*1664525 + 1013904223
	wind := float64(w.Random)/(1<<29) - 4
	// float64() rounds each product. Without it, some processors fuse the product with the sum and get other bits.
	w.VX += float64(wind * g.dt)
	w.VY -= float64(9.81 * g.dt)
	w.X += float64(w.VX * g.dt)
	w.Y += float64(w.VY * g.dt)
	if w.Y < 0 {
		w.Y, w.VY = 0, 0.8*math.Abs(w.VY)
	}
	return nil
}

func (g *Game) Checksum() (sim.Checksum, error) {
	w, h := &g.world, &g.hasher
	h.Reset()
	h.Float64(w.X)
	h.Float64(w.Y)
	h.Float64(w.VX)
	h.Float64(w.VY)
	h.Uint32(w.Random)
	return h.Sum(), nil
}

func (g *Game) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, g.world) }

func (g *Game) Restore(_ int, snapshot []byte) error {
	if len(snapshot) != binary.Size(g.world) {
		return errors.New("this is not a snapshot of bounce")
	}
	_, err := binary.Decode(snapshot, binary.LittleEndian, &g.world)
	return err
}

func (g *Game) State() (any, error) { return g.world, nil }

func (g *Game) Draw() ([]sim.Shape, error) {
	return []sim.Shape{
		{Kind: sim.ShapeLine, Points: []float64{-10, -0.25, 10, -0.25}},
		{Kind: sim.ShapeCircle, X: g.world.X, Y: g.world.Y, Radius: 0.25, Color: "#3d8bdb"},
	}, nil
}
