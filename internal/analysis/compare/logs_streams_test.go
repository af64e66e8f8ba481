package compare

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/replay/format/checksumlog"
)

const never = 1 << 30

// sumOf is a checksum that differs from a step on.
func sumOf(step, row, partsAt int) string {
	seed := uint64(step)<<8 | uint64(row)
	if step >= partsAt {
		seed = ^seed
	}
	return fmt.Sprintf("%08x", uint32(rand.NewPCG(seed, 1).Uint64())|0xa0000000)
}

// logOf prints a text for the steps 0 to 59. In it, STEP is the step, SUM a checksum that differs from partsAt on,
// OK0 the same on a sound peer, OK1 and OK2 others that never differ, VALUE a number that differs from
// partsAt on, and NOISE one that differs between peers.
func logOf(each string, partsAt int) (text string) {
	for step := range 60 {
		value := step + min(max(step-partsAt+1, 0), 1)
		text += strings.NewReplacer(
			"STEP", fmt.Sprint(step), "HEXNUMBER", fmt.Sprintf("%#x", step), "TIME", fmt.Sprintf("%.2f", float64(step)/20),
			"SUM", sumOf(step, 0, partsAt), "OK0", sumOf(step, 0, never),
			"OK1", sumOf(step, 1, never), "OK2", sumOf(step, 2, never),
			"BASE64", base64.StdEncoding.EncodeToString([]byte(sumOf(step, 0, partsAt)+"\xfb\xff")),
			"VALUE", fmt.Sprint(value), "NOISE", fmt.Sprint((step*7+partsAt%97)%50),
		).Replace(each) + "\n"
	}
	return text
}

func TestShapesOfLogs(t *testing.T) {
	for _, c := range []struct {
		header, each string
		// stream is the one that is named, and field the path of the first field.
		stream, field string
		step          int
	}{
		{header: "tick,system,hash\n", each: "STEP,physics,SUM\nSTEP,ai,OK1\nSTEP,rng,OK2", stream: "physics hash"},
		{each: `{"tick":STEP,"player":1,"hash":"OK1"}` + "\n" + `{"tick":STEP,"player":2,"hash":"SUM"}`, stream: "player 2 hash"},
		{each: "saving frame STEP\nComponent Velocity has checksum SUM\nComponent Pose has checksum OK1\nFrame has checksum SUM", stream: "Velocity checksum"},
		{each: "1STEP Tick:STEP Hash:OK1\n  at Rand.Next ()\n2STEP Tick:STEP Hash:SUM\n  at Wander.Pick ()\n3STEP Tick:STEP Hash:OK2", stream: "Hash"},
		{each: "frame=STEP unit=3 hp=9 crc=OK1\nframe=STEP unit=7 hp=VALUE crc=SUM", stream: "unit 7 crc", field: `["unit 7"].hp`},
		{each: "TRACE checksum.rs:86 12:00:NOISE.5 [worker-NOISE] cycle STEP crc SUM ping=NOISE fps=NOISE", stream: "crc"},
		{each: "=== Saved frame info STEP (size: 4216  checksum: SUM).\ninput q0 | adding input frame number NOISE", stream: "checksum"},
		{each: "frame HEXNUMBER: hash value SUM", stream: "hash"},
		{each: "game time TIME crc(2)=SUM", stream: "crc", step: 1850},
		{each: "STEP -> SUM", stream: "column 2"},
		{each: "[12:00:00] Runde STEP: Prüfsumme SUM", stream: "Prüfsumme"},
		{each: "tick STEP hash BASE64", stream: "hash"},
		{each: "Turn STEP step 1 hash OK1\nTurn STEP step 2 hash SUM", stream: "hash"},
		{each: "hash SUM\n--- end of tick STEP ---", stream: "hash"},
		{each: "- checksum: SUM\n  ping: NOISE\n  tick: STEP", stream: "checksum"},
		{each: "tick STEP hash SUM framebuffer_crc=NOISEa1b2c3", stream: "hash"},
		{each: "tick=STEP x=1.5 gold=VALUE fps=NOISE", stream: "gold", field: "gold"},
		{header: "tick,unit,x\n", each: "STEP,3,STEP.5\nSTEP,7,VALUE.5", stream: "x", field: `["unit 7"].x`},
		{each: "STEP: 0 digger at STEP,4\nSTEP: 1 slinger at VALUE,9\nSTEP: 2 pikeman at 5,5", stream: "at", field: `["1 slinger"].at[0]`},
	} {
		good := c.header + logOf(c.each, never)
		v := bisect(t, logSides(t, good, c.header+logOf(c.each, 37)), Options{})
		if want := max(c.step, 37); orNone(v.Step) != want || v.Lines == nil || v.Lines.Stream != c.stream {
			t.Errorf("%q: %s in %+v, want step %d in %q: %q", c.each, v.Headline, v.Lines, want, c.stream, v.Notes)
			continue
		}
		if a, b := v.Lines.A, v.Lines.B; a.Text[a.Line-a.First] == b.Text[b.Line-b.First] {
			t.Errorf("%q: both lines are %q", c.each, a.Text[a.Line-a.First])
		}
		if got := describeFields(v); !strings.HasPrefix(got, c.field) || (got == "") != (c.field == "") {
			t.Errorf("%q has the fields %q, want %q", c.each, got, c.field)
		}
		if v := bisect(t, logSides(t, good, c.header+logOf(c.each, never+1)), Options{}); v.Outcome != Same {
			t.Errorf("%q, sound: %s: %q", c.each, v.Headline, v.Notes)
		}
	}
}

