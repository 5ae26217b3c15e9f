// Package inputs reads compiler command lines for the engine's sake.
package inputs

import "ortbuild/internal/action"

// Options are the user's choices that bear on caching.
type Options struct {
	// Relocatable also maps __FILE__, so that objects that use it are shared between checkouts.
	Relocatable bool
}

// Annotate completes the actions of a freshly planned graph. Call it once.
func Annotate(graph *action.Graph, options Options) {}
