package jsonl_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/jsonl"
)

const header = `{"replay":1,"fixedDeltaTime":0.5}` + "\n"

// text lets tests write ' for ", | for a new line, and H| for the header.
var text = strings.NewReplacer("'", `"`, "|", "\n", "H|", header).Replace

func read(source string) (*replay.Recording, string, error) {
	recording, warnings, err := jsonl.Read(strings.NewReader(text(source)))
	return recording, strings.Join(warnings, "\n"), err
}

func TestWhatIsAccepted(t *testing.T) {
	t.Setenv("REPLAYD_MAX_STEPS", "9007199254740991")
	for name, c := range map[string][2]string{
		"defaults":          {`{'replay':1}`, `{'replay':1,'fixedDeltaTime':0.016666666666666666}|`},
		"a wide seed":       {`{'replay':1,'fixedDeltaTime':0.5,'seed':18446744073709551615}`, `{'replay':1,'fixedDeltaTime':0.5,'seed':'18446744073709551615'}|`},
		"mid-run":           {`{'firstStep':9,'fixedDeltaTime':0.5,'replay':1}|{'step':9,'snapshot':''}`, `{'replay':1,'fixedDeltaTime':0.5,'firstStep':9}|{'step':9,'snapshot':''}|`},
		"a numeric version": {`{'Replay':1,'FixedDeltaTime':0.5,'Target':{'Name':'a','Version':1.10}}`, `{'replay':1,'target':{'name':'a','version':'1.10'},'fixedDeltaTime':0.5}|`},
		"exact numbers":     {`H|{'step':0,'input':[-0, 9007199254740993, 1.0, 1E400, 'a  b\\']}`, `H|{'step':0,'input':[-0,9007199254740993,1.0,1E400,'a  b\\']}|`},
		"nulls":             {`H|{'step':0,'checksum':null,'state':null,'end':null,'input':null}`, `H|{'step':0,'input':null}|`},
		"many keys":         {`H|{'end':true,'mark':'\u001b\'\/','checksum':'0xAB','step':2}`, `H|{'step':2,'checksum':'00000000000000ab'}|{'step':2,'mark':'\u001b\'/'}|{'step':2,'end':true}|`},
		"unknown keys":      {`H|{'step':0,'x':{'step':5,'input':1},'input':2}|{'step':7,'replay':1,'end':false}`, `H|{'step':0,'input':2}|{'step':7}|`},
		"letter case":       {`H|{'Step':1,'INPUT':{'Key':1},'Frame':{'DroppedTime':2}}`, `H|{'step':1,'frame':{'droppedTime':2}}|{'step':1,'input':{'Key':1}}|`},
		"steps as floats":   {`H|{'step':1.0,'frame':{}}|{'step':1e1,'input':1}`, `H|{'step':1,'frame':{'droppedTime':0}}|{'step':10,'input':1}|`},
		"plain lines":       {`H|{'step': 1, 'checksum': 'Ff'}|{'step':1,'checksum':'ff'}|{'step':1000000000,'checksum':'fedcba9876543210'}`, `H|{'step':1,'checksum':'00000000000000ff'}|{'step':1000000000,'checksum':'fedcba9876543210'}|`},
		"kinds of base64":   {`H|{'step':1,'snapshot':'-_8'}|{'step':2,'snapshot':'\u002B\/8='}`, `H|{'step':1,'snapshot':'+/8='}|{'step':2,'snapshot':'+/8='}|`},
		"parts over lines":  {`H|{'step':1,'parts':{'b':'2'}}|{'step':1,'parts':{'a':'1'}}`, `H|{'step':1,'parts':{'a':'0000000000000001','b':'0000000000000002'}}|`},
	} {
		t.Run(name, func(t *testing.T) {
			recording, _, err := read(c[0])
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			if err := jsonl.Write(&got, recording); err != nil || got.String() != text(c[1]) {
				t.Errorf("written as\n%swant\n%s%v", &got, text(c[1]), err)
			}
		})
	}
}

func TestWhatIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		`{'step':0,'checksum':'1'}`:                                 "line 1: the header is missing",
		`{'replay':1,'tar`:                                          "line 1, column 17: the JSON is cut off",
		`{'replay':0}`:                                              "line 1: replay: expected the format's version",
		`{'replay':1,'fixedDeltaTime':0}`:                           "line 1: fixedDeltaTime: expected a positive",
		`{'replay':1,'seed':'abc'}`:                                 "line 1: seed: expected a number",
		`{'replay':1,'target':{'name':[]}}`:                         "line 1: target.name: expected a string",
		`{'replay':1,'firstStep':5}|{'step':4}`:                     "line 2: step: step 4 is before the header's firstStep, 5",
		`H|{'input':1}`:                                             "line 2: step: missing",
		`H|{'step':1.5}`:                                            "line 2: step: expected a whole number",
		`H|{'step':2,'input':1}|{'step':1,'checksum':'1'}`:          "line 3: step: step 1 comes after step 2",
		`H|{'step':1,'checksum':'1'}|{'step':1,'checksum':'2'}`:     "line 3: checksum: step 1 has two checksums",
		`H|{'step':1,'checksum':10}`:                                `line 2: checksum: expected a string of hex digits, such as "1f3a", not 10: a bare number could be hex or decimal`,
		`H|{'step':1,'checksum':'12345678901234567'}`:               "line 2: checksum: a checksum is 1 to 16 hex digits",
		`H|{'step':1,'checksum':''}`:                                "line 2: checksum: a checksum is 1 to 16 hex digits",
		`H|{'step':1,'parts':{'ai':3}}`:                             `line 2: parts: part "ai": expected a string`,
		`H|{'step':1,'input':1,'input':2}`:                          "line 2: input: the key is given twice",
		`H|{'step':1,'snapshot':'BwAAA=='}`:                         "line 2: snapshot: illegal base64",
		`H|{'step':1,'frame':{'droppedTime':-1}}`:                   "line 2: frame.droppedTime: expected 0 or more",
		`H|{'step':1,'end':1}`:                                      "line 2: end: expected true",
		`H|{'step':1,'end':true}|{'step':2,'checksum':'1'}`:         "line 3: checksum: step 2 is past the end",
		`H|{'step':1,'end':true}|{'replay':1}`:                      "line 3: a second header",
		`H|{'step':1,'end':true}|{'st`:                              "line 3, column 5: the JSON is cut off",
		`H|{'step':1,'che|junk|{'step':2}`:                          "line 2, column 15: invalid JSON",
		`H|{'step':1,'input':|{'step':2,'end':true}|`:               "line 2, column 19: the JSON is cut off",
		`H|{'step':1,'input':[1|{'step':2}|{'step':3}`:              "line 2, column 21: the JSON is cut off",
		`H|{'step':1,'che|{'replay':1}`:                             "line 2, column 15: invalid JSON",
		`H|{'step':01,'checksum':'1'}|{'step':2}`:                   "line 2, column 10: invalid JSON",
		`H|{'step':1,'state':NaN}|{'step':2}`:                       `are written as the strings "NaN"`,
		"H|{'step':1,'input':'caf\xe9'}|{'step':2}":                 "line 2, column 23: this is not UTF-8",
		`H|Loading level...|{'step':1,'checksum':'1'}|{'step':2,'i`: "line 2, column 1: expected a JSON object",
	} {
		if _, _, err := read(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v\nwant %s", source, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	const cutOff = "the recording has no end, so it is still being written or was cut off; it is read up to step 3"
	for source, want := range map[string]string{
		`H|{'step':2,'input':1}|{'step':3,'end':true}`:                                "",
		`H|{'step':3,'input':1}`:                                                      cutOff,
		`H|{'step':3}|{'step':4,'inp`:                                                 cutOff + ", and from line 3 on it is ignored (the JSON is cut off)",
		`H|{'step':3}|{|  'step': 4,|  'state': [|    {'step': 1}`:                    cutOff + ", and from line 3 on it is ignored (the JSON is cut off)",
		"H|{'step':3}|\x00\xff\x00|Segmentation fault|":                               cutOff + ", and from line 3 on it is ignored (expected a JSON object, starting with {)",
		`H|{'step':3,'input':1,'end':true}`:                                           "the input of step 3 is never applied, because the run ends at step 3",
		`H|{'step':3,'end':true}|{'step':4,'input':1}|{'step':5,'input':1}`:           "2 inputs, from step 4 on, are never applied, because the run ends at step 3",
		`{'replay':1,'fixedDeltaTime':16.6}|{'step':0,'end':true}`:                    "fixedDeltaTime is 16.6 seconds; if that was meant as milliseconds, write 0.0166",
		`{'replay':1,'fixedDeltaTime':null}|{'step':0,'end':true}`:                    "fixedDeltaTime is null, so it is taken as 1/60 of a second",
		`{'replay':1,'snapshot':'AA==','input':null,'note':1}|{'step':0,'end':true}|`: `"snapshot" is ignored in the header; it belongs on a later line, with its step`,
	} {
		if _, got, err := read(source); err != nil || got != want {
			t.Errorf("%s\ngave %q, %v\nwant %q", source, got, err, want)
		}
	}
}

func TestANearMissOfAKeyIsWarnedOfOnce(t *testing.T) {
	for source, want := range map[string]string{
		`H|{'step':0,'inputs':[1]}|{'step':1,'inputs':[2]}`: `the key "inputs" is ignored; write "input" if that is meant`,
		`H|{'step':0,'check_sum':'1'}`:                      `the key "check_sum" is ignored; write "checksum" if that is meant`,
		`{'replay':1,'fixed_delta_time':0.02}`:              `the key "fixed_delta_time" is ignored; write "fixedDeltaTime" if that is meant`,
		`H|{'step':0,'steps':9,'stats':1,'Input':1}`:        ``,
	} {
		if _, warnings, err := read(source + `|{'step':1,'end':true}|`); err != nil || warnings != want {
			t.Errorf("%s: got %q, %v", source, warnings, err)
		}
	}
}

func TestALineCutShortAnywhereButAtTheEndIsAnError(t *testing.T) {
	lines := []string{`{'step':0,'input':{'a':[1,'x']}}`, `{'step':1,'checksum':'f0b'}`, `{'step':1,'state':{'b':2}}`, `{'step':2,'end':true}`}
	for i, line := range lines[:len(lines)-1] {
		for size := 1; size < len(line); size++ {
			damaged := strings.Replace(strings.Join(lines, "|"), line, line[:size], 1)
			if _, _, err := read("H|" + damaged); err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("line %d,", i+2)) {
				t.Errorf("%s\ngave %v", damaged, err)
			}
		}
	}
}

