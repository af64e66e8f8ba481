package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/base/limits"
)

// An app is one run of the program.
type app struct {
	out, err *terminal
	json     bool
	args     []string
	// command is set once the command line has been accepted.
	command *cobra.Command
	// reported is set once there are results for the JUnit report.
	reported bool
}

func (a *app) rootCommand() *cobra.Command {
	var stdio bool
	root := &cobra.Command{
		Use: "replayd",
		Long: `replayd finds the step, the field and the line of source at which two runs of a game first differ.
It compares recordings or logs, and can start your game to play a recording. Your game is then called the target.

Exit status: 0 if the runs are the same or the work is done, 1 if they differ or a fault was found,
and 2 if replayd could not check.`,
		Example:       "  replayd demo\n  replayd bisect match.replay.jsonl --target \"node target.mjs\"",
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, args []string) error {
			if err := checkFlags(command, args); err != nil {
				return err
			}
			a.command = command
			return limits.Validate()
		},
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case a.json:
				return errors.New("--json needs a command, as in: replayd info match.replay --json")
			case stdio:
				return serve(command.Context(), targetFlags{})
			}
			return command.Help()
		},
	}
	addStdio(root, &stdio)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as one JSON value")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	cobra.EnableCommandSorting = false
	group("Get started", a.demoCommand(), a.initCommand(), a.checkTargetCommand(), a.trustCommand())
	group("Find a divergence and its cause",
		a.verifyCommand(), a.bisectCommand(), a.blameCommand(), a.doctorCommand(),
		a.plotCommand(), a.minimizeCommand(), a.debugCommand())
	group("Look into a recording", a.infoCommand(), a.stateCommand(), a.findCommand(), a.checksumsCommand())
	group("Write a recording", a.recordCommand(), a.convertCommand())
	group("For other programs to start", serveCommand(), dapCommand(), arenaCommand())
	a.addHelp(root)
	addCompletions(root)
	return root
}
