package plots_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/replayd/replayd/plots"
)

func ExampleRender() {
	figure := plots.Figure{
		Title: "host and guest", From: 0, To: 599,
		Divergence: &plots.Divergence{Step: 420, Earliest: 420},
		Timeline: &plots.Timeline{Lanes: []plots.Lane{{
			Label: "guest",
			Spans: []plots.Span{{From: 0, To: 419, Status: plots.Matches}, {From: 420, To: 599, Status: plots.Differs}},
		}}},
	}
	var svg bytes.Buffer
	layout, err := plots.Render(&svg, figure, plots.Options{Width: 800})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("steps", layout.From, "to", layout.To, "in", layout.Width, "pixels")
	// Output: steps 0 to 599 in 800 pixels
}
