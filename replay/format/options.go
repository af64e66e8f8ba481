package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/logs/checklog"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/checksumlog"
	"github.com/replayd/replayd/replay/format/internal/codec"
	"github.com/replayd/replayd/replay/format/internal/rawjson"
	"github.com/replayd/replayd/sim"
)

// Options say how to read a file. A zero field is the format's default.
// Target to Configuration only fill in what a format has no place for. Where a
// file settles one of them otherwise, the file wins, with a warning.
type Options struct {
	// Format is a format's name, for a file whose content is not to decide.
	Format string   `json:"format,omitempty"`
	Target sim.Info `json:"target,omitzero"`
	// FixedDeltaTime is the length of a step, in seconds.
	FixedDeltaTime float64 `json:"fixedDeltaTime,omitempty"`
	// Steps is the length of the run.
	Steps         int             `json:"steps,omitempty"`
	Seed          sim.Seed        `json:"seed,omitempty"`
	Configuration json.RawMessage `json:"configuration,omitempty"`
	// Log applies to checksum logs only.
	Log checksumlog.Options `json:"log,omitzero"`
	// Dumps lets a text with no checksums by step open as a log, to be compared with another.
	// It is for replayd's own commands.
	Dumps bool `json:"-"`
}

// ReadFile is the function [ReadFile] with options, which [File.Reload] keeps.
func (o Options) ReadFile(path string) (*File, error) {
	if err := o.Validate(); err != nil {
		return nil, &Error{Path: path, Err: err}
	}
	file, _, err := load(path, o, nil)
	return file, err
}

// Read is the function [Read] with options.
func (o Options) Read(name string, r io.Reader) (*File, error) {
	if err := o.Validate(); err != nil {
		return nil, &Error{Path: name, Err: err}
	}
	file, _, err := loadStream(name, r, 0, o, nil)
	if err == nil {
		err = o.finish(file)
	}
	if err != nil {
		return nil, systemError(name, err)
	}
	return file, nil
}

// Validate reports an option that suits no file.
func (o Options) Validate() error {
	var names []string
	for _, c := range codecs {
		names = append(names, c.Name)
	}
	if _, err := o.Seed.MarshalJSON(); err != nil {
		return err
	}
	switch dt := o.FixedDeltaTime; {
	case o.Format != "" && !slices.Contains(names, o.Format):
		return fmt.Errorf("there is no format %q; the formats are %s", o.Format, strings.Join(names, ", "))
	case dt < 0 || math.IsNaN(dt) || math.IsInf(dt, 0):
		return fmt.Errorf("the time step must be a positive number of seconds, not %v", dt)
	case o.Steps < 0:
		return fmt.Errorf("the number of steps must be positive, not %d", o.Steps)
	case o.Configuration != nil && !json.Valid(o.Configuration):
		return errors.New("the configuration is not JSON")
	}
	return checklog.Options(o.Log).Validate()
}

func (o Options) defaults() codec.Defaults {
	return codec.Defaults{
		Target: o.Target, FixedDeltaTime: o.FixedDeltaTime, Steps: o.Steps,
		Seed: o.Seed, Configuration: o.Configuration,
	}
}

// finish checks a newly read file against the options, so that no decoder can
// pass one over in silence.
func (o Options) finish(file *File) error {
	if o.Format != "" && o.Format != file.Format {
		return fmt.Errorf("this is in the format %s, not %s", file.Format, o.Format)
	}
	file.options = o
	if file.Format != logFormat {
		file.Warnings = slices.Concat(file.Warnings, o.unusedWarnings(file.Recording))
	}
	return nil
}

func (o Options) unusedWarnings(recording *replay.Recording) (warnings []string) {
	header := recording.Header()
	check := func(what string, given, read any) {
		if reflect.ValueOf(given).IsZero() || given == read {
			return
		}
		if reflect.ValueOf(read).IsZero() {
			read = "none"
		}
		const format = "the %s that you gave, %v, is ignored, because the file decides that and has %v"
		warnings = append(warnings, fmt.Sprintf(format, what, given, read))
	}
	check("target", o.Target.Name, header.Target.Name)
	check("target version", o.Target.Version, header.Target.Version)
	check("time step", o.FixedDeltaTime, header.FixedDeltaTime)
	check("number of steps", o.Steps, recording.LastStep()-recording.FirstStep())
	check("seed", o.Seed, header.Seed)
	// A format may add its defaults to the configuration that is given.
	given, read := rawjson.Compact(o.Configuration), rawjson.Compact(header.Configuration)
	if !holdsMembers(read, given) {
		check("configuration", string(given), string(read))
	}
	return warnings
}

// holdsMembers reports whether one JSON object has every member of another.
func holdsMembers(whole, part []byte) bool {
	var wholeMembers, partMembers map[string]any
	if json.Unmarshal(whole, &wholeMembers) != nil || json.Unmarshal(part, &partMembers) != nil {
		return false
	}
	for key, value := range partMembers {
		if other, has := wholeMembers[key]; !has || !reflect.DeepEqual(value, other) {
			return false
		}
	}
	return true
}
