package rpc

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/internal/targets"
)

// parentCheckEvery is only a backstop: a parent's death usually closes stdin too.
const parentCheckEvery = time.Second

type initializeParams struct {
	// ProcessID is the client's. The daemon exits if that process does.
	ProcessID *int `json:"processId,omitempty"`
	// The workspace is where replayd.json is looked for. It defaults to the
	// daemon's working directory.
	RootURI               string                `json:"rootUri,omitempty"`
	WorkspaceFolders      []workspaceFolder     `json:"workspaceFolders,omitempty"`
	InitializationOptions initializationOptions `json:"initializationOptions,omitzero"`
}

type workspaceFolder struct {
	URI string `json:"uri"`
}

type initializationOptions struct {
	// Trusted allows the commands in the workspace's replayd.json files.
	Trusted bool `json:"trusted,omitempty"`
	// Restricted allows none, not even those accepted with `replayd trust`.
	Restricted bool `json:"restricted,omitempty"`
	// Timeout bounds one call to a target, in seconds.
	Timeout float64 `json:"timeout,omitempty"`
}

type initializeResult struct {
	ServerInfo   serverInfo   `json:"serverInfo"`
	Capabilities capabilities `json:"capabilities"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type capabilities struct {
	// Methods lists the replay/ requests that this daemon answers.
	Methods []string `json:"methods"`
}

func (s *server) initialize(raw json.RawMessage) (initializeResult, error) {
	var params initializeParams
	if err := decodeParams(raw, &params); err != nil {
		return initializeResult{}, err
	}
	timeout := params.InitializationOptions.Timeout
	if timeout < 0 || timeout > (365*24*time.Hour).Seconds() {
		return initializeResult{}, invalidParams("timeout must be a positive number of seconds, not %v", timeout)
	}
	finder, err := params.finder()
	if err != nil {
		return initializeResult{}, err
	}
	finder.Config = s.options.Config
	s.mu.Lock()
	s.roots = finder.Roots
	s.host = host.New(host.Options{
		Finder: finder, Dir: finder.Roots[0], Notify: s.forward, Restricted: params.InitializationOptions.Restricted,
		Timeout: cmp.Or(time.Duration(timeout*float64(time.Second)), s.options.Timeout),
		Runs:    runs.Options{Parts: true, Interactive: true},
	})
	s.mu.Unlock()
	// One that cannot be seen from the start is in another container.
	if params.ProcessID != nil && *params.ProcessID > 0 && processAlive(*params.ProcessID) {
		go s.followParent(*params.ProcessID)
	}
	result := initializeResult{ServerInfo: serverInfo{"replayd", s.options.Version}}
	for _, m := range methods {
		result.Capabilities.Methods = append(result.Capabilities.Methods, m.name)
	}
	return result, nil
}

func (p initializeParams) finder() (targets.Finder, error) {
	var finder targets.Finder
	folders := p.WorkspaceFolders
	if len(folders) == 0 {
		folders = []workspaceFolder{{p.RootURI}}
	}
	for _, folder := range folders {
		// A folder that is not on disk has no replayd.json to find.
		if path, err := pathOf(folder.URI); err == nil {
			finder.Roots = append(finder.Roots, path)
		}
	}
	trusted := finder.Roots
	if len(finder.Roots) == 0 {
		dir, err := os.Getwd()
		if err != nil {
			return finder, err
		}
		// With no workspace named, the client vouches for the project that it started us in.
		finder.Roots, trusted = []string{dir}, []string{dir}
		if config, found := targets.Nearest(dir); found {
			trusted = []string{filepath.Dir(config)}
		}
	}
	if p.InitializationOptions.Trusted {
		finder.TrustedRoots = trusted
	}
	return finder, nil
}

func (s *server) followParent(pid int) {
	for processAlive(pid) {
		select {
		case <-time.After(parentCheckEvery):
		case <-s.ctx.Done():
			return
		}
	}
	s.stop(errors.New("the client's process has ended"))
}
