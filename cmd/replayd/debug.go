package main

import (
	"bufio"
	"context"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) debugCommand() *cobra.Command {
	var f compareFlags
	var step *int
	command := &cobra.Command{
		Use:   "debug A [B...]",
		Short: "Pause your game just before a step, so that you can attach a debugger",
		Long: `Pause your game just before a step, so that you can attach a debugger.

It starts the target, plays up to the step before --step, prints the process id and waits.
Attach, set breakpoints, and press Enter. That one step then runs, with no timeout.

Without --step, it takes the step that bisect finds with the same arguments,
or else the one at which the target fails.`,
		Example: "  replayd debug match.replay.jsonl --target ./mygame --step 1234",
		Args:    recordings(1, -1),
		RunE: func(command *cobra.Command, paths []string) error {
			log := &debuggeeLog{to: a.err}
			defer log.copy()
			options := host.Options{Notify: func(host.Event) { log.copy() }}
			return a.withSides(command.Context(), paths, f, options, func(s sides) error {
				a.warnOf(paths[0], worded(s.player.Info()).Warnings)
				return a.debug(command.Context(), s, step, log)
			})
		},
	}
	addStep(command, &step)
	f.add(command)
	f.addSides(command)
	return command
}

func (a *app) debug(ctx context.Context, s sides, step *int, log *debuggeeLog) error {
	preparing, done := a.err.withProgress(ctx)
	debuggee, err := s.player.PrepareDebuggee(preparing, host.DebugRequest{Step: step}, s.comparison)
	done()
	if err != nil {
		return err
	}
	debuggee = worded(debuggee)
	if err := a.output(debuggee, func() { a.printDebuggee(debuggee) }); err != nil {
		return err
	}
	say := a.out
	if a.json {
		// The one JSON value is out, so the rest goes to stderr, and so does any error.
		say = a.err
		a.json = false
	}
	keys := bufio.NewReader(os.Stdin)
	say.line("\nAttach, set your breakpoints and let the process continue. Then press Enter here to run the step.")
	if _, err := readLine(ctx, keys); err != nil {
		return err
	}
	log.follow(s.player)
	stepped, err := s.player.StepDebuggee(ctx, debuggee.PID)
	log.copy()
	if err != nil {
		return err
	}
	printStepped(say, stepped)
	say.line("Press Enter to end process %d.", debuggee.PID)
	_, err = readLine(ctx, keys)
	return err
}

func (a *app) printDebuggee(d host.Debuggee) {
	a.out.line("Process %d waits at step %d. One more step gives step %d.", d.PID, d.Step-1, d.Step)
	if d.Command != "" {
		a.out.line("  In a terminal:  %s", a.out.paint(bold, d.Command))
	}
	if d.Attach != nil {
		a.out.line("  In launch.json: %s", plain.Text(string(d.Attach)))
	}
	for _, note := range d.Notes {
		a.out.note(plain.Line(note))
	}
}

func printStepped(say *terminal, s host.Stepped) {
	say.line("Step %d has the checksum %s.", s.Step, s.Checksum)
	if s.Straight == nil {
		say.line("Without the debugger, the target failed at this step.")
	} else if *s.Straight != s.Checksum {
		say.line("Without the debugger it was %s. Unless you changed a value, "+
			"the step depends on something outside the recording, such as the clock.", s.Straight)
	}
	if s.Recorded != nil && *s.Recorded != s.Checksum {
		say.line("The recording has %s.", s.Recorded)
	}
}

// A debuggeeLog shows what the debugged step prints.
type debuggeeLog struct {
	to *terminal

	mu     sync.Mutex // guards the fields below
	player *host.Player
	last   int
}

func (l *debuggeeLog) follow(player *host.Player) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.player = player
	for _, line := range player.Log(0) {
		l.last = line.Number
	}
}

func (l *debuggeeLog) copy() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.player == nil {
		return
	}
	for _, line := range l.player.Log(l.last) {
		l.last = line.Number
		if line.Source == string(targets.RoleDebuggee) {
			l.to.targetLine(line.Text)
		}
	}
}
