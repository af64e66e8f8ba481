package diverge_test

import (
	"testing"

	"github.com/replayd/replayd/replay/diverge"
)

func TestHints(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want diverge.Hint
	}{
		{`0.3`, `0.30000000000000004`, diverge.HintULPs},
		{`1.5`, `1.5000001192092896`, diverge.HintULPs},
		{`0.3`, `0.31`, ""},
		{`1`, `2`, ""},
		{`0`, `-0`, diverge.HintZero},
		{`1`, `"NaN"`, diverge.HintNaN},
		{`[{"id":1},{"id":2}]`, `[{"id":2},{"id":1}]`, diverge.HintOrder},
		{`["a","b","c"]`, `["c","a","b"]`, diverge.HintOrder},
		{`["a","a","b"]`, `["b","b","a"]`, ""},
		{`[0,1]`, `[1,0]`, ""},
		{`1798000000000`, `1798000000412`, diverge.HintClock},
		{`1798000000`, `2398000000`, ""},
		{`{"lastTimestamp":12.5}`, `{"lastTimestamp":13}`, diverge.HintClock},
		{`{"snow":1}`, `{"snow":2}`, ""},
	} {
		diff, err := diverge.States([]byte(test.a), []byte(test.b), diverge.Filter{})
		if err != nil || diff.Fields[0].Hint != test.want || (test.want.Meaning() == "") != (test.want == "") {
			t.Errorf("%s against %s gave %+v, %v; want the hint %q", test.a, test.b, diff.Fields, err, test.want)
		}
	}
}
