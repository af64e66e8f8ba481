package query

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/replayd/replayd/internal/base/jsontree"
)

// absent is the value of a field that is not there, and of whatever depends on it.
type absent struct{ path string }

func firstAbsent(args []any) (absent, bool) {
	for _, arg := range args {
		if gap, ok := arg.(absent); ok {
			return gap, true
		}
	}
	return absent{}, false
}

func isAbsent(_ *evaluation, args []any) (any, error) {
	_, is := firstAbsent(args)
	return is, nil
}

func orNull(run *evaluation, args []any) (any, error) {
	gap, is := firstAbsent(args)
	if !is {
		return args[0], nil
	}
	if run.checking && !slices.Contains(run.defaulted, gap.path) {
		run.defaulted = append(run.defaulted, gap.path)
	}
	return nil, nil
}

func orFalse(_ *evaluation, args []any) (any, error) {
	if _, is := firstAbsent(args); is || args[0] == nil {
		return false, nil
	}
	return args[0], nil
}

func (run *evaluation) found(site int, value any) (any, error) {
	run.reads[site] = read{found: true}
	return value, nil
}

// missing notes a read that found nothing. Only a check calls explain.
func (run *evaluation) missing(site int, path string, explain func() *UnknownFieldError) (any, error) {
	if _, known := run.reads[site]; !known {
		failed := read{missing: path}
		if run.checking {
			failed.unknown = explain()
		}
		run.reads[site] = failed
	}
	run.missed = path
	return absent{path}, nil
}

func readChecksum(run *evaluation, _ []any) (any, error) {
	if run.env.Checksum == nil {
		return absent{"checksum"}, nil
	}
	return fmt.Sprintf("%016x", uint64(*run.env.Checksum)), nil
}

func readInputs(run *evaluation, _ []any) (any, error) {
	payloads := make([]any, len(run.env.Inputs))
	for i, payload := range run.env.Inputs {
		node, err := jsontree.Parse(payload)
		if err != nil {
			return nil, err
		}
		if err := run.spend(len(payload)); err != nil {
			return nil, err
		}
		payloads[i] = decode(node)
	}
	return payloads, nil
}

// readField decodes no more of the state than the field, and that only once.
func readField(site int, path jsontree.Path) operation {
	name := Spell(path)
	return func(run *evaluation, _ []any) (any, error) {
		node := run.env.find(path)
		if node == nil {
			return run.missing(site, name, func() *UnknownFieldError { return unknownInState(run.env, path) })
		}
		if run.fields[node] == nil {
			run.fields[node] = decode(node)
		}
		return run.found(site, run.fields[node])
	}
}

// readChild looks a key up in a value. The name is for a missing child, and "" if the key is computed.
func readChild(site int, name string) operation {
	return func(run *evaluation, args []any) (any, error) {
		if gap, ok := firstAbsent(args); ok {
			return gap, nil
		}
		if value, ok := child(args[0], args[1]); ok {
			return run.found(site, value)
		}
		return run.missing(site, cmp.Or(name, "item at "+describe(args[1])), func() *UnknownFieldError {
			key, isKey := args[1].(string)
			if !isKey || name == "" {
				return nil
			}
			return unknownKey([]any{args[0]}, "", key)
		})
	}
}

// keyOf returns the key that [child] takes for a segment of a path.
func keyOf(segment jsontree.Segment) any {
	switch segment.By {
	case jsontree.ByIndex:
		index, _ := strconv.Atoi(segment.Name)
		return index
	case jsontree.ByID:
		id, _ := jsontree.Parse([]byte(segment.Name)) // ParsePath gives an id as JSON.
		return byID{decode(id)}
	}
	return segment.Name
}

type byID struct{ id any }

func child(parent, key any) (any, bool) {
	if object, ok := asObject(parent); ok {
		value, has := object[fmt.Sprint(key)]
		return value, has
	}
	list, _ := asList(parent)
	if whole, ok := key.(float64); ok && whole == float64(int(whole)) {
		key = int(whole)
	}
	switch key := key.(type) {
	case int:
		if key < 0 {
			key += len(list)
		}
		if 0 <= key && key < len(list) {
			return list[key], true
		}
	case byID:
		for _, item := range list {
			if id, ok := child(item, "id"); ok && equal(id, key.id) {
				return item, true
			}
		}
	}
	return nil, false
}
