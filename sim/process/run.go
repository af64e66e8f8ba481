package process

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replayd/replayd/sim"
)

// ApplyInput keeps an input until the next step is run, since the protocol sends
// the two together. If the target refuses the input, that step fails.
func (c *Child) ApplyInput(payload json.RawMessage) error {
	if c.failure != nil || !c.declared.Inputs {
		return c.lacks("inputs")
	}
	if err := checkPayload(sim.Input{Step: c.step, Payload: payload}); err != nil {
		return err
	}
	c.pending = append(c.pending, bytes.Clone(payload))
	return nil
}

// Step implements [sim.Target]. It costs a round trip; prefer [Child.RunBatch].
func (c *Child) Step() error {
	_, err := c.RunBatch(sim.Batch{From: c.step, Count: 1})
	return err
}

// RunBatch runs a batch in one call, which must fit in the timeout. The result
// has no parts if the target gives them only with its checksum, and is empty
// after an error.
func (c *Child) RunBatch(batch sim.Batch) (sim.BatchResult, error) {
	if len(c.pending) > 0 && batch.Count > 0 {
		inputs := make([]sim.Input, 0, len(c.pending)+len(batch.Inputs))
		for _, payload := range c.pending {
			inputs = append(inputs, sim.Input{Step: batch.From, Payload: payload})
		}
		batch.Inputs, c.pending = append(inputs, batch.Inputs...), nil
	}
	if len(batch.Inputs) > 0 && !c.declared.Inputs {
		return sim.BatchResult{}, c.lacks("inputs")
	}
	if err := checkBatch(batch); err != nil {
		return sim.BatchResult{}, err
	}
	batch.Parts = batch.Parts && c.Capabilities().Parts

	var ran sim.BatchResult
	var read func(result) error
	if batch.Checksums || batch.Parts {
		read = func(r result) (err error) {
			ran, err = r.batch(batch)
			return err
		}
	}
	if err := c.call(call{method: "run", params: encodeBatch(batch), from: batch.From, count: batch.Count}, read); err != nil {
		return sim.BatchResult{}, err
	}
	c.step = batch.From + batch.Count
	return ran, nil
}

// checkBatch refuses inputs that a target might skip without a word.
func checkBatch(batch sim.Batch) error {
	if batch.Count < 0 {
		return fmt.Errorf("cannot run %d steps", batch.Count)
	}
	previous := batch.From
	for _, input := range batch.Inputs {
		if input.Step < previous || input.Step >= batch.From+batch.Count {
			return fmt.Errorf("an input of step %d is out of order or outside the run of %d steps from step %d", input.Step, batch.Count, batch.From)
		}
		if err := checkPayload(input); err != nil {
			return err
		}
		previous = input.Step
	}
	return nil
}

func checkPayload(input sim.Input) error {
	if len(input.Payload) > 0 && !jsontext.Value(input.Payload).IsValid(tolerant) {
		return fmt.Errorf("an input of step %d is not JSON: %.80q", input.Step, []byte(input.Payload))
	}
	return nil
}

func encodeBatch(batch sim.Batch) []byte {
	size := 128
	for _, input := range batch.Inputs {
		size += len(input.Payload) + 32
	}
	params := make([]byte, 0, size)
	params = strconv.AppendInt(append(params, `{"from":`...), int64(batch.From), 10)
	params = strconv.AppendInt(append(params, `,"count":`...), int64(batch.Count), 10)
	params = append(params, `,"inputs":[`...)
	for i, input := range batch.Inputs {
		if i > 0 {
			params = append(params, ',')
		}
		params = strconv.AppendInt(append(params, `{"step":`...), int64(input.Step), 10)
		params = append(params, `,"payload":`...)
		if len(input.Payload) == 0 {
			input.Payload = json.RawMessage("null")
		}
		params = append(appendOneLine(params, input.Payload), '}')
	}
	params = strconv.AppendBool(append(params, `],"checksums":`...), batch.Checksums)
	if batch.Parts {
		params = append(params, `,"parts":true`...)
	}
	return append(params, '}')
}
