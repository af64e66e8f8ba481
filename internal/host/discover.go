package host

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/replayd/replayd/replay/format"
)

var (
	recordingName = regexp.MustCompile(`(?i)\.(replay(\.jsonl?)?|rply)(\.gz)?$`)
	jsonName      = regexp.MustCompile(`(?i)\.(jsonl?|ndjson)(\.gz)?$`)
)

// FindRecordings returns the files among the paths, and the recordings in the
// folders among them. There a file counts if it is named like a recording, or is
// JSON and starts like one, so a damaged recording is never passed over.
func FindRecordings(paths []string) []string {
	var found []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			found = append(found, root)
			continue
		}
		// The trailing separator makes the walk follow a root that is a link.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			path = filepath.Clean(path)
			switch {
			case err != nil:
				// Reading it gives the error again, as a result that the user sees.
				found = append(found, path)
			case entry.IsDir() && path != filepath.Clean(root) && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case !entry.IsDir() && isRecording(path):
				found = append(found, path)
			}
			return nil
		})
	}
	return found
}

func isRecording(path string) bool {
	if !jsonName.MatchString(path) || recordingName.MatchString(path) {
		return recordingName.MatchString(path)
	}
	_, err := format.ReadFile(path)
	// Other JSON, such as a report about a recording, may borrow four.js's keys.
	if problem, ok := errors.AsType[*format.Error](err); ok && problem.Field == "recording.initialSnapshot" {
		return !strings.HasPrefix(problem.Err.Error(), "missing")
	}
	return !errors.Is(err, format.ErrUnknown)
}
