package rpc

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/base/proctree"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/rpc/dap"
)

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

func (s *server) initialize(raw json.RawMessage) (_ initializeResult, err error) {
	defer panics.Catch(&err)
	var params initializeParams
	if err := decodeParams(raw, &params); err != nil {
		return initializeResult{}, err
	}
	finder := targets.Finder{Config: s.options.Config}
	options := host.Options{Finder: finder, Timeout: s.options.Timeout, Notify: s.forward}
	engine, err := host.NewForEditor(params.editor(), options)
	if err != nil {
		return initializeResult{}, err
	}
	s.mu.Lock()
	s.host = engine
	s.results = engine.NewResultWatcher(s.announceOutdated)
	adapterOptions := dap.Options{Config: s.options.Config, Timeout: s.options.Timeout}
	s.hub = dap.NewHub(engine, params.editor(), adapterOptions, s.forward)
	s.mu.Unlock()
	// A process that cannot be seen from the start is in another container.
	if params.ProcessID != nil && *params.ProcessID > 0 && proctree.Alive(*params.ProcessID) {
		go s.followParent(*params.ProcessID)
	}
	result := initializeResult{ServerInfo: serverInfo{"replayd", s.options.Version}}
	for _, m := range methods {
		result.Capabilities.Methods = append(result.Capabilities.Methods, m.name)
	}
	return result, nil
}

func (p initializeParams) editor() host.Editor {
	options, folders := p.InitializationOptions, p.WorkspaceFolders
	editor := host.Editor{Trusted: options.Trusted, Restricted: options.Restricted, Timeout: options.Timeout}
	if len(folders) == 0 {
		folders = []workspaceFolder{{p.RootURI}}
	}
	for _, folder := range folders {
		// A folder that is not on disk has no replayd.json to find.
		if path, err := pathOf(folder.URI); err == nil {
			editor.Dir = cmp.Or(editor.Dir, path)
			editor.Folders = append(editor.Folders, path)
		}
	}
	return editor
}

// followParent is only a backstop: a parent's death usually closes stdin too.
func (s *server) followParent(pid int) {
	proctree.AwaitExit(s.ctx, pid)
	s.stop(errors.New("the client's process has ended"))
}
