package rpc

import (
	"context"
	"encoding/json"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/suite"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/rpc/internal/fileuri"
)

// pathOf returns the file that a file: URI in a request's params names.
func pathOf(uri string) (string, error) {
	path, err := fileuri.Path(uri)
	return path, blameParams(err)
}

type placeParams struct {
	// URI is a file or a folder, as the method needs. The default is the workspace.
	URI string `json:"uri,omitempty"`
}

func (p placeParams) path() (string, error) {
	if p.URI == "" {
		return "", nil
	}
	return pathOf(p.URI)
}

type recordingsResult struct {
	Recordings []foundRecording `json:"recordings"`
}

type foundRecording struct {
	URI string `json:"uri"`
	// Name is the path from its workspace folder, with slashes, as in verdicts.
	Name string `json:"name"`
}

func (s *server) found(path string) foundRecording {
	return foundRecording{URI: fileuri.FromPath(path), Name: s.host.Name(path)}
}

func recordings(ctx context.Context, s *server, params placeParams) (recordingsResult, error) {
	result := recordingsResult{Recordings: []foundRecording{}}
	folder, err := params.path()
	if err != nil {
		return result, err
	}
	paths, err := s.host.Recordings(ctx, folder)
	for _, path := range paths {
		result.Recordings = append(result.Recordings, s.found(path))
	}
	return result, err
}

type configResult struct {
	// URI is the replayd.json, which need not exist. It is absent with neither a file nor a workspace.
	URI string `json:"uri,omitempty"`
	targets.Placement
}

func config(_ context.Context, s *server, params placeParams) (result configResult, _ error) {
	path, err := params.path()
	if err != nil {
		return result, err
	}
	result.Placement, err = s.host.ConfigFor(path)
	if result.Config != "" {
		result.URI = fileuri.FromPath(result.Config)
	}
	return result, err
}

type verifyParams struct {
	// URIs are files and folders. The default is the workspace.
	URIs          []string `json:"uris,omitempty"`
	IgnoreVersion bool     `json:"ignoreVersion,omitempty"`
	// AllowUnfinished lets a recording with no end pass for the steps that it has.
	AllowUnfinished bool `json:"allowUnfinished,omitempty"`
	// Watch asks for replay/didOutdate once a result no longer holds. Poll is as in replay/open.
	Watch bool `json:"watch,omitempty"`
	Poll  bool `json:"poll,omitempty"`
	// PartialResultToken asks for the results one by one in $/progress, and not in the answer.
	PartialResultToken json.RawMessage `json:"partialResultToken,omitempty"`
}

type verifyResult struct {
	Results []verifiedRecording `json:"results"`
}

// A verifiedRecording has a verdict, a problem or both.
type verifiedRecording struct {
	foundRecording
	Status  suite.Status     `json:"status"`
	Seconds float64          `json:"seconds"`
	Verdict *compare.Verdict `json:"verdict,omitempty"`
	Problem *host.Problem    `json:"problem,omitempty"`
}

func verify(ctx context.Context, s *server, params verifyParams) (verifyResult, error) {
	result := verifyResult{Results: []verifiedRecording{}}
	var paths []string
	for _, uri := range params.URIs {
		path, err := pathOf(uri)
		if err != nil {
			return result, err
		}
		paths = append(paths, path)
	}
	var request host.VerifyRequest
	request.IgnoreVersion = params.IgnoreVersion
	request.AllowUnfinished = params.AllowUnfinished
	show := func(r suite.Result) {
		one := verifiedRecording{s.found(r.File), r.Status, r.Took.Seconds(), r.Verdict, host.Describe(r.Err)}
		if isGiven(params.PartialResultToken) {
			s.progress(params.PartialResultToken, verifyResult{[]verifiedRecording{one}})
		} else {
			result.Results = append(result.Results, one)
		}
	}
	if params.Watch {
		show = s.results.Watching(&request, params.Poll, show)
	}
	err := s.host.VerifyAll(ctx, paths, request, show)
	return result, err
}
