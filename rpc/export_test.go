package rpc

import (
	"context"
	"slices"
	"testing"
)

// AddMethod lasts for one test, which may not be parallel.
func AddMethod(t *testing.T, name string, handle func() any) {
	before := methods
	t.Cleanup(func() { methods = before })
	methods = append(slices.Clone(methods), serverMethod(name, inOrder, func(context.Context, *server, struct{}) (any, error) { return handle(), nil }))
}
