package targets

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/base/redact"
)

// A Spec says how to start a target.
type Spec struct {
	// Name is the target's name in replayd.json, or empty for a command given directly.
	Name    string   `json:"name"`
	Command []string `json:"command"`
	// Dir is the working directory, or empty for ours.
	Dir          string            `json:"cwd"`
	Env          map[string]string `json:"env"`
	MaxProcesses int               `json:"maxProcesses"`
	// Watch holds patterns of the target's source files, from the folder of
	// Config. If it is nil they are looked for. Build turns them into the program.
	Watch []string `json:"watch"`
	Build []string `json:"build"`
	// Record starts the game for a person to play, if Command does not. Only an editor runs it.
	Record []string `json:"record"`
	// Trace is another build of the target, for tracing, or nil.
	Trace *TracedBuild `json:"trace"`
	// Attach is a debug configuration, or nil.
	Attach json.RawMessage `json:"attach"`
	// Config is the replayd.json that the spec comes from, if any.
	Config string `json:"-"`
	// SecondBuild adds that to the label, for a target that would have the label of the first.
	SecondBuild bool `json:"-"`
}

// Getenv returns a variable as the target gets it.
func (s Spec) Getenv(name string) string {
	if value, isSet := s.Env[name]; isSet {
		return value
	}
	return os.Getenv(name)
}

// Label names the target to the user. It goes into reports and plots, so of the
// command it has only the program and its script.
func (s Spec) Label() string {
	if s.Name != "" {
		return s.Name
	}
	label := redact.Command{Args: s.Command, Dir: s.Dir}.Name()
	if s.SecondBuild {
		label += " (second build)"
	}
	return label
}

// arguments makes the command "replayd" this very program, so that the built-in
// target can be named where replayd is not on the PATH, as under "go run".
func (s Spec) arguments() []string {
	if s.isArena() {
		if self, err := os.Executable(); err == nil {
			return append([]string{self}, s.Command[1:]...)
		}
	}
	return s.Command
}

// IsBuiltIn reports whether the target is replayd's own game, in this process or in another.
func (s Spec) IsBuiltIn() bool { return len(s.Command) == 0 || s.isArena() }

func (s Spec) isArena() bool {
	return len(s.Command) > 1 && s.Command[0] == "replayd" && s.Command[1] == "arena"
}

func (s Spec) environment() []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		pairs = append(pairs, name+"="+s.Env[name])
	}
	return pairs
}

// JoinCommand quotes a command so that it can be pasted into a shell.
func JoinCommand(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = quoteWord(word)
		}
	}
	return strings.Join(quoted, " ")
}

// SplitCommand splits a command line as the platform's shell would, but expands nothing.
func SplitCommand(line string) ([]string, error) {
	words, err := splitCommand(line)
	if err != nil {
		return nil, fmt.Errorf("cannot split the command: %w", err)
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("the command %q is empty", line)
	}
	return words, nil
}
