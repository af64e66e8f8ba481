// Command replayd finds the step, the field and the cause when a deterministic
// replay goes wrong. This package is flags, terminal output and exit codes; it
// holds no logic that an editor would want too.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/host"
)

// version is set by the linker in a release.
var version string

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	exitDiverged    exitStatus = 1
	exitCouldNot    exitStatus = 2
	exitInterrupted exitStatus = 130
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	a := &app{out: newTerminal(os.Stdout), err: newTerminal(os.Stderr)}
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if _, said := errors.AsType[exitStatus](err); err == nil || said {
		// An answer that did not reach its file is no answer.
		err = cmp.Or(a.out.failed(), err)
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	status := exitCouldNot
	// Git would take a 2 for a bad commit. The flag itself may not have been reached.
	if slices.Contains(args, "--git-bisect") || slices.Contains(args, "--git-bisect=true") {
		status = exitSkip
	}
	if ctx.Err() != nil {
		status, err = exitInterrupted, errors.New("interrupted")
	}
	a.err.line("%s %s", a.err.paint(red, "replayd:"), plainText(err.Error()))
	if !a.started {
		a.err.line("Run '%s --help' for usage.", command.CommandPath())
	}
	// The flag itself may not have been reached.
	if a.json || !a.started && slices.Contains(args, "--json") {
		_ = a.printJSON(map[string]string{"outcome": "unknown", "error": err.Error()})
	}
	return int(status)
}

// An app is one run of the program.
type app struct {
	out, err *terminal
	json     bool
	// started is set once the command line has been accepted.
	started bool
}

func (a *app) rootCommand() *cobra.Command {
	var stdio bool
	root := &cobra.Command{
		Use:   "replayd",
		Short: "Find the step, the field and the cause when a deterministic replay goes wrong",
		Long: `replayd finds the step, the field and the cause when a deterministic replay goes wrong.
It runs your own simulation, the target, on a recording.

Exit status: 0 for same or success, 1 for diverged, 2 for could not check or misuse.`,
		Example:       "  replayd demo\n  replayd bisect match.replay.jsonl --target \"node target.mjs\"",
		Version:       programVersion(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := cmp.Or(command.ValidateRequiredFlags(), checkFlags(command))
			a.started = err == nil
			return err
		},
		RunE: func(command *cobra.Command, _ []string) error {
			if stdio {
				return serve(command.Context(), targetFlags{})
			}
			if a.json {
				return errors.New("--json needs a command")
			}
			return command.Help()
		},
	}
	root.Flags().BoolVar(&stdio, "stdio", false, "the same as the command serve")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value, and nothing else")
	cobra.EnableCommandSorting = false
	root.AddCommand(
		a.demoCommand(), a.infoCommand(), a.verifyCommand(), a.bisectCommand(), a.doctorCommand(), a.minimizeCommand(), a.plotCommand(),
		a.findCommand(), a.debugCommand(), a.stateCommand(), a.checksumsCommand(), a.recordCommand(), a.convertCommand(),
		a.initCommand(), a.checkTargetCommand(), a.trustCommand(), serveCommand(), dapCommand(), arenaCommand(),
	)
	return root
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "development")
	}
	return cmp.Or(version, "development")
}

// files is a command's check of its arguments. A negative most is no limit.
func files(most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return fmt.Errorf("%s needs a recording", command.Name())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("%s takes one recording, not %d; quote a command that has spaces", command.Name(), len(args))
		}
		return nil
	}
}

func (a *app) warn(player *host.Player, name string) {
	for _, warning := range player.Info().Warnings {
		a.err.line("%s %s: %s", a.err.paint(yellow, "warning:"), plainLine(name), plainLine(warning))
	}
}
