package orchestrator

import (
	"slices"

	"ortbuild/internal/observe/owned"
)

// noteBorrowed is called before the session writes in a build folder or a store, which may be another user's.
func (s *Session) noteBorrowed(dir string) {
	if b := borrow(dir); b != nil {
		s.borrowed.LoadOrStore(dir, b)
	}
}

// giveBackBorrowed leaves the owners of those folders able to go on using them.
func (s *Session) giveBackBorrowed() {
	for dir, b := range s.borrowed.Range {
		ledger := owned.Open("", dir.(string), nil)
		written := slices.Concat(ledger.Files(owned.Configure), ledger.Files(owned.Build))
		b.(*borrowed).giveBack(slices.DeleteFunc(written, func(file string) bool { return !ledger.AmongSources(file) })...)
	}
}
