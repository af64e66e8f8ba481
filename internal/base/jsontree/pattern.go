package jsontree

import (
	"errors"
	"strings"
)

// A Pattern is a path with wildcards: * within a key, [*] for any item of an
// array, and ** for any number of segments.
type Pattern struct{ segments Path }

// ParsePattern reads a pattern such as bodies[*].sprite or **.debug*.
func ParsePattern(text string) (Pattern, error) {
	if text == "" {
		return Pattern{}, errors.New("the pattern is empty; give a field's path, such as bodies[*].sprite")
	}
	segments, err := parseSegments(text)
	return Pattern{segments}, err
}

// Covers reports whether the pattern matches a path, or something that it is inside.
func (p Pattern) Covers(path Path) bool { return covers(p.segments, path) }

func covers(pattern, path Path) bool {
	switch {
	case len(pattern) == 0:
		return true
	case pattern[0].By == anyDepth:
		return covers(pattern[1:], path) || len(path) > 0 && covers(pattern, path[1:])
	default:
		return len(path) > 0 && pattern[0].matches(path[0]) && covers(pattern[1:], path[1:])
	}
}

func (s Segment) matches(actual Segment) bool {
	switch s.By {
	case anyItem:
		return actual.By != ByKey
	case byKeyGlob:
		return s.Name == "*" || actual.By == ByKey && matchesGlob(s.Name, actual.Name)
	default:
		return s == actual
	}
}

// matchesGlob knows only the star: path.Match would give keys' slashes and
// question marks a meaning.
func matchesGlob(glob, name string) bool {
	pieces := strings.Split(glob, "*")
	rest, ok := strings.CutPrefix(name, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if !ok {
			break
		}
		_, rest, ok = strings.Cut(rest, piece)
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}
