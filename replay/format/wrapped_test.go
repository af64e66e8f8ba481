package format_test

import (
	"strings"
	"testing"

	"github.com/replayd/replayd/replay/format"
)

func TestARecordingInAnArrayIsRefused(t *testing.T) {
	// ' stands for ", and | for a new line.
	text := strings.NewReplacer("'", `"`, "|", "\n").Replace
	const rest = `{'step':0,'checksum':'a1'},|{|'step': 0,|'input': 1|},|{'step':1,'checksum':'b2'},|{'step':2,'checksum':'c3'}|`
	for name, source := range map[string]string{
		"pretty":              `[|{|'replay': 1|},|` + rest + `]`,
		"short objects whole": `[|{ 'replay': 1 },|` + rest + `]`,
		"one line":            `[{'seed':1,'Replay':1},` + strings.ReplaceAll(rest, "|", "") + `]`,
		"under a key":         `{'Items': [|{|'replay': 1|},|` + rest + `]}`,
		"as strings":          `[|'{\'replay\':1}',|'{\'step\':0,\'checksum\':\'a1\'}',|'{\'step\':1,\'checksum\':\'b2\'}'|]`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := format.ReadFile(saved(t, text(source)))
			wantMessage(t, err, "match:1: the recording's lines are wrapped in a JSON array")
		})
	}
	for source, want := range map[string]string{
		`[{'step':0,'replay':1,'checksum':'a1'},{'step':1,'replay':1,'checksum':'b2'}]`: "log",
		`{'configuration':[{'replay':1}],'replay':1}|`:                                  "jsonl",
	} {
		if got := open(t, saved(t, text(source))).Format; got != want {
			t.Errorf("%s opened as %s, want %s", source, got, want)
		}
	}
}
