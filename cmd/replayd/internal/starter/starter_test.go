package starter

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/engine/targets"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project makes a folder named "My Game", and a home in which nothing is trusted.
func project(t *testing.T, files map[string]string) string {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	dir := filepath.Join(t.TempDir(), "My Game")
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

func load(t *testing.T, dir string) *targets.Config {
	t.Helper()
	config, err := targets.LoadConfig(filepath.Join(dir, targets.ConfigName))
	check(t, err)
	return config
}

func TestTheLanguageComesFromTheFolder(t *testing.T) {
	for names, want := range map[string]string{
		"go.mod tool.js": "go", "package.json addon.c": "node", "CMakeLists.txt": "c", "Main.CPP": "c", "src/game.ts": "node",
		"Game.csproj native.c": "csharp", "Game.sln": "csharp", "project.godot": "csharp", "src/Game.cs": "csharp",
		"ProjectSettings/ProjectVersion.txt": "csharp",
		"README.md":                          "do not show", "go.mod package.json": "both go and node",
	} {
		files := map[string]string{}
		for name := range strings.FieldsSeq(names) {
			files[name] = ""
		}
		l, err := chooseLanguage(project(t, files), "")
		if err == nil && l.name != want || err != nil && (!strings.Contains(want, " ") || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %s", names, l.name, err, want)
		}
	}
}

func TestAnExistingConfigOnlyGainsText(t *testing.T) {
	const other = `{"name":"my-game","command":["a"]}`
	for text, others := range map[string]int{
		`{"targets":[]}`:                                     0,
		`{"targets":[/* ] */]}`:                              0,
		`{"read":[]} // end`:                                 0,
		`{"targets":[` + other + `]}`:                        1,
		`{"Targets":[` + other + `,],}`:                      1,
		`{"targets":[` + other + ` /* , */ , /* ] */ ]}`:     1,
		"// ünï\n{\"targets\":[\n" + other + " // last,\n]}": 1,
		"{\r\n\"targets\":[\r\n" + other + " // c\r\n]}\r\n": 1,
	} {
		for _, mark := range []string{"", "\ufeff"} {
			dir := project(t, map[string]string{"replayd.json": mark + text})
			result, err := Write(dir, "c")
			check(t, err)
			after, rest := read(t, dir, "replayd.json"), text
			for i := range len(after) {
				rest = strings.TrimPrefix(rest, after[i:i+1])
			}
			mixed := strings.Contains(text, "\r") && strings.Count(after, "\r\n") != strings.Count(after, "\n")
			specs := load(t, dir).Specs()
			if rest != "" || mixed || len(specs) != others+1 || specs[others].Name != []string{"my-game", "my-game-c"}[others] {
				t.Errorf("%q became\n%s", text, after)
			}
			if !strings.Contains(read(t, dir, result.Game), `"`+specs[others].Name+`"`) {
				t.Errorf("the game does not have the target's name")
			}
		}
	}
}

func TestOnlyWhatWasAcceptedIsTrusted(t *testing.T) {
	stranger := map[string]string{"replayd.json": `{"targets":[{"command":["a"]}]}`}
	for name, c := range map[string]struct {
		files          map[string]string
		accepted, want bool
	}{
		"a new file":              {nil, false, true},
		"an accepted file":        {stranger, true, true},
		"a stranger's file":       {stranger, false, false},
		"a stranger's program":    {map[string]string{"replayd-node/main.mjs": "mine"}, false, false},
		"a stranger's look-alike": {map[string]string{"replayd.json": `{"targets":[{"command":["node","replayd-node/main.mjs"],"build":["a"]}]}`}, false, false},
	} {
		dir := project(t, c.files)
		if c.accepted {
			check(t, load(t, dir).Trust())
		}
		result, err := Write(dir, "node")
		check(t, err)
		if asks := slices.Equal(result.Next[0], []string{"replayd", "trust"}); load(t, dir).Trusted() != c.want || result.Trusted != c.want || asks == c.want {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	dir := project(t, map[string]string{"run.replay.jsonl": "precious"})
	first, err := Write(dir, "go")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, first.Game), []byte("mine"), 0o666))
	config := read(t, dir, "replayd.json")
	again, err := Write(dir, "")
	check(t, err)
	if len(again.Created)+len(again.Changed) > 0 || !again.Trusted || read(t, dir, first.Game) != "mine" || read(t, dir, "replayd.json") != config {
		t.Errorf("%+v", again)
	}
	if slices.Contains(slices.Concat(again.Next...), "run.replay.jsonl") {
		t.Errorf("it suggests recording over a file: %v", again.Next)
	}
}

func TestAnotherVersionOfTheSDKIsKeptWhole(t *testing.T) {
	dir := project(t, map[string]string{"replayd-node/replayd/package.json": "{}"})
	result, err := Write(dir, "node")
	check(t, err)
	entries, err := os.ReadDir(filepath.Join(dir, "replayd-node", "replayd"))
	check(t, err)
	if len(entries) != 1 || !strings.Contains(result.Notes[0], "another version of the SDK") {
		t.Errorf("got %d files, and the notes %q", len(entries), result.Notes)
	}
}

func TestABrokenConfigStopsItBeforeAnyWrite(t *testing.T) {
	dir := project(t, map[string]string{"replayd.json": "{\n oops"})
	_, err := Write(dir, "c")
	if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "replayd.json:2") || len(entries) != 1 {
		t.Errorf("%v, %v", err, entries)
	}
}

func TestTheWholeNodePackageIsWritten(t *testing.T) {
	dir, source := project(t, nil), simtest.Root(t, "sim", "node")
	_, err := Write(dir, "JavaScript")
	check(t, err)
	manifest := read(t, dir, "replayd-node", "replayd", "package.json")
	if !json.Valid([]byte(manifest)) || strings.Contains(manifest, "types") || !strings.Contains(manifest, "./src/index.js") {
		t.Errorf("npm would want what is not there:\n%s", manifest)
	}
	check(t, fs.WalkDir(os.DirFS(source), "src", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && read(t, source, path) != read(t, dir, "replayd-node", "replayd", path) {
			t.Errorf("%s differs", path)
		}
		return err
	}))
}
