package format_test

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/binary"
	"github.com/replayd/replayd/sim"
)

// BenchmarkOpenBinary sets opening a file beside reading it once. Each is as a
// game writes it, flushed every 48 steps.
func BenchmarkOpenBinary(b *testing.B) {
	const hour = 216_000
	random := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 300<<10)
	_, _ = random.Read(noise)
	for _, c := range []struct {
		name  string
		steps int
		more  func(step int) []replay.Record
	}{
		{"a million checksums", 1_000_000, func(int) []replay.Record { return nil }},
		{"an hour with 1 GB of keyframes", hour, func(step int) []replay.Record {
			records := []replay.Record{{Kind: replay.KindFrame}}
			if step%60 == 0 {
				records = append(records, replay.Record{Kind: replay.KindSnapshot, Data: noise})
			}
			if step%4 == 0 {
				records = append(records, replay.Record{Kind: replay.KindInput, Data: fmt.Appendf(nil, `{"action":"jump","value":%d}`, step)})
			}
			return records
		}},
		{"an hour with 1 GB of states", hour, func(step int) []replay.Record {
			const size = 2500
			return []replay.Record{{Kind: replay.KindState, Data: append(hex.AppendEncode([]byte{'"'}, noise[step%60*size:][:size]), '"')}}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "game.replay")
			writeGame(b, path, c.steps, c.more)
			b.Run("open", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					open(b, path)
				}
			})
			b.Run("read once", func(b *testing.B) {
				for b.Loop() {
					readOnce(b, path)
				}
			})
		})
	}
}

func writeGame(b *testing.B, path string, steps int, more func(step int) []replay.Record) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	sink, random := binary.NewSink(file), rand.NewPCG(1, 2)
	// The sink keeps its first error for Close.
	_ = sink.Begin(replay.Header{FixedDeltaTime: replay.DefaultFixedDeltaTime})
	for step := range steps {
		_ = sink.Add(replay.Record{Kind: replay.KindChecksum, Step: step, Checksum: sim.Checksum(random.Uint64())})
		for _, record := range more(step) {
			record.Step = step
			_ = sink.Add(record)
		}
		if step%48 == 47 {
			_ = sink.Flush()
		}
	}
	info, _ := file.Stat()
	if err := errors.Join(sink.Add(replay.Record{Kind: replay.KindEnd, Step: steps}), sink.Close(), file.Sync(), file.Close()); err != nil {
		b.Fatal(err)
	}
	b.Logf("%d MB", info.Size()/1e6)
}

func readOnce(b *testing.B, path string) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	_, err = bufio.NewReaderSize(file, 1<<20).Discard(math.MaxInt)
	if err != io.EOF || file.Close() != nil {
		b.Fatal(err)
	}
}
