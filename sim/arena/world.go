package arena

// The arena is a walled rectangle centred on the origin.
const (
	halfWidth  = 80
	halfHeight = 50
)

const (
	largeRock    = 2.4
	mediumRock   = 1.6
	smallRock    = 1.0
	shipRadius   = 2.0
	bulletRadius = 0.4
	pickupRadius = 1.1

	fullHealth = 3
)

type kind uint8

const (
	rock kind = iota
	ship
	bullet
	pickup
)

var kindNames = [...]string{rock: "rock", ship: "ship", bullet: "bullet", pickup: "pickup"}

type body struct {
	x, y, vx, vy, radius float64

	id    uint32
	life  uint16 // steps left to a bullet or pickup
	kind  kind
	owner uint8 // a ship's or bullet's player, from 1
	dead  bool  // only ever true within a step
}

type player struct {
	moveX, moveY float64
	// aimX and aimY are a unit vector: the way that the player last moved.
	aimX, aimY float64
	score      int32
	health     uint8
	cooldown   uint8 // steps until the next shot
	firing     bool
	// tapped keeps a press that is released within the same step.
	tapped bool
}

// A world is everything that is hashed, saved and shown.
type world struct {
	step     int
	nextID   uint32
	minRocks int // new rocks arrive while there are fewer
	random   generator
	players  []player
	bodies   []body // oldest first
}

func newWorld(seed uint64, config configuration) world {
	w := world{
		nextID:   1,
		minRocks: config.Rocks,
		random:   generator{seed: seed},
		players:  make([]player, config.Players),
		// A rock ends as at most four, and the rest have short lives.
		bodies: make([]body, 0, 4*config.Rocks+128),
	}
	for i := range w.players {
		w.players[i] = player{aimY: 1, health: fullHealth}
		x, y := w.freeSpot(shipRadius)
		w.add(body{kind: ship, owner: uint8(i + 1), x: x, y: y, radius: shipRadius})
	}
	sizes := [...]float64{largeRock, mediumRock, mediumRock, smallRock, smallRock, smallRock}
	for i := range config.Rocks {
		w.add(w.newRock(sizes[i%len(sizes)]))
	}
	return w
}

// add may move the bodies, so pointers to them must not be used after it.
func (w *world) add(b body) {
	b.id = w.nextID
	w.nextID++
	w.bodies = append(w.bodies, b)
}

func (w *world) newRock(radius float64) body {
	const speed = 8
	x, y := w.freeSpot(radius)
	return body{kind: rock, x: x, y: y, vx: w.random.within(speed), vy: w.random.within(speed), radius: radius}
}

// freeSpot looks for room for a new body. In a crowd it settles for an overlap.
func (w *world) freeSpot(radius float64) (x, y float64) {
	for range 8 {
		x, y = w.random.within(halfWidth-radius), w.random.within(halfHeight-radius)
		if !w.occupied(x, y, radius) {
			break
		}
	}
	return x, y
}

func (w *world) occupied(x, y, radius float64) bool {
	for i := range w.bodies {
		if b := &w.bodies[i]; shorter(b.x-x, b.y-y, b.radius+radius) {
			return true
		}
	}
	return false
}
