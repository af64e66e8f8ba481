package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replayd/replayd/replay/format"
)

// A section is where a flag stands in the help. It is kept as an annotation of the flag.
type section string

const (
	ownFlags     section = ""
	targetsFlags section = "target"
	readingFlags section = "reading"
)

const sectionKey = "section"

func (s section) put(command *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(command.Flags().SetAnnotation(name, sectionKey, []string{string(s)}))
	}
}

func sectionOf(flag *pflag.Flag) section {
	return section(strings.Join(flag.Annotations[sectionKey], ""))
}

// of returns a command's flags in the section.
func (s section) of(command *cobra.Command) *pflag.FlagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	command.Flags().SortFlags = false
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		needless := flag.Name == "help" || flag.Name == "json" && !printsJSON(command)
		if sectionOf(flag) == s && !needless {
			set.AddFlag(flag)
		}
	})
	return set
}

func (a *app) addHelp(root *cobra.Command) {
	root.SetUsageFunc(func(command *cobra.Command) error {
		_, err := io.WriteString(command.OutOrStderr(), usage(command, a.out.width()))
		return err
	})
	root.AddCommand(readingTopic(a.out.width()))
	// Cobra's own would print the general help, and succeed.
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}

const readingHelp = `replayd recognises a file's format by its content. Its own recordings need none of these flags.
They apply to every file of a command. To keep them, or set them for some files only, use "read" in replayd.json.

--assume-* supplies a value that a format cannot store. If the file has that value, the file's is used.
--log-* says how to read a checksum log, in the commands that take one.`

// readingTopic lists, once, the flags that most commands have and few users need.
func readingTopic(width int) *cobra.Command {
	var all cobra.Command
	addReading(&all, &format.Options{})
	addLogReading(&all, &format.Options{})
	return &cobra.Command{
		Use:   "reading",
		Short: "The flags for other programs' formats and for checksum logs",
		Long:  readingHelp + "\n\n" + readingFlags.of(&all).FlagUsagesWrapped(width),
	}
}

func usage(command *cobra.Command, width int) string {
	var parts []string
	add := func(title, body string) {
		if body := strings.TrimRight(body, "\n"); body != "" {
			parts = append(parts, title+":\n"+body+"\n")
		}
	}
	add("Usage", "  "+usageLine(command))
	add("Examples", command.Example)
	for _, group := range command.Groups() {
		add(group.Title, listGroup(command, group.ID))
	}
	if len(command.Groups()) > 0 {
		add("Other commands", listGroup(command, ""))
	} else {
		add("Commands", listGroup(command, ""))
	}
	add("Flags", ownFlags.of(command).FlagUsagesWrapped(width))
	add("Flags for the target", targetsFlags.of(command).FlagUsagesWrapped(width))
	switch reading := readingFlags.of(command); {
	case reading.Lookup("log-step") != nil:
		parts = append(parts, "For other programs' formats and checksum logs "+
			"(--read-as, --assume-*, --log-*), see: replayd help reading\n")
	case reading.HasFlags():
		parts = append(parts, "For other programs' formats (--read-as, --assume-*), see: replayd help reading\n")
	case command.HasAvailableSubCommands():
		parts = append(parts, fmt.Sprintf("For a command's flags, see: %s COMMAND --help\n", command.CommandPath()))
	}
	return strings.Join(parts, "\n")
}

func usageLine(command *cobra.Command) string {
	if command.HasAvailableSubCommands() {
		return command.CommandPath() + " COMMAND [flags]"
	}
	return command.UseLine()
}

func listGroup(parent *cobra.Command, group string) string {
	var list strings.Builder
	for _, command := range parent.Commands() {
		if command.GroupID == group && command.IsAvailableCommand() {
			fmt.Fprintf(&list, "  %-*s  %s\n", command.NamePadding(), command.Name(), command.Short)
		}
	}
	return list.String()
}
