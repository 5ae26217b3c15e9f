// Package event is what the pipeline tells the user interface.
package event

import (
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
)

// Event is one of the types of this package.
type Event interface{ event() }

// Sink receives events. It must be safe for concurrent use.
type Sink func(Event)

// Discard is a Sink that drops everything.
func Discard(Event) {}

// Level says how a Message is shown.
type Level int

// The levels of a Message.
const (
	Status  Level = iota // a project's progress report; shown after "-- "
	Notice               // a project's plain message; shown on standard error
	Stdout               // verbatim standard output of a process
	Stderr               // verbatim standard error of a process
	Info                 // ortbuild explains a decision of its own
	Verbose              // like Info, but only with -v
)

// Message is text for the user. Only Stdout and Stderr texts bring their own newlines.
type Message struct {
	Level Level
	Text  string
}

// Diagnostic is a warning, or an error after which the stage carries on.
type Diagnostic struct{ *diag.Diagnostic }

// Span reports a finished stretch of work that is no action, for traces.
type Span struct {
	Category   string // "configure", "plan", "fetch", "probe"
	Name       string
	Start, End time.Time
}

// Download reports the progress of one transfer. Total is 0 when unknown.
type Download struct {
	Name        string
	URL         string // free of credentials
	Done, Total int64
	Finished    bool
	Failed      bool // with Finished: nothing was obtained from this URL
}

// ActionsPlanned adds Count actions to those that will be reported as finished.
type ActionsPlanned struct {
	Count int
	// Recorded holds what those that have run before took, by their first outputs. Jobs is how many can run at once.
	Recorded map[string]time.Duration
	Jobs     int
}

// ActionStarted says that an action's commands began to run.
type ActionStarted struct{ Action *action.Action }

// Outcome says how an action ended.
type Outcome int

// The outcomes of an action.
const (
	Ran Outcome = iota
	Remote
	Cached
	UpToDate
	Failed
)

// ActionFinished reports one of the actions that ActionsPlanned announced.
type ActionFinished struct {
	Action     *action.Action
	Outcome    Outcome
	Output     string // all that the commands printed, or its replay from the cache
	Start, End time.Time
	PeakMemory int64  // bytes; 0 when unknown
	Err        error  // set when Outcome is Failed
	Steps      []Step // the processes that stood for its commands, in the order in which they ended
}

// Step is one process of an action that ran in steps.
type Step struct {
	Kind, Variant string
	Args          []string
	Keyed         bool // its result can be shared
	Outcome       Outcome
	Duration      time.Duration
	PeakMemory    int64
}

func (Message) event()        {}
func (Diagnostic) event()     {}
func (Span) event()           {}
func (Download) event()       {}
func (ActionsPlanned) event() {}
func (ActionStarted) event()  {}
func (ActionFinished) event() {}
