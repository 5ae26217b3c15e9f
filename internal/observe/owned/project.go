package owned

import (
	"os"
	"path"
	"strings"

	"ortbuild/internal/base/paths"
)

// Checkout returns the top of the git work tree that holds the source folder, or else that folder.
func (l *Ledger) Checkout() string { return l.checkout() }

func checkoutOf(sourceDir string) string {
	for dir := sourceDir; dir != path.Dir(dir); dir = path.Dir(dir) {
		if _, err := os.Lstat(dir + "/.git"); err == nil {
			return dir
		}
	}
	return sourceDir
}

// InProject reports whether a path lies in the source folder, the build folder or the rest of the Checkout, where a
// project whose CMakeLists.txt is in a subfolder has its sources. What is hidden there is taken for the state of tools.
func (l *Ledger) InProject(file string) bool {
	if paths.Within(file, l.sourceDir) || paths.Within(file, l.buildDir) {
		return true
	}
	top := l.Checkout()
	return paths.Within(file, top) && !strings.Contains(file[len(top):], "/.")
}
