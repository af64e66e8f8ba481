// Package host holds the open players and their lifetimes. It is the one door
// through which the command line and the daemon reach the engine, and it only
// wires the packages below it. It knows no protocol and prints nothing.
//
// A [Player] has one revision at a time: its file and its target as they were last
// seen. A reload makes the next one (reload.go). The revision's binding has the
// running target, and is kept for as long as its results stay true (binding.go).
package host

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/replayd/replayd/internal/base/paths"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/engine/watch"
	"github.com/replayd/replayd/replay/format"
)

// Options apply to every player of a host.
type Options struct {
	Finder targets.Finder
	// Dir is where a command that is given directly runs, or empty for our own folder.
	Dir string
	// Timeout bounds one call to a target; 0 is the default.
	Timeout time.Duration
	Runs    runs.Options
	// ShortLived takes the files and the code as they were when opened, for a command that answers and exits.
	ShortLived bool
	// BuildOnlyAfterEdits keeps a request from building, or starting again, a target with no known edit.
	BuildOnlyAfterEdits bool
	// WriteToStreams accepts a pipe or a device as an output. A daemon must not: its
	// stdout carries its protocol, and a pipe could keep it waiting for good.
	WriteToStreams bool
	// Log, if set, gets what the straight runs print.
	Log func(line string)
	// Notify gets the players' events, from any goroutine. It may be nil.
	Notify func(Event)
}

// A Host is safe for concurrent use.
type Host struct {
	options Options
	watcher watch.Watcher
	work    targets.WorkLog
	// readPaths has every file that was opened as a recording or a log.
	readPaths sync.Map
	// goodCode has, by a recording's path, the [targets.KeptCode] that last reproduced it. It outlives the player.
	goodCode sync.Map

	mu       sync.Mutex // guards the fields below
	players  map[string]*Player
	opened   int
	closed   bool
	projects map[string]*project // by the target with all its settings
}

// New returns a host with no players.
func New(options Options) *Host {
	if options.Notify == nil {
		options.Notify = func(Event) {}
	}
	return &Host{options: options, players: map[string]*Player{}, projects: map[string]*project{}}
}

// An OpenRequest says what to play, and on what.
type OpenRequest struct {
	Path string
	// Name stands for the file in verdicts and plots. It defaults to the path.
	Name string
	// Read says how to read the file. What it leaves zero comes from replayd.json.
	Read format.Options
	// Command is the target. Without it, the target comes from replayd.json.
	Command []string
	// IgnoreVersion accepts a target whose version is not the recording's.
	IgnoreVersion bool
	// TargetOptional opens the file even if its target fails or does not fit.
	TargetOptional bool
	// Watch reloads on changes, and Poll looks for them where no events come.
	Watch, Poll bool
}

// Open reads a recording and starts its target. Having no target is no error,
// but one that fails or does not fit the recording is.
func (h *Host) Open(ctx context.Context, request OpenRequest) (*Player, error) {
	file, err := h.readFile(ctx, request.Path, request.Read)
	if err != nil {
		return nil, err
	}
	return h.play(ctx, request, file)
}

func (h *Host) play(ctx context.Context, request OpenRequest, file loadedFile) (*Player, error) {
	request.Name = cmp.Or(request.Name, request.Path)
	h.mu.Lock()
	h.opened++
	p := newPlayer(h, fmt.Sprintf("p%d", h.opened), paths.Absolute(request.Path), request)
	h.mu.Unlock()

	target := h.findTarget(request, file.File)
	ctx, done := h.project(target.spec).pool.UnlessStuck(ctx)
	defer done()
	bound, err := p.bind(ctx, file.Recording, target)
	if ctx.Err() != nil || err != nil && target.problem == nil && !request.TargetOptional {
		bound.close()
		p.cancel(errClosed)
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	p.revision = &revision{number: 1, file: file, target: target, binding: bound}
	p.step = file.Recording.FirstStep()
	if request.Watch {
		p.watch()
	}
	h.mu.Lock()
	closed := h.closed
	h.players[p.id] = p
	h.mu.Unlock()
	if closed {
		p.Close()
		return nil, errClosed
	}
	return p, nil
}

// Player returns an open player by its id.
func (h *Host) Player(id string) (*Player, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.players[id]; p != nil {
		return p, nil
	}
	return nil, badRequest("there is no open player %q", id)
}

func (h *Host) allPlayers() []*Player {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.players))
}

// Close closes every player, and returns once no child process is left.
func (h *Host) Close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	var closing sync.WaitGroup
	for _, p := range h.allPlayers() {
		closing.Go(p.Close)
	}
	closing.Wait()
	h.watcher.Close()
}

// An Event is something that happened to a player without being asked for:
// a [Moved], [Reloading], [Reloaded], [Checked] or [Logged].
type Event interface{ event() }

// Moved is a step or a stop while playing.
type Moved struct{ Status }

// Reloading says that the target is being built or started again, so that earlier
// answers no longer hold. A [Reloaded] always follows.
type Reloading struct{ Status }

// Reloaded is a change to the recording or the target, or a problem with one.
type Reloaded struct{ Status }

// Logged says that the target's log has new lines.
type Logged struct {
	Player string `json:"player"`
}

func (Moved) event()     {}
func (Reloading) event() {}
func (Reloaded) event()  {}
func (Checked) event()   {}
func (Logged) event()    {}
