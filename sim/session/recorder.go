package session

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/replayd/replayd/internal/base/points"
	"github.com/replayd/replayd/sim"
)

// mostWaiting ends a recording whose game never confirms, before it takes all the memory.
const mostWaiting = 3600

// A recorder writes the text format while a person plays. A step becomes a frame, which
// waits until it is confirmed, is written, and then stays in the ring for a while.
type recorder struct {
	options  Options
	seed     sim.Seed
	settings object
	inputs   payloadWriter

	file   *os.File
	fields *Fields
	// out has the lines for the next write.
	out    []byte
	states stateWriter

	// waiting has the steps after written, in order.
	waiting []*frame
	ring    ring
	// leavePoints says that the session no longer records.
	leavePoints func()

	written, confirmed, furthest int
	// desyncStep is the furthest step at the call of Desync, and -1 before it.
	desyncStep int
}

func newRecorder(options Options, fields *Fields) *recorder {
	r := &recorder{
		options:    options,
		fields:     fields,
		settings:   object{},
		inputs:     payloadWriter{calls: callCounts{}},
		ring:       newRing(options),
		desyncStep: -1,
	}
	r.leavePoints = points.AddSession(r.ring.isOn())
	return r
}

// begin writes the header and step 0.
func (r *recorder) begin(info sim.Info) (err error) {
	if r.out, err = r.header(info); err != nil {
		return err
	}
	first := r.newFrame(0)
	if r.options.Attach {
		points.Pause()
		saved, err := r.options.Save()
		points.Resume()
		if err != nil {
			return fmt.Errorf("saving step 0: %w", err)
		}
		first.lines = append(first.lines, `,"snapshot":"`...)
		first.lines = append(base64.StdEncoding.AppendEncode(first.lines, saved), '"')
	}
	if r.file, err = createFile(r.options.Path, info.Name); err != nil {
		return err
	}
	r.waiting = append(r.waiting, first)
	return r.writeConfirmed()
}

func (r *recorder) header(info sim.Info) ([]byte, error) {
	start := "reset"
	if r.options.Attach {
		start = ""
	}
	line, err := json.Marshal(struct {
		Replay         int      `json:"replay"`
		Target         sim.Info `json:"target"`
		FixedDeltaTime float64  `json:"fixedDeltaTime"`
		Seed           sim.Seed `json:"seed,omitempty"`
		Configuration  object   `json:"configuration,omitempty"`
		Start          string   `json:"start,omitempty"`
	}{1, info, r.options.FixedDeltaTime, r.seed, r.settings, start})
	return append(line, '\n'), err
}

// newFrame takes the inputs so far, and the state that has just been described.
func (r *recorder) newFrame(step int) *frame {
	f := r.ring.newFrame()
	f.step = step
	out := r.inputs.appendLines(f.lines[:0], step-1)
	r.inputs.reset()
	out = appendChecksum(append(beginLine(out, step), `,"checksum":`...), r.fields.checksum)
	out = append(out, `,"parts":{`...)
	for i, p := range r.fields.parts {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendChecksum(append(appendQuote(out, p.name), ':'), p.checksum)
	}
	f.lines = append(out, '}')
	if r.ring.isOn() {
		r.fields.copyTo(&f.state)
		points.Take(&f.trace)
	}
	return f
}

func (r *recorder) endStep(step int) error {
	r.waiting = append(r.waiting, r.newFrame(step))
	if !r.options.Rollback {
		r.confirmed = step
	}
	// A confirmation may come before the rewind that it causes. By the next new step that has been done.
	if step <= r.furthest {
		return nil
	}
	r.furthest = step
	if err := r.writeConfirmed(); err != nil {
		return err
	}
	if len(r.waiting) > mostWaiting {
		return fmt.Errorf("no step after %d has been confirmed, and the game is at step %d; "+
			"call Confirm as the players' inputs arrive", r.written, step)
	}
	return nil
}

func (r *recorder) confirm(step int) { r.confirmed = max(r.confirmed, step) }

func (r *recorder) rewind(step int) error {
	if step < r.written {
		return fmt.Errorf("cannot rewind to step %d, since step %d was confirmed; "+
			"confirm a step only once all inputs before it have arrived", step, r.written)
	}
	kept := step - r.written
	r.ring.release(r.waiting[kept:]...)
	r.waiting = r.waiting[:kept]
	r.inputs.reset()
	if r.ring.isOn() {
		points.Take(nil)
	}
	return nil
}

func (r *recorder) writeConfirmed() error {
	count := 0
	for _, f := range r.waiting {
		if f.step > r.confirmed {
			break
		}
		r.out = append(r.out, f.lines...)
		if f.step <= r.desyncStep && r.ring.isOn() {
			r.appendState(f)
		}
		r.out = append(r.out, "}\n"...)
		r.written = f.step
		r.ring.add(f)
		count++
	}
	r.waiting = slices.Delete(r.waiting, 0, count)
	return r.write()
}

func (r *recorder) appendState(f *frame) {
	r.out = r.states.appendState(append(r.out, `,"state":`...), f.state, r.fields.names)
	if len(f.trace.Points) > 0 {
		r.out = appendTrace(append(r.out, `,"trace":`...), f.trace)
	}
}

func (r *recorder) mark(text string) error {
	r.out = append(beginLine(r.out, r.written), `,"mark":`...)
	r.out = append(appendQuote(r.out, text), "}\n"...)
	return r.write()
}

func (r *recorder) desync() error {
	if r.desyncStep >= 0 {
		return nil
	}
	if err := r.writeConfirmed(); err != nil {
		return err
	}
	r.desyncStep = r.furthest
	if err := r.mark("desync"); err != nil {
		return err
	}
	for _, f := range r.ring.all() {
		r.out = append(beginLine(r.out, r.written), `,"earlier":`...)
		r.out = beginLine(r.out, f.step)
		r.appendState(f)
		r.out = append(r.out, "}}\n"...)
		if err := r.write(); err != nil {
			return err
		}
	}
	return nil
}

func (r *recorder) end() error {
	if err := r.writeConfirmed(); err != nil {
		return err
	}
	r.out = append(beginLine(r.out, r.written), `,"end":true}`+"\n"...)
	if err := r.write(); err != nil {
		return err
	}
	return r.file.Close()
}

// release lets go of the frames, and of a file that has no end.
func (r *recorder) release() {
	if r.file != nil {
		_ = r.file.Close() // Either it is closed, or there is an earlier error to report.
	}
	r.leavePoints()
	*r = recorder{}
}

func (r *recorder) write() (err error) {
	if len(r.out) > 0 {
		_, err = r.file.Write(r.out)
		r.out = r.out[:0]
	}
	return err
}

func beginLine(out []byte, step int) []byte {
	return strconv.AppendInt(append(out, `{"step":`...), int64(step), 10)
}

func appendChecksum(out []byte, checksum sim.Checksum) []byte {
	out, _ = checksum.AppendText(append(out, '"'))
	return append(out, '"')
}
