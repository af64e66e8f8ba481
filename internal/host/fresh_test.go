package host

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/analysis/doctor"
	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/engine/targets"
)

// moduleGame goes wrong at a step that it imports, and at one that it reads from
// a data file. It notes every request in a file beside its sources. It has no
// snapshots, so a seek backwards needs a new copy.
const moduleGame = `
const fs = require("fs");
const bug = require("./lib/deep/rules.cjs");
const level = JSON.parse(fs.readFileSync("level.json", "utf8"));
let step, x;
const tick = () => (x = (x * 31 + 7 + (++step === bug || step === level.bug)) % 1000003).toString(16);
const methods = {
  initialize: () => ({ protocol: 1, name: "toy", version: "1", capabilities: { state: true } }),
  reset: () => ((step = x = 0), null),
  run: ({ count }) => ({ checksums: Array.from({ length: count }, tick) }),
  checksum: () => ({ checksum: x.toString(16) }),
  state: () => ({ state: { x } }),
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  fs.appendFileSync("requests", method + "\n");
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method]?.(params) ?? null }));
});
`

const rulesModule = "lib/deep/rules.cjs"

func rules(bug int) string { return fmt.Sprintf("module.exports = %d;", bug) }

// newModuleGame records a.jsonl on the game, which has no watch list.
func newModuleGame(t *testing.T) *workspace {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip(err)
	}
	w := newWorkspace(t)
	w.write("game.cjs", moduleGame)
	w.write(rulesModule, rules(99))
	w.write("level.json", `{"bug":99}`)
	w.configure(`"command":["node","game.cjs"]`)
	_, err := w.host.Record(t.Context(), RecordRequest{
		TargetName: "toy", Plan: rewrite.Plan{Steps: new(50)}, Out: rewrite.Destination{Path: w.path("a.jsonl")},
	})
	w.must(err)
	return w
}

// hiddenRules is a file that the game reads and that no scan covers.
const hiddenRules = "node_modules/rules/index.cjs"

// openWithHiddenRules returns a player that has had its first verdict.
func openWithHiddenRules(t *testing.T) (*workspace, *Player) {
	w := newModuleGame(t)
	w.write(hiddenRules, rules(99))
	w.write(rulesModule, `module.exports = require("rules/index.cjs");`)
	player := w.open("a.jsonl", OpenRequest{})
	w.wantStep(player, Comparison{}, 0)
	return w, player
}

func TestAnExplicitRequestSeesAnEditThatNoScanCovers(t *testing.T) {
	w, player := openWithHiddenRules(t)
	w.write(hiddenRules, rules(17))
	w.wantStep(player, Comparison{}, 17)

	w.write(hiddenRules, rules(99))
	report, err := player.Doctor(t.Context(), doctor.Settings{Only: []string{"states"}})
	if w.must(err); len(report.Findings) > 0 {
		t.Errorf("the doctor finds %+v", report.Findings)
	}

	w.wantStep(player, Comparison{}, 0)
	w.write(hiddenRules, rules(23))
	_, err = player.Seek(t.Context(), 40, false)
	w.must(err)
	w.wantStep(player, Comparison{}, 23)
}

func TestATargetThatWritesCodeOfItsOwnCanBeRecordedAndSettles(t *testing.T) {
	w := newModuleGame(t)
	w.write("game.cjs", strings.Replace(moduleGame, `fs.appendFileSync("requests", method + "\n")`,
		`method === "run" && fs.writeFileSync("save.lua", String(Math.random()))`, 1))
	written, err := w.host.Record(t.Context(), RecordRequest{
		TargetName: "toy", Plan: rewrite.Plan{StateEvery: 10}, Out: rewrite.Destination{Path: w.path("b.jsonl")},
	})
	if w.must(err); len(written.Warnings) > 0 {
		t.Errorf("the warnings are %q", written.Warnings)
	}
	player := w.open("b.jsonl", OpenRequest{})
	code := w.host.project(player.spec()).code
	for range targets.LikelyEdits + 1 {
		w.wantStep(player, Comparison{}, 0)
	}
	version := code.Version()
	if w.wantStep(player, Comparison{}, 0); len(code.EditedSince(version, targets.LikelyEdits)) > 0 {
		t.Error("a watcher would still reload for the target's own file")
	}
}

// wantStep bisects, and takes 0 for no divergence.
func (w *workspace) wantStep(player *Player, c Comparison, want int) {
	w.Helper()
	verdict, err := player.Bisect(w.Context(), c)
	w.must(err)
	if want == 0 && verdict.Outcome != compare.Same || want > 0 && (verdict.Step == nil || *verdict.Step != want) {
		text, _ := json.Marshal(verdict)
		w.Fatalf("want step %d, got %s", want, text)
	}
}

