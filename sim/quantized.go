package sim

import (
	"fmt"
	"math"
)

// QuantizedChecksum is the checksum of four.js: 32-bit FNV-1a over each value
// in millionths, as a little-endian int64. It cannot see a difference under
// 1e-6, so prefer a [Hasher] where four.js is not involved. A value that is not
// finite, or past 2^53 millionths, is an error.
func QuantizedChecksum(values []float64) (Checksum, error) {
	const offsetBasis = 2166136261
	hash := uint32(offsetBasis)
	for i, value := range values {
		rounded := roundHalfUp(float64(value * 1e6))
		if holds := math.Abs(rounded) <= maxSafeInteger; !holds {
			return 0, fmt.Errorf("value %d is %v, which the quantised checksum cannot hold", i, value)
		}
		whole := int64(rounded)
		hash = fnvWord(hash, uint32(whole))
		if high := uint32(whole >> 32); high+1 <= 1 {
			hash = hash*fnvPrimeToThe4th + afterOnes[uint8(hash)]&high
		} else {
			hash = fnvWord(hash, high)
		}
	}
	return Checksum(hash), nil
}

const (
	fnvPrime         = 16777619
	fnvPrimeToThe4th = fnvPrime * fnvPrime * fnvPrime * fnvPrime % (1 << 32)
)

func fnvWord(hash, word uint32) uint32 {
	hash = (hash ^ word&0xff) * fnvPrime
	hash = (hash ^ word>>8&0xff) * fnvPrime
	hash = (hash ^ word>>16&0xff) * fnvPrime
	return (hash ^ word>>24) * fnvPrime
}

// The high word of most values is all zeros or all ones. Zeros only multiply the
// hash. Ones also add an amount that depends on nothing but its lowest byte.
var afterOnes = func() (added [256]uint32) {
	for low := range uint32(256) {
		added[low] = fnvWord(low, math.MaxUint32) - low*fnvPrimeToThe4th
	}
	return added
}()

// roundHalfUp is JavaScript's Math.round. Floor(x+0.5) is not: the sum rounds.
func roundHalfUp(x float64) float64 {
	floor, up := math.Floor(x), 0
	if x-floor >= 0.5 {
		up = 1 // An integer is set without a branch, which would be a coin toss.
	}
	return floor + float64(up)
}
