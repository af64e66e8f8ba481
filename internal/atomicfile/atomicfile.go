// Package atomicfile writes a file whole or not at all. It knows nothing of what the file holds.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write makes or replaces a file, which keeps its permissions and any symbolic link to it.
func Write(path string, write func(io.Writer) error) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, _ := os.Stat(path) // It may be new.
	// Unlike os.CreateTemp, this gives a new file the user's usual permissions.
	name := filepath.Join(filepath.Dir(path), ".replayd-"+rand.Text()+".tmp")
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = cmp.Or(fill(temp, old, write), temp.Close()); err == nil {
		err = rename(name, path)
	}
	if err != nil {
		_ = os.Remove(name)
	}
	return err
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
