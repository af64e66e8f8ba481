package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

// wideEncoding returns the size and byte order of a UTF-16 or UTF-32 text's
// units, or 0 for anything else. With no byte order mark it goes by the zero
// bytes of the first character, which is ASCII in every format that we read.
func wideEncoding(data []byte) (width int, order binary.ByteOrder) {
	isFirst := func(unit uint32) bool { return unit == 0xfeff || 0 < unit && unit < utf8.RuneSelf }
	orders := []binary.ByteOrder{binary.LittleEndian, binary.BigEndian}
	for _, order := range orders {
		if len(data) >= 4 && isFirst(order.Uint32(data)) {
			return 4, order
		}
	}
	for _, order := range orders {
		if len(data) >= 2 && isFirst(uint32(order.Uint16(data))) {
			return 2, order
		}
	}
	return 0, nil
}

// narrow converts to UTF-8, and reports whether it left out half a character
// at the end. A unit that is no character becomes a byte that is not UTF-8, so
// that damage stays visible.
func narrow(data []byte, width int, order binary.ByteOrder) (text []byte, partial bool) {
	out := bytes.NewBuffer(make([]byte, 0, len(data)/width))
	for len(data) >= width {
		r, size := rune(order.Uint16(data)), width
		if width == 4 {
			r = rune(order.Uint32(data))
		} else if 0xd800 <= r && r < 0xdc00 {
			if len(data) < 4 {
				break
			}
			if pair := utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); pair != utf8.RuneError {
				r, size = pair, 4
			}
		}
		if utf8.ValidRune(r) {
			out.WriteRune(r)
		} else {
			out.WriteByte(0xff)
		}
		data = data[size:]
	}
	return out.Bytes(), len(data) > 0
}
