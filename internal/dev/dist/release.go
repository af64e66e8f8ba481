package main

import (
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/replayd/replayd/sim/csharp"
)

const noticesName = "THIRD-PARTY.txt"

// A release is one version, being built into the folder out. Scratch is inside
// that, so the next build clears away what a failed one leaves.
type release struct{ version, out, scratch string }

func newRelease() release {
	version, err := os.ReadFile("cmd/replayd/version.txt")
	if err != nil {
		log.Fatalf("run this from the root of the repository: %v", err)
	}
	out := must(filepath.Abs("dist"))
	check(os.RemoveAll(out))
	check(os.Mkdir(out, 0o777))
	return release{strings.TrimSpace(string(version)), out, filepath.Join(out, "scratch")}
}

// compile returns the path of the program, which is alone in its folder.
func (r release) compile(p platform) string {
	path := filepath.Join(r.scratch, string(p), p.program())
	linkerFlags := "-ldflags=-s -w -X main.version=" + r.version
	run(".", p.env(), "go", "build", "-trimpath", linkerFlags, "-o", path, "./cmd/replayd")
	return path
}

// pages returns the manual, the SDKs that are copied into a game, and the examples that the manual links to.
func pages(root string) (files []file) {
	listed := run(root, nil, "git", "ls-files", "-z", "--",
		"LICENSE", "README.md", "CHANGELOG.md", "docs", "editors/vscode/src/shared/protocol.ts",
		"sim/c/README.md", "sim/c/replayd.h", "sim/node/README.md",
		"sim/examples", ":!*_test.go", ":!*/testdata/*", ":!*/.gitignore")
	names := strings.Split(strings.TrimSuffix(string(listed), "\x00"), "\x00")
	check(fs.WalkDir(csharp.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, "sim/csharp/"+name)
		}
		return err
	}))
	for _, name := range names {
		files = append(files, file{name, must(os.ReadFile(filepath.Join(root, name))), 0o644})
	}
	return files
}

// manual returns the files that are the same in every archive.
func (r release) manual() []file {
	files := pages(".")
	program := r.compile(host)
	for _, shell := range []struct{ name, file string }{
		{"bash", "replayd.bash"}, {"zsh", "_replayd"}, {"fish", "replayd.fish"}, {"powershell", "replayd.ps1"},
	} {
		script := run(".", nil, program, "completion", shell.name)
		files = append(files, file{"completions/" + shell.file, script, 0o644})
	}
	return files
}

// pack writes a platform's archive and vsix, which hold the same program.
func (r release) pack(p platform, manual []file) {
	fmt.Println("Building", p)
	path := r.compile(p)
	program := must(os.ReadFile(path))
	licences := notices(p)
	name := "replayd-" + r.version + "-" + strings.ReplaceAll(string(p), "/", "-")
	files := append([]file{{p.program(), program, 0o755}, {noticesName, licences, 0o644}}, manual...)
	archive{folder: name, modified: commitTime(path), files: files}.save(r.out, p.isWindows())
	bin := filepath.Dir(path)
	check(os.WriteFile(filepath.Join(bin, noticesName), licences, 0o666))
	vsix := filepath.Join(r.out, name+".vsix")
	run("editors/vscode", p.env(), "node", "scripts/package.mjs", "--bin", bin, "--out", vsix)
}

// commitTime dates an archive, so that one commit always gives the same bytes.
func commitTime(program string) time.Time {
	if info, err := buildinfo.ReadFile(program); err == nil {
		for _, setting := range info.Settings {
			committed, err := time.Parse(time.RFC3339, setting.Value)
			if setting.Key == "vcs.time" && err == nil {
				return committed
			}
		}
	}
	return time.Now()
}
