package dap

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-dap"
)

// set returns the one breakpoint of an answer.
func (c *client) set(command string, asked object) dap.Breakpoint {
	c.Helper()
	c.do(command, object{"source": c.frame().Source, "breakpoints": []object{asked}})
	var answer dap.SetBreakpointsResponse
	must(c, json.Unmarshal(c.raw, &answer))
	return answer.Body.Breakpoints[0]
}

func (c *client) unverified(got dap.Breakpoint, why string) {
	c.Helper()
	if got.Verified {
		c.Errorf("it is verified, want %q", why)
	}
	c.contains(got.Message, why)
}

func TestEveryKindOfBreakpointSaysWhatIsWrongWithIt(t *testing.T) {
	c := start(t, object{"recording": recordCounter(t), "target": counter("--extra", `[1,2]`)})
	for text, why := range map[string]string{
		"state.valeu > 1":              "there is no state.valeu at step 0; did you mean state.value?",
		"step > 50 && state.valeu > 1": "did you mean state.value?",
		"state.extra.length > 1":       "did you mean len(state.extra)?",
		"length(state.extra) > 1":      "use len()",
		"step <":                       "unexpected end",
		`state.value > "a"`:            "cannot use > between",
	} {
		c.unverified(c.set("setFunctionBreakpoints", object{"name": text}), why)
		c.unverified(c.set("setFunctionBreakpoints", object{"name": "step > 0", "condition": text}), why)
		c.unverified(c.set("setBreakpoints", object{"line": 5, "condition": text}), why)
		c.unverified(c.set("setDataBreakpoints", object{"dataId": text}), why)
		c.unverified(c.set("setDataBreakpoints", object{"dataId": "value", "condition": text}), why)
	}
	c.unverified(c.set("setFunctionBreakpoints", object{"name": "state.value"}), "must be true or false")
	c.unverified(c.set("setFunctionBreakpoints", object{"name": "step > 0", "hitCondition": "2"}), "hit count")
	c.unverified(c.set("setDataBreakpoints", object{"dataId": "value", "hitCondition": "2"}), "hit count")
	c.unverified(c.set("setBreakpoints", object{"line": 5, "hitCondition": "2"}), "hit count")
	c.unverified(c.set("setBreakpoints", object{"line": 5, "logMessage": "hello"}), "no logpoints")
	c.refused("evaluate", object{"expression": "state.extra.length"}, "did you mean len(state.extra)?")

	const warning = "A function breakpoint is unverified: there is no state.valeu at step 0"
	if count := strings.Count(c.console.String(), warning); count != 1 {
		t.Errorf("%d warnings in %q", count, c.console.String())
	}

	// A condition in the user's own code is in another language.
	asked := []object{{"line": 5, "condition": "x === 1"}}
	c.do("setBreakpoints", object{"source": object{"path": "game.js"}, "breakpoints": asked})
	c.contains(string(c.raw), "only on lines of the recording's input listing")
}

func TestABreakpointOnALaterFieldStops(t *testing.T) {
	c := connect(t, nil)
	c.breakWhen("state.winner == 2")
	c.do("launch", object{"step": 0, "recording": writeFile(t, `{"replay":1}
{"step":0,"state":{"round":1}}
{"step":7,"state":{"round":1,"winner":2}}
{"step":9,"state":{"round":2}}
{"step":9,"end":true}`)})
	c.move("configurationDone", nil, "entry", 0)
	c.unverified(await[*dap.BreakpointEvent](c).Body.Breakpoint, "still works at any step that has the field")
	c.move("continue", nil, "function breakpoint", 7)
	if got := await[*dap.BreakpointEvent](c).Body.Breakpoint; !got.Verified || got.Message != "" {
		t.Errorf("got %+v", got)
	}
}

func TestABreakpointIsCheckedAgainstNewCode(t *testing.T) {
	code := filepath.Join(t.TempDir(), "rules")
	must(t, os.WriteFile(code, []byte(`--extra={"health":1}`), 0o666))
	c := start(t, object{"recording": recordCounter(t), "target": counter("--source", code)})
	if got := c.breakWhen("state.extra.health < 0"); !got[0].Verified {
		t.Fatalf("got %+v", got)
	}
	must(t, os.WriteFile(code, []byte(`--extra={"heath":1}`), 0o666))
	c.move("restart", nil, "entry", 0)
	c.unverified(await[*dap.BreakpointEvent](c).Body.Breakpoint, "did you mean state.extra.heath?")
}
