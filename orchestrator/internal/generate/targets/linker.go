package targets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// EachLinked calls visit for every target that the target links, directly or not.
func (k *Links) EachLinked(visit func(*Target)) {
	seen := map[*Target]bool{nil: true, k.t: true}
	var walk func(libraries []LinkItem)
	walk = func(libraries []LinkItem) {
		for _, library := range libraries {
			if next := library.Target; !seen[next] {
				seen[next] = true
				visit(next)
				walk(next.Links.InterfaceFor(k.t, Linking).Libraries)
			}
		}
	}
	walk(k.Libraries(Linking))
}

// Languages returns the languages of all the objects that end up in the target, sorted.
func (k *Links) Languages() []string {
	return k.languages.get(k.t, "languages", zero, func() []string {
		languages := slices.Clone(k.t.Sources.Languages())
		k.EachLinked(func(library *Target) {
			if library.Type != model.StaticLibrary {
				return
			}
			for _, language := range library.Sources.Languages() {
				if !slices.Contains(languages, language) {
					languages = append(languages, language)
				}
			}
		})
		slices.Sort(languages)
		return languages
	})
}

// LinkerLanguage returns the language whose compiler links the target, or "" if nothing decides that.
func (k *Links) LinkerLanguage() string {
	if k.linkLanguage.done {
		return k.linkLanguage.value
	}
	language := k.linkLanguage.get(k.t, "linker language", zero, k.chooseLinkerLanguage)
	// The choice was made with $<LINK_LANGUAGE> matching nothing. Now it can match.
	if mentions(k.t.Props.Entries("LINK_LIBRARIES"), "LINK_LANG") {
		k.direct, k.languages = [purposes]lazy[[]LinkItem]{}, lazy[[]string]{}
		if again := k.chooseLinkerLanguage(); again != language && language != "" {
			k.t.p.Fail(diag.Errorf(k.t.Origin, "the libraries that $<LINK_LANGUAGE> chooses for target %q change its link language from %s to %s", k.t.Name, language, again).
				WithHint("set its LINKER_LANGUAGE"))
		}
	}
	return language
}

func (k *Links) chooseLinkerLanguage() string {
	t := k.t
	if t.Props.Bool("HAS_CXX") {
		return "CXX"
	} else if given := t.Props.Get("LINKER_LANGUAGE"); given != "" {
		return given
	}
	candidates := slices.Clone(t.Sources.Languages())
	// All languages archive alike, so an archive's libraries are not walked for this.
	if t.IsLinked() || len(candidates) == 0 {
		for _, name := range k.Languages() {
			if value.IsOn(t.Scope.Lang(name).Var("LINKER_PREFERENCE_PROPAGATES")) {
				candidates = append(candidates, name)
			}
		}
	}
	best, highest := "", -1
	for _, name := range candidates {
		if preference, _ := strconv.Atoi(t.Scope.Lang(name).Home.Lang(name).Var("LINKER_PREFERENCE")); preference > highest {
			best, highest = name, preference
		}
	}
	return best
}

// Linker returns the language that links the target.
func (k *Links) Linker() *Language {
	t := k.t
	name := k.LinkerLanguage()
	if set := t.Sources.Set(); name == "" && len(set.All) > 0 && !set.incomplete {
		t.p.Fail(diag.Errorf(t.Origin, "cannot determine the link language of target %q", t.Name).
			WithHint("give it a source in an enabled language, or set its LINKER_LANGUAGE"))
	}
	return t.Scope.Lang(name)
}

// Runtime returns the targets that a language's code needs at run time, such as HIP's, which the project does not name.
func (k *Links) Runtime(language string) (libraries []LinkItem) {
	t := k.t
	if language == "" {
		return nil
	}
	l := t.Scope.Lang(language).Home.Lang(language)
	if l.runtimes == nil {
		l.runtimes = &[2]string{l.Var("RUNTIME_LIBRARIES_SHARED"), l.Var("RUNTIME_LIBRARIES_STATIC")}
	}
	if *l.runtimes == [2]string{} {
		return nil
	}
	names := map[string]string{"SHARED": l.runtimes[0], "STATIC": l.runtimes[1]}
	for _, name := range value.Split(names[strings.ToUpper(cmp.Or(t.Eval(language+"_RUNTIME_LIBRARY"), l.Var("RUNTIME_LIBRARY_DEFAULT")))]) {
		libraries = append(libraries, LinkItem{Text: name, Target: t.p.Target(l.FindTarget(name)), Origin: t.Origin})
	}
	return libraries
}

// WithInterfaces returns libraries, each followed by those that linking it brings along.
func (k *Links) WithInterfaces(libraries []LinkItem) (all []LinkItem) {
	seen := map[linkKey]bool{}
	var walk func(libraries []LinkItem)
	walk = func(libraries []LinkItem) {
		for _, library := range libraries {
			if seen[library.key()] {
				continue
			}
			seen[library.key()], all = true, append(all, library)
			if library.Target != nil {
				walk(library.Target.Links.InterfaceFor(k.t, Linking).Libraries)
			}
		}
	}
	walk(libraries)
	return all
}
