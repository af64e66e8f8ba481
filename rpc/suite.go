package rpc

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/discover"
	"github.com/replayd/replayd/internal/host"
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

func recordings(ctx context.Context, s *server, params recordingsParams) (recordingsResult, error) {
	folders, result := s.roots, recordingsResult{[]foundRecording{}}
	if params.URI != "" {
		folder, err := pathOf(params.URI)
		if err != nil {
			return result, err
		}
		if !isFolder(folder) {
			return result, invalidParams("%s is not a folder", folder)
		}
		folders = []string{folder}
	}
	paths, err := discover.Recordings(ctx, slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return !isFolder(folder) })...)
	for _, path := range paths {
		result.Recordings = append(result.Recordings, foundRecording{fileURI(path), s.displayName(path)})
	}
	return result, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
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

type minimizeParams struct {
	playerParams
	// To is the uri to write.
	To string `json:"to"`
	// Format defaults to what To's extension asks for.
	Format string `json:"format,omitempty"`
	// Against is a second build, and When an expression. With neither, the failure is a crash.
	Against *command `json:"against,omitempty"`
	When    *string  `json:"when,omitempty"`
}

func minimize(ctx context.Context, player *host.Player, params minimizeParams) (_ host.Minimized, err error) {
	if params.To == "" {
		return host.Minimized{}, invalidParams("to is missing")
	}
	request := host.MinimizeRequest{When: params.When, Out: host.Destination{Format: params.Format}}
	if request.Out.Path, err = pathOf(params.To); err != nil {
		return host.Minimized{}, err
	}
	if request.Against, err = params.Against.words("against"); err != nil {
		return host.Minimized{}, err
	}
	return player.Minimize(ctx, request)
}
