//go:build unix

package filetree

import "os"

// Rename is os.Rename. On Windows it does more.
func Rename(from, to string) error { return os.Rename(from, to) }
