package checklog

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/replayd/replayd/internal/base/limits"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/logs/words"
)

const (
	maxStep    = min(1<<53-1, math.MaxInt/2)
	maxColumns = 1000
	// noStep stands for a step that is not known.
	noStep = -1
)

// A stream is the checksums of one column that have one label, in the order of the file.
type stream struct {
	column int
	label  string
	// ofPeer is set if the label says whose checksum it is.
	ofPeer bool
	rows   Rows
}

// A collector gathers the records that a shape finds. It only ever appends to the
// rows, so a [Log] can share them.
type collector struct {
	options Options
	steps   stepFormat
	// failuresOnly is set if the only checksums are those in reports of a desync.
	failuresOnly bool

	columns []column
	streams []stream
	// streamIndex has each stream under its column's index and its label.
	streamIndex map[streamKey]int
	values      valueStreams
	reports     reports
	lost        losses
	// once has the lines whose checksums may be damaged, since they are like no other.
	once oddLines

	// line is the present line's number. used counts the lines that gave a step or a checksum.
	line, used, lastUsed int
	// rowCount counts the rows of all streams.
	rowCount int
	// current is the step of the records that name none, and visit the line that began it.
	current, visit int
	// rewinds counts the times that current went back.
	rewinds int
	// confirmed is the last step that the log calls confirmed, or noStep.
	confirmed, confirmedLine int
	// rollsBackTo is the step of the last line that announces a rollback.
	rollsBackTo, rollbackLine int
	// growth is how many times longer the streams are likely to get, so that long ones are seldom copied.
	growth float64
	// unfinished is the present line if it has no ending.
	unfinished []byte

	label []byte
}

type streamKey struct {
	column int
	label  string
}

func newCollector(options Options, about description) *collector {
	return &collector{
		options: options, steps: about.steps, failuresOnly: about.failuresOnly,
		streamIndex: map[streamKey]int{}, current: noStep, confirmed: noStep,
	}
}

// clone returns a collector that can take records and leave this one as it is.
func (c *collector) clone() *collector {
	other := *c
	other.columns, other.streamIndex = slices.Clone(c.columns), maps.Clone(c.streamIndex)
	other.streams = slices.Clone(c.streams)
	for i := range other.streams {
		other.streams[i].rows = slices.Clip(other.streams[i].rows)
	}
	other.values, other.once = c.values.clone(), maps.Clone(c.once)
	other.reports.list, other.lost.lines = slices.Clip(c.reports.list), slices.Clip(c.lost.lines)
	return &other
}

func (c *collector) checkLength() error {
	if c.line > math.MaxInt32 {
		return fmt.Errorf("the log has more than %d lines", math.MaxInt32)
	}
	count := max(c.rowCount, c.values.rowCount)
	return limits.Steps.Check("the log, with each checksum or value counted as a step,", int64(count))
}

// take adds a record. A record that cannot be read is noted as lost, and is no error.
func (c *collector) take(r *record) error {
	step, ok := c.stepOf(r)
	if !ok {
		return nil
	}
	if r.confirmed != nil {
		if confirmed, err := c.steps.parse(r.confirmed); err == nil {
			c.confirmed, c.confirmedLine = confirmed, c.line
		}
	}
	if r.step != nil && c.reports.waiting() {
		c.reports.giveStep(step, c.line)
	}
	if r.kind != nil && r.kind.rollsBack && r.step != nil && len(r.sums) == 0 {
		c.rollsBackTo, c.rollbackLine = step, c.line
	}
	if r.reportsDesync {
		c.report(r, step)
		// Its checksums may be the other peer's, so they count only where the log has no others.
		if !c.failuresOnly || r.step == nil {
			return nil
		}
		r.sums, r.values = r.sums[:min(len(r.sums), 1)], nil
	}
	if r.step != nil && (r.setsStep || len(r.sums) > 0) {
		c.goTo(step)
	} else if c.unfinished != nil && r.step != nil && r.kind != nil {
		c.lost.cutOff = true
	}
	if step == noStep {
		c.values.addHeaderHashes(r, c.line)
		return nil
	}
	if r.predicted {
		return nil // The game itself does not trust it yet.
	}
	if r.blank != nil && c.findColumn(r.blank) >= 0 {
		c.lost.blanks.note(c.line, c.rowCount)
	}
	if err := c.addSums(r, step); err != nil {
		return err
	}
	for i := range r.values {
		c.addValue(&r.values[i], step, r.step != nil)
	}
	return nil
}

