package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay/format"
)

// targetFlags say which target to run, and how.
type targetFlags struct {
	target        string
	config        string
	timeout       time.Duration
	ignoreVersion bool
	showLog       bool
	read          format.Options
}

func (f *targetFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.target, "target", "", "the `command` that starts your game (default: from replayd.json)")
	f.addForServing(command)
	flags.BoolVar(&f.ignoreVersion, "ignore-version", false,
		"run the target even if another version made the recording")
	flags.BoolVar(&f.showLog, "show-log", false, "copy what the target prints to stderr")
	targetsFlags.put(command, "target", "config", "timeout", "ignore-version", "show-log")
	addReading(command, &f.read)
}

// addForServing adds the flags that still apply where a client names the targets.
func (f *targetFlags) addForServing(command *cobra.Command) {
	addConfig(command, &f.config)
	f.timeout = targets.DefaultTimeout
	command.Flags().Var((*positiveTime)(&f.timeout), "timeout",
		"the longest `time` that one call to a target may take; starting gets at least a minute")
}

func addConfig(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "config", "", "trust and use this replayd.json `file`, in place of the nearest one")
}

func addTargetName(command *cobra.Command, name *string) {
	command.Flags().StringVar(name, "name", "", "with no recording, pick the target of this `name` in replayd.json")
	targetsFlags.put(command, "name")
}

// checkConfig refuses a named replayd.json that cannot be read, needed or not.
func (f targetFlags) checkConfig() (err error) {
	if f.config != "" {
		_, err = targets.LoadConfig(f.config)
	}
	return err
}

func splitFlag(name, line string) ([]string, error) {
	if line == "" {
		return nil, nil
	}
	words, err := targets.SplitCommand(line)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return words, nil
}
