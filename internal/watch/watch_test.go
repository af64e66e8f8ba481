package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestPatterns(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.js", "src/b.js", "src/b.txt", "src/.b.js.swp", "src/x/c.js", "node_modules/m/d.js", ".git/e.js"} {
		write(t, filepath.Join(root, name), "")
	}
	for pattern, want := range map[string]string{
		"*.js":                "a.js",
		"**/*.js":             "a.js src/b.js src/x/c.js",
		"src":                 "src/b.js src/b.txt src/x/c.js",
		"./src/*.{js,txt}":    "src/b.js src/b.txt",
		"src/*/*.js":          "src/x/c.js",
		"node_modules/m/*.js": "node_modules/m/d.js",
		"missing/*.js":        "",
	} {
		var got []string
		for _, file := range (Set{Root: root, Patterns: []string{pattern}}).survey().files {
			got = append(got, filepath.ToSlash(file[len(root)+1:]))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s gave %q", pattern, got)
		}
	}
}

func TestANewFileInANewFolderIsSeen(t *testing.T) {
	set := Set{Root: t.TempDir(), Patterns: []string{"src/**/*.js"}}
	digests := make(chan uint64, 100)
	var watcher Watcher
	defer watcher.Close()
	defer watcher.Subscribe(func() Set { return set }, false, func() { digests <- set.Digest() }).Stop()
	for _, name := range []string{"src/a.js", "src/new/deeper/b.js", "src/new/deeper/c.js"} {
		write(t, filepath.Join(set.Root, name), name)
		for want, got := set.Digest(), uint64(0); got != want; {
			select {
			case got = <-digests:
			case <-time.After(time.Minute):
				t.Fatalf("no call after %s was written", name)
			}
		}
	}
}

// The clock is a fake one, so this asserts the logic and not the machine's speed.
func TestABurstGivesOneCallAndAnEndlessOneGivesSome(t *testing.T) {
	for pokes, want := range map[int]int{20: 1, 120: 3} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			s := new(Watcher).Subscribe(func() Set { return Set{} }, true, func() { calls++ })
			for range pokes {
				s.Poke()
				time.Sleep(11 * time.Millisecond)
			}
			time.Sleep(time.Minute)
			if s.Stop(); calls != want {
				t.Errorf("%d writes gave %d calls, want %d", pokes, calls, want)
			}
		})
	}
}
