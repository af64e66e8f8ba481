package native

import (
	"slices"
	"strings"
	"testing"
)

// In these, something harmless stands nearer to the divergence than the guilty line does.

func (w *workshop) testHiddenDraw(t *testing.T) {
	drawing := []string{
		"long slowest;", "__attribute__((noinline)) int pick(void) {\n    return rand() % 1000;\n}",
		"    w->heat += 0.1;", "    if (w->step % 50 == 0) w->score += pick();\n    w->heat += 0.1;",
	}
	faulty := w.build(t, recipe{edits: slices.Concat(drawing, []string{
		"    return rand() % 1000;", "    int drawn = rand();\n    return drawn % 1000;",
		"= GATE_STEPS;", "= GATE_STEPS;\n        rand(); /*!*/",
	})})
	w.compare(t, w.build(t, recipe{edits: drawing}), faulty).expect(t, faulty, "run_gate", 60)
}

// testRewrites has harmless edits that run nearer to the divergence than the guilty one does.
func (w *workshop) testRewrites(t *testing.T) {
	const bonus = "\n__attribute__((noinline)) static void bounce("
	// What step 60 sets is used in step 65 and in step 45, by a function that both builds have.
	common := []string{
		bonus, `
int prize = 3;
__attribute__((noinline)) void pay(World *w) {
    int gain = prize;
    gain = gain < 90 ? gain : 90;
    if (gain > 3) w->score += gain;
}
__attribute__((noinline)) void count(World *w) {
    prize += w->step / 1000;
}` + bonus,
		"    run_gate(w);\n", "    run_gate(w);\n    if (w->step == 65) count(w);\n    if (w->step % 20 == 5) pay(w);\n",
	}
	sound := w.build(t, recipe{edits: common})
	for name, rewrite := range map[string][]string{
		"an edit that compiles to the same instructions": {"prize += w->step / 1000;", "prize = prize + w->step / 1000;"},
		"an edit that has done no harm before":           {"gain = gain < 90 ? gain : 90;", "if (gain > 80) gain = 80;"},
	} {
		t.Run(name, func(t *testing.T) {
			fault := []string{"= GATE_STEPS;", "= GATE_STEPS;\n        prize = 5; /*!*/"}
			faulty := w.build(t, recipe{edits: slices.Concat(common, fault, rewrite)})
			w.compare(t, sound, faulty).expect(t, faulty, "run_gate", 60)
		})
	}
}

// testUnmatchedSites has harmless edits whose sites have no partner. They run for the first time just before the fault.
func (w *workshop) testUnmatchedSites(t *testing.T) {
	const line = "    if (w->score == -2)\n        w->score += clock();\n"
	common := []string{
		"long slowest;", "__attribute__((always_inline)) static inline void guard(World *w, int32_t least) {\n" +
			"    if (w->score < least)\n        w->score += clock();\n}",
		"    body->x = 0;\n", line + "    guard(w, -4);\n    if (divide(body->x, 1) < 0) return;\n    body->x = 0;\n",
		"    run_gate(w);\n", line + "    run_gate(w);\n",
	}
	fault := []string{"    w->score += draw(w, 100);", "    if (draw(w, 2) > 5) w->heat++; /*!*/\n    w->score += draw(w, 100);"}
	sound := w.build(t, recipe{edits: common})
	for name, edit := range map[string][]string{
		"an edit of a line that another function has too": {"*body) {\n    if (w->score == -2)", "*body) {\n    if (-2 == w->score)"},
		"an edit of a line with an inlined call":          {"guard(w, -4);", "guard(w, -2 * 2);"},
	} {
		t.Run(name, func(t *testing.T) {
			faulty := w.build(t, recipe{edits: slices.Concat(common, edit, fault)})
			got := w.compare(t, sound, faulty)
			if got.expect(t, faulty, "bounce", firstBounce); !strings.Contains(got.Origin.Why, "After it") || len(got.Details) > 1 {
				t.Errorf("the harmless edit was taken for a difference:\n%s", got.text)
			}
		})
	}
}

func (w *workshop) testGarbage(t *testing.T) {
	// JUNK stands for memory that has something else in each build. It is first read in the divergent step.
	common := []string{
		"long slowest;", "volatile int junk = JUNK;",
		"    w->step++;\n", "    if (++w->step == 41 && junk > 5) w->score++;\n" +
			"    for (volatile int i = 0; i < 20; i++) continue;\n",
	}
	sound := w.build(t, recipe{edits: common, options: []string{"-DJUNK=1"}})
	faulty := w.build(t, recipe{options: []string{"-DJUNK=2"}, edits: slices.Concat(common, []string{
		"    w->score += draw(w, 100);", "    draw(w, 2); /*!*/\n    w->score += draw(w, 100);",
	})})
	got := w.compare(t, sound, faulty)
	got.expect(t, faulty, "bounce", firstBounce)
	if !got.hasNote("differsBeforeEdits") || !strings.Contains(got.Origin.Why, "After it") {
		t.Errorf("the garbage is not told from the edit's effect:\n%s", got.text)
	}
}
