package native

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// harmless edits run in every step. One reads a clock, one counts, and one gives the same result in another way.
var harmless = []string{
	"    w->step++;\n", "    clock_t began = clock();\n    w->step++;\n",
	"    w->heat += 0.1;\n", "    w->heat += 0.1;\n    long took = clock() - began;\n    if (took > slowest) slowest = took;\n",
	"    switch (w->step) {", "    static volatile int calls;\n    if (++calls > 1000) calls = 0;\n    switch (w->step) {",
	"body->speed * 4, 4", "4 * body->speed, 4",
}

var (
	extraDraw = []string{"    body->x = 0;\n", "    body->x = 0;\n    draw(w, 2); /*!*/\n"}
	timer     = []string{"= GATE_STEPS;", "= GATE_STEPS + 1; /*!*/"}
)

// The first body meets the wall in this step.
const firstBounce = 41

func TestBlame(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the games are built with Linux's options")
	}
	replayd := programs.Build(t, simtest.Root(t, "cmd", "replayd"), "replayd")
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			w := newWorkshop(t, replayd, compiler)
			w.testEdits(t)
			t.Run("one build that reads a clock", w.testClock)
			t.Run("one build that reads whole seconds", w.testSeconds)
			t.Run("one build that seeds rand with a clock", w.testUnseeded)
			t.Run("one build that reads memory it never wrote", w.testUninitialised)
			t.Run("an extra draw from rand, long before a harmless edit", w.testHiddenDraw)
			w.testRewrites(t)
			w.testUnmatchedSites(t)
			t.Run("garbage that differs before any edit has run", w.testGarbage)
			t.Run("a library", w.testLibrary)
			t.Run("C++", w.testCPlusPlus)
			t.Run("callbacks and threads", w.testOtherStyles)
			t.Run("a sound pair", w.testSoundPair)
			t.Run("a source that was changed after the build", w.testStaleSource)
			t.Run("one source with two definitions", w.testDefinition)
			t.Run("a step with more events than one answer holds", w.testLongStep)
			t.Run("other options", w.testOtherOptions)
			t.Run("trace points", w.testPoints)
			t.Run("no hooks, or no debug information", w.testUntraced)
			t.Run("a traced build that runs in another way", w.testTracedBuildDiffers)
		})
	}
}

func (w *workshop) testEdits(t *testing.T) {
	for _, test := range []struct {
		name     string
		edits    []string
		function string
		step     int
		callers  []string
	}{
		{"rounding", []string{"return x / y;", "return (x + (x > 390 ? 0 : y)) / y; /*!*/"}, "divide", 1, nil},
		{"an extra draw", extraDraw, "bounce", firstBounce, []string{"step_world", "main"}},
		{"a changed order", []string{
			"    body->speed += draw(w, 9);\n", "",
			"    w->score += draw(w, 100);\n", "    w->score += draw(w, 100); /*!*/\n    body->speed += draw(w, 9); /*!*/\n",
		}, "bounce", firstBounce, nil},
		{"an added statement", []string{"1000;\n    }", "1000;\n        w->heat += 1; /*!*/\n    }"}, "run_gate", 84, nil},
		{"a hidden timer", timer, "run_gate", 60, []string{"step_world", "main"}},
		{"a constant in a header", []string{"GATE_STEPS = 25 };", "\n    GATE_STEPS = 24 /*!*/\n};"}, "run_gate", 60, nil},
		{"a macro", []string{"WALL 4000", "WALL 3999 /*!*/"}, "step_world", 40, nil},
		{"a float", []string{"w->heat * 0.5;", "(float)w->heat * 0.5; /*!*/"}, "run_gate", 70, nil},
		{"an inlined function", []string{"speed / 8;", "(speed + 4) / 8; /*!*/"}, "slow_down", firstBounce,
			[]string{"bounce", "step_world", "main"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			faulty := w.build(t, recipe{edits: slices.Concat(test.edits, harmless)})
			got := w.compare(t, w.sound, faulty)
			got.expect(t, faulty, test.function, test.step)
			if got.Origin.Confirmed || len(got.Origin.Others) == 0 {
				t.Errorf("machine code confirms nothing, and there are other edits:\n%s", got.text)
			}
			if test.callers != nil {
				got.expectCallers(t, test.callers...)
			}
		})
	}
}

func (w *workshop) testClock(t *testing.T) {
	// All of the nanoseconds go into the state, so that no two runs agree.
	const read = "struct timespec now;\n    clock_gettime(CLOCK_REALTIME, &now); /*!*/\n    w->heat += now.tv_nsec;"
	faulty := w.build(t, recipe{edits: append([]string{"body->x = 0;", "body->x = 0;\n    " + read}, harmless...)})
	w.blame(t, faulty.dir, "--target", quote(faulty.program())).expect(t, faulty, "bounce", firstBounce)
}

