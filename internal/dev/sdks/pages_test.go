package sdks

// The first programs of the pages on Go and C#. Those on C and Node are run beside their SDKs.

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/csharp"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

func TestThePagesFirstProgramsRecordAndReplay(t *testing.T) {
	if programs.UnderRace() {
		t.Skip("the programs run in other processes, which the race detector does not see")
	}
	t.Parallel()
	replayd := programs.Build(t, simtest.Root(t, "cmd", "replayd"), "replayd")
	recordAndVerify := func(t *testing.T, dir string, env []string, command string) {
		programs.Run(t, dir, env, 0, strings.Fields(command)...)
		verdict := string(programs.Run(t, dir, env, 0, replayd, "verify", "run.replay.jsonl", "--target", command))
		if !strings.HasPrefix(verdict, "same") || !strings.Contains(verdict, "from 0 to 600") {
			t.Errorf("verify printed %s", verdict)
		}
	}

	t.Run("go", func(t *testing.T) {
		dir := t.TempDir()
		source := filepath.Join(dir, "main.go")
		saveFirstBlock(t, simtest.Root(t, "docs", "recording-in-go.md"), source)
		// A build from the checkout takes the SDK from it, with no download.
		programs.Run(t, simtest.Root(t), nil, 0, "go", "build", "-o", filepath.Join(dir, "drift.exe"), source)
		recordAndVerify(t, dir, nil, "./drift.exe")
	})

	t.Run("csharp", func(t *testing.T) {
		if _, err := exec.LookPath("dotnet"); err != nil {
			simtest.Missing(t, "dotnet")
		}
		dir, home := t.TempDir(), t.TempDir()
		// init trusts the replayd.json that it writes, which must not reach the user's own settings.
		env := append(csharp.DotnetEnv(t), "HOME="+home, "XDG_CONFIG_HOME="+home, "AppData="+home)
		programs.Run(t, dir, env, 0, replayd, "init", "--language", "csharp")
		source := filepath.Join(dir, "replayd-csharp", "Program.cs")
		saveFirstBlock(t, simtest.Root(t, "sim", "csharp", "README.md"), source)
		programs.Run(t, dir, env, 0, "dotnet", "build", "replayd-csharp", "--disable-build-servers")
		recordAndVerify(t, dir, env, "dotnet replayd-csharp/.build/bin/game.dll")
	})
}

// saveFirstBlock writes a page's first block of code to a file.
func saveFirstBlock(t *testing.T, page, path string) {
	t.Helper()
	text, err := os.ReadFile(page)
	check(t, err)
	pieces := strings.Split(string(text), "```")
	if len(pieces) < 3 {
		t.Fatalf("%s has no block of code", page)
	}
	_, code, _ := strings.Cut(pieces[1], "\n")
	check(t, os.WriteFile(path, []byte(code), 0o666))
}
