// Package starter gives a project its first target: a small game that records
// and serves, the SDK that it needs, and an entry in replayd.json. It never
// overwrites a file of the user's, runs a command, or prints.
package starter

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/replayd/replayd/internal/engine/targets"
)

//go:embed templates
var templates embed.FS

// A Result says what was done. Its paths are from Dir, with slashes.
type Result struct {
	Dir      string `json:"dir"`
	Language string `json:"language"`
	// Name is the target's name.
	Name string `json:"name"`
	// Game is the file to put one's own simulation in.
	Game    string   `json:"game"`
	Created []string `json:"created"`
	// Kept are files that were there already, and Changed is replayd.json if it gained the target.
	Kept    []string `json:"kept"`
	Changed []string `json:"changed"`
	Trusted bool     `json:"trusted"`
	Notes   []string `json:"notes"`
	// Prepare are the first of Next: those that add the SDK to a Go module that was there already.
	Prepare [][]string `json:"prepare"`
	// Next are the commands to run in Dir.
	Next [][]string `json:"next"`
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Result) suggest(command ...string) { r.Next = append(r.Next, command) }

func (r *Result) prepare(command ...string) {
	r.Prepare = append(r.Prepare, command)
	r.suggest(command...)
}

type file struct {
	path string
	data []byte
}

// Write puts a starter in a folder. An empty language is told from the folder's files.
func Write(dir, languageName string) (Result, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Result{}, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return Result{}, fmt.Errorf("%s is not a folder", dir)
	}
	l, err := chooseLanguage(dir, languageName)
	if err != nil {
		return Result{}, err
	}
	config, err := readConfig(filepath.Join(dir, targets.ConfigName))
	if err != nil {
		return Result{}, err
	}
	name, listed := config.nameFor(l, projectName(absolute))
	r := Result{
		Dir: dir, Language: l.name, Name: name, Game: l.folder() + "/" + l.game,
		Created: []string{}, Kept: []string{}, Changed: []string{}, Notes: []string{}, Prepare: [][]string{},
	}
	if l.name == "c" {
		l.build = r.chooseCBuild(runtime.GOOS)
		l.trace = tracedCBuild(l.build)
		l.gitignore += "/game-traced*\n"
	}
	if l.name == "csharp" {
		r.note("The starter is a console program, which your own project's build does not see. " +
			"The SDK is in replayd-csharp/.sdk, and its README says how to add it to Unity, Godot or another project.")
	}
	files, err := l.files(name)
	if err != nil {
		return Result{}, err
	}
	if l.name == "go" {
		moduleFiles, err := r.joinModule(absolute)
		if err != nil {
			return Result{}, err
		}
		files = append(files, moduleFiles...)
	}
	files = r.withoutOtherSDK(l, files)
	// The new commands would run whatever is in that folder already.
	_, err = os.Lstat(filepath.Join(dir, l.folder()))
	allOurs := errors.Is(err, fs.ErrNotExist)
	for _, f := range files {
		if err := r.create(f); err != nil {
			return Result{}, err
		}
	}
	if listed {
		r.Kept = append(r.Kept, targets.ConfigName)
		r.Trusted = config.trusted
	} else if err := r.addTarget(config, l, allOurs); err != nil {
		return Result{}, err
	}
	if !r.Trusted {
		r.note("%s is not trusted yet. Read it and what it runs before you allow it.", targets.ConfigName)
		r.suggest("replayd", "trust")
	}
	recording := unusedName(dir)
	if len(l.build) > 0 {
		r.suggest(l.build...)
	}
	r.suggest(slices.Concat(l.command, []string{"record", recording})...)
	r.suggest("replayd", "check-target", recording)
	r.suggest("replayd", "verify", recording)
	return r, nil
}

// withoutOtherSDK drops the SDK's files if its folder has another version, since a mix of two would not work.
func (r *Result) withoutOtherSDK(l language, files []file) []file {
	folder := path.Join(l.folder(), l.sdkFolder)
	isSDK := func(f file) bool { return strings.HasPrefix(f.path, folder+"/") }
	isNew := func(f file) bool { return isSDK(f) && !exists(filepath.Join(r.Dir, f.path)) }
	if l.sdkFolder == "" || !exists(filepath.Join(r.Dir, folder)) || !slices.ContainsFunc(files, isNew) {
		return files
	}
	r.note("%s has another version of the SDK, which is kept. To get this one, delete it and run init again.", folder)
	return slices.DeleteFunc(files, isSDK)
}

// files returns the starter and its SDK.
func (l language) files(name string) (files []file, err error) {
	add := func(source fs.FS, root, folder string) error {
		return fs.WalkDir(source, root, func(at string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(source, at)
			at, isTemplate := strings.CutSuffix(strings.TrimPrefix(at, root+"/"), ".tmpl")
			if isTemplate {
				data = bytes.ReplaceAll(data, []byte("{{name}}"), []byte(name))
			} else if at == "package.json" && err == nil {
				data, err = installable(data)
			}
			files = append(files, file{path.Join(folder, at), data})
			return err
		})
	}
	if err = add(templates, "templates/"+l.name, l.folder()); err == nil && l.sdk != nil {
		err = add(l.sdk, ".", path.Join(l.folder(), l.sdkFolder))
	}
	if l.gitignore != "" {
		files = append(files, file{l.folder() + "/.gitignore", []byte(l.gitignore)})
	}
	return files, err
}

// installable drops from the Node package's manifest its own tools, which npm
// would install with it, and the type files that only npm pack makes.
func installable(manifest []byte) ([]byte, error) {
	tree, err := hujson.Parse(manifest)
	if err != nil {
		return nil, err
	}
	for value := range tree.All() {
		if object, ok := value.Value.(*hujson.Object); ok {
			object.Members = slices.DeleteFunc(object.Members, func(member hujson.ObjectMember) bool {
				name := member.Name.Value.(hujson.Literal).String()
				return slices.Contains([]string{"devDependencies", "scripts", "files", "types"}, name)
			})
		}
	}
	tree.Standardize()
	return tree.Pack(), nil
}

// create writes a file unless anything, even a broken link, has its name.
func (r *Result) create(f file) error {
	at := filepath.Join(r.Dir, filepath.FromSlash(f.path))
	if err := os.MkdirAll(filepath.Dir(at), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(at, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		r.Kept = append(r.Kept, f.path)
		return nil
	} else if err != nil {
		return err
	}
	_, err = out.Write(f.data)
	if err = cmp.Or(err, out.Close()); err != nil {
		// A second try would keep the half that was written.
		_ = os.Remove(at)
		return err
	}
	r.Created = append(r.Created, f.path)
	return nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// projectName is safe in a string of any language, and as a Go module's path.
func projectName(dir string) string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-"), "-"), "game")
}

// unusedName keeps the suggested command from recording over a file.
func unusedName(dir string) string {
	name := "run.replay.jsonl"
	for n := 2; exists(filepath.Join(dir, name)); n++ {
		name = fmt.Sprintf("run%d.replay.jsonl", n)
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
