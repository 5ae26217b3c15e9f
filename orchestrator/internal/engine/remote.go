package engine

import (
	"context"

	"ortbuild/internal/action"
	"ortbuild/internal/digest"
	"ortbuild/internal/store"
)

// RemoteCache is a store beyond this machine, consulted after the local one.
// It deals in the same keys and results; lists of headers travel as results
// without files. Trouble is its own to report, and to the engine is a miss.
type RemoteCache interface {
	// Fetch returns the result under key, with its blobs put into the local store.
	Fetch(ctx context.Context, key digest.Digest) (*store.Result, bool)
	// Publish offers a result whose blobs are in the local store. It must not block.
	Publish(key digest.Digest, result *store.Result)
}

// Executor runs cacheable compiles elsewhere. Its calls take no slot of the Pool.
type Executor interface {
	// Execute leaves the action's outputs and depfile in place and returns
	// what its commands printed. If it returns false, for whatever reason, the
	// engine runs them here.
	Execute(ctx context.Context, a *action.Action, env []string) (output string, done bool)
}
