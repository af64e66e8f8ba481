package advice

import "fmt"

// A Tally gathers the events that share a fault into one warning.
type Tally struct {
	count int
	first string
}

// Add counts so many events, at a place such as "tick 3".
func (t *Tally) Add(count int, place string, args ...any) {
	if t.count == 0 && count > 0 {
		t.first = fmt.Sprintf(place, args...)
	}
	t.count += count
}

// Warn returns a sentence such as "1 event, at tick 3, is never delivered", or
// nothing if there is none to tell of.
func (t *Tally) Warn(noun, fault string) []string {
	switch t.count {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("1 %s, at %s, is %s", noun, t.first, fault)}
	default:
		return []string{fmt.Sprintf("%d %ss, the first at %s, are %s", t.count, noun, t.first, fault)}
	}
}
