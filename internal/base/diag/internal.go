package diag

import (
	"errors"
	"runtime/debug"
)

// internal turns a recovered panic into an error, unless that was done where it arose.
func internal(recovered any) *Diagnostic {
	if problem, ok := recovered.(*Diagnostic); ok {
		return problem
	}
	return Errorf(nil, "internal error: %v", recovered).
		WithNote("%s", debug.Stack()).
		WithHint("this is a bug in ortbuild, not in your project; please report it with the lines above")
}

// Recover, when deferred, turns a panic into the error that its function returns.
func Recover(err *error) {
	if recovered := recover(); recovered != nil {
		*err = internal(recovered)
	}
}

// RecoverTo, when deferred, hands a panic to report.
func RecoverTo(report func(*Diagnostic)) {
	if recovered := recover(); recovered != nil {
		report(internal(recovered))
	}
}

// From returns the diagnostic in err, or one that has err's text.
func From(err error) *Diagnostic {
	if problem, ok := errors.AsType[*Diagnostic](err); ok {
		return problem
	}
	return Errorf(nil, "%w", err)
}
