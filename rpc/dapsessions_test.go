package rpc_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// A debugger is a debug session inside the daemon.
type debugger struct {
	*client
	id  string
	seq int
}

// debug launches a session, which stops at a step.
func (c *client) debug(step int, arguments object) *debugger {
	c.t.Helper()
	d := c.startSession()
	arguments["step"] = step
	want(c.t, d.request("launch", arguments), `{"success":true}`)
	d.move("configurationDone", "entry", step)
	return d
}

func (c *client) startSession() *debugger {
	c.t.Helper()
	d := &debugger{client: c, id: decode[struct{ Session string }](c.t, c.call("replay/dapStart", object{})).Session}
	d.request("initialize", object{"supportsInvalidatedEvent": true})
	return d
}

// next returns the first message of the session that has the wanted members.
func (d *debugger) next(wanted string) json.RawMessage {
	d.t.Helper()
	params := d.event("replay/didSendDap", fmt.Sprintf(`{"session":%q,"message":%s}`, d.id, wanted))
	return decode[struct{ Message json.RawMessage }](d.t, params).Message
}

func (d *debugger) request(command string, arguments object) json.RawMessage {
	d.t.Helper()
	d.seq++
	message := object{"seq": d.seq, "type": "request", "command": command, "arguments": arguments}
	d.call("replay/dapSend", object{"session": d.id, "message": message})
	return d.next(fmt.Sprintf(`{"request_seq":%d}`, d.seq))
}

// stops wants the very next stop.
func (d *debugger) stops(reason string, step int) {
	d.t.Helper()
	want(d.t, d.next(`{"event":"stopped"}`), fmt.Sprintf(`{"body":{"reason":%q,"step":%d}}`, reason, step))
}

func (d *debugger) move(command, reason string, step int) {
	d.t.Helper()
	d.request(command, nil)
	d.stops(reason, step)
}

// show opens a file as an editor does, on the target in replayd.json.
func (c *client) show(path string) player {
	c.t.Helper()
	return c.openWith(object{"uri": uriOf(path), "shown": true, "targetOptional": true})
}

// startWithEditor returns a client that shows a new recording.
func startWithEditor(t *testing.T) (c *client, path string, editor player) {
	t.Helper()
	c = start(t, object{"trusted": true})
	c.configure(object{})
	path = c.record("a.jsonl")
	return c, path, c.show(path)
}

func (p player) isTold(step int) {
	p.t.Helper()
	p.event("replay/didMove", fmt.Sprintf(`{"player":%q,"step":%d,"playing":false}`, p.id, step))
}

func TestASessionAndItsEditorHaveOnePlayhead(t *testing.T) {
	for name, launch := range map[string]object{
		"one player":      {},
		"another target":  {"target": counter()},
		"another timeout": {"timeout": 77},
		"another folder":  {"cwd": t.TempDir()},
	} {
		t.Run(name, func(t *testing.T) {
			c, path, editor := startWithEditor(t)
			launch["recording"] = path
			editor.do("follow", "follow", true)
			d := c.debug(10, launch)
			editor.isTold(10)
			d.move("next", "step", 11)
			editor.isTold(11)
			want(t, editor.do("status"), `{"step":11,"follow":false}`)

			editor.do("seek", "step", 95)
			d.stops("goto", 95)
			editor.do("play")
			d.stops("goto", 100)
			d.move("stepBack", "step", 99)
			editor.isTold(99)

			editor.do("close")
			d.move("stepBack", "step", 98)
			editor = c.show(path)
			editor.isTold(98)
			d.request("disconnect", nil)
			want(t, editor.do("step"), `{"step":99}`)
		})
	}
}

func TestASessionShowsItsOwnStopWhileTheEditorIsElsewhere(t *testing.T) {
	c, path, editor := startWithEditor(t)
	d := c.debug(10, object{"recording": path})
	value := func() string {
		answer := d.request("evaluate", object{"expression": "state.value"})
		return decode[struct{ Body struct{ Result string } }](t, answer).Body.Result
	}
	atStop := value()

	// While the editor plays, the session does not stop again.
	editor.do("speed", "speed", 0)
	editor.do("play")
	want(t, editor.do("seek", "step", 50), `{"step":50,"playing":true}`)
	want(t, d.request("stackTrace", nil), `{"body":{"stackFrames":[{"name":"step 10"}]}}`)
	want(t, d.request("evaluate", object{"expression": "step"}), `{"body":{"result":"10"}}`)
	if got := value(); got != atStop || got == "" {
		t.Errorf("the value at step 10 was %q, and is now %q", atStop, got)
	}
}

