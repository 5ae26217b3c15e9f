package options

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Fixup is a narrow, announced departure from CMake for a combination that the project's own files break.
type Fixup struct {
	When        Values   `toml:"when"`          // all of these are among the requested values
	SkipCallsOn []string `toml:"skip_calls_on"` // targets whose absence makes a call on them do nothing
	Default     Values   `toml:"default"`       // values for variables that were not requested
	// TestData maps a name in the build folder to a folder of the sources, which the tests look for under that name.
	TestData map[string]string `toml:"test_data"`
	Reason   string            `toml:"reason"`
}

func (f Fixup) appliesTo(r *Resolved) bool {
	for name, wanted := range f.When {
		given, ok := r.Lookup(name)
		if !ok || !SameValue(given.Value, Text(wanted)) {
			return false
		}
	}
	return true
}

// SameValue reports whether two values are equal as text or as boolean constants.
func SameValue(a, b string) bool {
	return a == b || value.IsOn(a) && value.IsOn(b) || value.IsOff(a) && value.IsOff(b)
}

func (r *Resolved) applyFixup(f Fixup) {
	if len(f.TestData) > 0 {
		r.linking = append(r.linking, f)
	}
	var changes []string
	for _, target := range f.SkipCallsOn {
		r.absentTargets = append(r.absentTargets, target)
		changes = append(changes, "calls on "+target+" are skipped while it is absent")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Default)) {
		if _, requested := r.Lookup(name); !requested {
			r.set(name, Text(f.Default[name]), "fix-up")
			changes = append(changes, name+" defaults to "+Text(f.Default[name]))
		}
	}
	if len(changes) > 0 {
		r.announce("fix-up: %s, because %s (--no-fixups turns this off)", strings.Join(changes, " and "), f.Reason)
	}
}

// Skips reports whether a fix-up swallows a call: one that modifies a listed target that does not exist.
func (r *Resolved) Skips(call *interp.Call) bool {
	if len(r.absentTargets) == 0 || len(call.Args) == 0 {
		return false
	}
	target := call.Args[0]
	switch {
	case call.Name == "set_property" && target == "TARGET" && len(call.Args) > 1:
		target = call.Args[1]
	case !strings.HasPrefix(call.Name, "target_") && call.Name != "set_target_properties" && call.Name != "add_dependencies":
		return false
	}
	return slices.Contains(r.absentTargets, target) && call.Dir().FindTarget(target) == nil
}

// LinkTestData carries out the fix-ups' TestData in a configured project that has tests, and returns what to announce.
// It replaces nothing but its own link.
func (r *Resolved) LinkTestData(files interp.Files, project *model.Project) (announcements []string, err error) {
	if !value.IsOn(project.Top().Get("CMAKE_TESTING_ENABLED")) {
		return nil, nil
	}
	for _, f := range r.linking {
		for _, name := range slices.Sorted(maps.Keys(f.TestData)) {
			if !filepath.IsLocal(name) || !filepath.IsLocal(f.TestData[name]) {
				return nil, diag.Errorf(diag.At(ProfileFile, 0), "the paths of test_data must be relative, and stay within their folders")
			}
			link, data := path.Join(project.BinaryDir, name), path.Join(project.SourceDir, f.TestData[name])
			_, hasData := files.Stat(data)
			present, _ := os.Readlink(link)
			if _, err := os.Lstat(link); !hasData || err == nil && filepath.ToSlash(present) != data {
				continue
			}
			outcome := "links to"
			if err := files.Symlink(data, link); err != nil { // as on Windows, without the privilege; the build can go on
				outcome = fmt.Sprintf("cannot be made a link (%v); make it a copy of", err)
			}
			announcements = append(announcements, fmt.Sprintf(
				"fix-up: %s in the build folder %s %s, because %s (--no-fixups turns this off)", name, outcome, f.TestData[name], f.Reason))
		}
	}
	return announcements, nil
}
