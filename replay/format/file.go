package format

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/replayd/replayd/internal/textfile"
	"github.com/replayd/replayd/replay"
)

// A File is one revision of a recording on disk. Its exported fields never change.
type File struct {
	Path string
	// Format is "jsonl" or "fourjs".
	Format    string
	Recording *replay.Recording
	// Warnings tell of what was read but is probably not what was meant.
	Warnings []string

	codec codec
	// size and hash are those of the text that was decoded.
	size int
	hash xxh3.Uint128
	// resume has read exactly that text, or is nil.
	resume decodeFunc
}

// A Change says how a file differs from its last revision.
type Change int

const (
	// Unchanged means the same text, whatever the file's times say.
	Unchanged Change = iota
	// Grown means that the file was only appended to. The header, the initial
	// snapshot and the inputs before the old last step are as they were, so a
	// run up to that step is still valid.
	Grown
	// Replaced means that anything may differ.
	Replaced
)

func (c Change) String() string {
	switch c {
	case Unchanged:
		return "unchanged"
	case Grown:
		return "grown"
	case Replaced:
		return "replaced"
	default:
		return fmt.Sprintf("Change(%d)", int(c))
	}
}

// ReadFile opens a recording. Every error is an [*Error].
func ReadFile(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return decodeFile(path, text)
}

// Reload reads the path again and returns the new revision, or f itself if
// nothing changed. Of a file that has grown, only the new part is parsed. With
// an error it returns no File; f stays good, and can be reloaded again.
//
// Reload is not safe for concurrent use, but f's exported fields can be read
// while it runs.
func (f *File) Reload() (*File, Change, error) {
	text, err := readText(f.Path)
	if err != nil {
		return nil, Unchanged, err
	}
	keepsOldText := len(text) >= f.size && xxh3.Hash128(text[:f.size]) == f.hash
	if keepsOldText && len(text) == f.size {
		return f, Unchanged, nil
	}
	if !keepsOldText || !f.codec.grows {
		next, err := decodeFile(f.Path, text)
		if err != nil {
			return nil, Unchanged, err
		}
		return next, Replaced, nil
	}
	// A decoder cannot go back, so whether it fails or not, f loses it.
	decode := f.resume
	if f.resume = nil; decode == nil {
		decode = f.codec.newDecoder()
	}
	next, err := newFile(f.Path, text, f.codec, decode)
	if err != nil {
		return nil, Unchanged, err
	}
	if next.Recording.HasInitialSnapshot() != f.Recording.HasInitialSnapshot() {
		return next, Replaced, nil // The run now starts from another state.
	}
	return next, Grown, nil
}

func decodeFile(path string, text []byte) (*File, error) {
	c, err := detect(text)
	if err != nil {
		return nil, textfile.InFile(path, err)
	}
	return newFile(path, text, c, c.newDecoder())
}

func newFile(path string, text []byte, c codec, decode decodeFunc) (*File, error) {
	recording, warnings, err := decode(text)
	if err != nil {
		return nil, textfile.InFile(path, err)
	}
	return &File{
		Path: path, Format: c.name, Recording: recording, Warnings: warnings,
		codec: c, size: len(text), hash: xxh3.Hash128(text), resume: decode,
	}, nil
}

func readText(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&(fs.ModeDir|fs.ModeDevice) != 0 {
		return nil, notAFile(path, info)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, systemError(path, err)
	}
	text, err := textfile.Salvage(data)
	if err != nil {
		return nil, textfile.InFile(path, err)
	}
	return text, nil
}

func notAFile(path string, info fs.FileInfo) error {
	if info.IsDir() {
		return &Error{Path: path, Err: errors.New("this is a folder, not a file")}
	}
	return &Error{Path: path, Err: errors.New("this is not a regular file")}
}

// systemError drops the operation and the path that the os package puts in
// front of a cause.
func systemError(path string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok {
		err = pathErr.Err
	} else if linkErr, ok := err.(*os.LinkError); ok {
		err = linkErr.Err
	}
	return &Error{Path: path, Err: err}
}
