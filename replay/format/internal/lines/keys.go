package lines

import (
	"errors"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/base/textfile"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/internal/rawjson"
)

// version is the version of the format that is written, and the newest read.
const version = 1

// keyStep is the one key of a line that is not a kind of record.
const keyStep = 0

// recordKeys has each kind's key at the index of that kind.
var recordKeys = [...]string{
	keyStep:             "step",
	replay.KindChecksum: "checksum",
	replay.KindParts:    "parts",
	replay.KindSnapshot: "snapshot",
	replay.KindState:    "state",
	replay.KindFrame:    "frame",
	replay.KindMark:     "mark",
	replay.KindInput:    "input",
	replay.KindEnd:      "end",
	replay.KindTrace:    "trace",
}

// keyEarlier gives a state of an earlier step. It is only read: a recording has its states in order.
const keyEarlier = len(recordKeys)

// lineKeys are the recordKeys, and then that one.
var lineKeys = append(recordKeys[:], "earlier")

// isOurs is false for a value under "trace" or "earlier" that has none of their members.
// A game may use those words for keys of its own, which are ignored like any others.
func isOurs(key int, value []byte) bool {
	has := func(member string) bool { return value[0] == '{' && hasKey(rawjson.Members(value), member) }
	switch key {
	case int(replay.KindTrace):
		return has("places") && has("points")
	case keyEarlier:
		return has("state")
	}
	return true
}

// pick sets values[i] to the object's value for keys[i], in any letter case,
// and counts the other keys.
// A null is left out, as serializers write it for what is absent, except where
// it can mean something to a target.
func pick(object rawjson.Object, keys []string, values [][]byte) (unknown int, err error) {
	for _, m := range object {
		switch i := indexOfKey(keys, m.Key); {
		case i < 0:
			unknown++
		case values[i] != nil:
			return 0, inField(keys[i], errors.New("the key is given twice; put each value on a line of its own"))
		case m.Value[0] != 'n' || keys[i] == "input" || keys[i] == "configuration":
			values[i] = m.Value
		}
	}
	return unknown, nil
}

// indexOfKey finds a key in any letter case, or returns -1.
func indexOfKey(keys []string, key []byte) int {
	return slices.IndexFunc(keys, func(name string) bool {
		return len(key) == len(name) && strings.EqualFold(string(key), name)
	})
}

func hasKey(object rawjson.Object, name string) bool { return object.GetAnyCase(name) != nil }

func isRecordOrHeader(object rawjson.Object) bool {
	return hasKey(object, "step") || hasKey(object, "replay")
}

// inField puts an error, if there is one, under a key.
func inField(key string, err error) error {
	if err == nil {
		return nil
	}
	placed := textfile.InFile("", err)
	placed.Field = strings.TrimSuffix(key+"."+placed.Field, ".")
	return placed
}
