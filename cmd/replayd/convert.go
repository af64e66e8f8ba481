package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/rewrite"
	"github.com/replayd/replayd/replay/format"
)

func (a *app) convertCommand() *cobra.Command {
	var f targetFlags
	var request host.ConvertRequest
	var from, to int
	command := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a recording in another format, trim it, or make a link of it",
		Long: `Write a recording in another format, trim it, or make a link of it.

IN is a file, - for stdin, or the text of a link. OUT is a file, which may be IN, or - for stdout.
Its extension picks the format: .replay, .jsonl, .rply for nape-js, or .json for four.js.
Forge files and key logs also end in .json, so they need --format.`,
		Example: `  replayd convert match.replay.jsonl match.replay
  replayd convert match.replay bug.replay --from 1200 --to 1500
  replayd convert bug.replay - --format link`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == "" || args[1] == "" {
				return errors.New("convert takes a recording and where to write it; quote a link that has spaces or line breaks")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			request.Edits.From, request.Edits.To = given(command, "from", from), given(command, "to", to)
			return a.convert(command.Context(), args[0], args[1], request, f)
		},
	}
	flags := command.Flags()
	addFormatFlag(command, &request.Out.Format)
	flags.IntVar(&from, "from", 0, "start from the last keyframe at or before this `step`")
	flags.IntVar(&to, "to", 0, "end at this `step`")
	flags.BoolVar(&request.Edits.FromReset, "from-reset", false, "leave out the initial snapshot, and start from the target's reset")
	flags.BoolVar(&request.Edits.DropKeyframes, "drop-keyframes", false, "keep only the snapshot that the run starts from")
	flags.BoolVar(&request.Edits.DropStates, "drop-states", false, "leave out the recorded states")
	flags.BoolVar(&request.Edits.DropParts, "drop-parts", false, "leave out the checksums of parts")
	flags.IntVar(&request.Edits.ChecksumEvery, "checksum-every", 0, "keep one checksum in so many `steps`, and the last")
	flags.BoolVar(&request.Lossy, "lossy", false, "convert even if the format cannot hold everything")
	flags.IntVar(&request.MaxLength, "max-length", rewrite.DefaultLinkLength, "the most `characters` that a link may have")
	f.add(command)
	return command
}

func addFormatFlag(command *cobra.Command, name *string) {
	command.Flags().StringVar(name, "format", "", "the `name` of the format: "+strings.Join(format.Writable(), ", ")+" (default: by extension)")
}

// given returns a flag's value only if it is on the command line.
func given(command *cobra.Command, flag string, value int) *int {
	if command.Flags().Changed(flag) {
		return &value
	}
	return nil
}

var linkStart = regexp.MustCompile(`replayd\d+-`)

func (a *app) convert(ctx context.Context, in, out string, request host.ConvertRequest, f targetFlags) error {
	e, err := a.newEngine(ctx, f, host.Options{})
	if err != nil {
		return err
	}
	defer e.Close()
	request.OpenRequest = e.request
	switch _, err := os.Stat(in); {
	case in == "-":
		request.Name, request.Reader = "stdin", os.Stdin
	case err != nil && linkStart.MatchString(strings.Join(strings.Fields(in), "")):
		request.Name, request.Reader = "the text given", strings.NewReader(in)
	default:
		request.Path = in
	}
	var text strings.Builder
	if out != "-" {
		request.Out.Path = out
	} else if request.Out, err = a.toStdout(request.Out.Format, &text); err != nil {
		return err
	}
	ctx, done := a.err.withProgress(ctx)
	written, err := e.Convert(ctx, request)
	if done(); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(writtenFile{request.Out.Path, written, strings.TrimSuffix(text.String(), "\n")})
	}
	a.printWritten(request.Out.Path, written)
	return nil
}

// toStdout gathers the output in text where stdout is taken by --json.
func (a *app) toStdout(name string, text *strings.Builder) (host.Destination, error) {
	out := host.Destination{Writer: a.out.file, Format: cmp.Or(name, "jsonl")}
	if !format.IsText(out.Format) && (a.json || term.IsTerminal(int(a.out.file.Fd()))) {
		return out, fmt.Errorf("the format %s is binary; write it to a file or a pipe, without --json", out.Format)
	}
	if a.json {
		out.Writer = text
	}
	return out, nil
}

// A writtenFile is what convert and record print with --json.
type writtenFile struct {
	File string `json:"file,omitempty"`
	host.Written
	Text string `json:"text,omitempty"`
}

// printWritten keeps off stdout if the recording went there.
func (a *app) printWritten(path string, written host.Written) {
	if path != "" {
		a.out.line("Wrote %s: steps %d to %d, as %s.", plainLine(path), written.FirstStep, written.LastStep, written.Format)
	}
	for _, note := range written.Notes {
		a.err.line("%s %s", a.err.paint(dim, "note:"), plainText(note))
	}
	if len(written.Losses) > 0 {
		a.err.line("%s left out, as %s cannot hold it: %s", a.err.paint(yellow, "warning:"), written.Format, plainLine(strings.Join(written.Losses, "; ")))
	}
	for _, warning := range written.Warnings {
		a.err.line("%s %s", a.err.paint(yellow, "warning:"), plainText(warning))
	}
}
