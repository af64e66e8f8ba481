package starter

import (
	"path/filepath"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

func TestTheGoSDKIsWholeOnEverySystem(t *testing.T) {
	env := programs.GoSettings(t)
	dir := project(t, nil)
	result, err := Write(dir, "go")
	check(t, err)
	if len(result.Prepare) > 0 {
		t.Errorf("a new module needs %q", result.Prepare)
	}
	for _, system := range []string{"linux", "darwin", "windows"} {
		programs.Run(t, dir, append(env, "GOOS="+system), 0, "go", "list", "-deps", "./replayd-go")
	}
}

func TestAModuleOfTheUsersGetsTheSDKFromTheGoCommand(t *testing.T) {
	const manifest = "module example.com/mine\n\ngo 1.24\n"
	env := programs.GoSettings(t)
	root := project(t, map[string]string{"go.mod": manifest})
	dir := filepath.Join(root, "tools")
	result, err := Write(dir, "go")
	check(t, err)
	if read(t, root, "go.mod") != manifest || exists(filepath.Join(dir, "go.mod")) {
		t.Error("init wrote a go.mod")
	}
	for _, command := range result.Prepare {
		programs.Run(t, dir, env, 0, command...)
	}
	programs.Run(t, dir, env, 0, "go", "vet", "./replayd-go")
}