func (w *workspace) awaitStep(want int) {
	w.Helper()
	await(w, func(e Checked) bool { return e.Verdict != nil && e.Verdict.Step != nil && *e.Verdict.Step == want })
}

func (w *workspace) wantProblem(player *Player, c Comparison, kind ProblemKind, text string) {
	w.Helper()
	verdict, err := player.Bisect(w.Context(), c)
	if problem := Describe(err); problem == nil || problem.Kind != kind || !strings.Contains(problem.Message, text) {
		w.Fatalf("want a problem of kind %s with %q, got %+v and outcome %q", kind, text, problem, verdict.Outcome)
	}
}

func TestARequestRightAfterAnEditIsAnsweredFromTheNewCode(t *testing.T) {
	requests := map[string]OpenRequest{
		"watching":     {Watch: true},
		"not watching": {},
		"a command":    {Command: []string{"node", "game.cjs"}},
	}
	for name, request := range requests {
		t.Run(name, func(t *testing.T) {
			w := newModuleGame(t)
			player := w.open("a.jsonl", request)
			w.wantStep(player, Comparison{}, 0)
			for bug := 30; bug > 27; bug-- {
				w.write(rulesModule, rules(bug))
				w.wantStep(player, Comparison{}, bug)
			}
			for bug := 20; bug > 13; bug-- {
				w.write("level.json", fmt.Sprintf(`{"bug":%d}`, bug))
				w.wantStep(player, Comparison{}, bug)
			}
			w.write(rulesModule, rules(10))
			report, err := player.Doctor(t.Context(), doctor.Settings{Only: []string{"second-run"}, Budget: 3600})
			w.must(err)
			for _, finding := range report.Findings {
				if finding.Cause == doctor.Nondeterministic || finding.Step != 10 {
					t.Errorf("the doctor found %+v", finding)
				}
			}

			w.write(rulesModule, "module.exports = ;")
			w.wantProblem(player, Comparison{}, ProblemTarget, "SyntaxError")
			w.write(rulesModule, rules(5))
			w.wantStep(player, Comparison{}, 5)
		})
	}
}

func TestAWatchedPlayerFollowsItsSourcesAndNotItsOutput(t *testing.T) {
	w := newModuleGame(t)
	player := w.open("a.jsonl", OpenRequest{Watch: true})
	for range 3 {
		w.wantStep(player, Comparison{}, 0)
		_, err := player.Seek(t.Context(), 40, false)
		w.must(err)
		_, err = player.Seek(t.Context(), 0, false)
		w.must(err)
		w.must(player.reload(t.Context(), reloadNoticed))
	}
	if revision := player.Status().Revision; revision != 1 {
		t.Errorf("the target's own output led to revision %d", revision)
	}
	w.write(rulesModule, rules(30))
	if !await[Reloading](w, nil).Reloading {
		t.Error("the status does not say that it is reloading")
	}
	w.awaitStep(30)
	w.write("level.json", `{"bug":20}`)
	w.awaitStep(20)
}

func TestAScriptIsPickedUpWhenItAppears(t *testing.T) {
	for _, watchList := range []string{"", `,"watch":["lib"]`} {
		t.Run(watchList, func(t *testing.T) {
			w := newModuleGame(t)
			w.configure(`"command":["node","game.cjs"]` + watchList)
			w.must(os.Remove(w.path("game.cjs")))
			player := w.open("a.jsonl", OpenRequest{Watch: true, TargetOptional: true})
			w.wantProblem(player, Comparison{}, ProblemTarget, "game.cjs")
			w.write("game.cjs", moduleGame)
			await(w, func(e Checked) bool { return e.Verdict != nil && e.Verdict.Outcome == compare.Same })

			w.must(os.Remove(w.path("game.cjs")))
			await(w, func(e Checked) bool { return e.Problem != nil })
			w.wantProblem(player, Comparison{}, ProblemTarget, "game.cjs")
			w.write("game.cjs", strings.Replace(moduleGame, "=== bug", "=== 17", 1))
			w.awaitStep(17)
		})
	}
}

func TestASecondBuildIsFollowedToo(t *testing.T) {
	w := newModuleGame(t)
	elsewhere := &workspace{T: t, dir: t.TempDir()}
	against := Comparison{Against: []string{"node", elsewhere.path("game.cjs")}}
	player := w.open("a.jsonl", OpenRequest{Watch: true})
	w.wantProblem(player, against, ProblemTarget, "game.cjs")
	elsewhere.write(rulesModule, rules(30))
	elsewhere.write("game.cjs", moduleGame)
	w.awaitStep(30)
	elsewhere.write(rulesModule, rules(20))
	w.awaitStep(20)
	elsewhere.write(rulesModule, rules(10))
	w.wantStep(player, against, 10)
}

