package main

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryListOfChoicesHasItsFlag(t *testing.T) {
	commands := newRoot().Commands()
	for name := range flagChoices() {
		if !slices.ContainsFunc(commands, func(c *cobra.Command) bool { return c.Flags().Lookup(name) != nil }) {
			t.Errorf("no command has --%s", name)
		}
	}
}
