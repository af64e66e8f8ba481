package replay

import (
	"encoding/json"
	"testing"
)

func TestFlatJSONIsJSON(t *testing.T) {
	for _, text := range []string{`5`, `-0.25`, `"left"`, `true`, `[1,false]`, `{"kind":"axis","action":"x","value":-0.5}`} {
		if !isFlatJSON([]byte(text)) {
			t.Errorf("%s is left to the parser", text)
		}
	}
	// Every text of up to six pieces.
	pieces := []string{"{", "}", "[", "]", `"`, `"a"`, ":", ",", "0", "1", "-", ".", `\`, "true", "\n"}
	var try func(text []byte, more int)
	try = func(text []byte, more int) {
		if isFlatJSON(text) && !json.Valid(text) {
			t.Fatalf("%q is taken as JSON", text)
		}
		for i := 0; i < len(pieces) && more > 0; i++ {
			try(append(text, pieces[i]...), more-1)
		}
	}
	try(make([]byte, 0, 32), 6)
}

func FuzzFlatJSON(f *testing.F) {
	f.Add([]byte(`{"kind":"axis","held":true,"value":-0.5}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if isFlatJSON(text) && !json.Valid(text) {
			t.Fatalf("%q is taken as JSON", text)
		}
	})
}
