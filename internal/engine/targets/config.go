package targets

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"

	"github.com/replayd/replayd/internal/base/paths"
	"github.com/replayd/replayd/internal/base/textfile"
)

// ConfigName is the file that names a project's targets.
const ConfigName = "replayd.json"

// A Config is one replayd.json.
type Config struct {
	// Path is absolute.
	Path     string
	entries  []entry
	readings []reading
	digest   [sha256.Size]byte
}

// An entry is one target as the file has it. docs/replayd.schema.json describes it.
type entry struct {
	Spec
	Files []string `json:"files"`
}

// LoadConfig reads a replayd.json. Comments and trailing commas are allowed.
func LoadConfig(path string) (*Config, error) {
	absolute := paths.Absolute(path)
	raw, err := os.ReadFile(absolute)
	if err != nil {
		return nil, &textfile.Error{Path: path, Err: errors.Unwrap(err)} // Unwrapped, it does not repeat the path.
	}
	config, problem := parseConfig(raw)
	if problem != nil {
		problem.Path = path
		return nil, problem
	}
	config.Path, config.digest = absolute, sha256.Sum256(raw)
	for i := range config.entries {
		spec := &config.entries[i].Spec
		spec.Config = absolute
		if !filepath.IsAbs(spec.Dir) {
			spec.Dir = filepath.Join(filepath.Dir(absolute), spec.Dir)
		}
	}
	return config, nil
}

var hujsonPosition = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (.*)$`)

// parseJSON returns the text's tree without its comments and trailing commas. Every offset is kept.
func parseJSON(text []byte) (hujson.Value, *textfile.Error) {
	// The newline ends a comment on the last line, which hujson insists on.
	tree, err := hujson.Parse(append(bytes.Clone(text), '\n'))
	if err == nil {
		tree.Standardize()
		return tree, nil
	}
	match := hujsonPosition.FindStringSubmatch(err.Error())
	if match == nil {
		return tree, &textfile.Error{Err: err}
	}
	problem := &textfile.Error{Err: errors.New("not valid JSON: " + match[3])}
	problem.Line, _ = strconv.Atoi(match[1])
	problem.Column, _ = strconv.Atoi(match[2])
	if line, column := textfile.Position(text, len(text)); problem.Line > line {
		problem.Line, problem.Column = line, column
	}
	return tree, problem
}

var (
	errTargetsList = errors.New(`must be a list, as in {"targets":[{"name":"mygame","command":["node","target.mjs"]}]}`)
	errReadList    = errors.New(`must be a list, as in {"read":[{"files":["*.log"],"log":{"radix":16}}]}`)
)

func parseConfig(raw []byte) (*Config, *textfile.Error) {
	text, err := textfile.Decode(raw)
	if err != nil {
		return nil, &textfile.Error{Err: err}
	}
	tree, problem := parseJSON(text)
	if problem != nil {
		return nil, problem
	}
	var file struct {
		Targets []json.RawMessage `json:"targets"`
		Read    json.RawMessage   `json:"read"`
	}
	if err := json.Unmarshal(tree.Pack(), &file); err != nil || file.Targets == nil && file.Read == nil {
		return nil, &textfile.Error{Line: 1, Field: "targets", Err: errTargetsList}
	}
	var readings []json.RawMessage
	if file.Read != nil && json.Unmarshal(file.Read, &readings) != nil {
		return nil, &textfile.Error{Line: 1, Field: "read", Err: errReadList}
	}
	fault := func(list string, i int, key string, err error) *textfile.Error {
		problem := &textfile.Error{Field: fmt.Sprintf("%s[%d]", list, i), Err: err}
		at := tree.Find(fmt.Sprintf("/%s/%d", list, i))
		if key != "" {
			problem.Field += "." + key
			if value := tree.Find(fmt.Sprintf("/%s/%d/%s", list, i, key)); value != nil {
				at = value
			}
		}
		if at != nil {
			problem.Line, problem.Column = textfile.Position(text, at.StartOffset)
		}
		return problem
	}
	config := &Config{entries: make([]entry, len(file.Targets)), readings: make([]reading, len(readings))}
	for i, item := range file.Targets {
		if key, err := config.entries[i].parse(item, config.entries[:i]); err != nil {
			return nil, fault("targets", i, key, err)
		}
	}
	for i, item := range readings {
		if key, err := config.readings[i].parse(item); err != nil {
			return nil, fault("read", i, key, err)
		}
	}
	return config, nil
}

// parse fills the entry, or returns the key at fault and why.
func (e *entry) parse(item json.RawMessage, earlier []entry) (key string, err error) {
	if err := json.Unmarshal(item, e); err != nil {
		if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return strings.TrimPrefix(typeErr.Field, "Spec."), wrongType(typeErr)
		}
		return "", err
	}
	e.Name = strings.TrimSpace(e.Name)
	hasSameName := func(other entry) bool { return other.Name == e.Name && len(other.Files) == 0 }
	switch {
	case len(e.Command) == 0 || e.Command[0] == "":
		return "command", errors.New(`must list the program and its arguments, as in ["node","target.mjs"]`)
	case len(e.Build) > 0 && e.Build[0] == "":
		return "build", errors.New(`must list the program and its arguments, as in ["make","game"]`)
	case e.Record != nil && (len(e.Record) == 0 || e.Record[0] == ""):
		return "record", errors.New(`must list the program and its arguments, as in ["./game","record","${file}"]`)
	case e.Trace != nil && (len(e.Trace.Command) == 0 || e.Trace.Command[0] == ""):
		return "trace", errors.New(`must have a command, as in {"command":["./traced"],"build":["make","traced"]}`)
	case e.Trace != nil && len(e.Trace.Build) > 0 && e.Trace.Build[0] == "":
		return "trace", errors.New(`must list the program of its build, as in "build":["make","traced"]`)
	case e.Attach != nil && !hasType(e.Attach):
		const example = `{"type":"lldb","request":"attach","pid":"${pid}"}`
		return "attach", errors.New("must be a debug configuration, as in " + example)
	case e.MaxProcesses < 0:
		return "maxProcesses", errors.New("must be 1 or more, or 0 for no limit")
	case e.Name != "" && len(e.Files) == 0 && slices.ContainsFunc(earlier, hasSameName):
		return "name", fmt.Errorf("%q is there twice; give one of them \"files\" to tell them apart", e.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if name == "" || strings.Contains(name, "=") {
			return "env", fmt.Errorf("%q cannot be the name of a variable", name)
		}
	}
	if err := cleanPatterns(e.Files); err != nil {
		return "files", err
	}
	return "watch", cleanPatterns(e.Watch)
}

func hasType(configuration json.RawMessage) bool {
	var known struct{ Type string }
	return json.Unmarshal(configuration, &known) == nil && known.Type != ""
}

// cleanPatterns takes a backslash for the separator that Windows users mean,
// where the matcher would see an escape and silently match nothing.
func cleanPatterns(patterns []string) error {
	for i, pattern := range patterns {
		patterns[i] = strings.ReplaceAll(pattern, `\`, "/")
		if pattern == "" || !doublestar.ValidatePattern(patterns[i]) {
			return fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	return nil
}

var typeNames = map[reflect.Kind]string{
	reflect.Slice:   `a list of strings, as in ["a","b"]`,
	reflect.String:  "a string",
	reflect.Int:     "a whole number",
	reflect.Float64: "a number",
	reflect.Bool:    "true or false",
}

func wrongType(err *json.UnmarshalTypeError) error {
	return fmt.Errorf("expected %s, found %s", cmp.Or(typeNames[err.Type.Kind()], "an object"), err.Value)
}
