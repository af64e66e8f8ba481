package nodetrace_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// rounding is the fault of the tests that are about something else.
var rounding = []string{"-ball.vy * rules.bounce;", "Math.fround(-ball.vy * rules.bounce);"}

// reformatting changes nothing that runs, apart from one more clock.
var reformatting = []string{
	"function gust() {", "/* Wind. */\n\nfunction gust( )\n{\n  profile.gustAt = Date.now()",
	"0.75", "75e-2",
	"gustEvery:", "'gustEvery':",
	"=== 0) gust();", "=== 0) {\n    gust()\n  }",
	"ball.vy += gravity * dt;", "ball.vy += (\n    gravity * (dt)\n  )",
}

func TestBlame(t *testing.T) {
	needNode(t)
	replayd := programs.Build(t, simtest.Root(t, "cmd", "replayd"), "replayd")
	for name, test := range map[string]func(*project){
		"values and stack":      testValuesAndStack,
		"a sound pair":          testSoundPair,
		"an innocent edit":      testInnocentEdit,
		"a refactoring":         testRefactoring,
		"swapped values":        testSwappedValues,
		"a removed call":        testRemovedCall,
		"a large table":         testLargeTable,
		"a session":             testSession,
		"a draw in one build":   testUnseededDraw,
		"a rare coin":           testRareCoin,
		"a coin that was added": testAddedCoin,
		"a fair coin":           testFairCoin,
		"TypeScript":            testTypeScript,
		"CommonJS":              testCommonJS,
		"a required ES module":  testRequiredModule,
		"a loader":              testLoader,
		"a wrapper":             testWrapper,
		"no tracer":             testNoTracer,
		"no parser":             testNoParser,
		"trace points":          testTracePoints,
		"WebAssembly":           testWebAssembly,
		"ten million events":    testLongStep,
		"too many events":       testTooLongStep,
	} {
		t.Run(name, func(t *testing.T) { test(newProject(t, replayd)) })
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) { f.test(newProject(t, replayd)) })
	}
}

// A fault is an edit of side b, which is also reformatted.
type fault struct {
	name, from, to string
	// guilty is a text of the line, in side b unless that has no such text.
	guilty      string
	step        int
	isSuspected bool
}

var faults = []fault{
	{name: "a long expression", from: "ball.vx * dt;", to: "Math.fround(ball.vx * dt);", guilty: "fround", step: 20},
	{name: "an operator", from: "ball.vx += push", to: "ball.vx -= push", guilty: "-= push", step: 20},
	{name: "an extra draw", from: "const push", to: "const sparkle = random();\nconst push", guilty: "sparkle", step: 20},
	{name: "a clock", from: "() - 0.5", to: "() - 0.5 + start() * 1e-9", guilty: "start()", step: 20},
	{name: "an added statement", from: "ball.y = 0;", to: "ball.y = 0;\nball.vx *= 0.5;", guilty: "*= 0.5", step: 30},
	{name: "a removed statement", from: "ball.y = 0;", to: "", guilty: "ball.y = 0;", step: 30},
	{name: "a constant", from: "-9.8", to: "-9.81", guilty: "-9.81", step: 0},
	{name: "a hidden timer", from: "timer = 30", to: "timer = 31", guilty: "= 31", step: 10},
	{
		name: "the order of a loop", from: "world.balls) {", to: "world.balls.toReversed()) {",
		guilty: "toReversed", step: 20, isSuspected: true,
	},
	{
		name: "the order of parameters", from: "drag(speed, factor)", to: "drag(factor, speed)",
		guilty: "drag(factor", step: 1, isSuspected: true,
	},
	{
		name: "a statement that left its block", from: "  ball.vy = -ball.vy * rules.bounce;\n  }",
		to: "}\n  ball.vy = -ball.vy * rules.bounce;", guilty: "rules.bounce", step: 1, isSuspected: true,
	},
}

func (f fault) test(p *project) {
	p.editBoth("world.mjs", "const gravity", "const start = () => performance.now();\nconst gravity")
	p.edit("b/world.mjs", append([]string{f.from, f.to}, reformatting...)...)
	file := "b/world.mjs"
	if !strings.Contains(p.read(file), f.guilty) {
		file = "a/world.mjs"
	}
	got := p.blame(1, "b")
	p.expect(got, file, f.guilty, !f.isSuspected)
	if got.Origin.Step != f.step {
		p.t.Errorf("want the origin at step %d: %s", f.step, got.printed)
	}
}

// At the reset, the edited line gives the same two values in the other order.
func testSwappedValues(p *project) {
	const order = `let firstOrder = 0;
function order(x, y) {
  return x - y;
}
function rank(x, y) {
  const result = order(x, y);
  return result;
}
function random() {`
	p.editBoth("world.mjs", "function random() {", order,
		"balls: [] });", "balls: [] });\n  firstOrder = rank(1, 2) + order(2, 1);",
		"world.tick++;", "world.tick++;\n  world.balls[0].vx += rank(3, 1);")
	p.edit("b/world.mjs", "x - y", "y - x")
	p.expect(p.blame(1, "b"), "b/world.mjs", "y - x", true)
}

