// Game records the arena into a file as a running game would. It plays 600
// steps for each line on stdin, and ends the recording when stdin closes.
package main

import (
	"bufio"
	"log"
	"os"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/binary"
	"github.com/replayd/replayd/sim/arena"
)

func main() {
	file, err := os.Create(os.Args[1])
	check(err)
	recorder, err := replay.NewRecorder(binary.NewSink(file), arena.New(), replay.RecorderOptions{})
	check(err)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		for range 600 {
			check(recorder.Step())
		}
		check(recorder.Flush())
	}
	check(recorder.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
