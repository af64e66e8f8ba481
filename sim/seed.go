package sim

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Seed is a number in decimal, kept as text so that no digit is lost. The
// empty Seed means that there is none. In JSON it is a number, or a string once
// it is an integer past 2^53; both are read.
type Seed string

var seedSyntax = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`)

const maxSafeInteger = 1<<53 - 1

// SeedOf returns the Seed for n.
func SeedOf(n uint64) Seed { return Seed(strconv.FormatUint(n, 10)) }

// Uint64 returns the seed as 64 bits: 0 if there is none, and two's complement
// if it is negative. A fraction or a wider number is an error.
func (s Seed) Uint64() (uint64, error) {
	if s == "" {
		return 0, nil
	}
	if n, err := strconv.ParseUint(string(s), 10, 64); err == nil {
		return n, nil
	}
	if n, err := strconv.ParseInt(string(s), 10, 64); err == nil {
		return uint64(n), nil
	}
	if f, err := strconv.ParseFloat(string(s), 64); err == nil && f == math.Trunc(f) && math.Abs(f) <= maxSafeInteger {
		return uint64(int64(f)), nil
	}
	return 0, fmt.Errorf("the seed %s is not a 64-bit integer", string(s))
}

// MarshalJSON implements [json.Marshaler].
func (s Seed) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	if !seedSyntax.MatchString(string(s)) {
		return nil, fmt.Errorf("the seed %q is not a decimal number", string(s))
	}
	if !strings.ContainsAny(string(s), ".eE") {
		if n, err := strconv.ParseInt(string(s), 10, 64); err != nil || n > maxSafeInteger || n < -maxSafeInteger {
			return json.Marshal(string(s))
		}
	}
	return []byte(s), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Seed) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text == "null" {
		*s = ""
		return nil
	}
	if strings.HasPrefix(text, `"`) {
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	if !seedSyntax.MatchString(text) {
		return fmt.Errorf("a seed is a number or a decimal string, not %.40s", data)
	}
	*s = Seed(text)
	return nil
}
