package targets

import (
	"errors"

	"ortbuild/internal/base/diag"
)

// maxErrors is how many errors of one project are worth reading.
const maxErrors = 100

// errorLog collects errors, so that one run reports all of a project's mistakes.
type errorLog struct {
	found diag.List
	seen  map[errorKey]bool
	count int // with repeats
	// evaluations counts the calls of Eval under way, and atEvaluation is count when the outermost began.
	evaluations, atEvaluation int
}

// errorKey is equal for the repeats of one mistake, which each language and each consumer meets anew.
type errorKey struct {
	at   diag.Pos
	text string
}

// Fail records an error, unless it is nil.
func (p *Project) Fail(err error) {
	if err == nil {
		return
	}
	if list, several := errors.AsType[diag.List](err); several {
		for _, one := range list {
			p.Fail(one)
		}
		return
	}
	log, key := &p.errors, errorKey{text: err.Error()}
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok && problem.Origin != nil {
		key = errorKey{problem.Origin.Pos, problem.Message}
	}
	log.count++
	if log.seen[key] || len(log.found) == maxErrors {
		return
	}
	if log.seen == nil {
		log.seen = map[errorKey]bool{}
	}
	log.seen[key], log.found = true, append(log.found, err)
}

// Failf records an error that lies at origin.
func (p *Project) Failf(origin *diag.Origin, format string, args ...any) {
	p.Fail(diag.Errorf(origin, format, args...))
}

// Failed reports whether there has been an error.
func (p *Project) Failed() bool { return p.errors.count > 0 }

// Err returns nil, the one error so far, or a diag.List of them.
func (p *Project) Err() error {
	switch found := p.errors.found; len(found) {
	case 0:
		return nil
	case 1:
		return found[0]
	default:
		return found
	}
}
