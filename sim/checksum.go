package sim

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"github.com/zeebo/xxh3"
)

// A Checksum stands for a whole state. As text and in JSON it is 16 lower-case
// hex digits; any case and fewer digits are read.
type Checksum uint64

// String returns 16 lower-case hex digits.
func (c Checksum) String() string {
	text, _ := c.AppendText(make([]byte, 0, 16))
	return string(text)
}

// AppendText implements [encoding.TextAppender]. It never fails.
func (c Checksum) AppendText(text []byte) ([]byte, error) {
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], uint64(c))
	return hex.AppendEncode(text, raw[:]), nil
}

// MarshalText implements [encoding.TextMarshaler].
func (c Checksum) MarshalText() ([]byte, error) { return c.AppendText(make([]byte, 0, 16)) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Checksum) UnmarshalText(text []byte) error {
	digits := text
	if len(digits) > 2 && digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X') {
		digits = digits[2:]
	}
	n, err := strconv.ParseUint(string(digits), 16, 64)
	if err != nil {
		return fmt.Errorf("a checksum is 1 to 16 hex digits, not %.40q", string(text))
	}
	*c = Checksum(n)
	return nil
}

// A Hasher makes a checksum from exact bits: XXH3-64 of the little-endian bytes
// of the values in the order given. The zero value is ready. Keep one and Reset
// it, and hashing allocates nothing.
type Hasher struct{ buffer []byte }

// Reset forgets the values so far.
func (h *Hasher) Reset() { h.buffer = h.buffer[:0] }

// Sum returns the checksum of the values so far.
func (h *Hasher) Sum() Checksum { return Checksum(xxh3.Hash(h.buffer)) }

// Uint64 adds 8 bytes.
func (h *Hasher) Uint64(v uint64) { h.buffer = binary.LittleEndian.AppendUint64(h.buffer, v) }

// Uint32 adds 4 bytes.
func (h *Hasher) Uint32(v uint32) { h.buffer = binary.LittleEndian.AppendUint32(h.buffer, v) }

// Int adds 8 bytes, whatever the size of int.
func (h *Hasher) Int(v int) { h.Uint64(uint64(v)) }

// Float64 adds 8 bytes. -0 differs from 0, but all NaNs are one, since
// processors disagree about a NaN's sign and payload.
func (h *Hasher) Float64(v float64) {
	bits := math.Float64bits(v)
	if math.IsNaN(v) {
		bits = 0x7ff8000000000000
	}
	h.Uint64(bits)
}

// Float32 adds 4 bytes, by the rules of [Hasher.Float64].
func (h *Hasher) Float32(v float32) {
	bits := math.Float32bits(v)
	if math.IsNaN(float64(v)) {
		bits = 0x7fc00000
	}
	h.Uint32(bits)
}

// Bool adds one byte, 0 or 1.
func (h *Hasher) Bool(v bool) {
	var b byte
	if v {
		b = 1
	}
	h.buffer = append(h.buffer, b)
}

// Bytes adds the length, as [Hasher.Int] does, and then the bytes.
func (h *Hasher) Bytes(v []byte) {
	h.Int(len(v))
	h.buffer = append(h.buffer, v...)
}

// Text adds a string as [Hasher.Bytes] does.
func (h *Hasher) Text(v string) {
	h.Int(len(v))
	h.buffer = append(h.buffer, v...)
}