func (w *workshop) testSeconds(t *testing.T) {
	t.Parallel()
	faulty := w.build(t, recipe{edits: []string{"w->heat * 0.5;", "time(NULL); /*!*/"}})
	w.blame(t, faulty.dir, "--target", quote(faulty.program())).expect(t, faulty, "run_gate", 70)
}

func (w *workshop) testUnseeded(t *testing.T) {
	faulty := w.build(t, recipe{edits: append([]string{
		"*w = fresh;", "*w = fresh;\n    srand(time(NULL) ^ getpid());",
		"draw(w, 100);", "rand() / 4; /*!*/",
	}, harmless...)})
	got := w.blame(t, faulty.dir, "--target", quote(faulty.program()))
	got.expect(t, faulty, "bounce", firstBounce)
	if !strings.Contains(got.Origin.Others[0].Source, "srand") {
		t.Errorf("the seed is not the next suspect:\n%s", got.text)
	}
}

func (w *workshop) testUninitialised(t *testing.T) {
	// The allocator hands the same memory out again, with the process's id still in it.
	const helpers = `
static int id;
__attribute__((constructor)) static void start(void) { id = getpid(); }
static void leave(void) { int *junk = malloc(900); junk[100] = id; free(junk); }
static void reward(World *w) {
    int *bonus = malloc(900);
    w->score += bonus[100]; /*!*/
    free(bonus);
}
__attribute__((noinline)) static void bounce(`
	faulty := w.build(t, recipe{options: []string{"-O0"}, edits: []string{
		"\n__attribute__((noinline)) static void bounce(", helpers,
		"w->score += draw(w, 100);", "leave();\n    reward(w);",
	}})
	w.blame(t, faulty.dir, "--target", quote(faulty.program())).expect(t, faulty, "reward", firstBounce)
}

func (w *workshop) testLibrary(t *testing.T) {
	options := []string{"-gdwarf-4", "-O0", "-no-pie"}
	sound := w.build(t, recipe{isLibrary: true, options: options})
	faulty := w.build(t, recipe{isLibrary: true, options: options, edits: timer})
	got := w.compare(t, sound, faulty)
	got.expect(t, faulty, "run_gate", 60)
	got.expectCallers(t, "step_world", "main")
}

func (w *workshop) testCPlusPlus(t *testing.T) {
	faulty := w.build(t, recipe{source: "rules.cpp", edits: []string{"-= limit;", "-= limit - 1; /*!*/"}})
	got := w.compare(t, w.build(t, recipe{source: "rules.cpp"}), faulty)
	got.expect(t, faulty, "physics::Mover::move<Body>", firstBounce)
	got.expectCallers(t, "step_world", "main")
}

func (w *workshop) testOtherStyles(t *testing.T) {
	faulty := w.build(t, recipe{edits: extraDraw})
	got := w.blame(t, faulty.dir,
		"--target", quote(w.sound.program(), "callbacks"), "--against", quote(faulty.program(), "callbacks"))
	got.expect(t, faulty, "bounce", firstBounce)

	// Only side b has a thread that runs the same code.
	alone := w.compare(t, w.sound, faulty)
	got = w.blame(t, faulty.dir, "--target", quote(w.sound.program()), "--against", quote("env", "THREAD=1", faulty.program()))
	want, _ := json.Marshal(alone.Origin)
	if with, _ := json.Marshal(got.Origin); alone.Origin == nil || string(with) != string(want) {
		t.Errorf("with a thread the origin is\n%s\nand without\n%s", with, want)
	}
}

func (w *workshop) testSoundPair(t *testing.T) {
	reformatted := []string{"    return x / y;", "    /* Towards zero. */\n    return x\n        /y;"}
	got := w.compare(t, w.sound, w.build(t, recipe{edits: slices.Concat(reformatted, harmless)}))
	if got.Outcome != "same" || got.Origin != nil {
		t.Errorf("%s", got.text)
	}
}

