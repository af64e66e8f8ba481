package replay

import "fmt"

// classified is an error whose class shows in errors.Is but not in its text.
type classified struct {
	class   error
	message string
}

func (e *classified) Error() string { return e.message }
func (e *classified) Unwrap() error { return e.class }

func argumentError(format string, args ...any) error {
	return &classified{ErrArgument, fmt.Sprintf(format, args...)}
}

func stateError(format string, args ...any) error {
	return &classified{ErrState, fmt.Sprintf(format, args...)}
}
