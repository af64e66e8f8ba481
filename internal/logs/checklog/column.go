package checklog

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/sim"
)

// A column is one named checksum, and what its values so far say of it.
type column struct {
	name string
	// radix is how the values are held. Until it is sure, that is 10.
	radix       int
	sure, given bool
	signed      bool
	wide        bool
	// padded is set by a leading zero.
	padded bool
	count  int
	// shortest and longest are the lengths of the values' texts.
	shortest, longest int
	// long counts the values of 17 digits or more, and rounded those of them
	// that have only zeros after the 15th.
	long, rounded int
	lengths       lengths
	// streams counts the column's, and lastStream is the index of the one that was last written to.
	streams, lastStream int
	// droppedOne is set once a value has been taken for damage, by its length.
	droppedOne bool
}

// parse reads a value. It reports if this is the first to show that the column
// is in hex, so that the earlier ones must be converted.
func (c *column) parse(f *field) (sum sim.Checksum, nowHex bool, err error) {
	n, ok := scanNumber(f.value)
	if !ok {
		if isRounded(f.value) {
			const cause = "a checksum that a spreadsheet or a float has rounded, so its last digits are lost"
			return 0, false, fmt.Errorf("%.40s is %s; %s", f.value, cause, avoidRounding)
		}
		if n, ok = unformat(f.value); !ok {
			return c.parseWords(f)
		}
	}
	if !c.sure {
		const longestDecimal = 20
		nowHex = !f.decimal && (n.hex || !n.fitsDecimal() || len(n.digits) > longestDecimal)
		if nowHex {
			c.radix = 16
		}
		c.sure = nowHex || f.decimal
	}
	radix := c.radix
	if f.decimal && !c.given {
		radix = 10 // JSON may give a small checksum as a number and a large one as text.
	}
	if n.hex && radix == 10 {
		if c.given {
			return 0, false, notDecimal(fmt.Sprintf("%.40s", f.value), note.LogRadix)
		}
		radix = 16
	}
	value, wide := n.value(radix)
	c.wide = c.wide || wide
	c.signed = c.signed || n.negative
	c.padded = c.padded || n.isPadded()
	if radix == 10 && len(n.digits) > spreadsheetDigits+1 && n.digits[0] != '0' {
		c.long++
		if len(bytes.TrimRight(n.digits, "0")) <= spreadsheetDigits {
			c.rounded++
		}
	}
	c.measure(f.value)
	return sim.Checksum(value), nowHex, nil
}

// spreadsheetDigits is how many digits of a number a spreadsheet keeps.
const spreadsheetDigits = 15

const avoidRounding = "use the log as the game wrote it, or keep the column as text"

// parseWords is parse for a checksum that is written as several numbers.
func (c *column) parseWords(f *field) (sum sim.Checksum, nowHex bool, err error) {
	radix := 16
	if c.given || f.decimal {
		radix = c.radix
	}
	value, wide, ok := joinWords(f.value, radix)
	if !ok {
		return 0, false, fmt.Errorf("%.40q is not a checksum in hex or decimal", f.value)
	}
	nowHex = radix != c.radix
	c.radix = radix
	c.sure = true
	c.wide = c.wide || wide
	c.measure(f.value)
	return sim.Checksum(value), nowHex, nil
}

// lengths follows whether all values but one are equally long.
type lengths struct {
	// Two lengths are kept, with how often each came and the line in which it first did.
	length, count, line [2]int
	varied              bool
}

func (l *lengths) note(length, line int) {
	for i := range l.length {
		if l.count[i] == 0 {
			l.length[i], l.line[i] = length, line
		}
		if l.length[i] == length {
			l.count[i]++
			return
		}
	}
	l.varied = true
}

// onlyOdd returns the line of the one value that is not as long as the others, if there is such a value.
func (l lengths) onlyOdd() []int {
	if i := slices.Index(l.count[:], 1); i >= 0 && !l.varied && l.count[1-i] >= rareIn {
		return []int{l.line[i]}
	}
	return nil
}

func (c *column) measure(value []byte) {
	c.count++
	if c.count == 1 || len(value) < c.shortest {
		c.shortest = len(value)
	}
	c.longest = max(c.longest, len(value))
}

// toHex converts a value that was read while the column seemed decimal.
func (c *column) toHex(sum sim.Checksum) sim.Checksum {
	if c.signed && int64(sum) < 0 {
		return -decimalAsHex(-sum)
	}
	return decimalAsHex(sum)
}

// mayBeCut reports whether a value in a line that has no ending is shorter than
// the column's others give reason to expect.
func (c *column) mayBeCut(value, line []byte) bool {
	if _, oneWord := scanNumber(value); oneWord && !bytes.HasSuffix(line, value) {
		return len(value) < c.shortest
	}
	return c.count == 0 || len(value) < c.longest
}

// checkRounding finds the spreadsheet that shows all digits, but kept only 15.
func (c *column) checkRounding() error {
	const enough = 4 // Chance gives so many in a row once in 10^8 columns.
	if c.radix == 10 && c.long >= enough && c.rounded == c.long {
		const cause = "has only zeros after its 15th digit, so a spreadsheet has rounded them"
		return fmt.Errorf("every long value of %q %s; %s", c.name, cause, avoidRounding)
	}
	return nil
}
