package diag

import (
	"errors"
	"runtime/debug"
)

// Internal turns a recovered panic into an error. Call it from the deferred function.
func Internal(recovered any) *Diagnostic {
	return Errorf(nil, "internal error: %v", recovered).
		WithNote("%s", debug.Stack()).
		WithHint("this is a bug in ortbuild, not in your project; please report it with the lines above")
}

// Recover, when deferred, turns a panic into the error that its function returns.
func Recover(err *error) {
	if recovered := recover(); recovered != nil {
		*err = Internal(recovered)
	}
}

// From returns the diagnostic in err, or one that has err's text.
func From(err error) *Diagnostic {
	if problem, ok := errors.AsType[*Diagnostic](err); ok {
		return problem
	}
	return Errorf(nil, "%w", err)
}