func TestWriteReportsAFailingWriter(t *testing.T) {
	reader, writer := io.Pipe()
	recording, _, err := read("H|")
	if err := errors.Join(err, reader.Close(), jsonl.Write(writer, recording)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestTheSinkLoadsWhatARecordStandsInFor(t *testing.T) {
	var got strings.Builder
	sink, load := jsonl.NewSink(&got), func() ([]byte, error) { return []byte("[1]"), nil }
	err := errors.Join(
		sink.Begin(replay.Header{FixedDeltaTime: 0.5}),
		sink.Add(replay.Record{Kind: replay.KindSnapshot, Load: load}),
		sink.Add(replay.Record{Kind: replay.KindState, Load: load}),
		sink.Close())
	if want := text(`H|{'step':0,'snapshot':'WzFd'}|{'step':0,'state':[1]}|`); err != nil || got.String() != want {
		t.Errorf("written as\n%swant\n%s%v", &got, want, err)
	}
}

func BenchmarkReadAMillionLines(b *testing.B) {
	for name, line := range map[string]string{"checksums": `{'step':%d,'checksum':'%016x'}|`, "inputs": `{'step':%d,'input':{'move':'%x'}}|`} {
		b.Run(name, func(b *testing.B) {
			data, line := []byte(header), text(line)
			for step := range uint64(1_000_000) {
				data = fmt.Appendf(data, line, step, step*0x9e3779b97f4a7c15)
			}
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, _, err := jsonl.Read(bytes.NewReader(data)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
