package sim

// A ShapeKind says which of a [Shape]'s fields apply. Viewers skip kinds that
// they do not know.
type ShapeKind string

// The kinds of shape.
const (
	ShapeCircle  ShapeKind = "circle"  // centre X, Y; Radius
	ShapeRect    ShapeKind = "rect"    // centre X, Y; Width, Height; Angle
	ShapeLine    ShapeKind = "line"    // an open path through Points
	ShapePolygon ShapeKind = "polygon" // a closed path through Points
	ShapeText    ShapeKind = "text"    // Text centred on X, Y, Height tall
)

// A Shape is one item of a flat drawing, in the world's own units, with y up.
type Shape struct {
	Kind   ShapeKind `json:"kind"`
	X      float64   `json:"x,omitempty"`
	Y      float64   `json:"y,omitempty"`
	Radius float64   `json:"radius,omitempty"`
	Width  float64   `json:"width,omitempty"`
	Height float64   `json:"height,omitempty"`
	// Angle is in radians, anticlockwise.
	Angle float64 `json:"angle,omitempty"`
	// Points holds x0, y0, x1, y1 and so on, in world coordinates.
	Points []float64 `json:"points,omitempty"`
	Text   string    `json:"text,omitempty"`
	// Color is "#rrggbb", or empty for the viewer's foreground.
	Color string `json:"color,omitempty"`
	// Outline leaves the shape unfilled.
	Outline bool `json:"outline,omitempty"`
	// Entity is the path in the state of what the shape shows, such as
	// "bodies[id=17]", so that a viewer can point out the ones that differ.
	Entity string `json:"entity,omitempty"`
}
