package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"sync"

	"github.com/replayd/replayd/replay/format"
)

// A reading is how a file is read.
type reading struct {
	options format.Options
	// config is the replayd.json that some of the options come from, if any.
	config string
}

// reading puts the options that were asked for over those of replayd.json.
func (h *Host) reading(path string, asked format.Options) (reading, error) {
	if err := asked.Validate(); err != nil {
		return reading{}, badRequest("%w", err)
	}
	configured, config, err := h.options.Finder.ReadOptions(path)
	if err != nil {
		return reading{}, kindedError{ProblemConfig, err}
	}
	return reading{asked.Or(configured), config}, nil
}

func (h *Host) readFile(path string, asked format.Options) (*format.File, reading, error) {
	how, err := h.reading(path, asked)
	if err != nil {
		return nil, how, err
	}
	file, err := how.options.ReadFile(path)
	return file, how, err
}

// readRecording reads the request's file, or a stream in its place, for work that needs no player.
func (h *Host) readRecording(request OpenRequest, stream io.Reader) (file *format.File, err error) {
	if stream != nil {
		file, err = request.Read.Read(request.Name, stream)
	} else {
		file, _, err = h.readFile(request.Path, request.Read)
	}
	if err == nil && file.Log != nil {
		return nil, notRunnable(request.Name)
	}
	return file, err
}

func notRunnable(name string) error {
	return kindedError{ProblemLog, fmt.Errorf(
		"%s is a checksum log, which has no inputs to run; compare it with another log or with a recording, as in: replayd bisect A B", name)}
}

// targetOf finds none for a log, whatever was asked for.
func (p *Player) targetOf(file *format.File) foundTarget {
	if file.Log != nil {
		return foundTarget{problem: notRunnable(p.request.Name)}
	}
	return p.findTarget(file.Recording)
}

// OpenAll is [Host.Open] for several files, which it reads at the same time.
// If one fails, none is left open.
func (h *Host) OpenAll(ctx context.Context, requests []OpenRequest) ([]*Player, error) {
	files, readings, errs := make([]*format.File, len(requests)), make([]reading, len(requests)), make([]error, len(requests))
	var readers sync.WaitGroup
	for i, request := range requests {
		readers.Go(func() { files[i], readings[i], errs[i] = h.readFile(request.Path, request.Read) })
	}
	readers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	var players []*Player
	for i, request := range requests {
		player, err := h.play(ctx, request, files[i], readings[i])
		if err != nil {
			for _, opened := range players {
				opened.Close()
			}
			return nil, err
		}
		players = append(players, player)
	}
	return players, nil
}

// reloadFile starts again if replayd.json now has other options for the file.
func (p *Player) reloadFile(old *revision) (*format.File, reading, format.Change, error) {
	how, err := p.host.reading(p.path, p.request.Read)
	if err != nil {
		return nil, how, format.Unchanged, err
	}
	if reflect.DeepEqual(how, old.reading) {
		file, change, err := old.file.Reload()
		return file, how, change, err
	}
	file, err := how.options.ReadFile(old.file.Path)
	return file, how, format.Replaced, err
}
