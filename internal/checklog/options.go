package checklog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Options say how to read a checksum log. The zero value recognises common shapes.
type Options struct {
	// Pattern is a regular expression for a log's lines. The group "step" is the
	// step, and each other named group a checksum.
	Pattern string `json:"pattern,omitempty"`
	// Step names the column, key or word that gives the step.
	Step string `json:"step,omitempty"`
	// Checksums name those that give checksums.
	Checksums []string `json:"checksums,omitempty"`
	// Radix is that of the checksums, and StepRadix that of the steps: 10 or 16.
	Radix     int `json:"radix,omitempty"`
	StepRadix int `json:"stepRadix,omitempty"`
	// Match picks one of several matches in a file, from 1. The default is the last.
	Match int `json:"match,omitempty"`
	// MaxRollback is the most steps that a rollback rewrites. A longer jump back
	// starts a new match.
	MaxRollback int `json:"maxRollback,omitempty"`
}

// Validate reports an option that cannot be used.
func (o Options) Validate() error {
	for _, radix := range []int{o.Radix, o.StepRadix} {
		if radix != 0 && radix != 10 && radix != 16 {
			return fmt.Errorf("a log's radix is 10 or 16, not %d", radix)
		}
	}
	switch {
	case o.Match < 0:
		return fmt.Errorf("a log's matches count from 1, not from %d", o.Match)
	case o.MaxRollback < 0:
		return fmt.Errorf("a log's longest rollback is 1 step or more, not %d", o.MaxRollback)
	case slices.ContainsFunc(o.Checksums, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return errors.New("the name of a log's checksum is empty")
	case o.Pattern == "":
		return nil
	case o.Step != "" || len(o.Checksums) > 0:
		return errors.New("a log takes a pattern or names of columns, not both; the pattern's groups are its columns")
	}
	_, err := compilePattern(o.Pattern)
	return err
}

// The groups of a pattern that are not checksums.
const (
	stepGroup = "step"
	partGroup = "part"
)

func compilePattern(pattern string) (*regexp.Regexp, error) {
	const example = `as in 'frame (?P<step>\d+): (?P<checksum>\w+)'`
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("the log pattern is not valid: %w", err)
	}
	names := compiled.SubexpNames()
	if !slices.Contains(names, stepGroup) {
		return nil, errors.New("the log pattern needs a group named step, " + example)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" && name != stepGroup && name != partGroup }) {
		return nil, errors.New("the log pattern needs a named group for the checksum, " + example)
	}
	return compiled, nil
}
