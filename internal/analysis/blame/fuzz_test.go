package blame

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/engine/tracing"
	"github.com/replayd/replayd/replay/format/jsonl"
)

// FuzzRecordedPoints checks that the trace points of a recording are refused, or give a trace with every one of them.
func FuzzRecordedPoints(f *testing.F) {
	const places = `{"places":[{"label":"rng","frames":[{"file":"dice.js","line":4}]},{"label":"drag"}],"points":`
	for _, points := range []string{
		`[[0,4],[0,-9],[1,2]]}`, `[[1,0.25],[1,"NaN"],[1,-0],[0,1e400]],"overflow":true}`, `[[2,1]]}`, `[[0],[],null]}`,
	} {
		f.Add(places + points)
	}
	f.Fuzz(func(t *testing.T, text string) {
		recording, _, err := jsonl.Read(strings.NewReader("{\"replay\":1}\n" + `{"step":1,"trace":` + text + "}\n"))
		if err != nil {
			return
		}
		kept, err := readPoints(recording, 1)
		if err != nil {
			return
		}
		steps := []keptPoints{kept}
		var table siteTable
		trace, err := traceOf(steps, floatLabels([2][]keptPoints{steps}), &table)
		if err != nil {
			return
		}
		// Each point gives two events: its place, and then its value.
		if trace.Len() != 2*len(kept.Points) {
			t.Fatalf("%d points gave %d events", len(kept.Points), trace.Len())
		}
		indexed := index(trace, &table)
		for event := 0; event < trace.Len(); event += 2 {
			place, point := indexed.siteOf(event), indexed.siteOf(event+1)
			if place.Kind != tracing.Place || point.Kind != tracing.Point || place.Label != point.Label {
				t.Fatalf("event %d is of %+v, and the next of %+v", event, place.Site, point.Site)
			}
		}
	})
}

// FuzzSites checks that the sites which any two targets describe are matched in pairs.
func FuzzSites(f *testing.F) {
	const loop = `[{"id":"1","kind":"statement","function":"step","text":"for ( ; ; )"},`
	f.Add(
		loop+`{"id":"2","kind":"statement","function":"step","text":"x = 1","lines":[3,3,4],"parent":"1"}]`,
		loop+`{"id":"2","kind":"statement","function":"step","text":"x = 2"},{"id":"point:x","kind":"point"}]`,
	)
	f.Add(`[{"id":"1","kind":"statement","parent":"p"},{"id":"p","parent":"p"}]`, `[{"id":"1","kind":"statement"}]`)
	f.Fuzz(func(t *testing.T, textA, textB string) {
		var tables [2]siteTable
		for side, text := range []string{textA, textB} {
			var described []tracing.Site
			if json.Unmarshal([]byte(text), &described) != nil {
				return
			}
			tables[side].add(described)
		}
		match(&tables[a], &tables[b])
		for _, table := range tables {
			for _, s := range table.list {
				if s.partner == nil && s.hasSource() && s.change != oneSided {
					t.Fatalf("%+v has no partner, but is not in one build only", s.Site)
				}
				if s.partner != nil && s.partner.partner != s {
					t.Fatalf("the partner of %+v has another partner", s.Site)
				}
			}
		}
	})
}