func TestASequenceGivesItsPlaceAndItsStack(t *testing.T) {
	const each = "Tick:STEP Hash:OK1\n  at A ()\nTick:STEP Hash:SUM\n  at B ()\n  at C ()\n  at D ()\n  at E ()\nTick:STEP Hash:OK2"
	lines := bisect(t, logSides(t, logOf(each, never), logOf(each, 37)), Options{}).Lines
	if got := strings.Join(lines.B.Text, "|"); lines.Position != 2 || lines.B.Line != 37*8+3 || !strings.Contains(got, "at E ()") {
		t.Errorf("got %+v with %+v", lines, lines.B)
	}
}

func TestWhatEarnsAVerdict(t *testing.T) {
	const plain, two = "frame=STEP crc=SUM", "tick STEP unit 3 hash OK1\ntick STEP unit 7 hash OK2"
	good, units := logOf(plain, never), logOf(two, never)
	edit := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	sum := func(step int) string { return sumOf(step, 0, never) }
	from := func(text, line string) int { return strings.Index(text, line) }
	passing := logOf(plain, 20)[:from(good, "frame=30 ")] + good[from(good, "frame=30 "):]
	spawned := units[:from(units, "tick 37 ")] + logOf(two+"\ntick STEP unit 9 hash SUM", never)[from(logOf(two+"\ntick STEP unit 9 hash SUM", never), "tick 37 "):]
	quick := func(full, positions int) (text string) {
		for step := range 60 {
			if step%20 == 19 {
				text += fmt.Sprintf("turn %d\nhash %s\n", step, sumOf(step, 0, full))
			} else {
				text += fmt.Sprintf("turn %d\nhash-quick %s\n", step, sumOf(step, 1, positions))
			}
		}
		return text
	}
	everyTenth := func(partsAt int) (text string) {
		for step := range 60 {
			text += fmt.Sprintf("tick %d crc %s\n", step, sumOf(step/10*10, 0, partsAt))
		}
		return text
	}
	// redone logs every seventh step twice, first with what the peer predicted.
	redone := func(each string, peer, partsAt int) (text string) {
		lines := strings.Count(each, "\n") + 1
		guessed := strings.SplitAfter(logOf(each, 0), "\n")
		for i, line := range strings.SplitAfter(logOf(each, partsAt), "\n") {
			if i%lines == 0 && i/lines%7 == 2+peer {
				text += strings.Join(guessed[i:i+lines], "")
			}
			text += line
		}
		return text
	}
	const systems, values = "frame=STEP sys=ai hash=OK1\nframe=STEP sys=phys hash=SUM", "frame=STEP x=VALUE"
	const withInput = "tick STEP ai=OK1\ntick STEP input=SUM"
	wide := "tick STEP " + strings.Repeat("hp=100 ", 700) + "gold=VALUE"
	events := logOf("tick STEP0 damage 1STEP", never)
	for _, c := range []struct {
		name, a, b      string
		outcome         Outcome
		lastMatch, step int
		note            string
	}{
		{"one step of rows run again", redone(systems, 0, never), redone(systems, 1, never), Same, 59, -1, ""},
		{"the same, and a desync", redone(systems, 0, never), redone(systems, 1, 41), Diverged, 40, 41, ""},
		{"one step of values run again", redone(values, 0, never), redone(values, 1, 41), Diverged, 40, 41, ""},
		{"a system that is named as netcode is", logOf(withInput, never), logOf(withInput, 0), Unknown, 59, -1, `"input"`},
		{"the end of a very long line", logOf(wide, never), logOf(wide, 37), Unknown, 59, -1, "At step 37"},
		{"an event that one peer lacks", events, edit(events, "tick 370 damage 137\n", ""), Unknown, 590, -1, "At step 370"},
		{"an event that comes late", events, edit(events, "tick 370 ", "tick 371 "), Unknown, 590, -1, "At step 370"},
		{"a save that is loaded after a desync", good + good[from(good, "frame=30 "):], logOf(plain, 50) + good[from(good, "frame=30 "):], Unknown, 59, -1, "run 30 steps again"},
		{"a short first match", good[:from(good, "frame=6 ")] + good, logOf(plain, 3)[:from(good, "frame=6 ")] + good, Unknown, 59, -1, "run 6 steps again"},
		{"a save that is loaded in a sound match", good + good[from(good, "frame=30 "):], good + good[from(good, "frame=30 "):], Same, 59, -1, ""},
		{"a word in place of the last checksum", good, edit(good, sum(59), "None"), Unknown, 58, -1, "from line 60 on"},
		{"signs in place of the last checksum", good, edit(good, sum(59), "#?!"), Unknown, 58, -1, "from line 60 on"},
		{"a row that the last step lacks", units, edit(units, "tick 59 unit 3 hash "+sumOf(59, 1, never)+"\n", ""), Unknown, 58, -1, "At step 59"},
		{"a step made longer", good, edit(passing, "frame=50 ", "frame=500 "), Diverged, 19, 20, ""},
		{"a step made shorter", good, edit(good, "frame=45 ", "frame=4 "), Same, 59, -1, "first in line 46"},
		{"a step made its neighbour", good, edit(good, "frame=45 ", "frame=44 "), Same, 59, -1, "first in line 46"},
		{"a line that runs into another", good, edit(good, sum(50), sum(50)[:5]+"Dec 29 INFO lag"), Unknown, 59, -1, "a:51 and b:51"},
		{"two records in a line", good, edit(good, sum(50)+"\n", sum(50)[:4]), Unknown, 59, -1, "b:51"},
		{"an unreadable last line", good, edit(good, sum(59), "??\xff"), Unknown, 58, -1, "from line 60 on"},
		{"a last line that is cut", good, good[:len(good)-4], Unknown, 58, -1, "from line 60 on"},
		{"a log that is still being written", good, good[:from(good, sum(40))+3], Same, 39, -1, ""},

		{"a value that the checksum misses", logOf("frame=STEP crc=OK1 gold=VALUE", never), logOf("frame=STEP crc=OK1 gold=VALUE", 37), Unknown, 59, -1, `At step 37 "gold" differs (a:38 and b:38)`},
		{"one that a logger could have named", logOf("frame=STEP crc=OK1 level=VALUE", never), logOf("frame=STEP crc=OK1 level=VALUE", 37), Unknown, 59, -1, `"log.state": level`},
		{"the number of the local player", logOf(plain+" slot=1", never), logOf(plain+" slot=2", never), Same, 59, -1, ""},
		{"a checksum that never agrees", logOf(plain+" view_hash=NOISEabcdef", never), logOf(plain+" view_hash=NOISEabcdef", never+1), Unknown, 59, -1, `"log.ignore": view_hash`},
		{"other words, with no checksums", logOf("tick STEP tank x=STEP moves north", never), edit(logOf("tick STEP tank x=STEP moves north", never), "x=37 moves north", "x=37 moves south"), Unknown, 59, -1, "words of a line differ"},

		{"one more unit", units, spawned, Diverged, 36, 37, ""},
		{"a row that is lost", units, edit(units, "tick 37 unit 7 hash "+sumOf(37, 2, never)+"\n", ""), Unknown, 59, -1, "only one of them has the line"},
		{"a log that ends within a step", units, units[:from(units, "tick 50 unit 7")], Same, 50, -1, ""},

		{"a weak checksum that agrees", quick(never, never), quick(25, 45), Diverged, 19, 39, "hash-quick agrees in between"},
		{"a weak checksum that differs first", quick(never, never), quick(25, 30), Diverged, 19, 30, ""},
		{"a checksum that is new at every tenth step", everyTenth(never), everyTenth(37), Diverged, 30, 40, ""},
		{"no checksum yet", good, edit(good, sum(0), "00000000", sum(1), "00000000"), Same, 59, -1, ""},

		{"frames past the confirmed one", good, logOf(plain, 58) + "last confirmed frame is 56\n", Same, 56, -1, ""},
		{"frames that are marked as predicted", good, good[:from(good, "frame=57 ")] + "frame=57 crc=a1234567 (predicted)\n", Same, 56, -1, ""},
		{"a rollback that has not run yet", good, logOf(plain, 58) + "Rollback to frame=57\n", Same, 56, -1, ""},
		{"a step that is logged again", good, edit(good, "frame=30 ", "frame=30 crc=a1234567\nframe=30 "), Same, 59, -1, ""},
		{"two rows of which only the last agrees", logOf("frame=STEP crc=SUM\nframe=STEP crc=OK1", never), logOf("frame=STEP crc=SUM\nframe=STEP crc=OK1", 0), Unknown, -1, -1, `"log.maxRollback": 1`},

		{"a report where one log ends", good, good[:from(good, "frame=40 ")] + "Checksum for frame 40 does not match (1 != 2)\n", Diverged, 39, 40, "b reports a desync in line 41"},
		{"a report that the logs do not bear out", good, good + "Desync detected at frame 40\n", Unknown, 59, -1, "with another peer"},
		{"a checksum at loading", "map checksum 1b2e3aa5\n" + good, "map checksum 9c01d7e2\n" + good, Same, 59, -1, "printed at loading"},
	} {
		t.Run(c.name, func(t *testing.T) {
			sides := logSides(t, c.a, c.b)
			v := bisect(t, sides, Options{})
			// The host adds each file's warnings.
			for _, warning := range sides[1].File().Log.Warnings {
				v.Add(warning)
			}
			expect(t, v, c.outcome, c.lastMatch, c.step, orNone(v.FieldsStep), c.note)
			if swapped := bisect(t, logSides(t, c.b, c.a), Options{}); swapped.Outcome != c.outcome || orNone(swapped.Step) != c.step {
				t.Errorf("the other way round: %s: %q", swapped.Headline, swapped.Notes)
			}
		})
	}
}

