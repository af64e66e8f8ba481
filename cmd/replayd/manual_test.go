package main

// The manual's examples are run, each page in an empty folder, from top to bottom.
//
//   - In a ```console block, a line that starts with "$ " is run by the shell, and must print what
//     follows it. "…" stands for any text. "$ cat FILE" of a file that is not there writes it.
//   - A ```diff block whose first line is "--- FILE" edits that file.

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

var (
	exampleBlock = regexp.MustCompile("(?s)```(console\n|diff\n--- )(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	optionalTool = regexp.MustCompile(`(?m)^\$ (node|cc|dotnet|git) `)
)

func TestTheManualsCommandsPrintWhatItShows(t *testing.T) {
	if programs.UnderRace() || runtime.GOOS == "windows" {
		t.Skip("it needs a Unix shell, and is too slow under the race detector")
	}
	t.Parallel()
	pages, err := filepath.Glob(simtest.Root(t, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, simtest.Root(t, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		blocks := exampleBlock.FindAllStringSubmatch(string(text), -1)
		if len(blocks) == 0 && filepath.Base(page) != "tutorial.md" {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			followPage(t, blocks)
		})
	}
}

func followPage(t *testing.T, blocks [][]string) {
	if len(blocks) == 0 {
		t.Fatal("the page has no examples")
	}
	// A page may make folders beside its own.
	r := reader{dir: filepath.Join(t.TempDir(), "game"), configDir: t.TempDir()}
	if err := os.Mkdir(r.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, block := range blocks {
		follow := r.run
		if block[1] != "console\n" {
			follow = r.edit
		}
		if !t.Run("", func(t *testing.T) { follow(t, block[2]) }) {
			return
		}
	}
}

// A reader types what one page shows.
type reader struct{ dir, configDir string }

func (r *reader) run(t *testing.T, block string) {
	for _, tool := range optionalTool.FindAllStringSubmatch(block, -1) {
		if _, err := exec.LookPath(tool[1]); err != nil {
			simtest.Missing(t, tool[1])
		}
	}
	for _, exchange := range prompt.Split(block, -1)[1:] {
		line, shown, _ := strings.Cut(exchange, "\n")
		output := r.enter(t, line, shown)
		pattern := strings.NewReplacer("…\n", ".*", "…", ".*").Replace(regexp.QuoteMeta(shown))
		if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(output) {
			t.Fatalf("%s printed:\n%s\nThe manual shows:\n%s", line, output, shown)
		}
	}
}

func (r *reader) enter(t *testing.T, line, shown string) (output string) {
	if folder, found := strings.CutPrefix(line, "cd "); found {
		r.dir = filepath.Join(r.dir, folder)
		return ""
	}
	if name, found := strings.CutPrefix(line, "cat "); found {
		if _, err := os.Stat(filepath.Join(r.dir, name)); err != nil {
			r.write(t, name, shown)
		}
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = r.dir
	command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+r.configDir)
	printed, err := command.CombinedOutput()
	// replayd exits with 1 or 2 where it should, and its output says which.
	if err != nil && !strings.HasPrefix(line, "replayd ") {
		t.Fatalf("%s: %v\n%s", line, err, printed)
	}
	return string(printed)
}

func (r *reader) edit(t *testing.T, block string) {
	name, diff, _ := strings.Cut(block, "\n")
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	if err != nil || strings.Count(string(text), before) != 1 {
		t.Fatalf("%s should have this once (%v):\n%s", name, err, before)
	}
	r.write(t, name, strings.Replace(string(text), before, after, 1))
}

func (r *reader) write(t *testing.T, name, text string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
