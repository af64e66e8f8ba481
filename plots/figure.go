// Package plots draws where two runs part, as SVG or PNG, on gonum/plot.
// Series go in and a picture comes out: it never runs a simulation, and imports
// nothing else from the project.
//
// A picture shows only the values that it is given. A line joins the points of
// consecutive steps, and any other point is drawn alone.
package plots

import "math/big"

// A Figure is panels stacked over one axis of steps.
type Figure struct {
	Title    string
	Subtitle string
	// From and To are the first and last step shown. Data outside is left out.
	From, To int
	// Divergence, if set, is drawn through every panel.
	Divergence *Divergence
	// The panels, top to bottom. A nil one is left out.
	Timeline *Timeline
	Spread   *Spread
	Field    *Field
}

// A Divergence is where the sides part.
type Divergence struct {
	// Step is the first step known to differ.
	Step int
	// Earliest is the first step that might: Step itself when the answer is exact.
	Earliest int
}

// A Timeline shows where each side or part matches, differs or has no data.
type Timeline struct {
	Lanes []Lane
	// Inputs and Keyframes are steps, rising.
	Inputs    []int
	Keyframes []int
	Marks     []Mark
}

// A Side says which of the things compared a lane or a series is. Sides a and b
// have their letter and their colour in every panel.
type Side uint8

// The sides. A series with none is coloured by its place in the list.
const (
	SideA Side = iota + 1
	SideB
	// SideOther is any further one.
	SideOther
)

// A Lane is one side or part. Steps outside its spans have no data.
type Lane struct {
	Label string
	Side  Side
	// Part sets the lane off as a detail of the ones above. When lanes are too
	// many for the height, the parts that differ last share one.
	Part bool
	// Spans rise and do not overlap.
	Spans []Span
}

// A Span is a stretch of steps, both ends included, with one status.
type Span struct {
	From, To int
	Status   Status
}

// A Status says how a step compares. Where steps share a pixel the highest wins.
type Status uint8

// The statuses.
const (
	// Unpaired steps have a checksum with nothing to compare it with.
	Unpaired Status = iota + 1
	Matches
	Differs
)

// A Mark labels a step.
type Mark struct {
	Step int
	Text string
}

// A Spread shows how far apart the sides are at each step.
type Spread struct {
	// Measure says what Counts counts.
	Measure Measure
	// Counts are rising by step. A count of 0 is a step that matches; a count of
	// NaN is a step with nothing to go on, and breaks the line.
	Counts []Point
	// Errors are the largest absolute difference of any number, rising by step,
	// for the measure Fields. 0 and NaN have no mark; +Inf stands for a NaN or
	// infinity on one side.
	Errors []Point
	// Note says why the measure is not Fields, or how the steps were sampled.
	Note string
}

// A Measure is what a [Spread] counts.
type Measure uint8

// The measures, from the most telling to the least.
const (
	Fields    Measure = iota // differing fields
	Parts                    // differing parts
	Checksums                // 1 where the checksums differ, else 0
)

// A Field shows one number of the state on each side.
type Field struct {
	Path  string
	Sides []Series
	// Note says why a side is missing, or how the steps were sampled.
	Note string
}

// A Series is one side's values, rising by step. A step with no value has no
// point. NaN and the infinities are values, and each gets a row beside the chart.
type Series struct {
	Label  string
	Side   Side
	Points []Point
	// Integers has, by step, the exact value of each point that is an integer
	// past 2^53. Such a point's Value is the nearest float64.
	Integers map[int]*big.Int
}

// A Point is a value at a step.
type Point struct {
	Step  int
	Value float64
}

// A Format is a kind of image file.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png"
)

// A Theme is a set of colours.
type Theme string

// The themes.
const (
	Light Theme = "light"
	Dark  Theme = "dark"
)

// Options say how a figure is drawn. The zero value is a light SVG of a size
// that suits its panels.
type Options struct {
	Format Format
	Theme  Theme
	// Width and Height are in pixels; 0 chooses.
	Width, Height int
	// Grow makes the picture taller than Height if its panels need that.
	Grow bool
}

// A Layout says where the steps are in a picture, in pixels from its top left
// corner, so that a viewer can add a playhead and turn a click into a step.
// Each step is a cell: step s is centred on
// Left + (s-From+0.5) / (To-From+1) * (Right-Left).
type Layout struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Left   float64 `json:"left"`
	Right  float64 `json:"right"`
	Top    float64 `json:"top"`
	Bottom float64 `json:"bottom"`
	From   int     `json:"from"`
	To     int     `json:"to"`
}
