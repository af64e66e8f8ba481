package rpc_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/replayd/replayd/internal/simtest"
)

func TestARecordingTravelsAsALink(t *testing.T) {
	c := start(t, nil)
	from, to := uriOf(simtest.Root(t, "testdata", "formats", "counter-v1.replay")), uriOf(filepath.Join(c.dir, "pasted.replay"))
	result := c.call("replay/convert", object{"uri": from, "edits": object{"from": 5}, "target": counter()})
	want(t, result, `{"format":"link","firstStep":4,"lastStep":6,"check":"replays","losses":[]}`)
	link := decode[struct{ Text string }](t, result).Text
	want(t, c.call("replay/convert", object{"text": "see `" + link + "`", "to": to}), `{"format":"replay","steps":2}`)
	want(t, c.open(filepath.Join(c.dir, "pasted.replay")).do("verify"), `{"outcome":"same"}`)

	want(t, c.failed(c.send("replay/convert", object{"text": link[:50], "to": to}), -32803, "the link is cut off"), `{"kind":"file"}`)
	c.failed(c.send("replay/convert", object{"to": to}), -32602, "either uri or text")
	c.failed(c.send("replay/convert", object{"uri": from, "format": "replay"}), -32602, "is binary")
}

func TestARefusedConversionSaysWhatWouldDo(t *testing.T) {
	c := start(t, nil)
	long := uriOf(c.record("long.jsonl", "--steps=3000"))
	data := c.failed(c.send("replay/convert", object{"uri": long}), -32602, "It fits with these flags")
	remedies := decode[struct {
		Remedies []struct{ Edits json.RawMessage }
	}](t, data).Remedies
	if len(remedies) == 0 {
		t.Fatalf("no remedy in %s", data)
	}
	for _, remedy := range remedies {
		want(t, c.call("replay/convert", object{"uri": long, "edits": remedy.Edits}), `{"format":"link"}`)
	}

	params := object{"format": "fourjs", "text": `{"replay":1}{"step":0,"snapshot":"AA==","mark":"here"}{"step":1,"checksum":"1","end":true}`}
	want(t, c.failed(c.send("replay/convert", params), -32602, "cannot hold"), `{"losses":["1 mark"]}`)
	params["lossy"] = true
	want(t, c.call("replay/convert", params), `{"format":"fourjs","losses":["1 mark"]}`)
}
