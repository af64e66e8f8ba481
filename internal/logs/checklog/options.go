package checklog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Options are checksumlog.Options, which describes them and converts to them.
type Options struct {
	Pattern, Step      string
	Checksums          []string
	State, Ignore      []string
	Radix, StepRadix   int
	Match, MaxRollback int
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
		return fmt.Errorf("there is no match %d: a log's matches are numbered from 1", o.Match)
	case o.MaxRollback < 0:
		return fmt.Errorf("a log's longest rollback is 1 step or more, not %d", o.MaxRollback)
	case slices.ContainsFunc(o.Checksums, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return errors.New("the name of a log's checksum is empty")
	case slices.ContainsFunc(o.State, func(name string) bool { return isListed(name, o.Ignore) }):
		return errors.New("the same name is among a log's values that are state and those to ignore; remove one")
	case o.Pattern == "":
		return nil
	case o.Step != "" || len(o.Checksums) > 0:
		return errors.New("a log takes a pattern or names of columns, not both; the pattern's groups are its columns")
	}
	_, err := compilePattern(o.Pattern)
	return err
}

// namesChecksums reports whether the user has said which values are checksums. No others are then looked at.
func (o Options) namesChecksums() bool { return o.Pattern != "" || len(o.Checksums) > 0 }

// lists reports whether an option has a name.
func (o Options) lists(name string) bool {
	return o.Step != "" && isListed(name, []string{o.Step}) ||
		isListed(name, o.Checksums) || isListed(name, o.State) || isListed(name, o.Ignore)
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
	isChecksum := func(name string) bool { return name != "" && name != stepGroup && name != partGroup }
	if !slices.ContainsFunc(names, isChecksum) {
		return nil, errors.New("the log pattern needs a named group for the checksum, " + example)
	}
	return compiled, nil
}