// The edited line has the same value. The first difference is in the function that it no longer calls.
func testRemovedCall(p *project) {
	const chance = `function chance(outOf) {
  const scaled = outOf * 1;
  return random() * scaled < 100;
}
function random() {`
	p.editBoth("world.mjs", "function random() {", chance,
		"world.tick++;", "world.tick++;\n  const sure = 100;\n  if (!chance(sure)) return;\n  chance(24);")
	p.edit("b/world.mjs", "!chance(sure)", "sure < 100 && !chance(sure)")
	p.expect(p.blame(1, "b"), "b/world.mjs", "sure < 100", false)
}

func testLargeTable(p *project) {
	var table strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&table, "  kind%d: {\n    moves: [1, -2, 3, 4, 5, 6],\n    bounce: 0.75,\n  },\n", i)
	}
	p.editBoth("world.mjs", "const gravity", "const kinds = {\n"+table.String()+"};\nconst gravity",
		"rules.bounce;", "kinds.kind0.bounce;")
	p.edit("b/world.mjs", "0.75,\n  },\n  kind1:", "0.5125,\n  },\n  kind1:")
	p.expect(p.blame(1, "b"), "b/world.mjs", "0.5125", false)
}

func testValuesAndStack(p *project) {
	p.edit("b/world.mjs", "random() - 0.5", "Math.fround(random() / 3)")
	p.edit("a/world.mjs", "random() - 0.5", "random() / 3")
	got := p.blame(1, "b")
	p.expect(got, "b/world.mjs", "fround", true)
	var a, b float64
	_, err := fmt.Sscan(got.Origin.A+" "+got.Origin.B, &a, &b)
	check(p.t, err)
	stack := []frame{{"b/world.mjs", "gust", 38}, {"b/world.mjs", "step", 46}, {"b/main.mjs", "step", 8}}
	if a == b || float64(float32(a)) != b || got.Origin.Function != "gust" || !slices.Equal(got.Origin.Stack[:3], stack) {
		p.t.Errorf("%s", got.printed)
	}
}

func testSoundPair(p *project) {
	p.edit("b/world.mjs", reformatting...)
	if got := p.blame(0, "b"); got.Origin != nil {
		p.t.Errorf("%s", got.printed)
	}
}

// Treating the edited line makes the sides agree, but only because all that differs goes through it.
func testInnocentEdit(p *project) {
	p.write("a/wind.json", "1")
	p.write("b/wind.json", "2")
	p.editBoth("world.mjs",
		"const gravity", "import { readFileSync } from 'node:fs';\nconst gravity",
		"const rules", "const wind = Number(readFileSync(new URL('wind.json', import.meta.url)));\nconst rules",
		"random() - 0.5", "random() * wind")
	p.edit("b/world.mjs", "random() * wind", "wind * random()")
	p.expect(p.blame(1, "b"), "b/world.mjs", "wind.json", true)
}

// No value shows that a call gets other objects. Edits that do no harm come before it, and nearer to its effect.
func testRefactoring(p *project) {
	p.editBoth("world.mjs", "ball.vx += push;", "blow(ball, world.balls[0], push);",
		"function gust", "const name = 'old';\nfunction blow(one, other, push) {\n"+
			"const half = push / 2;\none.vx += half + other.x;\n}\nfunction gust")
	p.edit("b/world.mjs", "'old'", "'new'", "push / 2", "0.5 * push", "took", "elapsed",
		"blow(ball, world.balls[0]", "profile.blown = true; blow(world.balls[0], ball")
	p.expect(p.blame(1, "b"), "b/world.mjs", "blow(world", false)
}

func testSession(p *project) {
	p.command = "node %s/session.mjs"
	p.edit("b/world.mjs", "timer = 30", "timer = 31")
	got := p.blame(1, "b")
	p.expect(got, "b/world.mjs", "= 31", true)
	if got.Origin.Step != 10 || got.Step != 39 {
		p.t.Errorf("%s", got.printed)
	}
}

func testUnseededDraw(p *project) {
	p.edit("a/world.mjs", "random() - 0.5", "Math.random() - 0.5")
	p.expect(p.blame(1), "a/world.mjs", "Math.random", true)
}

const coin = "if (Math.random() < 0.02) world.balls[1].x++;\n  world.tick++;"

func testRareCoin(p *project) {
	p.steps = 2000
	p.edit("a/world.mjs", "world.tick++;", coin)
	p.expect(p.blame(1), "a/world.mjs", "Math.random", true)
}

