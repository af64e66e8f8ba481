package replay_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/simtest"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

func fileSink(b *testing.B, newSink func(io.Writer) replay.Sink) replay.Sink {
	file, err := os.Create(filepath.Join(b.TempDir(), "run"))
	must(b, err)
	b.Cleanup(func() { must(b, file.Close()) })
	return newSink(file)
}

// inBursts reports the time that the game's own goroutine spends. The encoder runs
// between bursts, as it does between a game's frames; "flat-out" counts its work too.
func inBursts(b *testing.B, flush func() error, run func(from, to int)) {
	const burst = 4000
	var spent time.Duration
	b.ReportAllocs()
	b.ResetTimer()
	for from := 0; from < b.N; from += burst {
		start := time.Now()
		run(from, min(from+burst, b.N))
		spent += time.Since(start)
		must(b, flush())
	}
	b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
}

func writeChecksums(b *testing.B, writer *replay.Writer, from, to int) {
	for step := from; step < to; step++ {
		if err := writer.Checksum(step, sim.Checksum(step)*0x9e3779b97f4a7c15); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRecordStep(b *testing.B) {
	for _, format := range sinkFormats {
		b.Run("writer/"+format.name, func(b *testing.B) {
			writer := startWriter(b, fileSink(b, format.newSink))
			inBursts(b, writer.Flush, func(from, to int) { writeChecksums(b, writer, from, to) })
			must(b, writer.Close())
		})
		b.Run("recorder/"+format.name, func(b *testing.B) {
			recorder := startRecorder(b, fileSink(b, format.newSink), new(simtest.Counter), replay.RecorderOptions{KeyframeEvery: replay.Never})
			inBursts(b, recorder.Flush, func(from, to int) {
				for range to - from {
					if err := recorder.Step(); err != nil {
						b.Fatal(err)
					}
				}
			})
			must(b, recorder.Close())
		})
		// With nothing else to do, the caller waits for the encoder and the disk.
		b.Run("flat-out/"+format.name, func(b *testing.B) {
			writer := startWriter(b, fileSink(b, format.newSink))
			b.ReportAllocs()
			b.ResetTimer()
			writeChecksums(b, writer, 0, b.N)
			must(b, writer.Close())
		})
	}
}
