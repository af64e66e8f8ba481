package main

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
)

// readFlags say how files are read. They apply to every file of a command.
type readFlags struct {
	options format.Options
	// given repeats the flags, for a command that is suggested next.
	given []string
}

// A readFlag is a flag's value that is parsed by a function.
type readFlag struct {
	flags *readFlags
	name  string
	set   func(string) error
}

func (f readFlag) String() string { return "" }
func (f readFlag) Type() string   { return "string" }

func (f readFlag) Set(value string) error {
	if strings.TrimSpace(value) == "" {
		return errors.New("it is empty")
	}
	f.flags.given = append(f.flags.given, "--"+f.name, value)
	return f.set(value)
}

func (f *readFlags) add(command *cobra.Command) {
	o := &f.options
	add := func(name string, set func(string) error, usage string) {
		command.Flags().Var(readFlag{f, name, set}, name, usage)
	}
	add("read-as", setText(&o.Format), "read files in this `format`, whatever they look like")
	add("assume-target", func(value string) error {
		o.Target.Name, o.Target.Version, _ = strings.Cut(value, "@")
		return nil
	}, "the target's `name[@version]`, for a format that has none")
	add("assume-dt", setSeconds(&o.FixedDeltaTime), "the time step in `seconds`, such as 0.02 or 1/60, for a format that has none")
	add("assume-steps", setCount(&o.Steps), "the run's `length`, for a format that has none")
	add("assume-seed", func(value string) error { o.Seed = sim.Seed(value); return nil }, "the `seed`, for a format that has none")
	add("assume-configuration", func(value string) error {
		o.Configuration = json.RawMessage(value)
		return nil
	}, "the target's configuration as `JSON`, for a format that has none")
	add("log-pattern", setText(&o.Log.Pattern), "a `regexp` for a log's lines, with the named groups step and checksum")
	add("log-step", setText(&o.Log.Step), "the `name` of a log's column of steps")
	add("log-checksum", func(value string) error {
		o.Log.Checksums = append(o.Log.Checksums, strings.Split(value, ",")...)
		return nil
	}, "the `names` of a log's columns of checksums, with commas between")
	add("log-radix", setRadix(&o.Log.Radix), "the `radix` of a log's checksums, 10 or 16")
	add("log-step-radix", setRadix(&o.Log.StepRadix), "the `radix` of a log's steps, 10 or 16")
	add("log-match", setCount(&o.Log.Match), "of several matches in a log, take this `number`, from 1")
	add("log-max-rollback", setCount(&o.Log.MaxRollback), "a jump back over more `steps` than this starts a new match in a log")
}

func setText(to *string) func(string) error {
	return func(value string) error { *to = value; return nil }
}

func setCount(to *int) func(string) error {
	return func(value string) (err error) {
		if *to, err = strconv.Atoi(value); err != nil || *to < 1 {
			return errors.New("expected a whole number, 1 or more")
		}
		return nil
	}
}

func setRadix(to *int) func(string) error {
	return func(value string) error {
		if *to = map[string]int{"10": 10, "dec": 10, "decimal": 10, "16": 16, "hex": 16}[strings.ToLower(value)]; *to == 0 {
			return errors.New("expected 10 or 16")
		}
		return nil
	}
}

func setSeconds(to *float64) func(string) error {
	return func(value string) error {
		above, below, isFraction := strings.Cut(value, "/")
		if !isFraction {
			below = "1"
		}
		numerator, err := strconv.ParseFloat(above, 64)
		denominator, otherErr := strconv.ParseFloat(below, 64)
		if *to = numerator / denominator; err != nil || otherErr != nil || *to <= 0 {
			return errors.New("expected a positive number of seconds, such as 0.02 or 1/60")
		}
		return nil
	}
}