func TestAnOptionSettlesAValue(t *testing.T) {
	const each = "frame=STEP crc=OK1 gold=VALUE"
	for want, options := range map[string]checksumlog.Options{
		"Diverged at step 37":       {State: []string{"Gold"}},
		"Same at 60 compared steps": {Ignore: []string{"gold"}},
	} {
		sides := readSides(t, format.Options{Log: options}, logOf(each, never), logOf(each, 37))
		if v := bisect(t, sides, Options{}); v.Headline != want {
			t.Errorf("%+v: %s", options, v.Headline)
		}
	}
}

func TestOneLog(t *testing.T) {
	for text, want := range map[string]string{
		"1.2 Checksum of base: 4090649837\n39.2 Error: crc test failed for crcTick(31664) serverCRC(27) localCRC(11)\n": "Diverged by step 31664",
		`Error: desync from server: {"turn":900,"clientsWithCorrectHash":41}` + "\n":                                    "Diverged by step 900",
		"[f=0006312] Sync error for Bob in frame 0x18a0 (got 02ea2796, correct is c9ad734f)\n":                          "Diverged by step 6304",
		"Checksum for beat 7350 mismatched: 61ff != 2b84\n":                                                             "Diverged by step 7350",
		"joined at frame 10\na\nb\nc\nd\ne\nOut of sync!\nFrame: 120\n":                                                 "Diverged by step 120",
		"Out of sync! Dumping checksums\n  Titles: [613911 - 662122]\n  Dates: [1 - 1]\n":                               "Diverged at a step that is not named",
		`{"tick":899,"hash":5}` + "\n" + `{"event":"desync","tick":900}` + "\n":                                         "Diverged by step 900",
		logOf("frame STEP local_crc=SUM remote_crc=OK0", 37):                                                            "Diverged at step 37",
		logOf("frame STEP checksum: local SUM, remote OK0", never):                                                      "Same at 60 compared steps",
		logOf("[Ann] tick STEP hash OK0\n[Bob] tick STEP hash SUM", 37):                                                 "Diverged at step 37",
		"tick,peer,hash\n" + logOf("STEP,1,OK0\nSTEP,2,SUM\nSTEP,3,OK0", 37):                                            "Diverged at step 37",
		"Bob joined at tick 12\nERROR: desync!\n  frame: 900\n":                                                         "Diverged by step 900",
		logOf("tick STEP team=1 hash=OK0\ntick STEP team=2 hash=SUM", 37):                                               "",
		logOf("tick STEP hash SUM", never) + "tick 60: checksum mismatch count = 0, outOfSync: no\n":                    "",
		logOf("tick STEP player 1 inventory hash OK0\ntick STEP player 2 inventory hash SUM", 10):                       "",
		logOf("tick STEP physics hash OK1 rng hash OK2", never):                                                         "",
		logOf("tick STEP hash SUM mismatch=0", never) + "No desync detected\n":                                          "",
	} {
		sides, err := SidesOfLog(*logSides(t, text)[0].File())
		got := ""
		if sides != nil {
			got = bisect(t, sides, Options{}).Headline
		}
		if got != want || err != nil {
			t.Errorf("%.80q: got %q and %v, want %q", text, got, err, want)
		}
	}
}

