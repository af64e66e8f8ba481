package main

// A flag that several commands have is defined once, here or in the other
// flags_ files, so that it has one type and one meaning in all of them.

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
)

func addOutput(command *cobra.Command, path *string) {
	command.Flags().StringVarP(path, "output", "o", "", "the `file` to write")
}

func addForce(command *cobra.Command, force *bool) {
	command.Flags().BoolVar(force, "force", false, "replace a file that exists")
}

func addFormat(command *cobra.Command, name *string) {
	formats := strings.Join(format.Writable(), ", ")
	command.Flags().StringVar(name, "format", "", "write this `format`: "+formats+" (default: from the extension)")
}

func addRange(command *cobra.Command, from, to **int) {
	command.Flags().Func("from", "leave out what comes before this `step`", setOptional(from))
	command.Flags().Func("to", "leave out what comes after this `step`", setOptional(to))
}

func addStep(command *cobra.Command, step **int) {
	command.Flags().Func("step", "the `step` to look at; step N is the state after N updates", setOptional(step))
}

func addWhen(command *cobra.Command, expression *string) {
	command.Flags().StringVar(expression, "when", "", "look for a step at which this `expression` holds")
}

func addFromReset(command *cobra.Command, fromReset *bool) {
	command.Flags().BoolVar(fromReset, "from-reset", false,
		"start from the target's reset, not from the recording's initial snapshot")
}

func addStdio(command *cobra.Command, stdio *bool) {
	command.Flags().BoolVar(stdio, "stdio", false, "run the daemon, as serve does; for editors that always pass this")
}

// setOptional is for a number that is nil unless its flag is given.
func setOptional(to **int) func(string) error {
	return func(value string) error {
		n, err := strconv.Atoi(value)
		if err != nil {
			return errors.New("expected a whole number")
		}
		*to = &n
		return nil
	}
}

// A positiveTime is a flag's value such as 10s.
type positiveTime time.Duration

func (*positiveTime) Type() string     { return "duration" }
func (p *positiveTime) String() string { return time.Duration(*p).String() }

func (p *positiveTime) Set(text string) error {
	duration, err := time.ParseDuration(text)
	*p = positiveTime(duration)
	if err != nil || duration <= 0 {
		return errors.New("expected a positive time with its unit, such as 500ms, 10s or 2m")
	}
	return nil
}

func setSeconds(to *float64) func(string) error {
	return func(value string) error {
		above, below, isFraction := strings.Cut(value, "/")
		if !isFraction {
			below = "1"
		}
		numerator, err := strconv.ParseFloat(above, 64)
		denominator, otherErr := strconv.ParseFloat(below, 64)
		*to = numerator / denominator
		if err != nil || otherErr != nil || *to <= 0 || math.IsNaN(*to) || math.IsInf(*to, 0) {
			return errors.New("expected a positive number of seconds, such as 0.02 or 1/60")
		}
		return nil
	}
}

func setSeed(to *sim.Seed) func(string) error {
	return func(value string) error {
		quoted, _ := json.Marshal(value) // A string always can be.
		return to.UnmarshalJSON(quoted)
	}
}

func setJSON(to *json.RawMessage) func(string) error {
	return func(value string) error {
		if err := json.Unmarshal([]byte(value), to); err != nil {
			return fmt.Errorf(`expected JSON, such as '{"level":2}': %w`, err)
		}
		return nil
	}
}
