package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/cmd/replayd/internal/starter"
	"github.com/replayd/replayd/internal/base/plain"
)

func (a *app) initCommand() *cobra.Command {
	var language string
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write replayd.json and a starter for connecting your game",
		Long: `Write replayd.json and a starter for connecting your game.

The starter is a small game that records itself and is a target. It has a folder of its own; replace it with yours.
No file is overwritten, and an existing replayd.json only gains a target.`,
		Example: "  replayd init\n  replayd init --language node mygame",
		Args:    arguments(1),
		RunE: func(_ *cobra.Command, args []string) error {
			result, err := starter.Write(filepath.Clean(strings.Join(args, "")), language)
			if err != nil {
				return err
			}
			return a.output(result, func() { a.printStarter(result) })
		},
	}
	command.Flags().StringVar(&language, "language", "",
		"the starter's `language`: go, node, c or csharp (default: by the folder's files)")
	return command
}

func (a *app) printStarter(r starter.Result) {
	a.printPaths("created", r.Created)
	a.printPaths("changed", r.Changed)
	a.printPaths("kept", r.Kept)
	a.out.line("\nThe target is named %s. Your game goes in %s.", a.out.paint(bold, r.Name), r.Game)
	for _, note := range r.Notes {
		a.out.line("%s", a.out.wrap(plain.Line(note), 0))
	}
	a.out.line("\n%s", a.out.paint(dim, "Next:"))
	if r.Dir != "." {
		a.out.line("  %s", commandLine("cd", r.Dir))
	}
	for _, words := range r.Next {
		a.out.line("  %s", commandLine(words...))
	}
}

// printPaths gives all the files of a copied package one line.
func (a *app) printPaths(label string, paths []string) {
	previous := ""
	for _, path := range paths {
		if parts := strings.Split(path, "/"); len(parts) > 2 {
			path = parts[0] + "/" + parts[1] + "/"
		}
		if path != previous {
			a.out.line("%s  %s", a.out.paint(dim, fmt.Sprintf("%-7s", label)), path)
		}
		previous = path
	}
}
