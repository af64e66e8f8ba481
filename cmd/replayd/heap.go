package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// boundGarbage sets the collector's pace after each collection. By default the
// heap may double between two: that is twice the budget for keyframes when they
// fill it, and a collection every few seeks when the heap is small.
func boundGarbage() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(garbagePercent(live[0].Value.Uint64()))
	// It has a pointer, so it is not batched with objects that live longer.
	runtime.AddCleanup(new(*byte), func(struct{}) { boundGarbage() }, struct{}{})
}

func garbagePercent(live uint64) int {
	const least, most, smallestHeap = 16 << 20, 128 << 20, 4 << 20
	garbage := max(min(max(live, least), most), live/4)
	return int(100 * garbage / max(live, smallestHeap))
}
