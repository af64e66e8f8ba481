package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/replay/format"
)

func logSides(t *testing.T, texts ...string) []Side {
	t.Helper()
	return readSides(t, format.Options{Dumps: true}, texts...)
}

func readSides(t *testing.T, options format.Options, texts ...string) (sides []Side) {
	t.Helper()
	for i, text := range texts {
		name := string(rune('a' + i))
		file, err := options.Read(name, strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		sides = append(sides, File{Name: name, Recording: file.Recording, Log: file.Log()}.AsRecorded())
	}
	return sides
}

// many repeats a value until a reader has settled on its look.
func many(value string) string { return strings.Repeat(value+" ", 20) }

func crcs(values string) (text string) {
	for step, value := range strings.Fields(values) {
		text += fmt.Sprintf("frame=%d crc=%s\n", step, value)
	}
	return text
}

func ticks(count int) (text string) {
	for step := range count {
		text += fmt.Sprintf("tick=%d crc=%08x\n", step, uint32(step+1)*2654435761)
	}
	return text
}

func recordingOf(values string) string {
	text := `{"replay":1,"target":{"name":"game"},"seed":7,"fixedDeltaTime":0.02}` + "\n" + `{"step":0,"input":1}` + "\n"
	for step, value := range strings.Fields(values) {
		text += fmt.Sprintf(`{"step":%d,"checksum":%q}`+"\n", step, value)
	}
	return text
}

func TestLogVerdicts(t *testing.T) {
	const game, rollback = "a0 a1 a2 a3 a4 a5 a6 a7 a8 a9", "3,a3\n4,a4\n5,a5\n"
	for _, c := range []struct {
		name, a, b      string
		outcome         Outcome
		lastMatch, step int
		note            string
	}{
		{"hex that is all digits on one side", simtest.Hashes(0, "10 20 30"), simtest.Hashes(0, "10 20 3f"), Diverged, 1, 2, `a is read as CSV, with the step from "tick" and checksums from "hash" (hex)`},
		{"a coincidence is no radix", simtest.Hashes(0, "1 2 10"), simtest.Hashes(0, "1 2 a"), Diverged, 1, 2, ""},
		{"decimal against hex", simtest.Hashes(0, "2748 1000000 77777"), simtest.Hashes(0, "0xABC 000f4240 12fd1"), Same, 2, -1, `"hash" (decimal)`},
		{"digits in hex against a recording", recordingOf("10 20 30"), simtest.Hashes(0, "10 20 31"), Diverged, 1, 2, `"hash" (hex)`},
		{"digits in decimal against a recording", recordingOf("a 14 1e"), simtest.Hashes(0, "10 20 30"), Same, 2, -1, `"hash" (decimal)`},
		{"signed against unsigned", simtest.Hashes(0, "5 -1 -2"), simtest.Hashes(0, "5 4294967295 4294967294"), Same, 2, -1, ""},
		{"signed at 64 bits", simtest.Hashes(0, "5 -1 -2"), simtest.Hashes(0, "5 -1 5000000000"), Diverged, 1, 2, ""},
		{"signed at 16 bits", simtest.Hashes(0, "5 -1 -2"), simtest.Hashes(0, "5 65535 65534"), Same, 2, -1, ""},
		{"sign-extended in a recording", recordingOf("5 ffffffffffffffff"), simtest.Hashes(0, "5 -1"), Same, 1, -1, ""},

		{"two kinds in turn", "turn 1\nhash aa\nturn 2\nhash-quick bb\nturn 3\nhash cc\n", "turn 1\nhash aa\nturn 2\nhash ee\nturn 3\nhash cc\n", Same, 3, -1, "only 2 of the 3 steps"},
		{"two kinds", simtest.Table("tick,hash", 0, "aa", "bb"), simtest.Table("tick,hash-quick", 0, "cc", "dd"), Unknown, -1, -1, "not of one kind"},
		{"two widths", simtest.Hashes(0, "aabbccdd11223344 bbbbccdd11223344"), simtest.Hashes(0, "11223344 1122334f"), Unknown, -1, -1, "32 bits"},
		{"nothing agrees", simtest.Hashes(0, "a0 a1"), simtest.Hashes(0, "b0 b1"), Diverged, -1, 0, "None of the 2 steps"},
		{"a column that one side lacks", simtest.Table("tick,hash,rng_hash", 0, "aa,1a", "bb,1b"), simtest.Hashes(0, "aa bb"), Same, 1, -1, ""},
		{"a part that the whole misses", simtest.Table("tick,hash,rng_hash", 0, "aa,1a", "bb,1b"), simtest.Table("tick,RngCrc,crc", 0, "1a,aa", "1c,bb"), Diverged, 0, 1, ""},
		{"only parts against a recording", recordingOf("aa bb"), simtest.Table("tick,ai,rng", 0, "aa,1a", "bb,1b"), Unknown, -1, -1, `"log.checksums"`},

		{"in the unconfirmed tail", simtest.Hashes(0, game), simtest.Hashes(0, "a0 a1 a2 f3 f4 f5") + rollback + "6,f6\n7,f7\n", Unknown, 5, -1, "steps from 5 on are unconfirmed"},
		{"before the unconfirmed tail", simtest.Hashes(0, game), simtest.Hashes(0, "a0 a1 a2 f3 f4 f5") + rollback + "6,f6\n7,f7\n8,f8\n9,f9\n", Diverged, 5, 6, ""},
		{"mended by a rollback", simtest.Hashes(0, game), simtest.Hashes(0, "a0 a1 a2 f3 f4 f5") + rollback, Same, 5, -1, "cover different steps: 0 to 9 against 0 to 5"},
		{"a cut-off last line", simtest.Hashes(0, game), simtest.Hashes(0, "a0 a1") + "2,a", Same, 1, -1, ""},
		{"a line that another breaks into", crcs("00ab12cd 11ab12cd 22ab12cd"), crcs("00ab12cd 11ab1[net] 22ab12cd"), Same, 2, -1, "Left out: step 1,"},
		{"a cut line, and then a divergence", simtest.Hashes(0, "00ab12cd 00cd12cd 22ab12cd a3"), simtest.Hashes(0, "00ab12cd 00cd1 22ab12cd f3"), Diverged, 2, 3, "Left out: step 1,"},
		{"a weak checksum that starts the other for good", simtest.Hashes(0, "7 25000 25001 25002"), simtest.Hashes(0, "7 250000 250010 250020"), Diverged, 0, 1, ""},
		{"a value of full width is not cut", simtest.Hashes(0, "a0000000 00000001 a2000000"), simtest.Hashes(0, "a0000000 10010000 a2000000"), Diverged, 0, 1, ""},
		{"a cut line at the end", simtest.Hashes(0, "00ab12cd 11cd12cd"), simtest.Hashes(0, "00ab12cd 11cd1"), Unknown, 0, -1, "only the first digits"},
		{"a cut line in a sparse log", "tick,hash\n0,a0\n60,aabbccdd\n120,a2\n", "tick,hash\n0,a0\n60,aabb\n120,a2\n", Same, 120, -1, "Left out: step 60,"},
		{"a sum that is long now and then", crcs(many("123456") + "1234567890 123456 1234567890"), crcs(many("123456") + "1234567891 123456 1234567891"), Diverged, 18, 20, "does not show all of the state"},
		{"a longer hash now and then", crcs(many("aabbccdd") + "aabbccddeeff aabbccdd aabbccddeeff"), crcs(many("aabbccdd") + "aabbccddeeff aabbccdd aabbccddee00"), Diverged, 21, 22, ""},
		{"a number after a short checksum", crcs("41812,165 812,165 52001,165"), crcs("41812,166 812,166 52001,166"), Same, 2, -1, ""},
		{"a locale that does not group four digits", crcs("1200 61.300.854 61.300.854"), crcs("1200 61.300.854 61.300.855"), Diverged, 1, 2, ""},
		{"lakhs", crcs("7 12,34,56,78,100"), crcs("7 12,34,56,78,101"), Diverged, 0, 1, ""},
		{"two steps on every line, and a part on some", "frame 1 (confirmed frame 0) crc=a0\nframe 2 (confirmed frame 1) crc=a1 rng_hash=b1\n", "frame 1 (confirmed frame 0) crc=a0\nframe 2 (confirmed frame 1) crc=a1 rng_hash=f1\n", Diverged, 0, 1, ""},
		{"no numbers between checksums", crcs(game), crcs("a0 NaN NaN a3 NaN NaN"), Same, 3, -1, ""},
		{"no numbers on either side", crcs("a0 a1 NaN NaN"), crcs("a0 a1 inf inf"), Unknown, 1, -1, "cannot be read"},
		{"one match run twice", simtest.Hashes(0, game) + simtest.Hashes(0, "a0 a1 a2"), simtest.Hashes(0, game), Same, 2, -1, ""},
		{"cut lines against a recording", recordingOf("aaab12cd bbab12cd ccab12cd ddab12cd e4"), simtest.Hashes(0, "aaab12cd bb ccab12cd ddab1 e4"), Same, 4, -1, "2 steps, first at step 1"},
		{"a cut signed decimal", simtest.Hashes(0, "5 -73482913 7"), simtest.Hashes(0, "5 -7348 7"), Same, 2, -1, "Left out: step 1,"},
		{"a cut part", simtest.Table("tick,hash,rng_hash", 0, "aa,1a", "bb,1bcdef01", "cc,1c"), simtest.Table("tick,hash,rng_hash", 0, "aa,1a", "bb,1bc", "cc,1c"), Same, 2, -1, "Left out: step 1,"},
		{"a cut part beside one that differs", simtest.Table("tick,hash,rng_hash", 0, "aa,1a", "bb,1bcdef01"), simtest.Table("tick,hash,rng_hash", 0, "aa,1a", "ff,1bc"), Diverged, 0, 1, ""},
		{"short checksums start each other by chance", simtest.Hashes(0, "5 120 7"), simtest.Hashes(0, "5 12 7"), Diverged, 0, 1, ""},
		{"one step that differs", simtest.Hashes(0, game), simtest.Hashes(0, "a0 a1 f2 a3"), Diverged, 1, 2, "agree again at step 3"},
		{"the last two lines run together", ticks(33), ticks(31) + "tick=31 crc=12ab34cdtick=32 crc=99ab34cd\n", Unknown, 30, -1, "those of b cannot be read"},
		{"no numbers from a step on", crcs(game), crcs("a0 a1 a2 NaN NaN"), Unknown, 2, -1, "those of b cannot be read"},
		{"no numbers for a while", crcs(game), crcs("a0 a1 NaN NaN a4"), Same, 4, -1, ""},
		{"thousands separators", crcs("612,300,854 7 1,200,854"), crcs("612,300,854 7 1,200,855"), Diverged, 1, 2, ""},
		{"thousands separators against none", crcs("-612.300.854 1'200") + "frame=2 crc=5\u00a0000\n", crcs("-612300854 1200 5000"), Same, 2, -1, ""},
		{"bytes apart", "frame 0 hash de ad be ef\nframe 1 hash de ad be 01\n", "frame 0 hash de ad be ef\nframe 1 hash de ad be 02\n", Diverged, 0, 1, ""},
		{"no overlap", simtest.Hashes(0, "a0 a1"), simtest.Hashes(50, "b0 b1"), Unknown, -1, -1, "nothing to compare"},
		{"a late start", simtest.Hashes(600, "a0 a1"), simtest.Hashes(600, "b0 a1"), Diverged, -1, 600, "from step 0 to 600"},
		{"only failures", "Desync at frame 5: got aa\nDesync at frame 9: got bb\n", "Desync at frame 5: got aa\nDesync at frame 9: got bb\n", Diverged, -1, 5, "a reports a desync in line 1"},

		{"shifted", simtest.Hashes(0, game), simtest.Hashes(1, game), Unknown, 9, -1, `"shift": -1`},
		{"shifted and sparse", "tick,hash\n0,a0\n10,a1\n20,a2\n", "tick,hash\n1,a0\n11,a1\n21,a2\n", Unknown, 20, -1, `"shift": -1`},
		{"shifted, and then diverged", simtest.Hashes(2, game), simtest.Hashes(0, "a0 a1 a2 a3 f4"), Diverged, 5, 6, "shifted by +2"},
		{"shifted against a recording", recordingOf(game), simtest.Hashes(1, "160 161 162 163"), Unknown, 3, -1, `"shift": -1`},
		{"a step run twice", simtest.Hashes(0, game), simtest.Hashes(0, "a0 a1 a2 a2 a3 a4 a5 a6"), Diverged, 2, 3, "agree again once the steps of b are shifted by -1"},
		{"standing still is no shift", simtest.Hashes(0, "a0 a0 a0 a0"), simtest.Hashes(0, "b0 a0 a0 a0"), Diverged, -1, 0, ""},

		{"an earlier match", simtest.Hashes(0, game) + simtest.Hashes(0, "b0 b1"), simtest.Hashes(0, game[:27]+"f9") + simtest.Hashes(0, "b0 b1"), Diverged, 8, 9, "match 1 of 2"},
		{"a doubt in an earlier match", simtest.Hashes(0, game) + simtest.Hashes(0, "b0 b1"), simtest.Hashes(1, game) + simtest.Hashes(0, "b0 b1"), Unknown, 9, -1, "match 1 of 2"},
		{"a host that played on", simtest.Hashes(0, game) + simtest.Hashes(0, "b0 b1"), simtest.Hashes(0, game), Unknown, -1, -1, "a holds 2 matches, and match 1 agrees with b for longer"},
		{"a restart that hides a desync", simtest.Hashes(0, game) + simtest.Hashes(0, "a0 a1"), simtest.Hashes(0, game[:27]+"f9"), Unknown, 1, -1, `"log.match"`},
		{"a desync in the last match of two", simtest.Hashes(0, game) + simtest.Hashes(0, "b0 b1 b2"), simtest.Hashes(0, "b0 b1 f2"), Diverged, 1, 2, "Only each log's last match"},
		{"the last match of two", simtest.Hashes(0, game) + simtest.Hashes(0, "b0 b1"), simtest.Hashes(0, "b0 b1"), Same, 1, -1, "Only each log's last match"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := bisect(t, logSides(t, c.a, c.b), Options{})
			expect(t, v, c.outcome, c.lastMatch, c.step, -1, c.note)
			if notes := strings.Join(v.Notes, " "); v.InputsDifferAt != nil || strings.Contains(notes, "seeds") || strings.Contains(notes, "time steps") {
				t.Errorf("a log is held to what it cannot have: %s", notes)
			}
			if swapped := bisect(t, logSides(t, c.b, c.a), Options{}); swapped.Outcome != c.outcome {
				t.Errorf("the other way round it is %s: %q", swapped.Outcome, swapped.Notes)
			}
		})
	}
}

