// Package diag holds the one diagnostic type that every stage reports through,
// and the origins that tie a value to the line that produced it.
package diag

import (
	"errors"
	"fmt"
	"strings"
)

// Severity says whether a diagnostic fails the run.
type Severity int

// The severities, most serious first.
const (
	Error Severity = iota
	Warning
	Note
)

func (s Severity) String() string {
	return [...]string{"error", "warning", "note"}[s]
}

// Diagnostic says what happened, where, and what to do about it.
type Diagnostic struct {
	Severity Severity
	Message  string
	Origin   *Origin  // nil when no line of a project is to blame
	Notes    []string // further facts, one to a line
	Hint     string   // the remedy
	Cause    error    // for errors.Is and errors.As; never printed
}

// Errorf returns an error diagnostic. A %w operand becomes its cause.
func Errorf(origin *Origin, format string, args ...any) *Diagnostic {
	cause := fmt.Errorf(format, args...)
	return &Diagnostic{Message: cause.Error(), Origin: origin, Cause: cause}
}

// Warningf returns a warning diagnostic.
func Warningf(origin *Origin, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Message: fmt.Sprintf(format, args...), Origin: origin}
}

// WithHint sets the remedy and returns d.
func (d *Diagnostic) WithHint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// WithNote adds a fact and returns d.
func (d *Diagnostic) WithNote(format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
	return d
}

// Error renders the whole diagnostic: place, message, call stack, notes and remedy.
func (d *Diagnostic) Error() string {
	var text strings.Builder
	if d.Origin != nil {
		fmt.Fprintf(&text, "%s: ", d.Origin.Pos)
	}
	fmt.Fprintf(&text, "%s: %s", d.Severity, d.Message)
	const shownCallers = 12
	callers := d.Origin.Callers()
	for i, caller := range callers {
		if i == shownCallers {
			fmt.Fprintf(&text, "\n  ... and %d more calls", len(callers)-i)
			break
		}
		fmt.Fprintf(&text, "\n  called from %s (%s)", caller.Pos, caller.Command)
	}
	for _, note := range d.Notes {
		fmt.Fprintf(&text, "\n  %s", note)
	}
	if d.Hint != "" {
		fmt.Fprintf(&text, "\n  hint: %s", d.Hint)
	}
	return text.String()
}

func (d *Diagnostic) Unwrap() error { return d.Cause }

// List is the errors of one run, in the order found. errors.As finds the first.
type List []error

func (l List) Error() string   { return errors.Join(l...).Error() }
func (l List) Unwrap() []error { return l }
