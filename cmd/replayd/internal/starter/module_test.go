package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// offlineGo keeps the go command's caches in another home, and lets it download only from them.
func offlineGo(t *testing.T) []string {
	setting := func(name string) string {
		return strings.TrimSpace(string(programs.Run(t, "", nil, 0, "go", "env", name)))
	}
	downloads := filepath.ToSlash(filepath.Join(setting("GOMODCACHE"), "cache", "download"))
	return []string{
		"GOCACHE=" + setting("GOCACHE"), "GOMODCACHE=" + setting("GOMODCACHE"), "TEST_TELEMETRY_DIR=" + os.DevNull,
		"GOPROXY=file:///" + strings.TrimPrefix(downloads, "/"), "GOSUMDB=off", "GOWORK=off",
	}
}

func TestTheGoSDKIsWholeOnEverySystem(t *testing.T) {
	env := offlineGo(t)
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
	env := offlineGo(t)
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
