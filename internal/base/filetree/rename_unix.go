//go:build unix

package filetree

import "os"

// Rename is os.Rename. On Windows it does more.
func Rename(from, to string) error { return os.Rename(from, to) }

// InUse reports whether an error means that another process has the file open, which only Windows minds.
func InUse(error) bool { return false }
