// Package replayd embeds the Go SDK for replayd init to write out. It is here
// because a package can embed only what is in or below its own folder.
package replayd

import (
	"embed"
)

// Files holds the packages that a game with a session needs, with their tests, and the module's own files.
//
//go:embed go.mod go.sum LICENSE
//go:embed sim/*.go sim/process/*.go sim/session/*.go sim/trace/*.go
//go:embed internal/base/limits/*.go internal/base/panics/*.go internal/base/plain/*.go internal/base/points/*.go
//go:embed internal/base/proctree/*.go internal/base/redact/*.go internal/base/statejson/*.go
var Files embed.FS
