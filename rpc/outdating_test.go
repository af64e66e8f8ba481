package rpc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func (c *client) verifyAndWatch(poll bool) {
	c.t.Helper()
	c.call("replay/verify", object{"watch": true, "poll": poll})
}

// outdates wants the very next notification.
func (c *client) outdates(path string) {
	c.t.Helper()
	want(c.t, c.event("replay/didOutdate", `{}`), fmt.Sprintf(`{"uris":[%q]}`, uriOf(path)))
}

func TestAResultGoesOutOfDateWithWhatItChecked(t *testing.T) {
	for name, change := range map[string]func(c *client, path string){
		"the recording":      func(c *client, _ string) { c.record("a.jsonl", "--drift=3") },
		"its deletion":       func(c *client, path string) { check(c.t, os.Remove(path)) },
		"its renaming":       func(c *client, path string) { check(c.t, os.Rename(path, path+".old")) },
		"the target's code":  func(c *client, _ string) { c.write("code", "--drift=7") },
		"a file of its data": func(c *client, _ string) { c.write("level.map", "edited") },
		"replayd.json":       func(c *client, _ string) { c.configure(object{}, "--drift=7") },
	} {
		for _, poll := range []bool{false, true} {
			for _, code := range []string{"--drift=0", "--drift=40", "--typo"} {
				t.Run(fmt.Sprint(name, "/", poll, "/", code), func(t *testing.T) {
					c := start(t, object{"trusted": true})
					c.write("code", code)
					c.write("level.map", "first")
					c.configure(object{}, "--source=code")
					path := c.record("a.jsonl")
					c.verifyAndWatch(poll)
					change(c, path)
					c.outdates(path)
				})
			}
		}
	}
}

func TestAResultOutlastsChangesToOtherFiles(t *testing.T) {
	c := start(t, object{"trusted": true})
	check(t, os.Mkdir(filepath.Join(c.dir, "output"), 0o777))
	c.configure(object{}, "--pids", "output")
	first, second := c.record("a.jsonl"), c.record("b.jsonl")
	c.verifyAndWatch(false)
	c.write("README.md", "A game")
	c.record("c.jsonl")
	c.record("b.jsonl", "--drift=3")
	c.outdates(second)
	c.record("a.jsonl", "--drift=3")
	c.outdates(first)
}

func TestAFailureToOpenGoesOutOfDateWithReplaydJSON(t *testing.T) {
	c := start(t, nil)
	path := c.record("a.jsonl")
	c.write("replayd.json", `{"read":[`)
	c.failed(c.send("replay/open", object{"uri": uriOf(path)}), -32803, "replayd.json")
	c.write("replayd.json", `{"read":[]}`)
	c.outdates(path)
	c.openWith(object{"uri": uriOf(path)})
}
