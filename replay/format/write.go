package format

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/replayd/replayd/replay"
)

// WriteFile writes a recording in a format, "jsonl" or "fourjs". Whoever reads
// the path sees the old file or the whole new one. A file that is replaced keeps
// its permissions, and a symbolic link to it stays. Every error is an [*Error].
func WriteFile(path, format string, recording *replay.Recording) error {
	var names []string
	for _, c := range codecs {
		if c.name == format {
			return replaceFile(path, func(w io.Writer) error { return c.write(w, recording) })
		}
		names = append(names, c.name)
	}
	return &Error{Path: path, Err: fmt.Errorf("cannot write the format %q; the formats are %s", format, strings.Join(names, ", "))}
}

func replaceFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return notAFile(path, old)
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	// Unlike os.CreateTemp, this gives a new file the user's usual permissions.
	name := filepath.Join(filepath.Dir(target), ".replayd-"+rand.Text()+".tmp")
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return systemError(path, err)
	}
	if err = cmp.Or(fill(temp, old, write), temp.Close()); err == nil {
		err = os.Rename(name, target)
	}
	if err != nil {
		_ = os.Remove(name)
		return systemError(path, err)
	}
	return nil
}

func fill(file *os.File, old fs.FileInfo, write func(io.Writer) error) error {
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // Some file systems have no permissions.
	}
	if err := write(file); err != nil {
		return err
	}
	return file.Sync()
}