func TestAGivenShiftSettlesTheVerdict(t *testing.T) {
	sides := logSides(t, simtest.Hashes(0, "a0 a1 a2 a3"), simtest.Hashes(1, "a0 a1 a2 a3"))
	expect(t, bisect(t, sides, Options{Shift: new(-1)}), Same, 3, -1, -1)
	expect(t, bisect(t, sides, Options{Shift: new(0)}), Diverged, -1, 1, -1)
}

func TestThePartThatWentFirstIsNamed(t *testing.T) {
	const header = "tick,physics,rng,ai"
	v := bisect(t, logSides(t, simtest.Table(header, 0, "a0,b0,c0", "a1,b1,c1", "a2,b2,c2"), simtest.Table(header, 0, "a0,b0,c0", "a1,f1,c1", "f2,f2,c2")), Options{})
	expect(t, v, Diverged, 0, 1, -1, "The first to differ is rng. The next is physics, at step 2.")
	if !slices.Equal(v.Parts, []string{"rng"}) {
		t.Errorf("the parts are %q", v.Parts)
	}
}

func TestASideThatLacksAColumnHidesNoDifferenceInIt(t *testing.T) {
	const header = "tick,hash,rng_hash"
	good, bad := simtest.Table(header, 0, "a0,b0", "a1,b1", "a2,b2", "a3,b3"), simtest.Table(header, 0, "a0,b0", "a1,b1", "a2,f2", "f3,f3")
	for _, third := range []string{simtest.Hashes(0, "a0 a1 a2 a3"), recordingOf("a0 a1 a2 a3")} {
		v := bisect(t, logSides(t, third, good, bad, good), Options{})
		expect(t, v, Diverged, 1, 2, -1)
		if !slices.Equal(v.Parts, []string{"rng_hash"}) && !slices.Equal(v.Parts, []string{"rng"}) || !slices.Equal(v.OddOnesOut, []int{2}) {
			t.Errorf("the parts are %q, and the odd ones %v", v.Parts, v.OddOnesOut)
		}
	}
}

func TestACutChecksumMakesNoOddOneOut(t *testing.T) {
	good := simtest.Hashes(0, "a0 aabbccdd a2")
	v := bisect(t, logSides(t, good, simtest.Hashes(0, "a0 ffbbccdd f2"), simtest.Hashes(0, "a0 aabb a2"), good, good), Options{})
	if !slices.Equal(v.OddOnesOut, []int{1}) {
		t.Errorf("got %v: %q", v.OddOnesOut, v.Notes)
	}
}
