package interp

import (
	"context"
	"strconv"
	"strings"
)

// The limits of a run, beside those of package syntax. Each lies far above what
// real projects need, and turns a runaway into an error at its file and line.
const (
	// MaxValueSize bounds, in bytes, a variable and the arguments of one command together.
	MaxValueSize = 256 << 20
	// MaxArguments bounds the elements of a list, and the arguments of one command once lists are split.
	MaxArguments = 10_000_000

	// maxVariablesSize bounds the cache and the variables of all open scopes, each counted as its bytes and bindingSize more.
	maxVariablesSize = 1 << 30
	bindingSize      = 512

	defaultCallDepth = 1000   // functions, macros and files, unless CMAKE_MAXIMUM_RECURSION_DEPTH is set
	maxCallDepth     = 20_000 // whatever that variable says
	maxNesting       = 50_000 // calls and blocks together, which bounds the Go stack
)

// limits counts what a run uses, and turns too much of it, or an interruption, into an error.
type limits struct {
	ctx     context.Context
	host    Environment
	maxHeap uint64
	stack   *callStack
	scopes  *scopes

	calls          int  // depth of functions, macros and files
	nesting        int  // depth of bodies of any kind
	ticks          uint // counts statements, to look for an interruption now and then
	sinceHeapCheck int  // see checkHeap
}

// CheckList returns an error if a list is too long to be split: beyond MaxArguments.
func (l *limits) CheckList(list string) error { return l.checkElements(0, list) }

func (l *limits) checkElements(before int, list string) error {
	if before+len(list) <= MaxArguments || before+strings.Count(list, ";") <= MaxArguments {
		return nil
	}
	return l.stack.Fatalf("a list has more than the limit of %d elements", MaxArguments).
		WithHint("look for a loop that keeps adding to it")
}

// CountProperty notes a piece of text that is added to a property, which counts towards the limit on all variables.
func (l *limits) CountProperty(piece string) { l.scopes.size += len(piece) + bindingSize/4 }

// checkVariables returns an error if one variable has outgrown MaxValueSize, or all of them maxVariablesSize.
func (l *limits) checkVariables() error {
	if l.scopes.size <= maxVariablesSize {
		return l.CheckSize(l.scopes.largest)
	}
	return l.stack.Fatalf("the variables and properties together are larger than the limit of %d MiB", maxVariablesSize>>20).
		WithHint("look for a loop or a recursion that keeps making variables or adding to a property")
}

// nest counts a body or an Invoke. The caller decrements nesting when it ends.
func (l *limits) nest() error {
	if l.nesting == maxNesting {
		return l.stack.Fatalf("calls and blocks are nested more than %d deep", maxNesting)
	}
	l.nesting++
	return nil
}

// CheckSize returns an error if a value of this many bytes is beyond MaxValueSize. Variables
// are checked after each command; one that may multiply its input asks before it makes the value.
func (l *limits) CheckSize(size int) error {
	if size <= MaxValueSize {
		return nil
	}
	return l.stack.Fatalf("a value is larger than the limit of %d MiB", MaxValueSize>>20).
		WithHint("look for a loop that keeps adding to a variable")
}

// enterCall counts a function, macro or file. The caller decrements calls when it ends.
func (l *limits) enterCall() error {
	limit := defaultCallDepth
	text, ok := l.scopes.peek("CMAKE_MAXIMUM_RECURSION_DEPTH")
	if !ok && l.calls >= limit {
		text, _ = l.host.LookupEnv("CMAKE_MAXIMUM_RECURSION_DEPTH")
	}
	if text != "" {
		if wanted, err := strconv.Atoi(text); err == nil {
			limit = min(wanted, maxCallDepth)
		}
	}
	if l.calls >= limit {
		return l.stack.Fatalf("calls and includes are nested more than %d deep", limit).
			WithHint("look for endless recursion; CMAKE_MAXIMUM_RECURSION_DEPTH raises the limit, up to %d", maxCallDepth)
	}
	l.calls++
	return nil
}

// tick returns the context's error, if it has one, every so many calls.
func (l *limits) tick() error {
	l.ticks++
	if l.ticks%256 != 0 {
		return nil
	}
	return l.ctx.Err()
}
