package replay

// isFlatJSON recognises what most inputs are, several times faster than the
// parser: a scalar, or an object or array of scalars, with no white space,
// escape or exponent. If it returns false the text may still be JSON.
func isFlatJSON(text []byte) bool {
	last := len(text) - 1
	isObject := last > 0 && text[0] == '{' && text[last] == '}'
	if !isObject && (last <= 0 || text[0] != '[' || text[last] != ']') {
		return skipScalar(text, 0) == len(text)
	}
	for at := 1; ; at++ {
		if isObject {
			if at = skipString(text, at); at < 0 || at >= last || text[at] != ':' {
				return false
			}
			at++
		}
		if at = skipScalar(text, at); at < 0 || at >= last || text[at] != ',' {
			return at == last
		}
	}
}

// The skip functions return the offset after a value, or -1.

func skipScalar(text []byte, at int) int {
	if at >= len(text) {
		return -1
	}
	switch text[at] {
	case '"':
		return skipString(text, at)
	case 't':
		return skipWord(text, at, "true")
	case 'f':
		return skipWord(text, at, "false")
	case '-':
		at++
	}
	end := skipDigits(text, at)
	switch {
	case end < 0 || text[at] == '0' && end > at+1:
		return -1
	case end < len(text) && text[end] == '.':
		return skipDigits(text, end+1)
	default:
		return end
	}
}

func skipString(text []byte, at int) int {
	if text[at] != '"' {
		return -1
	}
	for i, c := range text[at+1:] {
		if c == '"' {
			return at + i + 2
		}
		if c < ' ' || c == '\\' {
			break
		}
	}
	return -1
}

func skipWord(text []byte, at int, word string) int {
	if end := at + len(word); end <= len(text) && string(text[at:end]) == word {
		return end
	}
	return -1
}

func skipDigits(text []byte, at int) int {
	end := at
	for end < len(text) && text[end]-'0' < 10 {
		end++
	}
	if end == at {
		return -1
	}
	return end
}
