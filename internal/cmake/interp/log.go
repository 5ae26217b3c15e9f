package interp

import (
	"errors"
	"fmt"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/value"
)

// reporter sends messages and warnings to the user, as the project's variables
// ask, and counts the errors after which the run goes on.
type reporter struct {
	events event.Sink
	stack  *callStack
	scopes *scopes
	errors int
	// first is the first error. It is not sent while it is the only one, since it is then the run's result.
	first     *diag.Diagnostic
	firstSent bool
}

// LogLevel is the importance of a message; the most important is the lowest.
type LogLevel int

// The levels of CMAKE_MESSAGE_LOG_LEVEL.
const (
	LogError LogLevel = iota
	LogWarning
	LogNotice
	LogStatus
	LogVerbose
	LogDebug
	LogTrace
)

func (l LogLevel) String() string {
	return [...]string{"ERROR", "WARNING", "NOTICE", "STATUS", "VERBOSE", "DEBUG", "TRACE"}[l]
}

// LogLevel returns the least important level that is shown.
func (r *reporter) LogLevel() LogLevel {
	if name, ok := r.scopes.peek("CMAKE_MESSAGE_LOG_LEVEL"); ok {
		for level := LogError; level <= LogTrace; level++ {
			if strings.EqualFold(name, level.String()) {
				return level
			}
		}
	}
	return LogStatus
}

// Print shows text as message() does at a level from LogNotice on, with the project's indent and context.
func (r *reporter) Print(level LogLevel, text string) {
	if level > r.LogLevel() {
		return
	}
	indent, _ := r.scopes.peek("CMAKE_MESSAGE_INDENT")
	prefix := strings.Join(value.Split(indent), "")
	if show, _ := r.scopes.peek("CMAKE_MESSAGE_CONTEXT_SHOW"); value.IsOn(show) {
		list, _ := r.scopes.peek("CMAKE_MESSAGE_CONTEXT")
		if context := value.Split(list); len(context) > 0 {
			prefix = "[" + strings.Join(context, ".") + "] " + prefix
		}
	}
	if prefix != "" {
		text = prefix + strings.ReplaceAll(text, "\n", "\n"+prefix)
	}
	if level == LogNotice {
		r.Emit(event.Message{Level: event.Notice, Text: text})
	} else {
		r.Emit(event.Message{Level: event.Status, Text: text})
	}
}

// Emit sends an event to the user interface.
func (r *reporter) Emit(e event.Event) { r.events(e) }

// Status prints a line as message(STATUS) does.
func (r *reporter) Status(format string, args ...any) {
	r.Print(LogStatus, fmt.Sprintf(format, args...))
}

// Warnf reports a warning at the running command.
func (r *reporter) Warnf(format string, args ...any) {
	r.Emit(event.Diagnostic{Diagnostic: diag.Warningf(r.stack.Origin(), format, args...)})
}

// AuthorWarnf is Warnf for what only the project's authors can mend. -Wno-dev
// silences it, and -Werror=dev makes it an error.
func (r *reporter) AuthorWarnf(format string, args ...any) {
	suppressed, _ := r.scopes.peek("CMAKE_SUPPRESS_DEVELOPER_WARNINGS")
	if tolerated, set := r.scopes.peek("CMAKE_SUPPRESS_DEVELOPER_ERRORS"); set && value.IsOff(tolerated) {
		r.SendError(r.stack.Errorf(format, args...))
	} else if !value.IsOn(suppressed) {
		r.Warnf(format, args...)
	}
}

// SendError reports an error after which the run goes on, and then fails.
func (r *reporter) SendError(problem *diag.Diagnostic) {
	r.postpone(problem)
	r.sendFirst()
}

// postpone is SendError, but keeps back the first error of a run.
func (r *reporter) postpone(problem *diag.Diagnostic) {
	r.errors++
	if r.first == nil {
		r.first = problem
		return
	}
	r.sendFirst()
	r.Emit(event.Diagnostic{Diagnostic: problem})
}

func (r *reporter) sendFirst() {
	if r.first != nil && !r.firstSent {
		r.firstSent = true
		r.Emit(event.Diagnostic{Diagnostic: r.first})
	}
}

// outcome is the result of a run whose code ended with err.
func (r *reporter) outcome(err error) error {
	switch {
	case err != nil && !errors.Is(err, errReported):
		r.sendFirst()
		return err
	case r.errors == 0:
		return nil
	case !r.firstSent:
		return r.first
	case r.errors == 1:
		return diag.Errorf(nil, "the CMake code reported an error")
	}
	problem := diag.Errorf(nil, "the CMake code reported %d errors", r.errors)
	if r.first.Origin != nil {
		return problem.WithHint("start with the first, at %s; others may follow from it", r.first.Origin.Pos)
	}
	return problem
}
