// Package actor is the contract between the engine, which runs actions that it
// does not understand, and the side that knows what their programs read and write.
package actor

import (
	"context"
	"os"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// Build is what the Tools of one build may consult.
type Build struct {
	Context context.Context
	View    *observe.View
	Store   *store.Store // may be nil
	Roots   Roots
	// Scratch is a folder for intermediate files, which are nobody's inputs or outputs.
	Scratch string
	// Maker returns the action that makes a file, or nil.
	Maker func(*observe.Subject) *action.Action
}

// Tools knows the programs that one build runs. It is safe for concurrent use.
type Tools interface {
	// Describe looks at an action's main commands as the world is now. declared are its inputs.
	Describe(a *action.Action, declared []*observe.Subject) Call
	// Try is Describe for commands that run for their verdict.
	Try(a *action.Action) Trial
	// Duration guesses how long an action takes that has never run. size is that of its Source.
	Duration(a *action.Action, size int64) time.Duration
	// WhyMissing returns what a program's name alone tells of why it cannot be started, or "".
	WhyMissing(program string) string
	// Incidental reports whether something that an action's commands were seen to read is, by rule, no input of theirs.
	Incidental(a *action.Action, read observe.Read) bool
}

// Call is one attempt at an action's main commands.
type Call interface {
	// Inputs is all that decides the result and is known before the commands run.
	Inputs() *Inputs
	Traits() Traits
	// Run runs the commands on this machine.
	Run(Runner) error
	// Ship prepares the commands for another machine. Its error is a short reason why they must run here.
	Ship(Runner) (*Shipment, error)
	// Finish follows the commands, wherever they ran. It tidies what they printed and,
	// if they succeeded, returns the files that they report having read.
	Finish(r Runner, succeeded bool) (discovered []*observe.Subject, err error)
	// Read returns the rest of the inputs, given the files that the commands read on some occasion.
	Read(discovered []*observe.Subject) *Reading
	// Loose returns the same call with a second key, which leaves out more of what cannot alter
	// the result and is dearer to make; nil if it has none. Only its Inputs and Read differ.
	Loose() Call
	// OutOfMemory reports whether what a failed command printed says that it ran out of memory.
	OutOfMemory(printed string) bool

	// Portable returns the main output as the store is to hold it, or nil if that is the file itself. It follows Finish.
	Portable() *Portable
	// Place turns what Portable gave into the main output for this build; false means that it cannot.
	// It is called only if Traits says Placed.
	Place(stored []byte) (placed []byte, ok bool)
	// Signs tells the finder what would show that an output depends on the roots' paths.
	Signs(*Finder)
	// DependsOn finds out, at some cost, which roots the outputs depend on. It is called only to settle Pins that are unproven.
	DependsOn() Pins
}

// Traits is what a Call's command lines say about how to run it.
type Traits struct {
	// Unmodelled says why Inputs and Read may miss something, so that the commands must be observed; "" if they miss nothing.
	Unmodelled string
	// Uncacheable says why the result must not be stored; "" if it may.
	Uncacheable string
	// Memory is a guess at the peak, in bytes.
	Memory int64
	// Parallel says that the commands may run jobs of their own, and so share the build's job slots.
	Parallel bool
	// Unrepeatable says that two runs give outputs that serve alike, but need not have the same bytes.
	Unrepeatable bool
	// Placed says that the store holds the main output in another form; see Call.Place.
	Placed bool
	// Env is added to the environment of the commands.
	Env []string
}

// Runner is how a Call runs processes.
type Runner interface {
	// Run runs one of the action's commands, and keeps what it prints.
	Run(action.Command) error
	// Step runs one of the processes that stand for a command, or restores its result. It may be
	// called by several goroutines at once, though not beside another method. The action gives up its own job slot.
	Step(*Step) (StepResult, error)
	// RunsWhole notes, for the report, why a command of a kind that runs in steps does not.
	RunsWhole(reason string)
	// Ask runs a light command whose output nobody sees, and reports whether it succeeded.
	Ask(args []string) (ok bool, err error)
	// Printed returns what the main commands have printed, and whether that is all of it.
	Printed() (text string, whole bool)
	// Reprint replaces the same.
	Reprint(text string)
}

// Reading is the inputs that only running an action reveals.
type Reading struct {
	Inputs
	// Discovered are the facts of the files given to Read, in their order.
	Discovered []*observe.Fact
	// Unread are files that the commands did not read, and that matter nevertheless, such as a shadowing header.
	Unread []*observe.Subject
	// Tested are the relative names of which the commands asked only whether there is such a file.
	Tested []string

	// Uncacheable says why the result must not be stored; "" if it may.
	Uncacheable string
	// Incomplete says that the result has an input that is no fact, such as the time. It goes with Uncacheable.
	Incomplete bool
	// Unmodelled is as in Traits, for a reason that only those files show.
	Unmodelled string

	// Pins are the roots that the output may depend on without showing them.
	Pins Pins
	// Relocatable says that a relocatable build would probably have none.
	Relocatable bool
}

// Portable is an output in the form that serves every checkout.
type Portable struct {
	Data []byte
	// Placed is the digest of the file in the build folder.
	Placed digest.Digest
	// Pins are the roots that it depends on even so.
	Pins Pins
}

// WriteOutput makes a new file, which leaves other links to the old one intact. After an error there is none.
func WriteOutput(file string, data []byte) error {
	os.Remove(file)
	err := os.WriteFile(file, data, 0o666)
	if err != nil {
		os.Remove(file)
	}
	return err
}
