package starter_test

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replayd/replayd/cmd/replayd/internal/starter"
	"github.com/replayd/replayd/internal/dev/csharp"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// surroundWithProject writes a strict C# project that takes every source below it, as Godot's does.
// It has a Main and a type of the SDK, so it fails to build if it sees the starter's. Its only feed is missing.
func surroundWithProject(t *testing.T, dir string) {
	for name, text := range map[string]string{
		"Host.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
			<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>`,
		"Directory.Build.props": `<Project><PropertyGroup><Nullable>enable</Nullable>
			<TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup></Project>`,
		"nuget.config": `<configuration><packageSources><clear/><add key="gone" value="gone"/></packageSources></configuration>`,
		"Host.cs":      "namespace Replayd { class Session { static void Main() {} } }",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// TestEachStarterReachesABisect follows the commands that init prints, and then docs/connect.md.
func TestEachStarterReachesABisect(t *testing.T) {
	replayd := filepath.Join(t.TempDir(), "replayd.exe")
	// As in a release, the program does not know where its source is.
	programs.Run(t, simtest.Root(t), nil, 0, "go", "build", "-trimpath", "-o", replayd, "./cmd/replayd")
	for language, tool := range map[string]string{"go": "go", "node": "node", "c": "cc", "csharp": "dotnet"} {
		t.Run(language, func(t *testing.T) {
			if _, err := exec.LookPath(tool); err != nil {
				simtest.Missing(t, tool)
			}
			t.Parallel()
			dir, home := t.TempDir(), t.TempDir()
			// Trust goes to a home of its own.
			env := append(programs.GoSettings(t), "HOME="+home, "XDG_CONFIG_HOME="+home, "AppData="+home)
			if language == "csharp" {
				env = append(env, csharp.DotnetEnv(t)...)
				surroundWithProject(t, dir)
				defer programs.Run(t, dir, env, 0, "dotnet", "build", "--disable-build-servers")
			}
			var made starter.Result
			if err := json.Unmarshal(programs.Run(t, dir, env, 0, replayd, "init", "--language", language, "--json"), &made); err != nil {
				t.Fatal(err)
			}
			var printed []byte
			for _, words := range made.Next {
				if words[0] == "replayd" {
					words[0] = replayd
				}
				printed = append(printed, programs.Run(t, dir, env, 0, words...)...)
			}
			if !strings.Contains(string(printed), "No fault in") || strings.Contains(string(printed), "warning") {
				t.Errorf("%s", printed)
			}

			game := filepath.Join(dir, made.Game)
			source, err := os.ReadFile(game)
			if err == nil {
				err = os.WriteFile(game, []byte(strings.Replace(string(source), "-0.8", "-0.9", 1)), 0o666)
			}
			if err != nil {
				t.Fatal(err)
			}
			var verdict struct {
				Step   int
				Fields []struct{ Path string }
			}
			output := programs.Run(t, dir, env, 1, replayd, "bisect", "run.replay.jsonl", "--json")
			if json.Unmarshal(output, &verdict) != nil || verdict.Step != 155 || len(verdict.Fields) != 1 || verdict.Fields[0].Path != "vx" {
				t.Errorf("%s", output)
			}
			var blamed struct {
				Origin struct {
					Source    string
					Confirmed bool
				}
			}
			output = programs.Run(t, dir, env, 1, replayd, "blame", "run.replay.jsonl", "--json")
			err = json.Unmarshal(output, &blamed)
			if origin := blamed.Origin; err != nil || !origin.Confirmed || !strings.Contains(origin.Source, "-0.9") {
				t.Errorf("%s", output)
			}
			if language == "c" {
				blameTheEdit(t, dir, env, replayd, source)
			}
		})
	}
}

// blameTheEdit compares the edited starter with a second target that has the first source.
// Both lose their trace point, so that only the traced build can find the line.
func blameTheEdit(t *testing.T, dir string, env []string, replayd string, source []byte) {
	withBounce := func(bounce string) []byte {
		return []byte(strings.Replace(string(source), `replayd_trace_float("bounce", -0.8)`, bounce, 1))
	}
	first := t.TempDir()
	err := os.CopyFS(first, os.DirFS(filepath.Join(dir, "replayd-c")))
	err = cmp.Or(err,
		os.WriteFile(filepath.Join(first, "game.c"), withBounce("-0.8"), 0o666),
		os.WriteFile(filepath.Join(dir, "replayd-c", "game.c"), withBounce("-0.9"), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	programs.Run(t, first, env, 0, "cc", "-O2", "-ffp-contract=off", "-g", "-DREPLAYD_TRACE",
		"-fsanitize-coverage=trace-pc,trace-cmp", "-o", "first.exe", "game.c")
	against := "'" + filepath.Join(first, "first.exe") + "'"
	// The second time, the traced build writes over a program that is there.
	for range 2 {
		var result struct{ Origin struct{ File, Source string } }
		output := programs.Run(t, dir, env, 1, replayd, "blame", "run.replay.jsonl", "--against", against, "--json")
		if json.Unmarshal(output, &result) != nil || result.Origin.Source != "w->vx *= -0.8;" {
			t.Errorf("%s", output)
		}
	}
}
