package checklog

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/base/limits"
)

func TestLimits(t *testing.T) {
	var steps strings.Builder
	for step := range 5001 {
		fmt.Fprintf(&steps, "frame=%d crc=%08x\n", 1<<40+step, step)
	}
	const record = `{"tick":1,"hash":"1f3a"}` + "\n"
	for _, c := range []struct {
		limit                 limits.Limit
		tooLow, enough        string
		text, refusalMentions string
	}{
		{limits.Steps, "5000", "5001", steps.String(), "each checksum"},
		{limits.Nesting, "20", "21", record + strings.Repeat("[", 21) + strings.Repeat("]", 21) + "\n", "2: the JSON"},
		{limits.WholeFile, "1", "2", record + strings.Repeat(" ", 3<<19) + "\n", "line 2"},
	} {
		t.Setenv(c.limit.Variable, c.tooLow)
		_, err := read(c.text, Options{})
		if refusal, ok := errors.AsType[*limits.Error](err); !ok || refusal.Limit != c.limit || !strings.Contains(err.Error(), c.refusalMentions) {
			t.Errorf("%s=%s: %v", c.limit.Variable, c.tooLow, err)
		}
		t.Setenv(c.limit.Variable, c.enough)
		if _, err := read(c.text, Options{}); err != nil {
			t.Errorf("%s=%s: %v", c.limit.Variable, c.enough, err)
		}
	}
}
