// Package symbols turns addresses of machine code into places in the source, with a file's DWARF.
// It reads ELF, PE, and Mach-O with a .dSYM beside it.
package symbols

import (
	"debug/dwarf"
	"errors"
	"os"
	"time"
)

// ErrNoDebugInfo means that a file was built without -g, or was stripped.
var ErrNoDebugInfo = errors.New("it has no debug information")

// A Frame is a place in the source.
type Frame struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
}

// A Module is an executable or a shared library. It is not safe for concurrent use.
type Module struct {
	Path    string
	Written time.Time

	image
	// size is the file's. A stretch of code that is longer comes from damaged debug information.
	size uint64
	// units are in the order of their offsets.
	units []*unit
}

// Open reads a file, and keeps nothing open.
func Open(path string) (*Module, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	m := &Module{Path: path, Written: info.ModTime(), size: uint64(info.Size())}
	if m.image, err = readImage(path); err != nil {
		return nil, err
	}
	if m.debug == nil {
		return nil, ErrNoDebugInfo
	}
	reader := m.debug.Reader()
	// If a unit ends within a number, the reader returns empty entries for ever.
	for range m.size {
		entry, err := reader.Next()
		if err != nil {
			return nil, err
		}
		if entry == nil {
			return m, nil
		}
		if entry.Tag == dwarf.TagCompileUnit || entry.Tag == dwarf.TagPartialUnit {
			ranges, _ := m.debug.Ranges(entry) // A unit with none that can be read has no code.
			m.units = append(m.units, &unit{module: m, entry: entry, ranges: ranges})
		}
		reader.SkipChildren()
	}
	return nil, errors.New("its debug information is damaged")
}

// FunctionAt returns nil if the debug information has none there.
func (m *Module) FunctionAt(address uint64) *Function {
	for _, u := range m.units {
		if !u.ranges.hold(address) {
			continue
		}
		u.load()
		for _, f := range u.functions {
			if f.ranges.hold(address) {
				return f
			}
		}
	}
	return nil
}

// Sources returns the files that were compiled, without what they include.
func (m *Module) Sources() (files []string) {
	for _, u := range m.units {
		if name := text(u.entry, dwarf.AttrName); name != "" {
			files = append(files, u.absolute(name))
		}
	}
	return files
}

// ranges are starts and ends.
type ranges [][2]uint64

func (all ranges) hold(address uint64) bool {
	for _, r := range all {
		// The linker puts code that it has dropped at 0.
		if r[0] != 0 && r[0] <= address && address < r[1] {
			return true
		}
	}
	return false
}

func text(entry *dwarf.Entry, attribute dwarf.Attr) string {
	value, _ := entry.Val(attribute).(string)
	return value
}

func number(entry *dwarf.Entry, attribute dwarf.Attr) int {
	value, _ := entry.Val(attribute).(int64)
	return int(value)
}