// stepOf is not ok if the record has a step that cannot be used.
func (c *collector) stepOf(r *record) (step int, ok bool) {
	if r.step == nil {
		return c.current, true
	}
	step, err := c.steps.parse(r.step)
	isCut := c.unfinished != nil && bytes.HasSuffix(c.unfinished, r.step) && step <= c.current
	switch {
	case err == nil && !isCut:
		return step, step != noStep
	case len(r.sums) > 0 || r.reportsDesync && err == errHexSteps:
		c.fail(err)
	case r.setsStep && bytes.ContainsAny(r.step, "0123456789"):
		c.loseStep(err)
	}
	return noStep, false
}

func (c *collector) goTo(step int) {
	c.markUsed()
	if step == c.current {
		return
	}
	if step < c.current {
		c.rewinds++
	}
	c.current, c.visit = step, c.line
}

func (c *collector) moveTo(line int) { c.line = line }

func (c *collector) markUsed() {
	if c.lastUsed != c.line {
		c.used++
		c.lastUsed = c.line
	}
}

func (c *collector) addSums(r *record, step int) error {
	if len(r.sums) == 0 {
		return nil
	}
	c.label = appendLabel(c.label[:0], r.labels)
	for i := range r.sums {
		if err := c.addSum(r, i, step); err != nil {
			return err
		}
	}
	if r.kind != nil && r.kind.lines <= 2 {
		c.once.note(r.kind, c.line)
	}
	return nil
}

func (c *collector) addSum(r *record, i, step int) error {
	f := &r.sums[i]
	index, err := c.columnOf(f.name, i)
	if err != nil {
		return err
	}
	column := &c.columns[index]
	if c.unfinished != nil && column.mayBeCut(f.value, c.unfinished) {
		c.lost.cutOff = true
		return nil
	}
	column.lengths.note(len(f.value), c.line)
	if c.dropIfWrongLength(column, f.value) {
		return nil
	}
	sum, nowHex, err := column.parse(f)
	switch {
	case err == nil:
	case r.kind == nil || isChecksum(f.value):
		c.fail(err)
		return nil
	// In free text, the name may stand before something else, such as the time that hashing took.
	case column.count == 0:
		c.addValue(f, step, r.step != nil)
		return nil
	default:
		c.lose(c.line)
		return nil
	}
	if nowHex {
		c.convertToHex(index)
	}
	s := c.streamOf(index, r.labels)
	if len(s.rows) == cap(s.rows) && len(s.rows) > 1000 {
		s.rows = append(make(Rows, 0, int(float64(len(s.rows))*max(c.growth, 2))), s.rows...)
	}
	s.rows = append(s.rows, Row{step, sum, int32(c.line), int32(c.visit)})
	c.rowCount++
	c.markUsed()
	return nil
}

// streamOf returns a column's stream for the present label, which it adds if need be.
func (c *collector) streamOf(index int, labels []field) *stream {
	column := &c.columns[index]
	if column.streams > 0 && c.streams[column.lastStream].label == string(c.label) {
		return &c.streams[column.lastStream]
	}
	found, known := c.streamIndex[streamKey{index, string(c.label)}]
	if !known {
		found = len(c.streams)
		ofPeer := slices.ContainsFunc(labels, func(label field) bool {
			return words.NamesPeer(string(label.name)) || words.NamesPeer(string(label.value))
		})
		c.streams = append(c.streams, stream{column: index, label: string(c.label), ofPeer: ofPeer})
		c.streamIndex[streamKey{index, string(c.label)}] = found
		column.streams++
	}
	column.lastStream = found
	return &c.streams[found]
}

func (c *collector) findColumn(name []byte) int {
	return slices.IndexFunc(c.columns, func(column column) bool { return bytes.EqualFold([]byte(column.name), name) })
}

// columnOf returns the index of a column, which it adds if need be. It looks at the likely index first.
func (c *collector) columnOf(name []byte, likely int) (int, error) {
	if likely < len(c.columns) && c.columns[likely].name == string(name) {
		return likely, nil
	}
	if i := c.findColumn(name); i >= 0 {
		return i, nil
	}
	if len(c.columns) == maxColumns {
		err := fmt.Errorf("the log has more than %d names of checksums", maxColumns)
		remedy := note.Remedy{Action: note.LogChecksums, Advice: "; pick some with {action}"}
		return 0, note.Wrap("logColumns", err, remedy)
	}
	given := c.options.Radix != 0
	radix := max(c.options.Radix, 10)
	c.columns = append(c.columns, column{name: string(name), radix: radix, sure: given, given: given})
	return len(c.columns) - 1, nil
}

func (c *collector) convertToHex(index int) {
	for i := range c.streams {
		if s := &c.streams[i]; s.column == index {
			s.rows = s.rows.Converted(c.columns[index].toHex)
		}
	}
}

// errHexSteps asks for the log to be read again, since its steps are in hex.
var errHexSteps = errors.New("the steps are in hex")
