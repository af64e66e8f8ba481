package csource

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/replayd/replayd/internal/dev/simtest"
)

const game = `#define SPEED 3
#define FAST (SPEED * 2)
static const int table[] = {
    1, 2,
    3, 4,
};
long slowest;
__attribute__((noinline)) static int scale(int x) {
    return x * table[1];
}
void step(World *w) {
    long began = clock();
    int gain = scale(FAST);
    if (gain > 2)
        w->score += gain;
    puts("/* no comment */");
    long took = clock() - began;
    if (took > slowest) slowest = took;
}
`

func describe(changes []Change) (all []string) {
	for _, c := range changes {
		all = append(all, fmt.Sprintf("%d old:%v new:%v moved:%v", c.Line, c.Old != nil, c.New != nil, c.IsMoved))
	}
	return all
}

func TestChangesNameTheirLine(t *testing.T) {
	const call = "    puts(\"/* no comment */\");\n"
	for _, test := range []struct{ old, edited, want string }{
		{"3, 4,", "3, 5,", "5 old:true new:true moved:false"},
		{"SPEED 3", "SPEED \\\n 4", "2 old:true new:true moved:false"},
		{"no comment", "a text", "16 old:true new:true moved:false"},
		{call, "", "16 old:true new:false moved:false"},
		{call, call + "    w->x++;\n", "17 old:false new:true moved:false"},
		{"        w->score += gain;", "    {\n        w->score += gain; // Why.\n    }", ""},
	} {
		got := describe(Compare(Parse("a", game), Parse("b", strings.Replace(game, test.old, test.edited, 1))))
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%q: got %q, want %q", test.edited, got, test.want)
		}
	}
	moved := strings.Replace(strings.Replace(game, call, "", 1), "    long began", call+"    long began", 1)
	if got := describe(Compare(Parse("a", game), Parse("b", moved))); !slices.Equal(got, []string{"12 old:true new:true moved:true"}) {
		t.Errorf("a move gives %q", got)
	}
}

func TestAChangeKnowsWhetherItUsesOtherNames(t *testing.T) {
	for edited, want := range map[string]bool{
		"long began = 0 + clock();":                  true,
		"long now = clock(); long began = now;":      true,
		"long began = ticks();":                      false,
		"long began = clock() + slowest;":            false,
		"long began = clock() + w->score * 0;":       false,
		"unsigned long began = 1 * (clock() + (0));": true,
	} {
		changes := Compare(Parse("a", game), Parse("b", strings.Replace(game, "long began = clock();", edited, 1)))
		if got := changes[0].Block.KeepsOuterNames; got != want {
			t.Errorf("%s keeps the names: %v", edited, got)
		}
	}
}

func TestFormattingIsNoChange(t *testing.T) {
	_, code, _ := strings.Cut(game, "static")
	simtest.Property(t, func(t *rapid.T) {
		var text strings.Builder
		for _, token := range tokenize(code) {
			text.WriteString(token.text + rapid.SampledFrom([]string{" ", "\r\n", "\t", " /* ; } */ ", " // \"\n"}).Draw(t, "gap"))
		}
		if changes := Compare(Parse("a", code), Parse("b", text.String())); len(changes) > 0 {
			t.Fatalf("%q in\n%s", describe(changes), &text)
		}
	})
}

func TestNamesAreFollowed(t *testing.T) {
	file := Parse("a", game)
	program := NewProgram([]*File{file})
	writesScore := func(s *Statement) bool { return s.Writes([]string{"score"}) }
	for line, want := range map[int]bool{9: true, 12: false, 13: true, 14: true, 16: false, 17: false, 18: false} {
		if got := program.Reaches(file.At(line)[0], writesScore); got != want {
			t.Errorf("line %d reaches the score: %v", line, got)
		}
	}
	for line, want := range map[int]int{1: 13, 4: 9} {
		if users := program.Users(file.At(line)[0], line); len(users) != 1 || users[0].First != want {
			t.Errorf("line %d has %d users, want the one on line %d", line, len(users), want)
		}
	}
	if file.At(12)[0].OutsideSource() != "clock" || file.At(13)[0].OutsideSource() != "" {
		t.Error("only line 12 reads a clock")
	}
}

func TestALibrarysCallChangesWhatItWorksOn(t *testing.T) {
	const program = `std::mt19937 engine(7);
void Log::write(int x) { lines++; }
void step(World *w) {
    %s
    w->score = rand() + spread(engine) + w->queue.front() + w->grid[0] + w->log.size;
}`
	for statement, want := range map[string]bool{
		"rand();":                                      true,
		"int sparkle = rand() % 4;":                    true,
		"int sparkle = wide(engine);":                  true,
		"w->queue.push_back(count());":                 true,
		"std::sort(w->queue.begin(), w->queue.end());": true,
		"memset(w->grid, 0, 4);":                       true,
		"int waiting = w->queue.size();":               false,
		"printf(\"%d\", w->grid[0]);":                  false,
		"memcpy(shown, w->grid, 4);":                   false,
		"w->sparks.push_back(w->queue.back());":        false,
		"w->log.write(1);":                             false,
	} {
		file := Parse("a", fmt.Sprintf(program, statement))
		writesScore := func(s *Statement) bool { return s.Writes([]string{"score"}) }
		if got := NewProgram([]*File{file}).Reaches(file.At(4)[0], writesScore); got != want {
			t.Errorf("%s reaches the score: %v", statement, got)
		}
	}
}

func TestAnyTextKeepsItsOrder(t *testing.T) {
	words := strings.Split("{ } ( ) [ ] ; # define enum if else x y = ++ & * , . : \" ' /* // \\ \n return sort mt19937 ->", " ")
	simtest.Property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " ")
		file := Parse("a", text)
		program := NewProgram([]*File{file})
		for _, s := range file.Statements {
			program.Users(s, s.First)
			s.Before()
			isOther := func(other *Statement) bool { return other.File != file }
			if s.First > s.Last || !slices.Contains(file.At(s.First), s) || program.Reaches(s, isOther) {
				t.Fatalf("%q is on lines %d to %d", s.Text, s.First, s.Last)
			}
		}
	})
}
