package tracing

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/base/limits"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// A Copy is a walker on a process that can be traced.
type Copy struct {
	*runs.Walker
	resolver *resolver
	// ids are those of the trace that is under way.
	ids []string
}

// StartTrace drops the trace so far, and begins another.
func (c *Copy) StartTrace(ctx context.Context, plan Plan) error {
	params, err := plan.encode()
	if err != nil {
		return err
	}
	c.ids = nil
	return c.request(ctx, "startTrace", params, func(answer) error { return nil })
}

// ReadTrace returns the events since the last call. Past the limit on events it gives a [*limits.Error].
func (c *Copy) ReadTrace(ctx context.Context) (*Trace, error) {
	trace := &Trace{IDs: slices.Clip(c.ids)}
	for more := true; more; {
		var overflow bool
		err := c.request(ctx, "readTrace", nil, func(a answer) error {
			var ids []string
			var events []byte
			more = false
			members := map[string]any{
				"ids": &ids, "events": &events, "more": &more, "overflow": &overflow, "stacks": &trace.Stacks,
			}
			if err := a.read(members, "events"); err != nil {
				return err
			}
			if more && len(events) == 0 {
				return fmt.Errorf("it has %q and no events", "more")
			}
			trace.IDs = append(trace.IDs, ids...)
			return trace.decode(events)
		})
		if err != nil {
			return nil, err
		}
		if overflow || int64(trace.Len()) > limits.TraceEvents.Max() {
			return nil, limits.TraceEvents.Exceeded("the trace")
		}
	}
	c.ids = trace.IDs
	for i, stack := range trace.Stacks {
		trace.Stacks[i] = c.resolver.stack(stack)
	}
	return trace, nil
}

// Sites describes every site that the copy knows, with addresses turned into frames.
func (c *Copy) Sites(ctx context.Context) (sites []Site, err error) {
	err = c.request(ctx, "traceSites", nil, func(a answer) error {
		return a.read(map[string]any{"sites": &sites}, "sites")
	})
	return c.resolver.sites(sites), err
}

func (c *Copy) request(ctx context.Context, method string, params []byte, read func(answer) error) error {
	return c.Call(ctx, func(target sim.Target) error {
		result, err := target.(*process.Child).Call(method, params)
		if err != nil {
			return err
		}
		var members answer
		if len(result) > 0 {
			err = json.Unmarshal(result, &members)
		}
		if err == nil {
			err = read(members)
		}
		if err != nil {
			return fmt.Errorf("the answer to %q cannot be used: %w", method, err)
		}
		return nil
	})
}

type answer map[string]json.RawMessage

// read decodes those of the members that are there.
func (a answer) read(members map[string]any, required string) error {
	if a[required] == nil {
		return fmt.Errorf("its result has no %q", required)
	}
	for key, into := range members {
		if a[key] == nil {
			continue
		}
		if err := json.Unmarshal(a[key], into); err != nil {
			return fmt.Errorf("its %q cannot be read: %w", key, err)
		}
	}
	return nil
}
