package blame_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// buildEdited builds a copy of testdata/points in a folder of its own. Edits are pairs of an old text and a new one.
func buildEdited(t *testing.T, edits ...string) string {
	t.Helper()
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.go": strings.NewReplacer(edits...).Replace(read("testdata/points/main.go")),
		"go.mod":  "module points\n\ngo 1.26\n",
		"go.work": fmt.Sprintf("%s\n\nuse .\nuse %q\n", goLine(read(simtest.Root(t, "go.mod"))), simtest.Root(t)),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return fmt.Sprintf("'%s'", programs.Build(t, dir, "game"))
}

func goLine(module string) string {
	lines := strings.Split(module, "\n")
	return lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "go ") })]
}

func TestTheEditBehindATracePointIsNamed(t *testing.T) {
	p := newPointsGame(t, "points")
	recording, sound := p.record(t, "none"), buildEdited(t)
	const drag, wait = `g.x -= trace.Float("drag", drag) // rounding`, `g.doorTimer = trace.Int("wait", wait) // timer`
	reformatted := []string{"func (g *game) attack() {", "// A comment.\n\nfunc (g *game)   attack() { // Another."}

	for _, c := range []struct {
		name      string
		edits     []string
		fault     string
		confirmed bool
		want      []string
	}{
		{"above the point", []string{"wait := int64(30)", "wait := int64(31)", "g.draw() % 8", "g.draw() & 7"}, "none", false,
			[]string{"wait := int64(31)", wait, "g.score += g.draw() & 7"}},
		{"in another function", []string{"%100) / 300 //", "%100) / 301 //"}, "none", false,
			[]string{drag, "g.x += float64(g.draw()%100) / 301 // missing-draw"}},
		{"at the point", []string{`"wait", wait)`, `"wait", wait+1)`, "g.draw() % 8", "g.draw() & 7"}, "none", true,
			[]string{`g.doorTimer = trace.Int("wait", wait+1) // timer`}},
		{"only comments", nil, "rounding", true, []string{drag}},
	} {
		t.Run(c.name, func(t *testing.T) {
			faulty := buildEdited(t, slices.Concat(c.edits, reformatted)...)
			origin := p.blame(t, 1, recording, "--target", sound, "--against", faulty+" -fault="+c.fault).Origin
			got := suspectedLines(t, origin)
			if !slices.Equal(got[:min(len(got), len(c.want))], c.want) || origin.Confirmed != c.confirmed || origin.Stack[0] != origin.Frame {
				t.Errorf("got %+v", *origin)
			}
		})
	}
}

func TestAnEditInAFunctionThatCallsItselfIsListedOnce(t *testing.T) {
	withDamage := func(damage int) string {
		return buildEdited(t, "func (g *game) attack() {", fmt.Sprintf(`
func (g *game) hit(depth int) {
	damage := int64(%d)
	if depth > 0 {
		g.hit(depth - 1)
		return
	}
	g.score += trace.Int("damage", damage)
}

func (g *game) attack() {
	g.hit(2)`, damage))
	}
	p := newPointsGame(t, "points")
	origin := p.blame(t, 1, p.record(t, "none"), "--target", withDamage(0), "--against", withDamage(1)).Origin
	want := []string{"damage := int64(1)", `g.score += trace.Int("damage", damage)`}
	if got := suspectedLines(t, origin); !slices.Equal(got[:min(len(got), len(want))], want) {
		t.Errorf("got %q", got)
	}
}

func suspectedLines(t *testing.T, origin *blame.Origin) []string {
	t.Helper()
	if origin == nil {
		t.Fatal("there is no line")
	}
	lines := []string{origin.Source}
	for _, suspect := range origin.Others {
		lines = append(lines, suspect.Source)
	}
	return lines
}
