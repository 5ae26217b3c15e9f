package targets

import (
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/filename"
)

// FileSet is a file set with its expressions evaluated and its paths absolute.
type FileSet struct {
	BaseDirs []string
	Files    []SetFile
}

// SetFile is a member of a file set.
type SetFile struct {
	Item
	Relative string // to the base folder that holds it
}

// FileSet evaluates one of the target's file sets.
func (s *Sources) FileSet(ctx genex.Context, set *model.FileSet) FileSet {
	t := s.t
	var found FileSet
	for _, dir := range t.EvalEntries(nil, ctx, set.BaseDirs) {
		base := t.p.Absolute(t.Dir.SourceDir, dir.Text)
		for _, other := range found.BaseDirs {
			if base != other && (paths.Within(base, other) || paths.Within(other, base)) {
				t.p.Failf(dir.Origin, "of the BASE_DIRS of file set %s, one lies in another: %s and %s", set.Name, other, base)
			}
		}
		found.BaseDirs = append(found.BaseDirs, base)
	}
	found.BaseDirs = distinct.InPlace(found.BaseDirs)
	for _, item := range t.EvalEntries(nil, ctx, set.Files) {
		file := SetFile{Item: item}
		file.Text = t.p.Absolute(t.Dir.SourceDir, item.Text)
		for _, base := range found.BaseDirs {
			if paths.Within(file.Text, base) {
				file.Relative = filename.Relative(base, file.Text)
			}
		}
		if file.Relative == "" {
			t.p.Fail(diag.Errorf(item.Origin, "%s is in none of the BASE_DIRS of file set %s", file.Text, set.Name).
				WithNote("they are: %s", strings.Join(found.BaseDirs, ", ")))
		}
		found.Files = append(found.Files, file)
	}
	return found
}
