package host

import (
	"io"
	"reflect"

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
		return request.Read.Read(request.Name, stream)
	}
	file, _, err = h.readFile(request.Path, request.Read)
	return file, err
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
