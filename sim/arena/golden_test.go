package arena

import (
	"encoding/json"
	"testing"

	"github.com/replayd/replayd/sim"
)

// People keep recordings of the arena. If this fails, undo the change or give
// the arena a new version; do not just change the numbers.
func TestGolden(t *testing.T) {
	for _, test := range []struct {
		name, configuration string
		seed                uint64
		dt                  float64
		steps               int
		timeline, snapshot  sim.Checksum
	}{
		{"default", "", 7, 1.0 / 60, 6000, 0xf26719d954ea3a84, 0xb20d6d30dbc8599d},
		{"crowded", `{"rocks":1000,"players":8}`, 1<<64 - 1, 1.0 / 30, 300, 0x8d85b7930adc690b, 0x35a16204df2a3e9f},
		{"empty", `{"rocks":0}`, 0, 0.02, 6000, 0x7f05d98375b1b5e1, 0x8051fd40729002c9},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := start(t, test.seed)
			r.setup.FixedDeltaTime, r.setup.Configuration = test.dt, json.RawMessage(test.configuration)
			r.inputs = Autoplay(test.seed, test.steps)
			var timeline, snapshot sim.Hasher
			timeline.Uint64(uint64(r.reset().checksum()))
			for _, checksum := range r.to(test.steps) {
				timeline.Uint64(uint64(checksum))
			}
			snapshot.Bytes(r.snapshot())
			if timeline.Sum() != test.timeline || snapshot.Sum() != test.snapshot {
				t.Errorf("got 0x%v, 0x%v; want 0x%v, 0x%v", timeline.Sum(), snapshot.Sum(), test.timeline, test.snapshot)
			}
		})
	}
}