func TestAFileThatIsRenamedOverIsComparedAtOnce(t *testing.T) {
	for _, watch := range []bool{false, true} {
		t.Run(fmt.Sprint("watching: ", watch), func(t *testing.T) {
			w := newWorkspace(t)
			whole := w.text(simtest.Take{Steps: 50})
			w.write("a.jsonl", whole)
			w.write("b.jsonl", whole)
			a, b := w.open("a.jsonl", OpenRequest{Watch: watch}), w.open("b.jsonl", OpenRequest{Watch: watch})
			c := Comparison{Others: []*Player{b}}
			for step := range 10 {
				w.write("next", w.text(simtest.Take{Steps: 50, Inputs: map[int]uint64{step: 1}}))
				w.must(os.Rename(w.path("next"), w.path("b.jsonl")))
				w.wantStep(a, c, step+1)
			}
			w.must(os.Remove(w.path("b.jsonl")))
			w.wantProblem(a, c, ProblemFile, "b.jsonl")

			w.write("b.jsonl", strings.Join(strings.SplitAfter(whole, "\n")[:20], ""))
			w.wantStep(a, c, 0)
			if b.Info().Ended {
				t.Error("a crashed run's file was not loaded")
			}
		})
	}
}

func TestABisectRunsTheBuildFirst(t *testing.T) {
	w := newWorkspace(t)
	w.write("unlisted.txt", sound)
	w.configure(`"command":[SELF,"game","built"],"build":[SELF,"compile","unlisted.txt","built"],"watch":["src"]`)
	w.write("a.jsonl", w.text(simtest.Take{Steps: 50}))
	player := w.open("a.jsonl", OpenRequest{})
	w.wantStep(player, Comparison{}, 0)
	if revision := player.Status().Revision; revision != 1 {
		t.Errorf("a build that changed nothing led to revision %d", revision)
	}
	w.write("unlisted.txt", "7")
	w.wantStep(player, Comparison{}, 7)
	w.write("unlisted.txt", "broken")
	w.wantProblem(player, Comparison{}, ProblemBuild, "syntax error")
	w.write("unlisted.txt", "7")
	w.wantStep(player, Comparison{}, 7)
}

func TestASaveDuringABuildIsBuiltToo(t *testing.T) {
	w := newWorkspace(t)
	w.write("game.c", "10")
	// The build saves its own source after reading it, as a quick user might.
	const build = `const fs = require('fs'); const step = Number(fs.readFileSync('game.c', 'utf8'));` +
		`fs.writeFileSync('built', String(step)); fs.writeFileSync('game.c', String(Math.min(step + 1, 12)))`
	w.configure(`"command":[SELF,"game","built"],"build":["node","-e","` + build + `"]`)
	w.write("a.jsonl", w.text(simtest.Take{Steps: 50}))
	verdict, err := w.open("a.jsonl", OpenRequest{}).bisect(t.Context(), Comparison{})
	w.must(err)
	if *verdict.Step != 12 {
		t.Errorf("the program is of version %d of its source", *verdict.Step)
	}
}

func TestASaveDuringARequestIsNoFalseAlarm(t *testing.T) {
	w := newModuleGame(t)
	w.write(rulesModule, rules(30))
	player := w.open("a.jsonl", OpenRequest{})
	_, err := player.Seek(t.Context(), 45, false)
	w.must(err)
	held, err := player.PrepareDebuggee(t.Context(), DebugRequest{Step: new(40)}, Comparison{})
	w.must(err)

	w.write(rulesModule, rules(10))
	_, err = player.Seek(t.Context(), 20, false)
	w.must(err)
	w.wantStep(player, Comparison{}, 10)

	stepped, err := player.StepDebuggee(t.Context(), held.PID)
	w.must(err)
	if stepped.Checksum != *stepped.Straight {
		t.Errorf("the debuggee was compared with another build: %+v", stepped)
	}

	ctx := progress.With(t.Context(), func(update progress.Update) {
		if update.Activity == "finished experiment" && update.Done == 1 {
			w.write(rulesModule, rules(5))
		}
	})
	_, err = player.Doctor(ctx, doctor.Settings{Only: []string{"second-run"}, Budget: 3600})
	if problem := Describe(err); problem == nil || problem.Kind != ProblemModified {
		t.Errorf("the doctor gave %+v", problem)
	}
}

func TestRunningToADivergenceSeesAnEditThatNoScanCovers(t *testing.T) {
	w, player := openWithHiddenRules(t)
	w.write(hiddenRules, rules(17))
	halt, err := player.Continue(t.Context(), Course{Divergence: &Comparison{}})
	if w.must(err); halt.Verdict == nil || player.Status().Step != 17 {
		t.Errorf("it stops at step %d with %+v", player.Status().Step, halt)
	}
}
