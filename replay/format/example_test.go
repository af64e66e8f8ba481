package format_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/replayd/replayd/replay/format"
)

// Read any format, and write another.
func Example() {
	file, err := format.Read("keys.json", strings.NewReader(`[{"tick":30,"key":"a","type":"keydown"}]`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Format, "up to step", file.Recording.LastStep())
	if err := format.Write(os.Stdout, "jsonl", file.Recording); err != nil {
		log.Fatal(err)
	}
	// Output:
	// keylog up to step 32
	// {"replay":1,"fixedDeltaTime":0.008333333333333333}
	// {"step":31,"input":{"kind":"press","action":"a"}}
	// {"step":32,"end":true}
}

func ExampleError() {
	_, err := format.Read("match.replay.jsonl", strings.NewReader(`{"replay":1}
{"step":0,"checksum":12}
{"step":1,"end":true}`))
	if fault, ok := errors.AsType[*format.Error](err); ok {
		fmt.Println(fault.Path, fault.Line, fault.Field)
	}
	// Output: match.replay.jsonl 2 checksum
}
