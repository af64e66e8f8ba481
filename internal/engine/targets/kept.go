package targets

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/replayd/replayd/internal/engine/watch"
)

// mostKeptBytes is far more than a game's own scripts take.
const mostKeptBytes = 64 << 20

// KeptCode is the text of a target's files at one moment, which can still be run after they have been edited.
type KeptCode struct {
	spec    Spec
	code    *Code
	version Version
	// texts are by path. Equal ones share their memory.
	texts map[string]unique.Handle[string]
}

// Keep reads the sources and the small data files that the source's copies run on. It returns nil if
// they have been edited since, or are too large. It also does so for a target with a build, since
// building old code could overwrite what the user has built, wherever the build puts it.
func (s *Source) Keep() *KeptCode {
	if len(s.spec.Command) == 0 || len(s.spec.Build) > 0 || s.spec.Trace != nil {
		return nil
	}
	kept := &KeptCode{spec: s.spec, code: s.code, version: s.version, texts: map[string]unique.Handle[string]{}}
	size := int64(0)
	for _, file := range s.code.trackedFiles() {
		isSource := kindOf(file.path) == sourceFile
		isSmallData := kindOf(file.path) == dataFile && !file.isProduct && file.seen.Size <= largestDigested
		if !file.seen.Exists() || !isSource && !isSmallData {
			continue
		}
		size += file.seen.Size
		if size > mostKeptBytes {
			return nil
		}
		text, err := os.ReadFile(file.path)
		isUnchanged := err == nil && file.edited <= s.version && watch.StampOf(file.path) == file.seen.Stamp
		if isUnchanged {
			kept.texts[file.path] = unique.Make(string(text))
		} else if isSource {
			return nil
		}
	}
	return kept
}

func (c *Code) trackedFiles() (files []trackedFile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, file := range c.files {
		files = append(files, *file)
	}
	return files
}

// IsOf reports whether this is the code that a source runs.
func (k *KeptCode) IsOf(s *Source) bool { return k.code == s.code && k.version == s.version }

// A RestoredCode is kept code in a temporary folder, where each file has its whole old path.
// What was not kept, such as assets and installed packages, is a link to the real thing.
type RestoredCode struct {
	// Source starts copies of it.
	Source *Source
	kept   *KeptCode
	folder string
}

// Restore writes the code out and starts it. The caller must close the result.
func (k *KeptCode) Restore(ctx context.Context, options Options) (*RestoredCode, error) {
	folder, err := os.MkdirTemp("", "replayd-kept-")
	if err != nil {
		return nil, err
	}
	// A target reports its files by their real paths.
	real, err := filepath.EvalSymlinks(folder)
	r := &RestoredCode{kept: k, folder: cmp.Or(real, folder)}
	if err == nil {
		err = r.write()
	}
	if err == nil {
		r.Source, err = Open(ctx, r.spec(), options)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return r, nil
}

// Close removes the folder. Every copy must have been closed.
func (r *RestoredCode) Close() {
	r.Source.Close()
	_ = os.RemoveAll(r.folder) // It does not follow the links.
}

func (r *RestoredCode) pathOf(original string) string {
	return filepath.Join(r.folder, original[len(filepath.VolumeName(original)):])
}

func (r *RestoredCode) write() error {
	folders := map[string]bool{}
	addFolder := func(folder string) error {
		for each := folder; !folders[each]; each = filepath.Dir(each) {
			folders[each] = true
		}
		return os.MkdirAll(r.pathOf(folder), 0o700)
	}
	if err := addFolder(r.kept.spec.absolute(".")); err != nil {
		return err
	}
	for path, text := range r.kept.texts {
		if err := addFolder(filepath.Dir(path)); err != nil {
			return err
		}
		// The command may run a script by itself.
		if err := os.WriteFile(r.pathOf(path), []byte(text.Value()), 0o700); err != nil {
			return err
		}
	}
	for folder := range folders {
		r.linkTheRest(folder)
	}
	return nil
}

// linkTheRest passes over what it cannot link. If that matters, the code does not run as it did, and is not used.
func (r *RestoredCode) linkTheRest(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !isShared(folder) || entry.Name() == "node_modules" {
			path := filepath.Join(folder, entry.Name())
			_ = os.Symlink(path, r.pathOf(path))
		}
	}
}

func (r *RestoredCode) spec() Spec {
	spec := r.kept.spec
	spec.Name = spec.Label() + " before the edit"
	spec.Dir = r.pathOf(spec.absolute("."))
	// Nothing there is edited.
	spec.Watch = []string{}
	spec.Command = slices.Clone(spec.Command)
	for i, word := range spec.Command {
		if _, isKept := r.kept.texts[word]; isKept {
			spec.Command[i] = r.pathOf(word)
		}
	}
	return spec
}

// PresentPlace returns where a line of a restored file is now, or was until it was removed.
// It returns any other place as it is.
func (r *RestoredCode) PresentPlace(path string, line int) (string, int) {
	originals := slices.Collect(maps.Keys(r.kept.texts))
	i := slices.IndexFunc(originals, func(original string) bool { return r.pathOf(original) == filepath.Clean(path) })
	if i < 0 {
		return path, line
	}
	present, err := os.ReadFile(originals[i])
	if err != nil {
		return originals[i], line
	}
	return originals[i], presentLine(r.kept.texts[originals[i]].Value(), string(present), line)
}

func presentLine(old, present string, line int) int {
	lines := strings.Split(present, "\n")
	moved := line
	for _, diff := range lcs.DiffLines(strings.Split(old, "\n"), lines) {
		switch index := line - 1; {
		case index >= diff.End:
			moved = line + diff.ReplEnd - diff.End
		case index >= diff.Start:
			moved = 1 + min(diff.ReplStart+index-diff.Start, diff.ReplEnd)
		}
	}
	return min(moved, len(lines))
}
