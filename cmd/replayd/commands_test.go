package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/engine/targets"
)

func newRoot() *cobra.Command {
	return (&app{out: newTerminal(os.Stdout), err: newTerminal(os.Stderr)}).rootCommand()
}

func allCommands() []*cobra.Command {
	root := newRoot()
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	return append([]*cobra.Command{root}, root.Commands()...)
}

// signature is all of a flag that a script can depend on.
func signature(flag *pflag.Flag) string {
	placeholder, _ := pflag.UnquoteUsage(flag)
	text := strings.TrimSpace("--" + flag.Name + " " + placeholder)
	if flag.Shorthand != "" {
		text += ", -" + flag.Shorthand
	}
	if kind := flag.Value.Type(); strings.HasSuffix(kind, "Array") || strings.HasSuffix(kind, "Slice") {
		text += ", repeatable"
	}
	if hasDefault(flag) {
		text += ", default " + flag.DefValue
	}
	return text
}

func hasDefault(flag *pflag.Flag) bool {
	return !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue)
}

func TestAFlagMeansTheSameInEveryCommand(t *testing.T) {
	type use struct{ command, meaning string }
	first := map[string]use{}
	for _, command := range allCommands() {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			this := use{command.Name(), fmt.Sprintf("%s (%T): %s", signature(flag), flag.Value, flag.Usage)}
			names := []string{"--" + flag.Name}
			if flag.Shorthand != "" {
				names = append(names, "-"+flag.Shorthand)
			}
			for _, name := range names {
				if earlier, seen := first[name]; !seen {
					first[name] = this
				} else if earlier.meaning != this.meaning {
					t.Errorf("%s has two meanings; define it once, or give one another name:\n%v\n%v", name, earlier, this)
				}
			}
		})
	}
}

func TestFrozenCommands(t *testing.T) {
	var list strings.Builder
	for _, command := range allCommands() {
		fmt.Fprintln(&list, command.Use)
		var flags []string
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, "  "+signature(flag)+"\n") })
		slices.Sort(flags)
		list.WriteString(strings.Join(flags, ""))
	}
	if diff := diffFromFile(t, list.String(), "testdata", "commands.txt"); diff != "" {
		t.Errorf("Commands and flags are promised for good. If this only adds to them, run with REPLAYD_UPDATE=1 (-frozen +now):\n%s", diff)
	}
}

// diffFromFile compares a text with a file of the repository. With REPLAYD_UPDATE set, it writes the file first.
func diffFromFile(t *testing.T, text string, names ...string) string {
	t.Helper()
	path := simtest.Root(t, names...)
	if os.Getenv("REPLAYD_UPDATE") != "" {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return cmp.Diff(strings.ReplaceAll(string(stored), "\r", ""), text)
}

func TestEveryExampleInTheHelpIsAccepted(t *testing.T) {
	examples := 0
	for _, shown := range allCommands() {
		for line := range strings.Lines(shown.Example) {
			line, _, _ = strings.Cut(line, " > ")
			words, err := targets.SplitCommand(strings.TrimSpace(line))
			if err == nil {
				err = accept(words[slices.Index(words, "replayd")+1:])
			}
			if examples++; err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
	if examples == 0 {
		t.Error("the help has no examples")
	}
}

// accept judges a command line without running it.
func accept(args []string) error {
	command, args, err := newRoot().Find(args)
	if err != nil {
		return err
	}
	if err := command.ParseFlags(args); err != nil {
		return err
	}
	if err := command.ValidateArgs(command.Flags().Args()); err != nil {
		return err
	}
	return checkFlags(command, command.Flags().Args())
}

func TestTheManualGivesNoCommandAFlagThatItLacks(t *testing.T) {
	pages, err := filepath.Glob(simtest.Root(t, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	// A quoted word may be a target's command, with flags of its own.
	quoted, call := regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`), regexp.MustCompile("\\breplayd ([a-z-]+)( [^`|;&#\n]*)")
	commands, flags := allCommands(), 0
	for _, page := range append(pages, simtest.Root(t, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range call.FindAllStringSubmatch(string(text), -1) {
			i := slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == found[1] })
			for word := range strings.FieldsSeq(quoted.ReplaceAllString(found[2], "")) {
				name, isFlag := strings.CutPrefix(word, "--")
				if name, _, _ = strings.Cut(name, "="); i < 0 || !isFlag || name == "" || name == "help" {
					continue
				}
				if flags++; commands[i].Flag(name) == nil {
					t.Errorf("%s: %s has no flag %s", filepath.Base(page), found[1], word)
				}
			}
		}
	}
	if flags == 0 {
		t.Error("the manual shows no flags")
	}
}
