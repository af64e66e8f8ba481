package main

import (
	"archive/zip"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/dev/simtest"
)

// .ci/try-release unpacks and uses the host's archive. These are the parts that it cannot see.

func TestNoticesFollowThePlatformAndCoverTheFonts(t *testing.T) {
	text := notices("windows/amd64")
	for _, want := range []string{"==== Go, LICENSE", "inconshreveable/mousetrap", "SIL OPEN FONT LICENSE", "Bigelow & Holmes", "The FreeType Project LICENSE"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	if strings.Contains(string(text), "pgregory.net/rapid") {
		t.Error("the notices name a module that only tests use")
	}
}

func TestAnArchiveHasWhatItsManualLinksTo(t *testing.T) {
	files := pages(simtest.Root(t))
	for _, page := range files {
		if path.Ext(page.name) != ".md" {
			continue
		}
		for _, link := range simtest.Links(string(page.content)) {
			target := path.Join(path.Dir(page.name), link.Path)
			isThere := func(f file) bool { return f.name == target || strings.HasPrefix(f.name, target+"/") }
			if link.Path != "" && !slices.ContainsFunc(files, isThere) {
				t.Errorf("%s links to %s, which is not in the archive", page.name, target)
			}
		}
	}
}

func TestAZipUnpacksIntoOneFolder(t *testing.T) {
	dir := t.TempDir()
	a := archive{"replayd-1", time.Now(), []file{{"replayd.exe", []byte("MZ"), 0o755}, {"docs/a.md", []byte("text"), 0o644}}}
	a.save(dir, true)
	saved, err := zip.OpenReader(filepath.Join(dir, "replayd-1.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = saved.Close() }()
	for _, f := range a.files {
		if got, err := fs.ReadFile(saved, "replayd-1/"+f.name); err != nil || string(got) != string(f.content) {
			t.Errorf("%s holds %q, %v", f.name, got, err)
		}
	}
}
