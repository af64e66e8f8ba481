package rpc

import "github.com/replayd/replayd/rpc/internal/fileuri"

const outdatedNotification = "replay/didOutdate"

// outdatedFiles are those whose result from replay/verify, or failure from replay/open, no longer holds.
type outdatedFiles struct {
	URIs []string `json:"uris"`
}

func (s *server) announceOutdated(paths []string) {
	var files outdatedFiles
	for _, path := range paths {
		files.URIs = append(files.URIs, fileuri.FromPath(path))
	}
	s.notify(outdatedNotification, files)
}
