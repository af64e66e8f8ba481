package checklog

import "bytes"

// losses are the lines that seem meant as records but cannot be read.
type losses struct {
	count, firstLine int
	// inARow of them have come since the collector had so many entries.
	inARow, entries int
}

// lose notes a damaged record, which may be the one that differs.
func (c *collector) lose(line int) {
	if c.unfinished != nil {
		c.dropped = true
		return
	}
	l := &c.lost
	if l.count++; l.count == 1 {
		l.firstLine = line
	}
	if l.entries != c.entries {
		l.inARow, l.entries = 0, c.entries
	}
	l.inARow++
}

// endsUnreadable is false for one last line, which a crash may have cut.
func (c *collector) endsUnreadable() bool { return c.lost.inARow > 1 && c.lost.entries == c.entries }

// isMisfit reports whether a value's length shows it to be damaged. A second in
// a row is taken as it is, since then the column itself has changed.
func (c *collector) isMisfit(column *column, value []byte) bool {
	const settled = 16
	if !column.isCutWide(value) && (c.entries < settled || !column.hasGluedDigits(value)) {
		return false
	}
	again := column.misfitAt > 0 && c.entries-column.misfitAt < len(c.columns)
	column.misfitAt = c.entries
	return !again
}

// isCutWide reports whether a wide hash has lost digits. Once it is hashed to 64
// bits, a comparison can no longer tell.
func (c *column) isCutWide(value []byte) bool {
	const unlikelyZeros = 8
	return c.wide && len(value) < c.shortest && isNumber(value) && (c.padded && c.shortest == c.longest || c.shortest-len(value) >= unlikelyZeros)
}

// hasGluedDigits finds the start of another thread's line, such as its time, on the end of a value.
func (c *column) hasGluedDigits(value []byte) bool {
	const hashLike = 6
	return len(value) > c.longest+1 && c.longest >= hashLike && len(bytes.TrimLeft(value, "-0xX")) > c.longest+1
}
