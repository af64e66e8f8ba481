// Package given carries what a user says about a file whose format leaves it
// out. It knows no format.
package given

import (
	"encoding/json"

	"github.com/replayd/replayd/sim"
)

// Values stand in for a format's defaults, where they are not zero. A reader
// ignores those that its format has a place for.
type Values struct {
	Target         sim.Info
	FixedDeltaTime float64
	Steps          int
	Seed           sim.Seed
	Configuration  json.RawMessage
}
