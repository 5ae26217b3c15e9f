//go:build !unix

package orchestrator

import "io/fs"

// borrowed is not needed where new files take their access from their folder.
type borrowed struct{}

func borrow(string) *borrowed { return nil }

func (*borrowed) giveBack(...string) {}

// isOwnedByUser is true since each user has a temporary folder of their own.
func isOwnedByUser(fs.FileInfo) bool { return true }
