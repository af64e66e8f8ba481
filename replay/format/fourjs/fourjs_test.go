package fourjs_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/replayd/replayd/replay/format/fourjs"
	"github.com/replayd/replayd/replay/format/jsonl"
)

// quoted lets tests write ' for ".
var quoted = strings.NewReplacer("'", `"`).Replace

const document = `{'formatVersion':1,'adapterName':'a','adapterVersion':'1','fixedDeltaTime':0.5,'initialSnapshot':'AQ==',` +
	`'inputs':[{'step':0,'payload':5}],'frames':[{'stepCount':1,'droppedTime':0},{'stepCount':1,'droppedTime':0}],'finalChecksum':255}`

func changed(old, replacement string) *strings.Reader {
	return strings.NewReader(quoted(strings.Replace(document, old, replacement, 1)))
}

func TestPayloadsAreAsJavaScriptPrintsThem(t *testing.T) {
	for written, want := range map[string]string{
		`[1.0, -0, 1e2, 1e21, 0.0000001, 0.0000010, 1e-100, 9007199254740993]`: `[1,0,100,1e+21,1e-7,0.000001,1e-100,9007199254740992]`,
		`{'z':1,'12':2,'3':3,'03':4,'z':5}`:                                    `{'3':3,'12':2,'z':5,'03':4}`,
		`'\u003c\/\u000a\u0001\uDC00\ud83c\udfae\\'`:                           `'</\n\u0001\udc00🎮\\'`,
		`null`: `null`,
	} {
		recording, _, err := fourjs.Read(changed(`'payload':5`, `'payload':`+written))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(recording.Inputs()[0].Payload); got != quoted(want) {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`'adapterName'`, `'AdapterName'`, "recording.adapterName: missing"},
		{`'AQ=='`, `'AQ'`, "recording.initialSnapshot: expected padded base64"},
		{`'AQ=='`, `'AQ\n=='`, "recording.initialSnapshot: expected base64 with no line breaks"},
		{`255`, `4294967296`, "recording.finalChecksum: expected a whole number"},
		{`255`, `255,'seed':null`, "recording.seed: expected a number"},
		{`255`, `255,'worldConfiguration':1`, "has version 2, not 1"},
		{`255}`, `255}{}`, "more text follows"},
		{`'payload':5`, `'payload':{'\u001b':[{'__proto__':1}]}`, `recording.inputs[0].payload["\x1b"][0]: four.js allows no key`},
		{`'payload':5`, `'payload':` + strings.Repeat("[", 1022) + strings.Repeat("]", 1022), "levels; set REPLAYD_MAX_NESTING"},
		{`'inputs':[`, `'inputs':[{'step':1,'payload':0},`, "recording.inputs[1].step: step 0 comes after step 1"},
		{`'stepCount':1`, `'stepCount':9007199254740991`, "recording.frames[0].stepCount: the run up to step 9007199254740991 is past the limit of"},
	} {
		if _, _, err := fourjs.Read(changed(c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func TestASnapshotIsLimitedToTheByte(t *testing.T) {
	t.Setenv("REPLAYD_MAX_SNAPSHOT_MIB", "1")
	whole := strings.Repeat("A", 1<<20/3*4)
	if _, _, err := fourjs.Read(changed(`AQ==`, whole+"AA==")); err != nil {
		t.Error(err)
	}
	const want = "recording.initialSnapshot: the snapshot is past the limit of 1 MiB"
	if _, _, err := fourjs.Read(changed(`AQ==`, whole+"AAA=")); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnInputPastTheEndDoesNotLengthenTheRun(t *testing.T) {
	recording, warnings, err := fourjs.Read(changed(`'step':0`, `'step':9`))
	if err != nil || recording.LastStep() != 2 || len(warnings) != 1 || !strings.Contains(warnings[0], "never applied") {
		t.Fatalf("got %+v, %q, %v", recording, warnings, err)
	}
}

func TestADocumentPast32MiBOpens(t *testing.T) {
	const size = 33 << 20
	recording, _, err := fourjs.Read(changed(`AQ==`, strings.Repeat("A", size)))
	if err != nil {
		t.Fatal(err)
	}
	if snapshot, _ := recording.InitialSnapshot(); len(snapshot) != size/4*3 {
		t.Errorf("the snapshot has %d bytes", len(snapshot))
	}
}

func TestWritingATextRecording(t *testing.T) {
	t.Setenv("REPLAYD_MAX_STEPS", "2000000000")
	const source = `{'replay':1,'target':{'name':'a','version':'1'},'fixedDeltaTime':0.5}
		{'step':0,'snapshot':'AQ=='} {'step':0,'input':5.0,'checksum':'123456789ab','mark':'left out'} {'step':2,'checksum':'ff','end':true}`
	for _, c := range [][3]string{
		{"", "", ""},
		{`,'snapshot':'AQ=='`, ``, "needs an initial snapshot"},
		{`'checksum':'ff',`, ``, "needs a final checksum"},
		{`'ff'`, `'100000000'`, "checksums of 32 bits"},
		{`0.5}`, `0.5,'seed':'9007199254740993'}`, "cannot hold the seed 9007199254740993"},
		{`0.5}`, `0.5,'seed':1e999}`, "cannot hold the seed 1e999"},
		{`0.5}`, `0.5,'metadata':[]}`, "metadata that is not an object"},
		{`0.5}`, `0.5,'configuration':{'x':[-0.0]}}`, "the configuration, at .x[0]: four.js would turn -0.0 into 0"},
		{`5.0`, `9007199254740993`, "an input of step 0: four.js would turn 9007199254740993 into 9007199254740992"},
		{`'step':2`, `'step':2e9`, "too many"},
		{source, `{'replay':1,'firstStep':2}{'step':2,'snapshot':'','checksum':'1'}`, "starts at step 2"},
	} {
		recording, _, err := jsonl.Read(strings.NewReader(quoted(strings.Replace(source, c[0], c[1], 1))))
		if err != nil {
			t.Fatal(err)
		}
		var written bytes.Buffer
		err = fourjs.Write(&written, recording)
		if c[2] == "" && (err != nil || written.String() != quoted(document)) {
			t.Errorf("written as %s, %v", &written, err)
		}
		if c[2] != "" && (err == nil || !strings.Contains(err.Error(), c[2]) || written.Len() > 0) {
			t.Errorf("got %v after %d bytes, want %s", err, written.Len(), c[2])
		}
	}
}
