package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"ortbuild/internal/api/event"
	"ortbuild/orchestrator/internal/build/statefile"
)

// heldVariable tells a build's commands which folders are locked on their behalf.
const heldVariable = "ORTBUILD_HELD_FOLDERS"

// Lock waits until no other build uses the folder. A build that a command of
// the folder's own build started does not wait, since that would never end.
func Lock(ctx context.Context, buildDir string, events event.Sink) (unlock func(), err error) {
	if IsNested(buildDir) {
		return func() {}, nil
	}
	path := statefile.Path(buildDir, "lock")
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, statefile.WriteError(path, err)
	}
	lock := flock.New(path, flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		events(event.Message{Level: event.Info, Text: "waiting for another build in " + buildDir + " to finish"})
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if ctx.Err() != nil {
		lock.Close()
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock the build folder: %w", err)
	}
	return func() { lock.Close() }, nil
}

// IsNested reports whether a command of the folder's own build started this process.
func IsNested(buildDir string) bool {
	return slices.Contains(filepath.SplitList(os.Getenv(heldVariable)), buildDir)
}
