package engine

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
)

// An audit makes the tracer the judge of actor.Tools. Commands that those claim to cover are
// observed all the same, and fail if they did anything to a file that their inputs leave out.

// audit compares what main commands were seen to do with their description.
func (m *mainRun) audit(r *reading) error {
	x, report := m.execution, m.observer.Report()
	if report.Unknown != "" {
		return fmt.Errorf("cannot audit its inputs: %s", report.Unknown)
	}
	covered := newCoverage(m.description, r)
	var gaps []string
	for _, read := range report.Reads {
		gap := covered.lacks(read)
		if gap != "" && !x.effects.isDeclared(read.Path) && !x.tools.Incidental(x.job.Action, read) {
			gaps = append(gaps, gap+" "+x.roots.Display(read.Path))
		}
	}
	for _, w := range report.Writes {
		if !x.effects.isDeclared(w.Path) {
			gaps = append(gaps, "wrote "+x.roots.Display(w.Path))
		}
	}
	if len(gaps) > 0 {
		return fmt.Errorf("its key and outputs do not cover all that it did, so a stored result could be stale: it %s", abridge(gaps, 20, "; "))
	}
	return nil
}

// coverage is the files that an action's inputs speak of, by paths that have no link among their folders.
type coverage struct {
	known, listed, keyed map[string]bool
	folders              map[string]string // to their real paths
}

func newCoverage(d *description, r *reading) *coverage {
	c := &coverage{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]string{}}
	digests, names := map[digest.Digest]bool{}, map[string]bool{}
	for _, part := range slices.Concat(d.Parts, r.Parts) {
		digests[part.Digest], names[part.Name] = true, true
	}
	for _, f := range slices.Concat(d.Facts, r.Facts) {
		if !f.Subject.Aspect.OnDisk() {
			continue
		}
		file := c.locate(f.Subject.Name)
		for {
			c.known[file] = true
			target, err := os.Readlink(file)
			if err != nil || f.Subject.Aspect != observe.Content || f.Kind == observe.Absent {
				break
			}
			if !path.IsAbs(target) {
				target = path.Dir(file) + "/" + target
			}
			file = c.locate(target)
		}
		if f.Subject.Aspect == observe.Content {
			c.listed[file] = f.Kind == observe.Folder
			c.keyed[file] = c.keyed[file] || digests[f.Bytes()] || names[d.roots.Abstract(f.Subject.Name)]
		}
	}
	return c
}

// locate resolves the links among a path's folders. Where one of those is missing, it returns that.
func (c *coverage) locate(file string) string {
	file = strings.TrimSuffix(file, "/")
	dir := observe.FolderOf(file)
	if dir == "" || dir == file {
		return "/"
	}
	real, known := c.folders[dir]
	if !known {
		real, _ = filepath.EvalSymlinks(dir) // "" if it is missing
		c.folders[dir] = real
	}
	if real == "" {
		return c.locate(dir)
	}
	return path.Join(real, path.Base(file))
}

// lacks returns how commands used a file in a way that is not covered, or "". A folder matters only by what is looked for in it.
func (c *coverage) lacks(read observe.Read) string {
	file := c.locate(read.Path)
	present := c.known[file] || c.listed[path.Dir(file)]
	switch isFolder := observe.Stat(file).Kind == observe.Folder; {
	case !read.Existed() && !present:
		return "looked in vain for"
	case !read.Existed():
	case isFolder && read.Aspect == observe.Content && !c.listed[file]:
		return "listed"
	case isFolder:
	case read.Opened && read.Aspect == observe.Content && !c.keyed[file]:
		return "read"
	case !present:
		return "looked at"
	}
	return ""
}
