package rpc_test

import (
	"path/filepath"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

func (d *debugger) restart(arguments object, reason string, step int) {
	d.t.Helper()
	want(d.t, d.request("restart", object{"arguments": arguments}), `{"success":true}`)
	d.stops(reason, step)
}

func (d *debugger) stopAtDivergence() {
	d.t.Helper()
	d.request("setExceptionBreakpoints", object{"filters": []string{"divergence"}})
}

func TestRestartIsANewLaunchWithTheSameBreakpoints(t *testing.T) {
	c, path, editor := startWithEditor(t)
	d := c.debug(10, object{"recording": path})
	d.request("setFunctionBreakpoints", object{"breakpoints": []object{{"name": "step == 30"}}})
	d.move("continue", "function breakpoint", 30)

	d.restart(object{"recording": path, "step": 10}, "entry", 10)
	want(t, editor.do("status"), `{"step":10,"revision":2}`)
	d.restart(object{"recording": path, "step": 20}, "entry", 20)
	want(t, editor.do("status"), `{"step":20,"revision":3}`)
	d.restart(object{"recording": path}, "function breakpoint", 30)

	other := c.record("b.jsonl", "--drift=5")
	d.stopAtDivergence()
	d.restart(object{"recording": other}, "exception", 5)
	want(t, editor.do("status"), `{"step":30}`)
}

func TestNeitherALaunchNorARestartRunsOldCode(t *testing.T) {
	c := start(t, object{"trusted": true})
	c.write("code", "--drift=80")
	c.configure(object{"build": programs.CounterCommand("--source=code", "--record=.built")}, "--source=code")
	path := c.record("a.jsonl")
	c.show(path)
	launch := object{"recording": path}
	d := c.debug(10, launch)

	c.write("code", "--typo")
	for _, answer := range [][]byte{d.request("restart", nil), c.startSession().request("launch", launch)} {
		want(t, answer, `{"success":false,"body":{"error":{"showUser":true}}}`)
	}
	c.write("code", "--drift=40")
	d.stopAtDivergence()
	d.restart(object{"recording": filepath.Base(path)}, "exception", 40)
}