// FuzzTexts checks that any two texts get a verdict, and that a text never differs from itself unless it reports a desync.
func FuzzTexts(f *testing.F) {
	for layout := range dumpLayouts {
		f.Add(dumpOf(layout, units()), dumpOf(layout, units()[1:]))
	}
	for _, each := range []string{"frame=STEP unit=3 hp=VALUE crc=SUM", "hash SUM\nend of tick STEP", `{"tick":STEP,"x":[VALUE]}`} {
		f.Add(logOf(each, never)[:600], logOf(each, 7)[:600])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		var sides []Side
		for _, text := range []string{a, b} {
			file, err := format.Options{Dumps: true}.Read("text", strings.NewReader(text))
			if err != nil || file.Log() == nil {
				return
			}
			sides = append(sides, File{Name: "text", Recording: file.Recording, Log: file.Log()}.AsRecorded())
		}
		bisect(t, sides, Options{})
		if peers, _ := SidesOfLog(*sides[0].File()); peers != nil {
			bisect(t, peers, Options{})
		}
		v := bisect(t, []Side{sides[0], sides[0]}, Options{})
		if v.Outcome == Diverged && !strings.Contains(v.Notes[0], "noticed it itself") && sides[0].File().Log.Report == nil {
			t.Fatalf("%q differs from itself: %q", a, v.Notes)
		}
	})
}
