package architecture

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
)

var (
	heading    = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInASlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

func anchors(page []byte) []string {
	var slugs []string
	for _, match := range heading.FindAllSubmatch(page, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInASlug.ReplaceAllString(strings.ToLower(string(match[1])), ""), " ", "-"))
	}
	return slugs
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	err := filepath.WalkDir(simtest.Root(t), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"node_modules", ".git", ".cache", "dist"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".md" {
			return err
		}
		page, err := os.ReadFile(path)
		for _, link := range simtest.Links(string(page)) {
			target := path
			if link.Path != "" {
				target = filepath.Join(filepath.Dir(path), link.Path)
			}
			content, _ := os.ReadFile(target)
			if _, missing := os.Stat(target); missing != nil || link.Anchor != "" && !slices.Contains(anchors(content), link.Anchor) {
				t.Errorf("%s has a broken link: %+v", path, link)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
