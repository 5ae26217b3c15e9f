package host

import (
	"errors"
	"os"
	"slices"
	"sync"

	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// rehearsal takes back what a query does when a check runs it again. One that wrote nothing the first time, such as
// `git checkout .`, may do so now. The configure that follows runs it once more, and knows whose work it must save.
type rehearsal struct {
	ledger *owned.Ledger
	mu     sync.Mutex
	guards map[string]*owned.Guard
	err    error
}

// beforeChange is called while a process waits to change a file.
func (r *rehearsal) beforeChange(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.guards[name] != nil {
		return
	}
	if g, err := r.ledger.GuardEdit(name); err == nil {
		r.guards[name] = g
	} else {
		r.err = err
	}
}

// undo puts the files back, unless only caches changed.
func (r *rehearsal) undo(report *observe.Report) error {
	onlyCaches := !slices.ContainsFunc(report.Writes, func(w observe.Write) bool { return !observe.IsCache(w.Path) })
	for _, w := range slices.Backward(report.Writes) {
		if !w.Existed && !onlyCaches && r.err == nil {
			os.Remove(w.Path) // the command meets what stays, as it would under CMake
		}
	}
	for _, g := range r.guards {
		if onlyCaches {
			g.Release()
		} else {
			r.err = errors.Join(r.err, g.Restore())
		}
	}
	return r.err
}
