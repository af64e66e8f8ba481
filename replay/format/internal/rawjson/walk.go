// Package rawjson reads and writes pieces of JSON without decoding them into Go
// values, so that numbers keep their digits and keys their order. It knows no
// recording format.
//
// Only [Scanner] checks syntax. All else takes a value that has passed it.
package rawjson

import (
	"bytes"
	"iter"
)

// Members yields an object's keys, unquoted, and their values. Repeated keys
// are yielded each time.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for i := skipSeparators(object, 1); object[i] != '}'; {
			keyEnd := stringEnd(object, i)
			start := skipSeparators(object, keyEnd)
			end := valueEnd(object, start)
			if !yield(Unquote(object[i:keyEnd]), object[start:end]) {
				return
			}
			i = skipSeparators(object, end)
		}
	}
}

// Elements yields an array's values with their indexes.
func Elements(array []byte) iter.Seq2[int, []byte] {
	return func(yield func(index int, value []byte) bool) {
		for index, i := 0, skipSeparators(array, 1); array[i] != ']'; index++ {
			end := valueEnd(array, i)
			if !yield(index, array[i:end]) {
				return
			}
			i = skipSeparators(array, end)
		}
	}
}

// AppendCompact appends a value without its white space.
func AppendCompact(dst, value []byte) []byte {
	start := 0
	for i := 0; i < len(value); i++ {
		if c := value[i]; c == '"' {
			i = stringEnd(value, i) - 1
		} else if c <= ' ' {
			dst, start = append(dst, value[start:i]...), i+1
		}
	}
	return append(dst, value[start:]...)
}

// Depth returns how deeply a value's objects and arrays are nested. It takes
// broken JSON too.
func Depth(value []byte) int {
	depth, deepest := 0, 0
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '"':
			i = stringEnd(value, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		}
	}
	return deepest
}

func skipSeparators(text []byte, i int) int {
	for text[i] <= ' ' || text[i] == ',' || text[i] == ':' {
		i++
	}
	return i
}

// stringEnd returns the offset after the string that opens at start.
func stringEnd(text []byte, start int) int {
	// Most strings are keys, and end before a search would have begun to pay.
	i := start + 1
	for short := min(i+16, len(text)); i < short && text[i] != '\\'; i++ {
		if text[i] == '"' {
			return i + 1
		}
	}
	for ; ; i++ {
		distance := bytes.IndexByte(text[i:], '"')
		if distance < 0 {
			return len(text)
		}
		i += distance
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// valueEnd returns the offset after a value inside an object or array.
func valueEnd(text []byte, i int) int {
	for depth := 0; ; i++ {
		switch c := text[i]; {
		case c == '"':
			i = stringEnd(text, i) - 1
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || c == ']' || c <= ' '):
			return i
		case c == '}' || c == ']':
			depth--
		}
	}
}
