package host

import (
	"errors"
	"os"
	"sync"
	"time"

	"ortbuild/internal/base/filetree"
)

// undoLog puts back the files that dry runs changed on disk. Several may change one file of the
// sources at the same time, so it keeps each file's first state until the last of them has ended.
type undoLog struct {
	mu    sync.Mutex
	runs  map[*claims]bool
	steps map[string]func() error
}

// add notes how to put a file back, unless that is known. step may be nil.
func (u *undoLog) add(run *claims, name string, step func() error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.runs == nil {
		u.runs, u.steps = map[*claims]bool{}, map[string]func() error{}
	}
	u.runs[run] = true
	if u.steps[name] == nil && step != nil {
		u.steps[name] = step
	}
}

// end says that a run is over.
func (u *undoLog) end(run *claims) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.runs, run)
	if len(u.runs) > 0 {
		return nil
	}
	var failures []error
	for _, step := range u.steps {
		failures = append(failures, step())
	}
	clear(u.steps)
	return errors.Join(failures...)
}

// isIdle reports whether all has been put back.
func (u *undoLog) isIdle() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return len(u.runs) == 0
}

// noteUndo notes how to put back a file that a dry run changes, and reports whether that is possible.
func (c *claims) noteUndo(name string, step func() error) bool {
	log := &c.undo
	if c.Owned.AmongSources(name) && c.mounts.at(name) == nil {
		log = &c.Shared.undo
	}
	log.add(c, name, step)
	return step != nil
}

// undoOf returns a function that puts a file back as it is now, or nil if it is too large to keep or is no regular file.
func undoOf(name string) func() error {
	info, err := os.Lstat(name)
	if err != nil {
		return func() error {
			if isFolder(name) {
				return nil
			}
			return filetree.Remove(name)
		}
	}
	const large = 64 << 20
	if !info.Mode().IsRegular() || info.Size() > large {
		return nil
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	return func() error {
		return errors.Join(replaceFile(name, data, info.Mode()&permissionBits), os.Chtimes(name, time.Time{}, info.ModTime()))
	}
}
