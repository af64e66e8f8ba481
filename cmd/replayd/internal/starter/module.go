package starter

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	gosdk "github.com/replayd/replayd"
)

const (
	module = "github.com/replayd/replayd"
	// goSDKFolder holds the copy of the SDK, which is a module of its own.
	goSDKFolder = "replayd-go/replayd"
)

// goSDKDependencies are the modules that the copy imports on any system. The go command downloads them.
var goSDKDependencies = []string{
	"github.com/go-json-experiment/json", "github.com/klauspost/cpuid/v2", "github.com/zeebo/xxh3", "golang.org/x/sys",
}

// joinModule makes the Go starter a package of the user's module, so that it can import
// their game. It returns a copy of the SDK unless that module has one, and a module if there is none.
func (r *Result) joinModule(dir string) ([]file, error) {
	moduleDir, manifest := nearestModule(dir)
	if bytes.Contains(manifest, []byte(module)) {
		r.prepare("go", "mod", "tidy")
		return nil, nil
	}
	files, err := goSDK()
	if err != nil {
		return nil, err
	}
	if moduleDir == "" {
		return append(files, newModule(r.Name)...), nil
	}
	fromModule, err := filepath.Rel(moduleDir, filepath.Join(dir, goSDKFolder))
	if err != nil {
		return nil, err
	}
	r.prepare("go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"=./"+filepath.ToSlash(fromModule))
	r.prepare("go", "mod", "tidy")
	return files, nil
}

// nearestModule returns the folder and the text of the go.mod in or above a folder, if there is one.
func nearestModule(dir string) (moduleDir string, manifest []byte) {
	for ; ; dir = filepath.Dir(dir) {
		if manifest, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			return dir, manifest
		}
		if filepath.Dir(dir) == dir {
			return "", nil
		}
	}
}

// goSDK returns the SDK without its tests, and with a go.mod that requires only what it imports.
func goSDK() ([]file, error) {
	files := []file{{goSDKFolder + "/go.mod", []byte(goManifest(module))}}
	err := fs.WalkDir(gosdk.Files, ".", func(at string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || at == "go.mod" || at == "go.sum" || strings.HasSuffix(at, "_test.go") {
			return err
		}
		data, err := gosdk.Files.ReadFile(at)
		files = append(files, file{path.Join(goSDKFolder, at), data})
		return err
	})
	return files, err
}

// newModule returns a go.mod and a go.sum with which the starter builds as it is.
func newModule(name string) []file {
	// A bare name such as "go" or "log" would clash with the standard library.
	manifest := goManifest("example.com/"+name) +
		"\nrequire " + module + " v0.0.0\n" +
		"\nreplace " + module + " => ./" + goSDKFolder + "\n"
	return []file{{"go.mod", []byte(manifest)}, {"go.sum", []byte(ownLines("go.sum", goSDKDependencies...))}}
}

// goManifest returns a go.mod with our own versions of Go and of the SDK's dependencies.
func goManifest(name string) string {
	requirements := ownLines("go.mod", goSDKDependencies...)
	return "module " + name + "\n\n" + ownLines("go.mod", "go") + "\nrequire (\n" + requirements + ")\n"
}

// ownLines returns the lines of our go.mod or go.sum that start with one of the words.
func ownLines(name string, firstWords ...string) string {
	text, _ := gosdk.Files.ReadFile(name) // It is embedded.
	var kept strings.Builder
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 0 && slices.Contains(firstWords, words[0]) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
