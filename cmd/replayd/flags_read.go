package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/replay/format"
)

// addReadFlag adds a flag that says how files are read. It applies to every file of a command.
func addReadFlag(command *cobra.Command, name string, set func(string) error, usage string) {
	command.Flags().Func(name, usage, func(value string) error {
		if strings.TrimSpace(value) == "" {
			return errors.New("it is empty")
		}
		return set(value)
	})
	readingFlags.put(command, name)
}

// addReading adds the flags for recordings.
func addReading(command *cobra.Command, o *format.Options) {
	addReadFlag(command, "read-as", setText(&o.Format), "read files in this `format`, and do not detect it")
	addReadFlag(command, "assume-target", func(value string) error {
		o.Target.Name, o.Target.Version, _ = strings.Cut(value, "@")
		return nil
	}, "the `name[@version]` of the target that made the file")
	addReadFlag(command, "assume-fixed-delta-time", setSeconds(&o.FixedDeltaTime),
		"the time step in `seconds`, such as 0.02 or 1/60")
	addReadFlag(command, "assume-steps", setCount(&o.Steps), "the `number` of steps in the run")
	addReadFlag(command, "assume-seed", setSeed(&o.Seed), "the `seed` that the target is reset with")
	addReadFlag(command, "assume-configuration", setJSON(&o.Configuration), "the `JSON` that the target is reset with")
}

// addLogReading adds the flags for checksum logs, which can be compared but not run.
func addLogReading(command *cobra.Command, options *format.Options) {
	o := &options.Log
	addReadFlag(command, "log-pattern", setText(&o.Pattern),
		"a `regexp` for the lines, with the named groups step and checksum")
	addReadFlag(command, "log-step", setText(&o.Step), "the `name` of the column of steps")
	addReadFlag(command, "log-checksum", addNames(&o.Checksums),
		"the `names` of the columns of checksums, with commas between")
	addReadFlag(command, "log-state", addNames(&o.State), "the `names` of other values that are game state")
	addReadFlag(command, "log-ignore", addNames(&o.Ignore), "the `names` of values that are not game state")
	addReadFlag(command, "log-radix", setRadix(&o.Radix), "the `radix` of the checksums, 10 or 16")
	addReadFlag(command, "log-step-radix", setRadix(&o.StepRadix), "the `radix` of the steps, 10 or 16")
	addReadFlag(command, "log-match", setCount(&o.Match),
		"the `number` of the match to read, from 1, in a log of several")
	addReadFlag(command, "log-max-rollback", setCount(&o.MaxRollback),
		"the most `steps` in a rollback; a longer jump back starts a new match")
}

func setText(to *string) func(string) error {
	return func(value string) error { *to = value; return nil }
}

func addNames(to *[]string) func(string) error {
	return func(value string) error {
		*to = append(*to, strings.Split(value, ",")...)
		return nil
	}
}

func setCount(to *int) func(string) error {
	return func(value string) (err error) {
		*to, err = strconv.Atoi(value)
		if err != nil || *to < 1 {
			return errors.New("expected a whole number, 1 or more")
		}
		return nil
	}
}

func setRadix(to *int) func(string) error {
	return func(value string) error {
		*to = map[string]int{"10": 10, "dec": 10, "decimal": 10, "16": 16, "hex": 16}[strings.ToLower(value)]
		if *to == 0 {
			return errors.New("expected 10 or 16")
		}
		return nil
	}
}
