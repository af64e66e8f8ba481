package rpc_test

import (
	"os"
	"testing"
)

func TestLogsAreSides(t *testing.T) {
	c := start(t, nil)
	read := object{"log": object{"pattern": `(?P<step>\d+) -> (?P<checksum>\w+)`}}
	path := c.write("game.log", "0 -> 7\n1 -> f0b\n")
	log := c.openWith(object{"uri": uriOf(path), "read": read, "target": counter()})
	want(t, log.do("status"), `{"lastStep":1,"noTarget":{"kind":"log"}}`)
	want(t, log.do("info"), `{"format":"log","log":{"linesRead":2,"columns":[{"name":"checksum","radix":16}]}}`)
	c.failed(log.ask("bisect"), -32803, "is a checksum log")

	game := c.open(sample(t))
	want(t, game.do("bisect", "expected", log.id), `{"outcome":"same","compared":{"count":2}}`)

	check(t, os.WriteFile(path, []byte("0 -> 7\n1 -> f0b\n2 -> bad\n"), 0o666))
	c.event("replay/didReload", `{"lastStep":2}`)
	c.event("replay/didCheck", `{"change":"appeared","verdict":{"step":2}}`)
}
