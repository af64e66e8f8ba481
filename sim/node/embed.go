// Package node holds the npm package for replayd init to write out. A game in Go has no use for it.
package node

import "embed"

// Files holds the package's sources, manifest, manual and licence.
//
//go:embed src/*.js package.json README.md LICENSE
var Files embed.FS
