package plan

import (
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/value"
)

// wrap returns the words that have the compiler pass options on, by the flag in CMAKE_<LANG>_<variable>.
func (l *language) wrap(variable string, options []string) []string {
	flag, separator := value.Split(l.Var(variable)), l.Var(variable+"_SEP")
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

// typeFlags returns what selects the target's LINKER_TYPE: flags, or the linker itself where that is called directly.
func (k linkSpeller) typeFlags() (flags []string, tool string) {
	t, l := k.t, k.l
	tool = l.Get("CMAKE_LINKER")
	kind := t.p.Eval(t.LinkContext(l.Name, genex.LinkOptions), t.Props.Get("LINKER_TYPE"))
	if kind == "" {
		kind = "DEFAULT"
	}
	setting, known := l.LookupVar("USING_LINKER_" + kind)
	switch {
	case !known && kind != "DEFAULT":
		t.p.Fail(diag.Errorf(t.OriginOf("LINKER_TYPE"), "the LINKER_TYPE %q of target %q is unknown to this toolchain", kind, t.Name).
			WithHint("define CMAKE_%s_USING_LINKER_%s", l.Name, kind))
	case known && l.Var("USING_LINKER_MODE") == "TOOL":
		tool = setting
	case known:
		flags = l.linkerWords(value.Split(setting))
	}
	return flags, tool
}
