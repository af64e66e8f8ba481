package main

import (
	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/compare"
)

// compareFlags say how sides are compared.
type compareFlags struct {
	targetFlags
	against     string
	expectLog   string
	options     compare.Options
	watch, poll bool
}

// addSides adds all that a command needs to take the sides that bisect takes.
func (f *compareFlags) addSides(command *cobra.Command) {
	f.addAgainst(command)
	f.addFilter(command)
	f.addLogs(command)
}

func (f *compareFlags) addAgainst(command *cobra.Command) {
	command.Flags().StringVar(&f.against, "against", "",
		"the `command` that starts a second build, to compare with the target")
}

func (f *compareFlags) addFilter(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.options.Ignore, "ignore", nil,
		"let the fields that match this `pattern` differ, such as 'bodies[*].sprite' (repeatable)")
	command.Flags().Float64Var(&f.options.Tolerance, "tolerance", 0,
		"let floats differ by up to this `amount`; whole numbers must still be equal")
}

func (f *compareFlags) addLogs(command *cobra.Command) {
	command.Flags().Func("shift",
		"add this `number` to every step of the last log on the command line", setOptional(&f.options.Shift))
	addLogReading(command, &f.read)
}

func (f *compareFlags) addWatch(command *cobra.Command) {
	command.Flags().BoolVar(&f.watch, "watch", false,
		"check again whenever a recording, the target or replayd.json changes")
	command.Flags().BoolVar(&f.poll, "poll", false,
		"with --watch, poll for changes, for a drive or mount that does not report them")
}
