package checklog

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/logs/words"
)

// A stepFormat is how a log writes its steps.
type stepFormat struct {
	hex bool
	// decimal is set if an option says so.
	decimal bool
	// thousandths is set for a game time with a fraction, of which a step is a thousandth.
	thousandths bool
}

func (f *stepFormat) setRadix(from stepFormat) { f.hex, f.decimal = from.hex, from.decimal }

func (f stepFormat) radix() int {
	if f.hex {
		return 16
	}
	return 10
}

// parse returns noStep for a negative step, which rollback libraries use for none.
func (f stepFormat) parse(text []byte) (int, error) {
	if step, ok := shortDecimal(text); ok && !f.hex && !f.thousandths {
		return int(step), nil
	}
	if f.thousandths {
		if time, err := strconv.ParseFloat(string(text), 64); err == nil && time*1000 <= maxStep {
			return max(int(math.Round(time*1000)), noStep), nil
		}
	}
	n, ok := scanStep(text)
	switch {
	case !ok:
		return 0, fmt.Errorf("the step %.40q is not a whole number", text)
	case n.negative:
		return noStep, nil
	case n.hex && f.decimal:
		return 0, notDecimal(fmt.Sprintf("the step %.40s", text), note.LogStepRadix)
	case n.hex && !f.hex:
		return 0, errHexSteps
	}
	step, wide := n.value(f.radix())
	if wide || step > maxStep {
		return 0, fmt.Errorf("the step %.40s is past the limit of %d", text, maxStep)
	}
	return int(step), nil
}

// notDecimal is the error for a value in hex where an option says decimal.
func notDecimal(what string, option note.Action) error {
	remedy := note.Remedy{Action: option, Advice: "; if it is in hex, set {action} to 16"}
	return note.Wrap("logNotDecimal", fmt.Errorf("%s is not decimal", what), remedy)
}

// isTimeWithFraction reports whether a value is a game time such as 12.35.
func isTimeWithFraction(name string, value []byte) bool {
	_, err := strconv.ParseFloat(string(value), 64)
	_, whole := scanStep(value)
	return err == nil && !whole && words.StepRank(name) >= slices.Index(words.StepWords, "gametime")
}

// isStep reports whether a value of a name can be a step in some format.
func isStep(name string, value []byte) bool {
	n, ok := scanStep(value)
	return ok && !n.negative || isTimeWithFraction(name, value)
}

// commonestRise returns the commonest gap by which numbers rise, and what share of their changes are by that gap.
func commonestRise(numbers []int) (rise int, share float64) {
	counts, changes := map[int]int{}, 0
	for i := 1; i < len(numbers); i++ {
		gap := numbers[i] - numbers[i-1]
		if gap != 0 {
			changes++
		}
		if gap > 0 {
			counts[gap]++
			if counts[gap] > counts[rise] || counts[gap] == counts[rise] && gap < rise {
				rise = gap
			}
		}
	}
	return rise, float64(counts[rise]) / float64(max(changes, 1))
}

// countsEvenly reports whether texts are numbers that mostly rise by one amount, in decimal or in hex.
func countsEvenly(texts []string) bool {
	return slices.ContainsFunc([]stepFormat{{}, {hex: true}}, func(format stepFormat) bool {
		_, share := commonestRise(parseSteps(texts, format))
		return share >= 0.7
	})
}

// mostlyRises allows for uneven steps, and for some rollbacks.
func mostlyRises(texts []string) bool {
	rises, falls := 0, 0
	steps := parseSteps(texts, stepFormat{hex: true, thousandths: true})
	for i := 1; i < len(steps); i++ {
		if steps[i] > steps[i-1] {
			rises++
		} else if steps[i] < steps[i-1] {
			falls++
		}
	}
	return falls <= max(rises/3, min(rises, 1))
}

// goesForward also allows for lines that lag behind others: the last steps are all past the first.
func goesForward(texts []string) bool {
	steps := parseSteps(texts, stepFormat{hex: true, thousandths: true})
	quarter := len(steps) / 4
	return mostlyRises(texts) || quarter > 3 && slices.Min(steps[len(steps)-quarter:]) > slices.Max(steps[:quarter])
}

func parseSteps(texts []string, format stepFormat) (steps []int) {
	for _, text := range texts {
		if step, err := format.parse([]byte(text)); err == nil {
			steps = append(steps, step)
		}
	}
	return steps
}
