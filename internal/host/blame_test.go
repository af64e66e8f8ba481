package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/dev/simtest"
	nodesdk "github.com/replayd/replayd/sim/node"
)

const puckMain = `import { readFileSync } from "node:fs";
import { open } from "replayd";
import { step } from "../shared/rules.mjs";

const puck = { x: 0, vx: readFileSync("level.png").length };
const describe = (f) => { f.float("x", puck.x); f.float("vx", puck.vx); };
const session = open("puck", describe, { path: process.argv[2], fixedDeltaTime: 1 / 60 });
session.begin();
while (session.replaying || session.currentStep < 90) {
  step(puck);
  session.step();
}
session.close();
`

const puckRules = `export function step(puck) {
  puck.x += puck.vx / 60;
  if (puck.x > 5) {
    puck.x = 5;
    puck.vx *= -0.8;
  }
}
`

// newPuckGame records a game that needs more than its own sources: a package above it, a folder beside it and an asset.
func newPuckGame(t *testing.T) *workspace {
	if _, err := exec.LookPath("node"); err != nil {
		simtest.Missing(t, "node")
	}
	w := newWorkspace(t)
	w.must(os.CopyFS(w.path("node_modules/replayd"), nodesdk.Files))
	w.write("game/main.mjs", puckMain)
	w.write("game/level.png", "1234567")
	w.write("shared/rules.mjs", puckRules)
	w.write("game/replayd.json", `{"targets":[{"name":"puck","command":["node","main.mjs"]}]}`)
	w.recordPuck()
	return w
}

func (w *workspace) recordPuck() {
	w.Helper()
	w.must(os.RemoveAll(w.path("game/a.replay.jsonl")))
	record := exec.Command("node", "main.mjs", "a.replay.jsonl")
	record.Dir = w.path("game")
	if output, err := record.CombinedOutput(); err != nil {
		w.Fatalf("%v: %s", err, output)
	}
}

// onPuck opens the recording anew for each request, as an editor does whose tab was closed meanwhile.
func onPuck[R any](w *workspace, request func(*Player) (R, error)) R {
	w.Helper()
	player := w.open("game/a.replay.jsonl", OpenRequest{})
	defer player.Close()
	result, err := request(player)
	w.must(err)
	return result
}

func (w *workspace) requirePuckPasses() {
	w.Helper()
	verdict := onPuck(w, func(p *Player) (compare.Verdict, error) { return p.Bisect(w.Context(), Comparison{}) })
	if verdict.Outcome != compare.Same {
		w.Fatalf("got %s", verdict.Headline)
	}
}

func (w *workspace) blamePuck() blame.Result {
	w.Helper()
	return onPuck(w, func(p *Player) (blame.Result, error) { return p.Blame(w.Context(), Comparison{}) })
}

func TestAnEditIsBlamedAgainstTheCodeThatLastReproducedTheRecording(t *testing.T) {
	for name, c := range map[string]struct {
		old, new, side, source string
		line                   int
	}{
		"changed": {"-0.8", "-0.9", "b", "puck.vx *= -0.9;", 7},
		"random":  {"-0.8", "-Math.random()", "b", "puck.vx *= -Math.random();", 7},
		"removed": {"    puck.x = 5;\n", "", "a", "puck.x = 5;", 6},
	} {
		t.Run(name, func(t *testing.T) {
			w := newPuckGame(t)
			w.requirePuckPasses()
			edited := "// The rules.\n\n" + strings.Replace(puckRules, c.old, c.new, 1)
			w.write("shared/rules.mjs", edited)
			result := w.blamePuck()
			got := result.Origin
			if got == nil {
				t.Fatalf("no line: %q", result.Notes)
			}
			if got.File != "shared/rules.mjs" || got.Line != c.line || got.Side != c.side || got.Source != c.source ||
				!got.Confirmed || got.Step != 43 {
				t.Errorf("got %+v", *got)
			}
			for _, frame := range got.Stack {
				if filepath.IsAbs(frame.File) {
					t.Errorf("a frame is outside the project: %+v", frame)
				}
			}
			if text, _ := os.ReadFile(w.path("shared/rules.mjs")); string(text) != edited {
				t.Errorf("the user's file is now %q", text)
			}
			_, err := os.Stat(w.path("node_modules/replayd/package.json"))
			w.must(err)
		})
	}
}

func TestKeptCodeThatDoesNotReproduceTheRecordingGivesNoLine(t *testing.T) {
	w := newPuckGame(t)
	w.requirePuckPasses()
	// The recording is now of code that no check has seen.
	w.write("shared/rules.mjs", strings.Replace(puckRules, "-0.8", "-0.7", 1))
	w.recordPuck()
	w.write("shared/rules.mjs", strings.Replace(puckRules, "-0.8", "-0.9", 1))
	w.requireNoLineBecause("does not give the recorded checksums")
}

func TestKeptCodeThatDoesNotStartIsExplained(t *testing.T) {
	w := newPuckGame(t)
	w.requirePuckPasses()
	w.must(os.Rename(w.path("game/level.png"), w.path("game/rink.png")))
	w.write("game/main.mjs", strings.Replace(puckMain, "level.png", "rink.png", 1))
	w.write("shared/rules.mjs", strings.Replace(puckRules, "-0.8", "-0.9", 1))
	w.requireNoLineBecause("level.png")
}

func (w *workspace) requireNoLineBecause(cause string) {
	w.Helper()
	result := w.blamePuck()
	if result.Outcome != compare.Diverged || result.Origin != nil {
		w.Fatalf("got %s, with the origin %+v", result.Headline, result.Origin)
	}
	if !strings.Contains(strings.Join(result.Notes, "\n"), cause) {
		w.Errorf("no note says %q: %q", cause, result.Notes)
	}
}

func TestOldCodeIsNeverBuilt(t *testing.T) {
	w := newPuckGame(t)
	w.write("game/replayd.json", `{"targets":[{"name":"puck","command":["node","main.mjs"],"build":["node","-e",""]}]}`)
	w.requirePuckPasses()
	w.write("shared/rules.mjs", strings.Replace(puckRules, "-0.8", "-0.9", 1))
	if result := w.blamePuck(); result.Origin != nil {
		t.Errorf("got %+v", result.Origin)
	}
}