func TestASharedPlayerEndsWithItsLastUser(t *testing.T) {
	c, pids := start(t, object{"trusted": true}), t.TempDir()
	c.configure(object{}, "--pids", pids)
	path := c.record("a.jsonl")
	d := c.debug(5, object{"recording": path})
	editor := c.show(path)
	// The ids show that neither the editor nor the second session gets a new player.
	want(t, editor.do("status"), `{"player":"p1","step":5}`)
	second := c.debug(6, object{"recording": path})
	d.stops("goto", 6)
	want(t, editor.do("status"), `{"step":6}`)
	want(t, c.call("replay/open", object{"uri": uriOf(path), "target": counter()}), `{"player":"p2"}`)

	editor.do("close")
	second.request("disconnect", nil)
	d.move("next", "step", 7)
	c.call("replay/dapEnd", object{"session": d.id})
	programs.Eventually(t, "the targets have ended", func() bool {
		living, started := programs.Living(pids)
		return started > 0 && len(living) == 0
	})
}

func TestMovingThePlayheadEndsASearch(t *testing.T) {
	c := start(t, object{"trusted": true})
	c.configure(object{}, "--delay", "1ms")
	path := c.record("a.jsonl", "--steps", "1000000", "--every", "0")
	editor := c.show(path)
	d := c.debug(0, object{"recording": path})
	d.request("setFunctionBreakpoints", object{"breakpoints": []object{{"name": "state.value < 0"}}})
	d.request("continue", nil)
	read := editor.ask("state")
	want(t, editor.do("seek", "step", 3), `{"step":3}`)
	c.result(read)
	d.next(`{"event":"stopped","body":{"step":3}}`)
}

func TestASessionGetsTheEditorsReload(t *testing.T) {
	c := start(t, object{"trusted": true})
	code := c.write("rules", "--drift=80")
	c.configure(object{}, "--source", code)
	path := c.record("a.jsonl")
	editor := c.show(path)
	d := c.debug(50, object{"recording": path})
	value := func() string {
		return string(decode[struct{ Body json.RawMessage }](t, d.request("evaluate", object{"expression": "value"})).Body)
	}
	before := value()
	c.write("rules", "--drift=40")
	d.next(`{"event":"invalidated"}`)
	if value() == before {
		t.Errorf("the old code's %s is shown", before)
	}
	d.request("setExceptionBreakpoints", object{"filters": []string{"divergence"}})
	d.move("reverseContinue", "exception", 40)
	editor.isTold(40)
}

func TestALaunchCannotGrantTrust(t *testing.T) {
	c, pids := start(t, nil), t.TempDir()
	c.configure(object{}, "--pids", pids)
	path := c.record("a.jsonl")
	for _, timeout := range []int{0, 77} {
		c.debug(5, object{"recording": path, "trusted": true, "timeout": timeout})
	}
	if _, started := programs.Living(pids); started > 0 {
		t.Errorf("%d targets were started", started)
	}
	restricted := connect(t).initialize(object{"restricted": true})
	restricted.failed(restricted.send("replay/dapStart", object{}), -32602, "allows no debugging")
}

func TestALaunchReportsATargetThatTheEditorDoesWithout(t *testing.T) {
	c := start(t, object{"trusted": true})
	c.configure(object{}, "--version", "2")
	path := c.record("a.jsonl")
	c.show(path)
	want(t, c.startSession().request("launch", object{"recording": path}), `{"success":false}`)
}

func TestShutdownEndsASessionWithItsOwnHost(t *testing.T) {
	c, pids := start(t, nil), t.TempDir()
	c.debug(5, object{"recording": c.record("a.jsonl"), "target": counter("--pids", pids), "timeout": 77})
	c.call("shutdown", nil)
	if living, started := programs.Living(pids); started == 0 || len(living) > 0 {
		t.Errorf("%v of %d are left", living, started)
	}
}

func TestASessionRunsWhileItsEditorPlays(t *testing.T) {
	c, path, editor := startWithEditor(t)
	d := c.debug(10, object{"recording": path})
	editor.do("speed", "speed", 0)

	editor.do("play")
	d.next(`{"event":"continued"}`)
	editor.do("pause")
	d.stops("pause", 10)

	editor.do("play")
	d.next(`{"event":"continued"}`)
	editor.do("seek", "step", 50)
	d.move("pause", "pause", 50)
	editor.isTold(50)
}

func TestASessionHasItsEditorsComparison(t *testing.T) {
	c, path, editor := startWithEditor(t)
	editor.do("bisect", "against", counter("--drift=20"))
	d := c.debug(0, object{"recording": path})
	d.stopAtDivergence()
	d.move("continue", "exception", 20)

	other := c.openWith(object{"uri": uriOf(c.record("b.jsonl", "--drift=60"))})
	editor.do("bisect", "other", other.id)
	// Step 20 is no longer a divergence.
	d.stops("pause", 20)
	other.do("close")
	editor.do("close")
	d.move("continue", "exception", 60)
}

func TestALaunchKeepsAComparisonOfItsOwn(t *testing.T) {
	c, path, editor := startWithEditor(t)
	d := c.debug(0, object{"recording": path, "other": c.record("b.jsonl", "--drift=60")})
	editor.do("bisect", "against", counter("--drift=20"))
	d.stopAtDivergence()
	d.move("continue", "exception", 60)
}
