package main

import (
	_ "embed"
	"runtime/debug"
	"strings"
)

// release is the one source of the project's version.
//
//go:embed version.txt
var release string

// version is set by the linker in a release.
var version string

func programVersion() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return versionOfBuild(strings.TrimSpace(release), info)
}

// versionOfBuild lets only a clean checkout of the release's tag pass for it.
func versionOfBuild(release string, info *debug.BuildInfo) string {
	if info.Main.Version == "v"+release {
		return release
	}
	// The go command names any other commit v0.0.0-TIME-COMMIT, perhaps with +dirty.
	if parts := strings.Split(info.Main.Version, "-"); len(parts) >= 3 {
		return release + "-dev+" + strings.ReplaceAll(parts[len(parts)-1], "+", ".")
	}
	return release + "-dev"
}
