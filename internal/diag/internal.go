package diag

import "runtime/debug"

// Internal turns a recovered panic into an error. Call it from the deferred function.
func Internal(recovered any) *Diagnostic {
	return Errorf(nil, "internal error: %v", recovered).
		WithNote("%s", debug.Stack()).
		WithHint("this is a bug in ortbuild, not in your project; please report it with the lines above")
}
