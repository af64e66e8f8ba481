package session

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/replayd/replayd/sim"
)

// Options configure a [Session]. The zero value has the defaults.
type Options struct {
	// Path is the recording, and replaces its file. The default is a new file in the folder "replays".
	Path string
	// Version is that of the game's rules. The default is "1".
	Version string
	// Build changes when the code does. The default is a hash of the executable.
	Build string
	// FixedDeltaTime is the length of a step, in seconds. The default is 1/60.
	FixedDeltaTime float64
	// Rollback holds steps back until they are confirmed.
	Rollback bool

	// KeepSeconds and KeepBytes bound the flight recorder. The defaults are 10 and 64 MiB.
	// A negative KeepSeconds turns it off.
	KeepSeconds float64
	KeepBytes   int

	// Save and Load are the game's own saving and loading, which make seeks faster. They may lose state.
	Save func() ([]byte, error)
	Load func(saved []byte) error
	// Attach says that the match begins from a saved game, which then goes into the recording.
	Attach bool
	// Draw pictures the state for the editor.
	Draw func() []sim.Shape
	// OnError hears, once, why the recording stopped. The default prints that to stderr.
	OnError func(error)
}

func (o Options) withDefaults() Options {
	o.Version = cmp.Or(o.Version, "1")
	o.FixedDeltaTime = cmp.Or(o.FixedDeltaTime, 1.0/60)
	o.KeepSeconds = cmp.Or(o.KeepSeconds, 10)
	o.KeepBytes = cmp.Or(o.KeepBytes, 64<<20)
	if o.OnError == nil {
		o.OnError = func(err error) { fmt.Fprintln(os.Stderr, "replayd: the recording has stopped:", err) }
	}
	return o
}

func (o Options) validate() error {
	switch {
	case !(o.FixedDeltaTime > 0) || math.IsInf(o.FixedDeltaTime, 0):
		return fmt.Errorf("the option FixedDeltaTime must be above 0, not %v", o.FixedDeltaTime)
	case (o.Save == nil) != (o.Load == nil):
		return errors.New("the options Save and Load must both be set, or neither")
	case o.Attach && o.Save == nil:
		return errors.New("the option Attach needs Save and Load")
	}
	return nil
}
