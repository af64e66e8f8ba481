// Package c holds the C header for replayd init to write out. A game in Go has no use for it.
package c

import "embed"

// Files holds replayd.h.
//
//go:embed replayd.h
var Files embed.FS
