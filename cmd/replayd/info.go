package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/replay"
)

func (a *app) infoCommand() *cobra.Command {
	var f targetFlags
	command := &cobra.Command{
		Use:     "info FILE",
		Short:   "Show what is in a recording or a checksum log; needs no target",
		Example: "  replayd info match.replay.jsonl",
		Args:    recordings(1, 1),
		RunE: func(command *cobra.Command, paths []string) error {
			info, err := withEngine(command.Context(), a, f, func(_ context.Context, e *engine) (host.Info, error) {
				return e.ReadInfo(paths[0], f.read)
			})
			if err != nil {
				return err
			}
			return a.output(info, func() {
				if info.Log != nil {
					a.printLogInfo(paths[0], info)
				} else {
					a.printInfo(paths[0], info)
				}
			})
		},
	}
	addConfig(command, &f.config)
	addReading(command, &f.read)
	addLogReading(command, &f.read)
	return command
}

func (a *app) printInfo(path string, info host.Info) {
	var rows table
	add := func(name, value string) {
		if value != "" {
			rows.add(name, plain.Cut(plain.Line(value), a.out.width()-21))
		}
	}
	oneLine := func(text []byte) string {
		var compact bytes.Buffer
		_ = json.Compact(&compact, text) // It fails only for an absent value, which has no row.
		return compact.String()
	}
	add("format", info.Format)
	add("options from", info.ReadConfig)
	add("target", strings.TrimSpace(info.Target.Name+" "+info.Target.Version))
	add("build", info.Target.Build)
	seconds := math.Round(float64(info.Steps)*info.FixedDeltaTime*100) / 100
	add("steps", fmt.Sprintf("%d, from %d to %d (%g s at %.4g Hz)",
		info.Steps, info.FirstStep, info.LastStep, seconds, 1/info.FixedDeltaTime))
	if info.InitialSnapshot && info.Start != replay.StartReset {
		add("starts from", "a snapshot")
	} else {
		add("starts from", "a reset")
	}
	add("seed", string(info.Seed))
	add("configuration", oneLine(info.Configuration))
	add("metadata", oneLine(info.Metadata))
	add("frames", strconv.Itoa(info.Frames))
	add("inputs", strconv.Itoa(info.Inputs))
	add("checksums", strconv.Itoa(info.Checksums))
	add("parts", strings.Join(info.Parts, ", "))
	add("keyframes", strconv.Itoa(info.Keyframes))
	add("states", strconv.Itoa(info.States))
	add("marks", strconv.Itoa(info.Marks))
	a.printFacts(path, rows, info.Warnings)
	next := "checksums"
	if info.Checksums > 0 {
		next = "verify"
	}
	a.next(next, []string{path}, a.repeatFlags(next)...)
}

func (a *app) printFacts(path string, rows table, warnings []string) {
	a.out.line("%s", a.out.paint(bold, plain.Line(path)))
	a.out.table(rows, false)
	for _, warning := range warnings {
		a.out.line("  %s %s", a.out.paint(yellow, "warning:"), plain.Line(warning))
	}
}

// printLogInfo says what was recognised in a checksum log.
func (a *app) printLogInfo(path string, info host.Info) {
	log := info.Log
	var rows table
	add := func(name, format string, args ...any) { rows.add(name, fmt.Sprintf(format, args...)) }
	add("format", "%s (%s)", info.Format, log.Shape)
	if info.ReadConfig != "" {
		add("options from", "%s", info.ReadConfig)
	}
	radix := map[int]string{10: "decimal", 16: "hex"}[log.StepRadix]
	if log.Step != "" {
		add("steps", "%d to %d, from %q, in %s", info.FirstStep, info.LastStep, log.Step, radix)
	}
	if len(log.Columns) == 0 {
		add("checksums", "none, so it can only be compared with another such text")
	}
	digitsOnly := false
	for _, column := range log.Columns {
		add("checksums", "%d, from %q, in %s", column.Count, column.Name, column.Form())
		if column.Streams > 1 {
			add("streams", "%d, told apart by their labels", column.Streams)
		}
		digitsOnly = digitsOnly || !column.RadixSure
	}
	if len(log.Unused) > 0 {
		add("not used", "%s", strings.Join(log.Unused, ", "))
	}
	if log.Step != "" {
		add("lines", "%d read, %d skipped", log.LinesRead, log.LinesSkipped)
	}
	if log.Matches > 1 {
		add("match", "%d of %d, from line %d", log.Match, log.Matches, log.MatchLine)
	}
	if log.UnconfirmedFrom != nil {
		add("rollbacks", "%d, so the steps from %d on are unconfirmed", log.Rollbacks, *log.UnconfirmedFrom)
	}
	a.printFacts(path, rows, info.Warnings)
	if digitsOnly {
		a.out.line("  %s the checksums have only digits, so they may be decimal or hex; a comparison "+
			"picks the one that fits the other side, or you can say which with --log-radix", a.out.paint(cyan, "note:"))
	}
}
