package query

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
)

// functions are ours, beside expr-lang's. Each takes one number.
var functions = map[string]func(float64) any{
	"isNaN":    func(x float64) any { return math.IsNaN(x) },
	"isFinite": func(x float64) any { return !math.IsNaN(x) && !math.IsInf(x, 0) },
	"signbit":  func(x float64) any { return math.Signbit(x) },
	"sqrt":     func(x float64) any { return math.Sqrt(x) },
}

func ofNumber(name string) operation {
	return func(_ *evaluation, args []any) (any, error) {
		if gap, ok := unknown(args); ok {
			return gap, nil
		}
		if x, ok := asFloat(args[0]); ok {
			return functions[name](x), nil
		}
		return nil, fmt.Errorf("%s takes a number, not %s", name, describe(args[0]))
	}
}

// unknown finds an operand that is missing or null, as a field often is before it has a number.
func unknown(args []any) (absent, bool) {
	if gap, ok := firstAbsent(args); ok {
		return gap, true
	}
	return absent{"number, only null"}, slices.Contains(args, nil)
}

func asFloat(value any) (float64, bool) {
	switch v := value.(type) {
	case int:
		return float64(v), true
	case wide:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

func asInteger(value any) *big.Int {
	switch v := value.(type) {
	case int:
		return big.NewInt(int64(v))
	case wide:
		return new(big.Int).SetUint64(uint64(v))
	}
	return nil
}

func fromInteger(n *big.Int) any {
	switch {
	case n.IsInt64():
		return int(n.Int64())
	case n.IsUint64():
		return wide(n.Uint64())
	}
	rounded, _ := n.Float64()
	return rounded
}

// order compares two numbers exactly. It fails for NaN and for other values.
func order(a, b any) (int, bool) {
	x, okA := asFloat(a)
	y, okB := asFloat(b)
	if !okA || !okB || math.IsNaN(x) || math.IsNaN(y) {
		return 0, false
	}
	if x != y || math.Abs(x) < 1<<53 {
		return cmp.Compare(x, y), true
	}
	exact := func(value any, rounded float64) *big.Float {
		if n := asInteger(value); n != nil {
			return new(big.Float).SetInt(n)
		}
		return big.NewFloat(rounded)
	}
	return exact(a, x).Cmp(exact(b, y)), true
}

func equal(a, b any) bool {
	if _, isText := a.(string); isText {
		a, b = b, a
	}
	if x, ok := asFloat(a); ok {
		// A state shows these as text, so that is how people will write them.
		if name, special := nameOf(x); special && b == name {
			return true
		}
		sign, ok := order(a, b)
		return ok && sign == 0
	}
	if list, ok := asList(a); ok {
		other, ok := asList(b)
		return ok && slices.EqualFunc(list, other, equal)
	}
	if object, ok := asObject(a); ok {
		other, ok := asObject(b)
		return ok && maps.EqualFunc(object, other, equal)
	}
	return a == b
}

func comparison(operator string) operation {
	return func(_ *evaluation, args []any) (any, error) {
		a, b := args[0], args[1]
		if gap, ok := firstAbsent(args); ok {
			return gap, nil
		}
		if operator == "==" || operator == "!=" {
			return equal(a, b) == (operator == "=="), nil
		}
		if gap, ok := unknown(args); ok {
			return gap, nil
		}
		sign, ordered := order(a, b)
		if x, y, ok := both[string](a, b); ok {
			sign, ordered = cmp.Compare(x, y), true
		} else if _, _, err := numbers(operator, a, b); err != nil {
			return nil, err
		}
		// Each operator has a character for each order that it allows.
		return ordered && strings.ContainsRune(operator, rune("<=>"[sign+1])), nil
	}
}

func both[T any](a, b any) (x, y T, ok bool) {
	x, okA := a.(T)
	y, okB := b.(T)
	return x, y, okA && okB
}

func numbers(operator string, a, b any) (x, y float64, err error) {
	x, okA := asFloat(a)
	y, okB := asFloat(b)
	if !okA || !okB {
		return 0, 0, fmt.Errorf("cannot use %s between %s and %s", operator, describe(a), describe(b))
	}
	return x, y, nil
}

func arithmetic(operator string) operation {
	return func(run *evaluation, args []any) (any, error) {
		if gap, ok := unknown(args); ok {
			return gap, nil
		}
		if x, y, ok := both[string](args[0], args[1]); ok && operator == "+" {
			if err := run.spend((len(x) + len(y)) / 16); err != nil {
				return nil, err
			}
			return x + y, nil
		}
		if x, y := asInteger(args[0]), asInteger(args[1]); x != nil && y != nil && operator != "/" {
			return integerArithmetic(operator, x, y)
		}
		x, y, err := numbers(operator, args[0], args[1])
		switch operator {
		case "+":
			return x + y, err
		case "-":
			return x - y, err
		case "*":
			return x * y, err
		case "/":
			return x / y, err
		}
		return math.Mod(x, y), err
	}
}

func integerArithmetic(operator string, x, y *big.Int) (any, error) {
	switch {
	case operator == "+":
		x.Add(x, y)
	case operator == "-":
		x.Sub(x, y)
	case operator == "*":
		x.Mul(x, y)
	case y.Sign() == 0:
		return nil, errors.New("cannot divide by zero")
	default:
		x.Rem(x, y)
	}
	return fromInteger(x), nil
}

func negate(run *evaluation, args []any) (any, error) {
	if x, ok := args[0].(float64); ok {
		return -x, nil
	}
	return arithmetic("-")(run, []any{0, args[0]})
}

func within(run *evaluation, args []any) (any, error) {
	if gap, ok := firstAbsent(args); ok {
		return gap, nil
	}
	if list, ok := asList(args[1]); ok {
		return slices.ContainsFunc(list, func(item any) bool { return equal(args[0], item) }), run.spend(len(list))
	}
	if _, ok := asObject(args[1]); !ok && args[1] != nil {
		return nil, fmt.Errorf("in takes a list or an object, not %s", describe(args[1]))
	}
	_, has := child(args[1], args[0])
	return has, nil
}

// logic joins two sides, of which the first has not decided.
func logic(operator string, decisive bool) operation {
	return func(_ *evaluation, args []any) (any, error) {
		for _, side := range args {
			switch side.(type) {
			case bool, absent, nil:
			default:
				return nil, fmt.Errorf("%s takes true or false, not %s", operator, describe(side))
			}
		}
		if args[0] == decisive {
			return decisive, nil // Only a check gets this far.
		}
		if gap, ok := unknown(args); ok && args[1] != decisive {
			return gap, nil
		}
		return args[1], nil
	}
}
