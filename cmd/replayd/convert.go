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

	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/replay/format"
)

func (a *app) convertCommand() *cobra.Command {
	var f targetFlags
	var request host.ConvertRequest
	command := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a recording in another format, trim it, or make a link of it",
		Long: `Write a recording in another format, trim it, or make a link of it.

IN is a file, - for stdin, or the text of a link. OUT is a file, or - for stdout. With --force, OUT may be IN.

OUT's extension picks the format: .replay, .jsonl, .rply for nape-js, or .json for four.js.
Forge files and key logs also end in .json, so they need --format. The default for stdout is jsonl.

A trimmed recording starts from the last keyframe at or before --from, and keeps its step numbers.`,
		Example: `  replayd convert match.replay.jsonl match.replay
  replayd convert match.replay bug.replay --from 1200 --to 1500
  replayd convert bug.replay - --format link`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == "" || args[1] == "" {
				return errors.New("convert takes a recording and where to write it; " +
					"quote a link that has spaces or line breaks")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			return a.convert(command.Context(), args[0], args[1], request, f)
		},
	}
	flags := command.Flags()
	addForce(command, &request.Out.Force)
	addFormat(command, &request.Out.Format)
	addRange(command, &request.Edits.From, &request.Edits.To)
	addFromReset(command, &request.Edits.FromReset)
	flags.BoolVar(&request.Edits.DropKeyframes, "drop-keyframes", false,
		"leave out the keyframes, but keep the snapshot that the run starts from")
	flags.BoolVar(&request.Edits.DropStates, "drop-states", false, "leave out the recorded states")
	flags.BoolVar(&request.Edits.DropParts, "drop-parts", false, "leave out the checksums of parts")
	flags.IntVar(&request.Edits.ChecksumEvery, "checksum-every", 0,
		"keep a checksum only every so many `steps`, and at the last")
	flags.BoolVar(&request.Lossy, "lossy", false,
		"convert even if the format cannot hold everything, or the new start loses state")
	flags.IntVar(&request.MaxLength, "max-length", rewrite.DefaultLinkLength,
		"the most `characters` that a link may have")
	f.add(command)
	return command
}

var linkStart = regexp.MustCompile(`replayd\d+-`)

func (a *app) convert(ctx context.Context, in, out string, request host.ConvertRequest, f targetFlags) (err error) {
	var path, name string
	_, notAFile := os.Stat(in)
	switch {
	case in == "-":
		name, request.Reader = "stdin", os.Stdin
	case notAFile != nil && linkStart.MatchString(strings.Join(strings.Fields(in), "")):
		name, request.Reader = "the text given", strings.NewReader(in)
	default:
		path = in
	}
	var text strings.Builder
	if out != "-" {
		request.Out.Path = out
	} else if request.Out, err = a.toStdout(request.Out.Format, &text); err != nil {
		return err
	}
	written, err := withEngine(ctx, a, f, func(ctx context.Context, e *engine) (rewrite.Written, error) {
		request.OpenRequest = e.requestFor(path)
		request.Name = name
		return e.Convert(ctx, request)
	})
	if err != nil {
		return err
	}
	return a.output(writtenFile{request.Out.Path, written, strings.TrimSuffix(text.String(), "\n")}, func() {
		if text.Len() > 0 {
			a.out.write(plain.Text(text.String()), false)
		}
		a.printWritten(request.Out.Path, written)
	})
}

// toStdout gathers the output in text where stdout is taken by --json, or is a terminal.
func (a *app) toStdout(name string, text *strings.Builder) (rewrite.Destination, error) {
	out := rewrite.Destination{Writer: a.out.file, Format: cmp.Or(name, "jsonl")}
	if !format.IsText(out.Format) && (a.json || term.IsTerminal(int(a.out.file.Fd()))) {
		return out, fmt.Errorf("the format %s is binary; write it to a file or a pipe, without --json", out.Format)
	}
	if a.json || a.out.live {
		out.Writer = text
	}
	return out, nil
}
