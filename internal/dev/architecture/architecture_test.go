package architecture

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
)

const module = "github.com/replayd/replayd/"

// rootPackage embeds the Go SDK. It keeps its whole path, which lacks the slash of the module's prefix.
const rootPackage = "github.com/replayd/replayd"

// layers has the folders of each layer, from the top. A package imports only its
// own layer and those that follow. It is in the layer that has the longest match.
var layers = [][]string{
	{"internal/dev", "sim/examples"},
	{"cmd", "rpc", "replay/replaytest"},
	{"internal/host"},
	{"internal/analysis"},
	{"internal/engine"},
	{"replay/format", "internal/logs", "plots"},
	{"replay", "sim/process", "sim/session", "sim/trace", "sim/arena", "sim/c", "sim/csharp", "sim/node", rootPackage},
	{"internal/base"},
	{"sim"},
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	command := exec.Command("go", append([]string{"list"}, args...)...)
	command.Dir, command.Stderr = simtest.Root(t), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func manual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(simtest.Root(t, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// layerOf returns -1 for a package that is in no layer.
func layerOf(path string) int {
	layer, longest := -1, 0
	for i, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(path+"/", folder+"/") && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		if layerOf(importer) < 0 {
			t.Errorf("%s is in no layer", importer)
		}
		for _, path := range paths[1:] {
			imported, ours := strings.CutPrefix(path, module)
			if ours && layerOf(imported) < layerOf(importer) {
				t.Errorf("%s imports %s, which is in a higher layer", importer, imported)
			}
		}
	}
}

func TestAGameLinksNoneOfTheToolsLibraries(t *testing.T) {
	for _, path := range goList(t, "-deps", "./sim", "./sim/process", "./sim/session", "./replay/...") {
		for _, heavy := range []string{"gonum.org/", "fsnotify", "jsonrpc2", "cobra"} {
			if strings.Contains(path, heavy) {
				t.Errorf("a game would link %s", path)
			}
		}
	}
}

func TestTheManualNamesOnlyPathsThatExist(t *testing.T) {
	for _, match := range regexp.MustCompile("`((?:cmd|editors|internal|replay|rpc|sim)/[\\w/.]+)`").FindAllStringSubmatch(manual(t), -1) {
		if _, err := os.Stat(simtest.Root(t, match[1])); err != nil && !slices.Contains([]string{"replay/open", "replay/bisect", "replay/plot"}, match[1]) {
			t.Error(err)
		}
	}
}
