package engine

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
)

// extent tells the project's files from those of tools and of the system. A project
// that is described in a subfolder has its sources beside that folder too.
type extent struct {
	roots actor.Roots
	// top returns the folder that holds all of the project: the source folder, or one above it.
	top func() string
}

func newExtent(roots actor.Roots, graph *action.Graph) extent {
	return extent{roots, sync.OnceValue(func() string {
		for dir := roots.Source; dir != path.Dir(dir); dir = path.Dir(dir) {
			if _, err := os.Lstat(dir + "/.git"); err == nil {
				return dir
			}
		}
		return topOfExport(roots, graph)
	})}
}

// topOfExport returns the nearest folder above the source folder from which something else is compiled, or else that folder.
func topOfExport(roots actor.Roots, graph *action.Graph) string {
	var beside []string
	for _, a := range graph.Actions {
		if a.Source != "" && roots.Holding(a.Source) == 0 {
			beside = append(beside, a.Source)
		}
	}
	for dir := path.Dir(roots.Source); len(beside) > 0 && !isCommonGround(dir); dir = path.Dir(dir) {
		for _, source := range beside {
			if paths.Within(source, dir) {
				return dir
			}
		}
	}
	return roots.Source
}

// isCommonGround reports whether a folder is no project's: a root, the home folder, or a temporary one.
func isCommonGround(dir string) bool {
	home, _ := os.UserHomeDir() // without one, no folder is that
	info, err := os.Stat(dir)
	return err != nil || dir == path.Dir(dir) || !strings.Contains(dir, "/") || filetree.Same(dir, home) || info.Mode()&fs.ModeSticky != 0
}

// holds reports whether a file is the project's. What is hidden outside the two roots is taken for the state of tools.
func (e extent) holds(file string) bool {
	if e.roots.Holding(file) != 0 {
		return true
	}
	top := e.top()
	return paths.Within(file, top) && !strings.Contains(file[len(top):], "/.")
}
