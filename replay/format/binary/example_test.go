package binary_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/binary"
)

func ExampleNewSink() {
	var file bytes.Buffer
	writer, err := replay.NewWriter(binary.NewSink(&file), replay.Header{}, replay.WriterOptions{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(writer.Checksum(0, 0x7), writer.Checksum(1, 0xf0b), writer.Close()); err != nil {
		log.Fatal(err)
	}

	recording, _, err := binary.Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(recording.Checksums().At(recording.LastStep()))
	// Output: 0000000000000f0b true
}
