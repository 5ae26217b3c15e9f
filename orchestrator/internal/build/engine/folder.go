package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
)

// The engine's files in a build folder.
const (
	stateDir     = ".ortbuild"
	graphFile    = "graph"
	journalFile  = "journal"
	snapshotFile = "snapshot"
	lockFile     = "lock"
)

// heldVariable tells a build's commands which folders are locked on their behalf.
const heldVariable = "ORTBUILD_HELD_FOLDERS"

func statePath(buildDir, name string) string { return buildDir + "/" + stateDir + "/" + name }

// Lock waits until no other build uses the folder. A build that a command of
// the folder's own build started does not wait, since that would never end.
func Lock(ctx context.Context, buildDir string, events event.Sink) (unlock func(), err error) {
	if heldByAncestor(buildDir) {
		return func() {}, nil
	}
	path := statePath(buildDir, lockFile)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, writeError(path, err)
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

func heldByAncestor(buildDir string) bool {
	return slices.Contains(filepath.SplitList(os.Getenv(heldVariable)), buildDir)
}

// replaceFile writes a state file so that a reader finds the old content, the new or none.
func replaceFile(path string, data []byte) error {
	temp := path + "." + strconv.Itoa(os.Getpid())
	err := os.WriteFile(temp, data, 0o666)
	if errors.Is(err, os.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o777) == nil {
		err = os.WriteFile(temp, data, 0o666)
	}
	if err == nil {
		// Renaming over a file makes ext4 write the new one out first, which a checksummed file has no need of.
		os.Remove(path)
		err = os.Rename(temp, path)
	}
	if err != nil {
		os.Remove(temp)
		return writeError(path, err)
	}
	return nil
}

func writeError(path string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		problem := diag.Errorf(nil, "cannot write %s: the disk is full", path)
		problem.Cause = err
		return problem.WithHint("free some space, for example with `ortbuild cache gc --max-size 1GB`, and build again")
	}
	if inner, ok := errors.AsType[*os.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
