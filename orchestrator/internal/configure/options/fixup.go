package options

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// Fixup is a narrow, announced departure from CMake for a combination that the project's own files break.
type Fixup struct {
	When        Values   `toml:"when"`          // all of these are among the requested values
	SkipCallsOn []string `toml:"skip_calls_on"` // targets whose absence makes a call on them do nothing
	Default     Values   `toml:"default"`       // values for variables that were not requested
	Reason      string   `toml:"reason"`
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