func testAddedCoin(p *project) {
	p.steps = 2000
	p.edit("b/world.mjs", "world.tick++;", "profile.stepAt = Date.now();\n"+coin)
	p.expect(p.blame(1, "b"), "b/world.mjs", "Math.random", true)
}

// testFairCoin has a side that often repeats itself by luck, and as often agrees when a harmless statement is skipped.
func testFairCoin(p *project) {
	const harmless = "profile.first = 1;\nprofile.second = 2;\nprofile.third = 3;\n"
	p.edit("b/world.mjs", "world.tick++;", harmless+"if (world.tick > 9 && Math.random() < 0.5) world.balls[1].x++;\nworld.tick++;")
	for range 3 {
		if got := p.blame(1, "b"); got.Origin != nil && got.Origin.Confirmed {
			p.expect(got, "b/world.mjs", "Math.random", true)
		}
	}
}

func testTypeScript(p *project) {
	compiler := simtest.Root(p.t, "sim", "node", "node_modules", "typescript", "bin", "tsc")
	if _, err := os.Stat(compiler); err != nil {
		simtest.Missing(p.t, "the packages of sim/node")
	}
	p.edit("b/world.mjs", rounding...)
	for side, maps := range map[string]string{"a": "--inlineSourceMap", "b": "--sourceMap"} {
		types := "interface Ball {\n  x: number;\n}\n\n\nenum Unused { One }\n"
		p.write(side+"/src/world.mts", types+strings.ReplaceAll(p.read(side+"/world.mjs"), "(dt) {", "(dt: number) {"))
		p.run(0, "node", compiler, "--noCheck", "--target", "es2022", maps, "--outDir", side, side+"/src/world.mts")
	}
	got := p.blame(1, "b")
	p.expect(got, "b/src/world.mts", "fround", true)
	if caller := got.Origin.Stack[1]; caller != (frame{"b/src/world.mts", "step", 55}) {
		p.t.Errorf("the caller is %v", caller)
	}

	// An edit of the output makes its map wrong.
	p.edit("b/world.mjs", "function random() {", "\n\nfunction random() {")
	p.expect(p.blame(1, "b"), "b/world.mjs", "fround", true)
}

// The engine is an installed package, from which the game imports names.
func testCommonJS(p *project) {
	p.edit("b/world.mjs", rounding...)
	p.editBoth("main.mjs", "./world.mjs", "engine")
	for _, side := range []string{"a", "b"} {
		source := strings.ReplaceAll(p.read(side+"/world.mjs"), "export ", "")
		p.write(side+"/node_modules/engine/index.js", source+"module.exports = { reset, step, world };\nreturn;")
	}
	p.expect(p.blame(1, "b"), "b/node_modules/engine/index.js", "fround", true)
}

func testRequiredModule(p *project) {
	if string(p.run(0, "node", "--print", "String(process.features.require_module)"))[:4] != "true" {
		p.t.Skip("this Node cannot require an ES module")
	}
	p.command = "node %s/main.cjs"
	p.edit("b/world.mjs", rounding...)
	p.editBoth("main.mjs", "await serve", "serve")
	p.write("a/main.cjs", `require("./main.mjs");`)
	p.write("b/main.cjs", `require("./main.mjs");`)
	p.expect(p.blame(1, "b"), "b/world.mjs", "fround", true)
}

// The user's own options register a loader, without which the game is not JavaScript.
func testLoader(p *project) {
	p.write("hooks.mjs", `export async function load(url, context, next) {
		const loaded = await next(url, context);
		return url.endsWith("world.mjs") ? { ...loaded, source: String(loaded.source).replaceAll(": number", "") } : loaded;
	}`)
	p.write("the loader.mjs", `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`)
	p.env = []string{`NODE_OPTIONS=--import "./the loader.mjs"`}
	p.editBoth("world.mjs", "step(dt)", "step(dt: number)")
	p.edit("b/world.mjs", rounding...)
	p.expect(p.blame(1, "b"), "b/world.mjs", "fround", true)
}

// The wrapper, the worker and the child each fail if they are traced.
func testWrapper(p *project) {
	p.write("node_modules/tool/run.cjs", `
		const column = () => new Error().stack.match(/:(\d+)\)?\n/)[1];
		if (column() !== "24") throw new Error("the wrapper was rewritten");
		require("node:child_process").spawn(process.execPath, [process.argv[2]], { stdio: "inherit" })
			.on("exit", process.exit);`)
	p.command = "node node_modules/tool/run.cjs %s/main.mjs"
	p.editBoth("main.mjs", "  reset,", `  async reset() {
		const { execFileSync } = await import("node:child_process");
		execFileSync(process.execPath, ["--eval", "process.exitCode = Number('$rdValue' in globalThis)"]);
		const { Worker } = await import("node:worker_threads");
		const work = (x, y) => { const sum = x + y; process.exit(sum); };
		const worker = new Worker("(" + work + ")(1, 2)", { eval: true });
		if ((await new Promise((done) => worker.on("exit", done))) !== 3) throw new Error("the worker failed");
		reset();
	},`)
	p.edit("b/world.mjs", rounding...)
	p.expect(p.blame(1, "b"), "b/world.mjs", "fround", true)
}

