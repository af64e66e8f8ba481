package main

import (
	"bufio"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/engine/targets"
)

func (a *app) trustCommand() *cobra.Command {
	var revoke bool
	var path string
	command := &cobra.Command{
		Use:   "trust [FILE]",
		Short: "Trust the commands in a replayd.json, until it changes",
		Long: `Trust the commands in a replayd.json, until it changes.

A replayd.json names programs to run, and one may come with a stranger's recording. So replayd runs nothing
from it until you trust it. Without FILE, this takes the nearest one in or above the working directory.`,
		Example: "  replayd trust\n  replayd trust ../mygame/replayd.json --revoke",
		Args:    arguments(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 && path != "" {
				return errors.New("name the file once: as FILE, or with --config")
			} else if len(args) == 1 {
				path = args[0]
			}
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				path = filepath.Join(path, targets.ConfigName)
			}
			if path == "" {
				path, _ = targets.Nearest(".")
			}
			if path == "" {
				return errors.New("there is no replayd.json in this folder or above it; " +
					"name one, or start with replayd init")
			}
			return a.trust(path, !revoke)
		},
	}
	command.Flags().BoolVar(&revoke, "revoke", false, "stop trusting the file")
	addConfig(command, &path)
	return command
}

func (a *app) trust(path string, trusted bool) (err error) {
	var config *targets.Config
	if !trusted {
		err = targets.Revoke(path)
	} else if config, err = targets.LoadConfig(path); err == nil {
		err = config.Trust()
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(map[string]any{"file": path, "trusted": trusted})
	case trusted:
		a.out.line("Trusted %s, which runs:", plain.Line(config.Path))
		listCommands(a.out, config)
	default:
		a.out.line("No longer trusting %s.", plain.Line(path))
	}
	return nil
}

// listCommands shows all that decides what runs.
func listCommands(t *terminal, config *targets.Config) {
	var rows table
	for _, spec := range config.Specs() {
		var setting string
		if spec.Dir != filepath.Dir(config.Path) {
			setting = targets.JoinCommand("cd", spec.Dir) + " && "
		}
		for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
			setting += name + "=" + targets.JoinCommand(spec.Env[name]) + " "
		}
		commands := [][]string{spec.Build, spec.Command}
		if spec.Trace != nil {
			commands = append(commands, spec.Trace.Build, spec.Trace.Command)
		}
		for _, command := range commands {
			if len(command) > 0 {
				rows.add(spec.Name, setting+targets.JoinCommand(command...))
			}
		}
	}
	t.table(rows, false)
}

// trustPrompt returns nil where there is nobody to ask. It does not repeat a question.
func (a *app) trustPrompt(ctx context.Context) func(*targets.Config) bool {
	if a.json || !a.err.live || !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	var mu sync.Mutex
	declined := map[string]bool{}
	return func(config *targets.Config) bool {
		mu.Lock()
		defer mu.Unlock()
		if declined[config.Path] || config.Trusted() {
			return !declined[config.Path]
		}
		a.err.line("%s is new or has changed. It runs:", plain.Line(config.Path))
		listCommands(a.err, config)
		a.err.write("Allow these commands? [y/N] ", false)
		answer, _ := readLine(ctx, bufio.NewReader(os.Stdin)) // An interrupt is a no.
		declined[config.Path] = !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes")
		return !declined[config.Path]
	}
}
