package format_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
)

func load(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func open(t testing.TB, path string) *format.File {
	t.Helper()
	file, err := format.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// write returns the path of a new file that holds the recording.
func write(t testing.TB, name string, recording *replay.Recording) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "written")
	if err := format.WriteFile(path, name, recording); err != nil {
		t.Fatal(err)
	}
	return path
}
