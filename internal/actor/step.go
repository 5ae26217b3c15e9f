package actor

import "errors"

// ErrShipsSteps is the answer of Call.Ship for commands that are to start here, and ship their steps one by one.
var ErrShipsSteps = errors.New("its steps are shipped")

// Step is one process of the several that a Call runs in place of one command. It waits
// for a job slot of its own, and if it has a key, any action of any build may share its result.
type Step struct {
	// Kind names the steps that are alike, and Variant tells apart those of one action.
	Kind, Variant string
	Args          []string
	Dir           string
	Env           []string // added to the build's
	Memory        int64    // a guess at the peak, in bytes
	// MayFail makes an unsuccessful exit a result, not an error.
	MayFail bool

	// Parts are all that decides the Outputs and what is printed. Without any, the step always runs.
	Parts   []Part
	Outputs []string
	// Form converts a result that has Parts.
	Form Form
	// Ship, unless nil, prepares the step for another machine.
	Ship func() (*Shipment, error)
}

// Printout stands for what a Step printed, in place of the index of one of its outputs.
const Printout = -1

// Form converts between a Step's outputs and the form in which they serve every step of the same key.
type Form interface {
	// Portable returns what the store is to hold. False means that the result must not be stored.
	Portable(output int, made []byte) (stored []byte, ok bool)
	// Place undoes Portable, for this step. False is a miss.
	Place(output int, stored []byte) (placed []byte, ok bool)
}

// StepResult is how a Step ended.
type StepResult struct {
	// Printed is for the caller to add to the action's output, in the order that it wants.
	Printed string
	Failed  bool
}
