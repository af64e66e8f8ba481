package targets

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replayd/replayd/internal/base/paths"
)

// trustRecord returns the file that remembers a replayd.json, and what it holds
// while that is trusted. One file each means that writers never collide.
func (c *Config) trustRecord() (path, content string, err error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", "", fmt.Errorf("the folder that lists the trusted files cannot be found: %w", err)
	}
	// The folder is what counts, since commands run there: a link elsewhere to
	// a trusted file must not inherit its trust.
	folder, err := filepath.EvalSymlinks(filepath.Dir(c.Path))
	if err != nil {
		return "", "", err
	}
	resolved := filepath.Join(folder, filepath.Base(c.Path))
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(resolved)))
	return filepath.Join(dir, "replayd", "trusted", name), fmt.Sprintf("%x %s\n", c.digest, resolved), nil
}

// Trusted reports whether the user has accepted this content at this path.
func (c *Config) Trusted() bool {
	path, want, err := c.trustRecord()
	if err != nil {
		return false
	}
	got, err := os.ReadFile(path)
	return err == nil && string(got) == want
}

// Trust remembers that the user accepts this content at this path.
func (c *Config) Trust() error {
	path, content, err := c.trustRecord()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// Revoke forgets any trust in the replayd.json at a path, which need not be valid.
func Revoke(configPath string) error {
	path, _, err := (&Config{Path: paths.Absolute(configPath)}).trustRecord()
	if err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
