package targets

import (
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/value"
)

// check refuses the libraries that can only be mistakes, among the target's own and all that they pass on.
func (k *Links) check() {
	t := k.t
	if !t.Compiles() {
		return
	}
	for _, library := range k.Libraries(Linking) {
		if library.Target != nil {
			library.Target.Links.checkInterface(t)
		}
	}
	for _, library := range k.Libraries(Linking) {
		k.checkItem(library)
		if library.Target == nil && t.IsLinked() && value.IsNotFound(library.Text) && len(t.Unfound) == 0 {
			t.p.Warn(diag.Warningf(library.Origin, "target %q links to %s, which stands for a search that failed", t.Name, library.Text))
		}
	}
	for _, library := range t.Unfound {
		t.p.failNotFound(library.Origin, t.label(), library.Text)
	}
	k.processing(t.Scope.Lang(k.LinkerLanguage()))
	switch strategy := t.Props.Get("LINK_LIBRARIES_STRATEGY"); strategy {
	case "", "REORDER_MINIMALLY", "REORDER_FREELY":
	default:
		t.p.Failf(t.Origin, "the LINK_LIBRARIES_STRATEGY of target %q is %q, not REORDER_MINIMALLY or REORDER_FREELY", t.Name, strategy)
	}
}

// checkInterface checks what the target passes on, as the first target to link it sees that. A link checks the rest.
func (k *Links) checkInterface(head *Target) {
	if k.checked {
		return
	}
	k.checked = true
	for _, library := range k.InterfaceFor(head, Linking).Libraries {
		k.checkItem(library)
		if library.Target != nil {
			library.Target.Links.checkInterface(head)
		}
	}
}

// checkItem refuses a name in one of the target's lists that should be that of a target and is not.
func (k *Links) checkItem(library LinkItem) {
	t := k.t
	switch text := library.Text; {
	case library.Target != nil || strings.HasPrefix(text, "<"):
	case strings.Contains(text, "::") && t.Dir.Policies.IsNew(28):
		problem := diag.Errorf(library.Origin, "target %q links to %q, but there is no such target", t.Name, text).
			WithHint("a find_package() call or an ALIAS target may be missing")
		if near := diag.Nearest(text, t.Dir.TargetNames()); near != "" {
			problem = problem.WithHint("did you mean %s?", near)
		}
		t.p.Fail(problem)
	case t.Props.Bool("LINK_LIBRARIES_ONLY_TARGETS") && !strings.ContainsAny(text[:1], "-$`") && !strings.ContainsAny(text, `/\`):
		t.p.Failf(library.Origin, "target %q has LINK_LIBRARIES_ONLY_TARGETS enabled, but links to %q, which is not a target", t.Name, text)
	}
}

// refuseSelf fails a target that is among its own libraries, unless the policies are old enough to pass over that.
func (k *Links) refuseSelf(library LinkItem) {
	t := k.t
	if t.Policies.IsNew(38) && (library.Text == t.Name || t.Policies.IsNew(108)) {
		t.p.Fail(diag.Errorf(t.Origin, "target %q links to itself", t.Name).WithNote("it is named at %s", library.Origin))
	}
}
