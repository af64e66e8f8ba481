package checklog

import "encoding/binary"

// This file reads numbers eight digits at a time. In each mask, a byte's high
// bit says whether that byte of the word is in a range.

const ones, highs, zeros = 0x0101010101010101, 0x8080808080808080, 0x3030303030303030

// parseDigits reads a number that fits 64 bits. It may look at, but never
// depends on, the bytes after the digits.
func parseDigits(digits []byte, radix int) (value uint64, ok bool) {
	n := len(digits)
	if n > 16 && (radix == 16 || n > 20 || n == 20 && string(digits) > "18446744073709551615") {
		return 0, false
	}
	if cap(digits) < 8 {
		var room [8]byte
		digits = room[:copy(room[:], digits)]
	}
	// The first word takes the odd digits, with zeros before them.
	at := (n-1)&7 + 1
	word := binary.BigEndian.Uint64(digits[:8])>>((64-8*at)&63) | uint64(zeros)<<(8*uint(at))
	valid := uint64(highs)
	for {
		if radix == 16 {
			value, valid = value<<32|hexWord(word), valid&(decimalMask(word)|letterMask(word))&^word
		} else {
			value, valid = value*1e8+decimalWord(word), valid&decimalMask(word)&^word
		}
		if at >= n {
			return value, valid == highs
		}
		word, at = binary.BigEndian.Uint64(digits[at:]), at+8
	}
}

func decimalMask(word uint64) uint64 { return (word + ones*(0x80-'0')) &^ (word + ones*(0x7f-'9')) }

func letterMask(word uint64) uint64 {
	word |= ones * 0x20
	return (word + ones*(0x80-'a')) &^ (word + ones*(0x7f-'f'))
}

func decimalWord(word uint64) uint64 {
	word &= ones * 0xf
	word = word>>8&0x00ff00ff00ff00ff*10 + word&0x00ff00ff00ff00ff
	word = word>>16&0x0000ffff0000ffff*100 + word&0x0000ffff0000ffff
	return word>>32*1e4 + word&0xffffffff
}

func hexWord(word uint64) uint64 {
	word = word&(ones*0xf) + word>>6&ones*9
	word = (word>>4 | word) & 0x00ff00ff00ff00ff
	word = (word>>8 | word) & 0x0000ffff0000ffff
	return (word>>16 | word) & 0xffffffff
}