func testNoTracer(p *project) {
	p.write("clean.cjs", `const env = { ...process.env, NODE_OPTIONS: "" };
		require("node:child_process").spawnSync(process.execPath, [process.argv[2]], { stdio: "inherit", env });`)
	p.command = "node clean.cjs %s/main.mjs"
	p.edit("b/world.mjs", rounding...)
	p.expectNote(p.blame(1, "b"), "must pass NODE_OPTIONS on")
}

func testNoParser(p *project) {
	p.write("node_modules/hide.cjs", `process.binding = () => ({});`)
	p.command = "node --require ./node_modules/hide.cjs %s/main.mjs"
	p.edit("b/world.mjs", rounding...)
	p.expectNote(p.blame(1, "b"), "npm install --save-dev acorn")

	const installed = "node_modules/acorn/index.js"
	p.write(installed, "")
	p.run(0, "node", "--eval", `const acorn = process.binding("natives")["internal/deps/acorn/acorn/dist/acorn"];
		require("node:fs").writeFileSync(process.argv[1], acorn ?? "");`, installed)
	if p.read(installed) == "" {
		p.t.Skip("this Node has no acorn to stand for the project's")
	}
	p.expect(p.blame(1, "b"), "b/world.mjs", "fround", true)
}

// A player's build draws once more. Their recording is compared with another player's, and with the target.
func testTracePoints(p *project) {
	p.editBoth("world.mjs", "const gravity", "import { traceInt } from 'replayd';\nconst gravity",
		"return world.seed /", "return traceInt('rng', world.seed) /")
	p.editBoth("session.mjs", "for (;;)", "while (session.replaying || session.currentStep < 25)",
		"value);\n})", "value);\n}, { path: process.argv[2] })", "step();\n}", "step();\n}\nsession.desync();")
	p.edit("b/world.mjs", "function gust() {", "function sparkle() { random(); } function gust() { sparkle();")
	p.run(0, "node", "a/session.mjs", "a.replay.jsonl")
	p.run(0, "node", "b/session.mjs", "b.replay.jsonl")
	for _, sides := range [][]string{
		{"a.replay.jsonl", "b.replay.jsonl"},
		{"b.replay.jsonl", "--target", "node a/session.mjs", "--timeout", "2m"},
	} {
		got := p.answer(1, sides...)
		p.expect(got, "b/world.mjs", "function sparkle", false)
	}
}

func testWebAssembly(p *project) {
	// The module exports f, which takes a 64-bit float and gives one.
	const start = "\x00asm\x01\x00\x00\x00" + "\x01\x06\x01\x60\x01\x7c\x01\x7c" +
		"\x03\x02\x01\x00" + "\x07\x05\x01\x01f\x00\x00"
	p.write("a/negate.wasm", start+"\x0a\x07\x01\x05\x00\x20\x00\x9a\x0b")
	p.write("b/negate.wasm", start+"\x0a\x09\x01\x07\x00\x20\x00\x9a\xb6\xbb\x0b") // This one rounds to 32 bits.
	p.editBoth("world.mjs",
		"const gravity", `import { readFileSync } from "node:fs";
		const { instance } = await WebAssembly.instantiate(readFileSync(new URL("negate.wasm", import.meta.url)));
		const gravity`,
		"ball.vy = -ball.vy *", "const up = instance.exports.f(ball.vy);\nball.vy = up *")
	p.expect(p.blame(1, "b"), "b/world.mjs", "exports.f", true)
}

// busyStep has four events in each turn of a loop, before the fault.
func busyStep(p *project, turns int) {
	loop := fmt.Sprintf("let sum = 0;\nfor (let i = 0; i < %d; i++) sum = sum + i;\nconst push", turns/4)
	p.steps = 20
	p.editBoth("world.mjs", "const push", loop)
	p.edit("b/world.mjs", "+= push", "+= push + (ball.x > 2) * 1e-9")
}

func testLongStep(p *project) {
	if programs.UnderRace() {
		p.t.Skip("too slow")
	}
	busyStep(p, 2_500_000)
	p.expect(p.blame(1, "b"), "b/world.mjs", "1e-9", true)
}

func testTooLongStep(p *project) {
	busyStep(p, 4000)
	p.env = []string{"REPLAYD_MAX_TRACE_EVENTS=10000"}
	p.expectNote(p.blame(1, "b"), "REPLAYD_MAX_TRACE_EVENTS")
}
