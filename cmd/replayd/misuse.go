package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replayd/replayd/replay/format"
)

// speaksProtocol annotates a command whose stdout belongs to a protocol.
var speaksProtocol = map[string]string{"stdout": "protocol"}

func printsJSON(command *cobra.Command) bool {
	return command.Annotations["stdout"] != speaksProtocol["stdout"]
}

// recordings checks a command's arguments. A negative most is no limit.
func recordings(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if err := checkQuoted(command, args); err != nil {
			return err
		}
		switch {
		case len(args) < least:
			return fmt.Errorf("%s needs a recording", command.Name())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("%s takes one recording, not %d; quote a command that has spaces",
				command.Name(), len(args))
		case slices.Contains(args, ""):
			return errors.New("the recording's name is empty")
		}
		for _, path := range args {
			if info, err := os.Stat(path); err == nil && info.IsDir() && command.Name() != "verify" {
				return fmt.Errorf("%s is a folder; name a recording in it, or check them all with: replayd verify %s",
					path, commandLine(path))
			}
		}
		return nil
	}
}

var scriptName = regexp.MustCompile(`(?i)\.([cm]?[jt]s|py|rb|lua|php|gd|sh|ps1|jar|dll|wasm)$`)

// checkQuoted catches --target node game.mjs, where node would wait for a
// program on stdin until its time to start has run out.
func checkQuoted(command *cobra.Command, args []string) error {
	i := slices.IndexFunc(args, scriptName.MatchString)
	if i < 0 {
		return nil
	}
	// A target's source speaks of steps and checksums, so it may well read as a log.
	if file, err := format.ReadFile(args[i]); err == nil && file.Format != "log" {
		return nil
	}
	for _, name := range []string{"against", "target"} {
		if value, _ := command.Flags().GetString(name); len(strings.Fields(value)) == 1 {
			return fmt.Errorf("%s is not a recording; quote a command that has spaces, as in --%s %s",
				args[i], name, commandLine(value+" "+args[i]))
		}
	}
	return nil
}

// arguments checks a command that takes no recording. Its usage says the rest.
func arguments(most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) > most {
			return fmt.Errorf("%q is one argument too many; the usage is: %s", args[most], command.UseLine())
		}
		return nil
	}
}

// checkFlags refuses what would silently mean something else. An unset shell
// variable must not turn --against "$NEW" into a check that passes.
func checkFlags(command *cobra.Command, args []string) (err error) {
	flags := command.Flags()
	flags.Visit(func(flag *pflag.Flag) { err = cmp.Or(err, checkFlag(command, flag, args)) })
	if flags.Changed("poll") && !flags.Changed("watch") {
		return errors.New("--poll needs --watch")
	}
	if flags.Lookup("output") != nil && !flags.Changed("output") {
		return fmt.Errorf("%s needs -o and the file to write", command.Name())
	}
	return err
}

// excludesKey annotates a flag with the flags that it cannot be used with.
const excludesKey = "excludes"

// exclude refuses a flag together with any of the others. Cobra's own refusal is hard to
// read, so checkFlag comes first; cobra's mark keeps the others out of completions.
func exclude(command *cobra.Command, name string, others ...string) {
	cobra.CheckErr(command.Flags().SetAnnotation(name, excludesKey, others))
	for _, other := range others {
		command.MarkFlagsMutuallyExclusive(name, other)
	}
}

func checkFlag(command *cobra.Command, flag *pflag.Flag, args []string) error {
	value := flag.Value.String()
	excluded := flag.Annotations[excludesKey]
	clash := slices.IndexFunc(excluded, command.Flags().Changed)
	switch {
	case clash >= 0:
		return fmt.Errorf("--%s and --%s cannot be used together; leave one out", flag.Name, excluded[clash])
	case flag.Value.Type() == "string" && strings.TrimSpace(value) == "":
		return fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
	case (flag.Name == "output" || flag.Name == "junit") && value == "-":
		return fmt.Errorf("--%s must name a file", flag.Name)
	case flag.Name == "json" && value == "true" && !printsJSON(command):
		return fmt.Errorf("%s speaks a protocol on stdout, so it takes no --json", command.Name())
	case len(args) == 0 && readingFlags.of(command).Lookup(flag.Name) != nil:
		return fmt.Errorf("--%s says how to read a file, but none is named", flag.Name)
	case len(args) > 0 && flag.Name == "name":
		return errors.New("--name is for a run with no recording; a recording names its own target")
	}
	return nil
}
