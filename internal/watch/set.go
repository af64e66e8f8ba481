package watch

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zeebo/xxh3"
)

// maxLinks ends a loop of symbolic links.
const maxLinks = 40

// A Set is files to watch. They need not exist.
type Set struct {
	// Files are absolute paths.
	Files []string
	// Patterns are globs with forward slashes, from the folder Root. One that
	// names a folder takes all that is in it. Wildcards do not look into
	// node_modules, or at names that start with a dot.
	Root     string
	Patterns []string
}

// A survey is what a set comes to on disk at one moment.
type survey struct {
	files []string
	// paths are the files, and the links and folders that lead to them.
	paths map[string]bool
	// trees are the folders in which any new name may match a pattern.
	trees map[string]bool
	// dirs must be watched. Their names alone are not folded.
	dirs map[string]bool
}

func (s Set) survey() survey {
	found := survey{files: slices.Clone(s.Files), paths: map[string]bool{}, dirs: map[string]bool{}, trees: map[string]bool{}}
	for _, pattern := range s.Patterns {
		found.addPattern(s.Root, pattern)
	}
	slices.Sort(found.files)
	found.files = slices.Compact(found.files)
	for _, file := range found.files {
		found.addPath(file)
	}
	return found
}

func (s *survey) addPattern(root, pattern string) {
	literal := filepath.FromSlash(pattern)
	base, rest := doublestar.SplitPattern(pattern)
	base = filepath.FromSlash(base)
	if !filepath.IsAbs(literal) {
		literal, base = filepath.Join(root, literal), filepath.Join(root, base)
	}
	if info, err := os.Stat(literal); err == nil && info.IsDir() {
		base, rest = literal, "**"
	} else if err == nil || !strings.ContainsAny(pattern, "*?[{") {
		s.files = append(s.files, literal)
		return
	}
	s.addPath(base)
	base, err := filepath.EvalSymlinks(base)
	if err != nil {
		return
	}
	// Folders that vanish or cannot be read hold nothing to watch.
	_ = fs.WalkDir(os.DirFS(base), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		path := filepath.Join(base, filepath.FromSlash(name))
		passedOver := name != "." && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), "."))
		tooDeep := name != "." && !strings.Contains(rest, "**") && strings.Count(name, "/") >= strings.Count(rest, "/")
		switch {
		case entry.IsDir() && (passedOver || tooDeep):
			return fs.SkipDir
		case entry.IsDir():
			s.dirs[path], s.trees[fold(path)], s.paths[fold(path)] = true, true, true
		case !passedOver && doublestar.MatchUnvalidated(rest, name):
			s.files = append(s.files, path)
		}
		return nil
	})
}

// addPath watches the folder of a file, never the file, whose watch an atomic
// save would end. It does the same for every link on the way to it, and for a
// missing folder it watches the nearest one that exists.
func (s *survey) addPath(path string) {
	volume := filepath.VolumeName(path)
	dir, pending := volume+string(filepath.Separator), splitPath(path[len(volume):])
	for links := 0; len(pending) > 0 && links < maxLinks; {
		next := filepath.Join(dir, pending[0])
		pending = pending[1:]
		info, err := os.Lstat(next)
		isLink := err == nil && info.Mode()&fs.ModeSymlink != 0
		if err != nil || isLink || len(pending) == 0 {
			s.dirs[dir], s.paths[fold(dir)], s.paths[fold(next)] = true, true, true
		}
		if err != nil {
			return
		}
		if !isLink {
			dir = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return
		}
		if links++; filepath.IsAbs(target) {
			volume = filepath.VolumeName(target)
			dir, target = volume+string(filepath.Separator), target[len(volume):]
		}
		pending = append(splitPath(target), pending...)
	}
}

func splitPath(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}

// concerns reports whether an event at a folded path may have changed the set.
func (s survey) concerns(path string, isNew bool) bool {
	return s.paths[path] || isNew && s.trees[filepath.Dir(path)]
}

// stamp changes when a file's size or time does, or the set of files.
func stamp(files []string) string {
	var text strings.Builder
	for _, path := range files {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&text, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text.String()
}

// Digest hashes the names and contents of the set's files, so that a save that
// changes nothing can be told from one that does.
func (s Set) Digest() uint64 {
	hash := xxh3.New()
	for _, path := range s.survey().files {
		if file, err := os.Open(path); err == nil {
			size, _ := io.Copy(hash, file)
			_, _ = fmt.Fprintln(hash, path, size)
			_ = file.Close()
		}
	}
	return hash.Sum64()
}
