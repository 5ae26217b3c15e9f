package plan

import (
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// eachLinked calls visit for every target that t links, directly or not.
func (t *target) eachLinked(visit func(*target)) {
	seen := map[*target]bool{nil: true, t: true}
	var walk func(libraries []linkItem)
	walk = func(libraries []linkItem) {
		for _, library := range libraries {
			if next := library.target; !seen[next] {
				seen[next] = true
				visit(next)
				walk(next.interfaceFor(t, linking).libraries)
			}
		}
	}
	walk(t.libraries(linking))
}

// linkedLanguages returns the languages of all the objects that end up in the target, sorted.
func (t *target) linkedLanguages() []string {
	return t.languages.get(t, "languages", zero, func() []string {
		languages := slices.Clone(t.ownLanguages())
		t.eachLinked(func(library *target) {
			if library.Type != model.StaticLibrary {
				return
			}
			for _, language := range library.ownLanguages() {
				if !slices.Contains(languages, language) {
					languages = append(languages, language)
				}
			}
		})
		slices.Sort(languages)
		return languages
	})
}

// linkerLanguage returns the language whose compiler links the target, or "" if nothing decides that.
func (t *target) linkerLanguage() string {
	if t.linkLanguage.done {
		return t.linkLanguage.value
	}
	language := t.linkLanguage.get(t, "linker language", zero, t.chooseLinkerLanguage)
	// The choice was made with $<LINK_LANGUAGE> matching nothing. Now it can match.
	if mentions(t.Props.Entries("LINK_LIBRARIES"), "LINK_LANG") {
		t.direct = [purposes]lazy[[]linkItem]{}
	}
	return language
}

func (t *target) chooseLinkerLanguage() string {
	if t.Props.Bool("HAS_CXX") {
		return "CXX"
	} else if given := t.Props.Get("LINKER_LANGUAGE"); given != "" {
		return given
	}
	candidates := slices.Clone(t.ownLanguages())
	// All languages archive alike, so an archive's libraries are not walked for this.
	if t.isLinked() || len(candidates) == 0 {
		for _, name := range t.linkedLanguages() {
			if value.IsOn(t.dir.lang(name).get("LINKER_PREFERENCE_PROPAGATES")) {
				candidates = append(candidates, name)
			}
		}
	}
	best, highest := "", -1
	for _, name := range candidates {
		if preference, _ := strconv.Atoi(t.dir.lang(name).home.lang(name).get("LINKER_PREFERENCE")); preference > highest {
			best, highest = name, preference
		}
	}
	return best
}

// linker returns the language that links the target.
func (t *target) linker() *language {
	name := t.linkerLanguage()
	if name == "" && t.p.err == nil {
		problem := diag.Errorf(t.Origin, "cannot determine the link language of target %q", t.Name).
			WithHint("give it a source in an enabled language, or set its LINKER_LANGUAGE")
		if len(t.sourceSet().all) == 0 {
			problem = diag.Errorf(t.Origin, "no SOURCES given to target %q", t.Name)
		}
		t.p.fail(problem)
	}
	return t.dir.lang(name)
}

// linkRequirement returns one of the target's LINK_ properties with what its libraries add.
func (t *target) linkRequirement(property string) []item {
	ctx := t.context("")
	ctx.LinkLanguage = t.linkerLanguage()
	return t.requirement(ctx, property)
}

// wrap returns the words that have the compiler pass options on, by the flag in CMAKE_<LANG>_<variable>.
func (l *language) wrap(variable string, options []string) []string {
	flag, separator := value.Split(l.get(variable)), l.get(variable+"_SEP")
	if len(flag) == 0 || len(options) == 0 {
		return options
	}
	if separator != "" {
		options = []string{strings.Join(options, separator)}
	}
	var words []string
	last := len(flag) - 1
	for _, option := range options {
		if flag[last] != " " {
			option = flag[last] + option
		}
		words = append(append(words, flag[:last]...), option)
	}
	return words
}

// linkOptionWords returns link options as words, with the LINKER: and SHELL: prefixes resolved.
func (l *language) linkOptionWords(wrapper string, options []string) []string {
	var words []string
	for _, option := range options {
		forLinker, ok := strings.CutPrefix(option, "LINKER:")
		if !ok {
			words = append(words, optionWords([]string{option})...)
		} else if text, ok := strings.CutPrefix(forLinker, "SHELL:"); ok {
			words = append(words, l.wrap(wrapper, shell.POSIX.Words(text))...)
		} else {
			words = append(words, l.wrap(wrapper, strings.FieldsFunc(forLinker, func(r rune) bool { return r == ',' }))...)
		}
	}
	return words
}

func (l *language) linkerWords(options []string) []string {
	return l.linkOptionWords("LINKER_WRAPPER_FLAG", options)
}

// linkerType returns what selects the target's LINKER_TYPE: flags, or the linker itself where that is called directly.
func (t *target) linkerType(l *language) (flags []string, tool string) {
	tool = l.Get("CMAKE_LINKER")
	ctx := t.context("")
	ctx.LinkLanguage = l.name
	kind := t.p.eval(ctx, t.Props.Get("LINKER_TYPE"))
	if kind == "" {
		kind = "DEFAULT"
	}
	setting, known := l.lookup("USING_LINKER_" + kind)
	switch {
	case !known && kind != "DEFAULT":
		t.p.fail(diag.Errorf(t.originOf("LINKER_TYPE"), "the LINKER_TYPE %q of target %q is unknown to this toolchain", kind, t.Name).
			WithHint("define CMAKE_%s_USING_LINKER_%s", l.name, kind))
	case known && l.get("USING_LINKER_MODE") == "TOOL":
		tool = setting
	case known:
		flags = l.linkerWords(value.Split(setting))
	}
	return flags, tool
}
