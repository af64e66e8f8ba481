package suite_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/rewrite"
	"github.com/replayd/replayd/internal/suite"
	"github.com/replayd/replayd/sim"
)

// BenchmarkFolder verifies 20 minutes of the built-in game, two files at once and one at a time.
func BenchmarkFolder(b *testing.B) {
	engine, dir := host.New(host.Options{}), b.TempDir()
	defer engine.Close()
	paths := make([]string, 20)
	for i := range paths {
		paths[i] = filepath.Join(dir, fmt.Sprint(i, ".replay"))
		plan := rewrite.Plan{Steps: new(3600), Seed: sim.SeedOf(uint64(i))}
		if _, err := engine.Record(b.Context(), host.RecordRequest{TargetName: "arena", Plan: plan, Out: host.Destination{Path: paths[i]}}); err != nil {
			b.Fatal(err)
		}
	}
	verify := func(ctx context.Context, path string) suite.Result {
		return engine.Verify(ctx, host.VerifyRequest{OpenRequest: host.OpenRequest{Path: path}})
	}
	took := map[int]time.Duration{}
	for b.Loop() {
		for jobs := 1; jobs <= 2; jobs++ {
			began := time.Now()
			_, err := suite.Run(b.Context(), paths, jobs, verify, func(result suite.Result) {
				if result.Status != suite.Passed {
					b.Errorf("%+v", result)
				}
			})
			if took[jobs] += time.Since(began); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(took[2])/float64(took[1]), "x-one-at-a-time")
}
