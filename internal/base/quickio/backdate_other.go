//go:build !linux

package quickio

// Backdate returns the zero Info: on this system the caller must go by the file's path.
func (File) Backdate() Info { return Info{} }
