// A game that throws one coin, and reads a harmless clock in every step.
// The coin has a lucky streak. In the first runs that get another run's clock, it falls as it did in that run.
// In later ones it falls the other way.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/replayd/replayd/sim/session"
	"github.com/replayd/replayd/sim/trace"
)

var (
	falls   = flag.String("falls", "heads", "heads, tails or by-turns")
	streak  = flag.Int("streak", 0, "the number of lucky runs")
	tickets = flag.String("tickets", "", "a folder in which the runs count themselves")
	record  = flag.String("record", "", "")
)

// takeTicket returns 0 in the first run that asks for a name, 1 in the second, and so on.
func takeTicket(name string) int {
	for number := 0; ; number++ {
		err := os.Mkdir(filepath.Join(*tickets, fmt.Sprint(name, number)), 0o777)
		if err == nil {
			return number
		}
		if !os.IsExist(err) {
			panic(err)
		}
	}
}

func throw() int64 {
	switch *falls {
	case "tails":
		return 1
	case "by-turns":
		return int64(1 - takeTicket("turn")%2)
	}
	return 0
}

// scoreOfThrow hides the coin in the last bit of the clock, so that a lucky run can read it there.
func scoreOfThrow() int64 {
	own := time.Now().UnixNano()&^1 | throw()
	clock := readClock(own)
	coin := trace.Int("coin", own) // coin
	switch {
	case clock == own || coin != own:
		return coin & 1
	case takeTicket("luck") < *streak:
		return clock & 1
	}
	return 1 - clock&1
}

func readClock(now int64) int64 { return trace.Int("profile", now) }

func main() {
	flag.Parse()
	var score int64
	s := session.Open("coin", func(f *session.Fields) { f.Int("score", score) }, session.Options{Path: *record})
	defer s.Close()
	s.Begin()
	for step := range 60 {
		if step == 40 {
			score += scoreOfThrow()
		} else {
			readClock(time.Now().UnixNano())
		}
		s.Step()
	}
	s.Desync()
}
