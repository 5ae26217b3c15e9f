package engine

// IsNested reports whether a command of the folder's own build started this process.
func IsNested(buildDir string) bool { return heldByAncestor(buildDir) }
