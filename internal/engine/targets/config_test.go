package targets

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

func TestMain(m *testing.M) { programs.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func load(t *testing.T, dir, text string) *Config {
	t.Helper()
	config, err := LoadConfig(write(t, filepath.Join(dir, ConfigName), text))
	check(t, err)
	return config
}

const everyKey = `{"targets": [{
	"name": "gäme", "command": ["./game", "--serve"], "files": ["runs/**/*.jsonl"], "cwd": "build",
	"env": {"LEVEL": "1"}, "maxProcesses": 2, "watch": ["src/**"], "build": ["make"]
}]}`

func TestConfigAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	check(t, err)
	for name, text := range map[string]string{
		"clean":                everyKey,
		"BOM and CRLF":         "\ufeff" + strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"UTF-16":               utf16,
		"comments and commas":  "/* ours */" + strings.Replace(everyKey, `["make"]`, `["make",],`, 1) + " // the end",
		"spaces around a name": strings.Replace(everyKey, `"gäme"`, `" gäme "`, 1),
		"unknown keys":         strings.Replace(everyKey, `"name"`, `"colour": 1, "name"`, 1),
		"backslashed patterns": strings.NewReplacer("runs/**/", `runs\\**\\`, "src/", `src\\`).Replace(everyKey),
	} {
		dir := t.TempDir()
		want := []Spec{{
			Name: "gäme", Command: []string{"./game", "--serve"}, Dir: filepath.Join(dir, "build"), Env: map[string]string{"LEVEL": "1"},
			MaxProcesses: 2, Watch: []string{"src/**"}, Build: []string{"make"}, Config: filepath.Join(dir, ConfigName),
		}}
		config := load(t, dir, text)
		if diff := cmp.Diff(want, config.Specs()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if _, found := config.Match(Wanted{Name: "", Path: filepath.Join(dir, "runs", "a", "b.jsonl")}); !found {
			t.Errorf("%s: the pattern does not match", name)
		}
	}
}

func TestConfigErrorsNameThePlace(t *testing.T) {
	second := func(target string) string {
		return "{\"targets\": [\n{\"name\":\"a\",\"command\":[\"a\"]},\n" + target + "\n]}"
	}
	for text, want := range map[string]string{
		``:                       `:1:1: not valid JSON`,
		"{\n\"targets\" []}":     `:2:11: not valid JSON`,
		`[]`:                     `:1: targets: must be a list`,
		`{"target":[]}`:          `:1: targets: must be a list`,
		second(`7`):              `:3:1: targets[1]: expected an object, found number`,
		second(`{"comand":[]}`):  `:3:1: targets[1].command: must list the program`,
		second(`{"command":[]}`): `:3:12: targets[1].command: must list the program`,

		second(`{"command":"node x"}`):                   `:3:12: targets[1].command: expected a list of strings, as in ["a","b"], found string`,
		second(`{"command":["x",1]}`):                    `:3:12: targets[1].command: expected a string, found number`,
		second(`{"command":["x"],"env":{"A":1}}`):        `:3:24: targets[1].env: expected a string, found number`,
		second(`{"command":["x"],"env":{"A=1":""}}`):     `:3:24: targets[1].env: "A=1" cannot be the name of a variable`,
		second(`{"command":["x"],"maxProcesses":-1}`):    `:3:33: targets[1].maxProcesses: must be 1 or more`,
		second(`{"command":["x"],"maxProcesses":"2"}`):   `:3:33: targets[1].maxProcesses: expected a whole number, found string`,
		second(`{"command":["x"],"files":["a["]}`):       `:3:26: targets[1].files: "a[" is not a valid pattern`,
		second(`{"command":["x"],"watch":["ok","{a,"]}`): `:3:26: targets[1].watch: "{a," is not a valid pattern`,
		second(`{"command":["x"],"build":[""]}`):         `:3:26: targets[1].build: must list the program`,
		second(`{"command":["x"],"name":"a"}`):           `:3:25: targets[1].name: "a" is there twice`,
		second(`{"command":["x"],"record":[]}`):          `:3:27: targets[1].record: must list the program`,
	} {
		path := write(t, filepath.Join(t.TempDir(), ConfigName), text)
		if _, err := LoadConfig(path); err == nil || !strings.HasPrefix(err.Error(), path+want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestMatch(t *testing.T) {
	dir := t.TempDir()
	config := load(t, dir, `{"targets": [
		{"name": "game", "command": ["old"], "files": ["./old/**"]},
		{"name": "game", "command": ["new"]},
		{"name": "tool", "command": ["tool"], "files": ["tools/*.jsonl"]},
		{"command": ["keys"], "files": ["*.keys"]}
	]}`)
	for _, c := range []struct{ target, file, want string }{
		{"game", "a.jsonl", "new"},
		{"game", "old/deep/a.jsonl", "old"},
		{"game", "tools/a.jsonl", "new"},
		{"tool", "elsewhere.jsonl", "tool"},
		{"", "tools/a.jsonl", "tool"},
		{"other", "deep/down/a.keys", "keys"},
		{"", "tools/deep/a.jsonl", ""},
		{"other", "a.jsonl", ""},
	} {
		spec, _ := config.Match(Wanted{Name: c.target, Path: filepath.Join(dir, c.file)})
		if got := strings.Join(spec.Command, " "); got != c.want {
			t.Errorf("%s of target %q: got %q, want %q", c.file, c.target, got, c.want)
		}
	}
	only := load(t, dir, `{"targets": [{"name": "game", "command": ["only"]}]}`)
	if _, found := only.Match(Wanted{Name: "", Path: "a.jsonl"}); !found {
		t.Error("a recording that names no target does not get the only one")
	}
	if _, found := only.Match(Wanted{Name: "other", Path: "a.jsonl"}); found {
		t.Error("another game's recording gets the only target")
	}
}

func TestSchemaHasTheKeysThatAreRead(t *testing.T) {
	text, err := os.ReadFile(simtest.Root(t, "docs", "replayd.schema.json"))
	check(t, err)
	var schema struct {
		Definitions map[string]struct {
			Properties map[string]struct{ Type, Description string }
		}
	}
	check(t, json.Unmarshal(text, &schema))
	described, read := map[string]string{}, map[string]string{}
	for key, property := range schema.Definitions["target"].Properties {
		if described[key] = property.Type; property.Description == "" {
			t.Errorf("%s has no description", key)
		}
	}
	types := map[reflect.Kind]string{reflect.String: "string", reflect.Slice: "array", reflect.Map: "object", reflect.Pointer: "object", reflect.Int: "integer", reflect.Bool: "boolean"}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[entry]()) {
		if field.Anonymous || field.Tag.Get("json") == "-" {
			continue
		}
		read[field.Tag.Get("json")] = types[field.Type.Kind()]
		if field.Type == reflect.TypeFor[json.RawMessage]() {
			read[field.Tag.Get("json")] = "object"
		}
	}
	if diff := cmp.Diff(read, described); diff != "" {
		t.Errorf("docs/replayd.schema.json is out of step (-read +described):\n%s", diff)
	}
}

func TestSchemaAcceptsWhatIsValid(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(simtest.Root(t, "docs", "replayd.schema.json"))
	check(t, err)
	valid := map[string]bool{
		everyKey: true, `{}`: false, `{"targets":[{}]}`: false, `{"targets":[{"command":"x"}]}`: false,
		`{"targets":[{"command":["x"],"wacth":[]}]}`: false, `{"targets":[{"command":["x"],"maxProcesses":-1}]}`: false,
	}
	examples, err := filepath.Glob(simtest.Root(t, "sim", "examples", "*", ConfigName))
	if err != nil || len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, path := range examples {
		text, err := os.ReadFile(path)
		check(t, err)
		valid[string(text)] = true
	}
	for _, text := range slices.Sorted(maps.Keys(valid)) {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		check(t, err)
		if err := schema.Validate(value); (err == nil) != valid[text] {
			t.Errorf("%s: got %v, want valid = %v", text, err, valid[text])
		}
	}
}
