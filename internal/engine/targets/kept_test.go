package targets

import (
	"strings"
	"testing"
)

func TestPresentLine(t *testing.T) {
	const old = "a b c d e"
	for _, c := range []struct {
		present    string
		line, want int
	}{
		{"a b c d e", 3, 3},
		{"x y a b c d e", 3, 5},
		{"a b c d x e", 3, 3},
		{"x a b d e", 3, 4},
		{"x a y b d e", 5, 6},
		{"a b X d e", 3, 3},
		{"a b", 5, 2},
	} {
		lines := func(words string) string { return strings.ReplaceAll(words, " ", "\n") }
		if got := presentLine(lines(old), lines(c.present), c.line); got != c.want {
			t.Errorf("line %d in %q: got %d, want %d", c.line, c.present, got, c.want)
		}
	}
}
