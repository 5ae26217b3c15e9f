package interp

import "strconv"

// The limits of a run, beside those of package syntax. Each lies far above what
// real projects need, and turns a runaway into an error at its file and line.
const (
	// MaxValueSize bounds, in bytes, a variable and the arguments of one command together.
	MaxValueSize = 256 << 20
	// MaxArguments bounds the arguments of one command once lists are split.
	MaxArguments = 10_000_000

	defaultCallDepth = 1000    // functions, macros and files, unless CMAKE_MAXIMUM_RECURSION_DEPTH is set
	maxCallDepth     = 20_000  // whatever that variable says
	maxTrail         = 100_000 // calls and blocks together, which bounds the Go stack
)

// CheckSize returns an error if a value of this many bytes is beyond MaxValueSize.
func (in *Interp) CheckSize(size int) error {
	if size <= MaxValueSize {
		return nil
	}
	return in.Errorf("a value is larger than the limit of %d MiB", MaxValueSize>>20).
		WithHint("look for a loop that keeps adding to a variable")
}

// enterCall counts a function, macro or file. The caller decrements in.calls when it ends.
func (in *Interp) enterCall() error {
	limit := defaultCallDepth
	text, ok := in.peek("CMAKE_MAXIMUM_RECURSION_DEPTH")
	if !ok && in.calls >= limit {
		text, _ = in.Host.LookupEnv("CMAKE_MAXIMUM_RECURSION_DEPTH")
	}
	if text != "" {
		if wanted, err := strconv.Atoi(text); err == nil {
			limit = min(wanted, maxCallDepth)
		}
	}
	if in.calls >= limit {
		return in.Errorf("calls and includes are nested more than %d deep", limit).
			WithHint("look for endless recursion; CMAKE_MAXIMUM_RECURSION_DEPTH raises the limit, up to %d", maxCallDepth)
	}
	if len(in.trail) > maxTrail {
		return in.Errorf("calls and blocks are nested more than %d deep", maxTrail)
	}
	in.calls++
	return nil
}

// tick returns the context's error, if it has one, every so many calls.
func (in *Interp) tick() error {
	if in.ticks++; in.ticks%256 != 0 {
		return nil
	}
	return in.ctx.Err()
}
