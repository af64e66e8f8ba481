package main

import "testing"

func TestGarbageIsBoundedAtBothEnds(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 8 << 20: 200, 64 << 20: 100, 256 << 20: 50, 4 << 30: 25} {
		if got := garbagePercent(live); got != want {
			t.Errorf("with %d bytes live, %d%% may be garbage, want %d%%", live, got, want)
		}
	}
}
