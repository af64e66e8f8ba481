package diverge

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/replayd/replayd/internal/jsontree"
)

// A finding is a Field and what ranking needs to know of it.
type finding struct {
	Field
	float bool
	// distance is the absolute difference of two numbers.
	distance float64
	// entity is the path of the innermost item with an id that holds the field,
	// or else of the field's parent.
	entity string
	class  class
}

// A class orders differences by how likely they are to be a cause, not a symptom.
type class int

const (
	// Order changes what every later sum and contact gives, but is rarely changed by them.
	classOrder class = iota
	// One draw too many changes everything that is spawned or rolled after it.
	classGenerator
	classExistence
	// A count, flag or name shows that a branch went the other way.
	classDiscrete
	classFloat
)

var generatorName = regexp.MustCompile(`(?:^|[^a-zA-Z])(?:p?rng|rand|random|seed)(?:$|[^a-z])|(?:Rng|Rand|Random|Seed)(?:$|[^a-z])|RNG`)

func (f *finding) place(path jsontree.Path) {
	f.Path = path.String()
	owner := max(len(path)-1, 0)
	for i, segment := range path {
		if segment.By == jsontree.ByID {
			owner = i + 1
		}
	}
	f.entity = path[:owner].String()
	switch {
	case f.Kind == Reordered:
		f.class = classOrder
	case slices.ContainsFunc(path, namesGenerator):
		f.class = classGenerator
	case f.Kind != Changed:
		f.class = classExistence
	case !f.float:
		f.class = classDiscrete
	default:
		f.class = classFloat
	}
}

func namesGenerator(segment jsontree.Segment) bool {
	return segment.By == jsontree.ByKey && generatorName.MatchString(segment.Name)
}

// ranked puts the likeliest origin first. Among floats that is the entity with
// the largest error, since an error weakens as it passes to neighbours, and
// from a velocity to a position.
func ranked(found []finding) []Field {
	worst, firstSeen := map[string]float64{}, map[string]int{}
	for i, f := range found {
		if f.class != classFloat {
			continue
		}
		if _, seen := firstSeen[f.entity]; !seen {
			firstSeen[f.entity] = i
		}
		worst[f.entity] = max(worst[f.entity], f.distance)
	}
	slices.SortStableFunc(found, func(a, b finding) int {
		switch {
		case a.class != classFloat || b.class != classFloat:
			return cmp.Compare(a.class, b.class)
		case a.entity == b.entity:
			return cmp.Compare(b.distance, a.distance)
		default:
			return cmp.Or(cmp.Compare(worst[b.entity], worst[a.entity]), cmp.Compare(firstSeen[a.entity], firstSeen[b.entity]))
		}
	})
	fields := make([]Field, len(found))
	for i := range found {
		fields[i] = found[i].Field
	}
	return fields
}
