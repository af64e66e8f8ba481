package rpc

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
)

type recordingsParams struct {
	// URI is a folder. The default is every folder of the workspace.
	URI string `json:"uri,omitempty"`
}

type recordingsResult struct {
	Recordings []foundRecording `json:"recordings"`
}

type foundRecording struct {
	URI string `json:"uri"`
	// Name is the path from its workspace folder, with slashes, as in verdicts.
	Name string `json:"name"`
}

func recordings(ctx context.Context, s *server, params recordingsParams) (result recordingsResult, err error) {
	var folder string
	if params.URI != "" {
		if folder, err = pathOf(params.URI); err != nil {
			return result, err
		}
	}
	paths, err := s.host.Recordings(ctx, folder)
	result.Recordings = []foundRecording{}
	for _, path := range paths {
		result.Recordings = append(result.Recordings, foundRecording{fileURI(path), s.host.Name(path)})
	}
	return result, err
}

// fileURI is the inverse of pathOf, for an absolute path.
func fileURI(path string) string {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if share, isShare := strings.CutPrefix(uri.Path, "//"); isShare {
		machine, _, _ := strings.Cut(share, "/")
		uri.Host, uri.Path = machine, share[len(machine):]
	}
	return uri.String()
}