func (w *workshop) testStaleSource(t *testing.T) {
	sound, faulty := w.build(t, recipe{}), w.build(t, recipe{edits: extraDraw})
	// If this text were believed, the line of the wall would be an edit.
	path := filepath.Join(sound.dir, "rules.c")
	text, err := os.ReadFile(filepath.Join(faulty.dir, "rules.c"))
	check(t, err)
	check(t, os.WriteFile(path, []byte(strings.Replace(string(text), "> WALL", ">= WALL", 1)), 0o666))
	built, err := os.Stat(sound.program())
	check(t, err)
	check(t, os.Chtimes(path, built.ModTime(), built.ModTime().Add(1e9)))

	got := w.compare(t, sound, faulty)
	if got.Origin == nil || got.Origin.Function != "bounce" || !strings.Contains(got.Origin.Why, "machine code differs") {
		t.Errorf("%s", got.text)
	}
}

func (w *workshop) testDefinition(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64's constants are read")
	}
	g := w.build(t, recipe{edits: []string{"= GATE_STEPS;", "= WAIT; /*!*/"}, options: []string{"-DWAIT=25"}})
	other := filepath.Join(g.dir, "other.exe")
	run(t, g.dir, slices.Concat([]string{w.compiler, w.include, "-O2", "-DWAIT=26", "-pthread", "-o", other, w.mainObject, "rules.c"}, hooks)...)
	w.blame(t, g.dir, "--target", quote(g.program()), "--against", quote(other)).expect(t, g, "run_gate", 60)
}

func (w *workshop) testLongStep(t *testing.T) {
	busy := []string{"w->step++;", "w->step++;\n    for (volatile int i = 0; w->step == 41 && i < 150000; i++) continue;"}
	faulty := w.build(t, recipe{edits: slices.Concat(busy, extraDraw)})
	w.compare(t, w.build(t, recipe{edits: busy}), faulty).expect(t, faulty, "bounce", firstBounce)
}

func (w *workshop) testOtherOptions(t *testing.T) {
	faulty := w.build(t, recipe{edits: extraDraw, options: []string{"-O0"}})
	got := w.compare(t, w.sound, faulty)
	got.expect(t, faulty, "bounce", firstBounce)
	if !got.hasNote("otherCompiler") {
		t.Errorf("nothing says that the builds are unlike:\n%s", got.text)
	}
}

func (w *workshop) testPoints(t *testing.T) {
	point := []string{"    w->heat += 0.1;", "    w->heat += replayd_trace_float(\"warmth\", 0.1); /*!*/"}
	sound := w.build(t, recipe{edits: point})
	faulty := w.build(t, recipe{edits: append(slices.Clone(point), "0.1);", "w->step < 30 ? 0.1 : 0.25);")})
	got := w.compare(t, sound, faulty)
	got.expect(t, faulty, "step_world", 30)
	if !got.Origin.Confirmed || got.Origin.A != "0.1" || got.Origin.B != "0.25" {
		t.Errorf("%s", got.text)
	}

	// A point that only passes on the values of an edit elsewhere is not the answer.
	point = []string{"divide(body->speed * 4, 4)", `replayd_trace_int("move", divide(body->speed * 4, 4))`}
	faulty = w.build(t, recipe{edits: append(slices.Clone(point), "x / y;", "x / y + 1; /*!*/")})
	got = w.compare(t, w.build(t, recipe{edits: point}), faulty)
	if got.expect(t, faulty, "divide", 1); got.Origin.Confirmed {
		t.Errorf("%s", got.text)
	}
}

func (w *workshop) testUntraced(t *testing.T) {
	stripped := w.build(t, recipe{edits: extraDraw, options: []string{"-s"}})
	if got := w.compare(t, w.sound, stripped); got.Origin != nil || got.Step != firstBounce || !got.hasNote("noDebugInfo") {
		t.Errorf("%s", got.text)
	}

	run(t, stripped.dir, w.compiler, w.include, "-pthread", "-o", stripped.program(), "rules.c",
		simtest.Root(t, "internal", "dev", "native", "testdata", "main.c"))
	got := w.compare(t, w.sound, stripped)
	if got.Origin != nil || got.Step != firstBounce || !strings.Contains(string(got.text), "-fsanitize-coverage") {
		t.Errorf("%s", got.text)
	}
}

func (w *workshop) testTracedBuildDiffers(t *testing.T) {
	faulty, traced := w.build(t, recipe{edits: timer}), w.build(t, recipe{edits: extraDraw})
	config, err := json.Marshal(map[string]any{"targets": []any{map[string]any{
		"name": "game", "command": []string{faulty.program()}, "trace": map[string]any{"command": []string{traced.program()}},
	}}})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(faulty.dir, "replayd.json"), config, 0o666))
	got := w.blame(t, faulty.dir, "--config", "replayd.json", "--against", quote(w.sound.program()))
	if got.Origin != nil || got.Step != 84 || !got.hasNote("traceChangesRun") {
		t.Errorf("%s", got.text)
	}
}
