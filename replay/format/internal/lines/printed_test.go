package lines

import "testing"

func TestPrintedRecordsMayShareALine(t *testing.T) {
	const log = `[game] {"replay":1}{"step":0,"input":1}` + "\n" +
		`[game] {"step":0,"input":2}[game] {"step":1,"input":3} ` + "\x1b[0m" + `{"step":2,"end":true}` + "\n"
	// However the log grows, each record is taken once.
	for cut := len(`[game] {"replay":1}`); cut <= len(log); cut++ {
		var d Decoder
		if _, _, err := d.Decode([]byte(log[:cut])); err != nil {
			t.Fatalf("up to byte %d: %v", cut, err)
		}
		recording, _, err := d.Decode([]byte(log))
		if err != nil {
			t.Fatalf("from byte %d: %v", cut, err)
		}
		var inputs string
		for _, input := range recording.Inputs() {
			inputs += string(input.Payload)
		}
		if inputs != "123" || !recording.Ended() {
			t.Fatalf("from byte %d: inputs %s, ended %v", cut, inputs, recording.Ended())
		}
	}
}
