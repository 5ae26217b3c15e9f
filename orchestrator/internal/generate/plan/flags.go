package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// flagSpeller spells the compiler flags that a target's properties ask for in one language.
type flagSpeller struct {
	t *target
	l *language
}

func (t *target) flags(l *language) flagSpeller { return flagSpeller{t, l} }

// common returns the flags that compiling and linking in a language have in common.
func (f flagSpeller) common(compile bool) []string {
	l := f.l
	flags := f.t.p.flags(l.Configured("CMAKE_" + l.Name + "_FLAGS"))
	if compile {
		flags = append(flags, f.standard()...)
	}
	if l.Name == "CUDA" {
		flags = append(flags, f.cudaArchitectures(compile)...)
	}
	flags = append(flags, f.architectures()...)
	flags = append(flags, f.msvcChoice("MSVC_RUNTIME_LIBRARY")...)
	flags = append(flags, f.msvcChoice("MSVC_DEBUG_INFORMATION_FORMAT")...)
	if f.usesIPO() {
		flags = append(flags, l.Options("IPO")...)
	}
	return append(flags, f.apple()...)
}

// architectures returns the flags for the GPUs of a compiler that takes one flag for each.
func (f flagSpeller) architectures() (flags []string) {
	t, l := f.t, f.l
	flag := l.Get("_CMAKE_" + l.Name + "_ARCHITECTURE_FLAG")
	if flag == "" {
		return nil
	}
	property := l.Name + "_ARCHITECTURES"
	setting := t.Props.Get(property)
	if setting == "" {
		t.p.Fail(diag.Errorf(t.Origin, "%s is empty for target %q", property, t.Name).WithHint("set CMAKE_%s", property))
	}
	if value.IsOff(setting) {
		return nil
	}
	for _, architecture := range value.Split(setting) {
		flags = append(flags, flag+architecture)
	}
	return flags
}

// msvcChoice returns the flags for a property that chooses among the variants of an MSVC-style compiler.
func (f flagSpeller) msvcChoice(property string) []string {
	t, l := f.t, f.l
	fallback := l.Get("CMAKE_" + property + "_DEFAULT")
	if fallback == "" {
		return nil
	}
	choice, set := t.Props.Lookup(property)
	if !set {
		choice = fallback
	}
	choice = t.p.Eval(t.Context(""), choice)
	if choice == "" {
		return nil
	}
	options, known := l.LookupVar("COMPILE_OPTIONS_" + property + "_" + choice)
	if !known && (l.Var("COMPILER_ID") == "MSVC" || l.Var("SIMULATE_ID") == "MSVC") {
		t.p.Failf(t.OriginOf(property), "the %s %q of target %q is not known to the %s compiler", property, choice, t.Name, l.Name)
	}
	return value.Split(options)
}

func (f flagSpeller) usesIPO() bool {
	t, l := f.t, f.l
	property := t.Specific("INTERPROCEDURAL_OPTIMIZATION")
	if !t.Props.Bool(property) || !t.Policies.IsNew(69) || !slices.Contains([]string{"C", "CXX", "CUDA", "Fortran", "OBJC", "OBJCXX"}, l.Name) {
		return false
	}
	if l.Name == "CUDA" && !t.Props.Bool(separable) {
		return false // only a device link turns nvcc's intermediate code into machine code
	}
	for _, by := range []string{"_IPO_SUPPORTED_BY_CMAKE", "_IPO_MAY_BE_SUPPORTED_BY_COMPILER"} {
		if supported, known := l.Lookup("_CMAKE_" + l.Name + by); known && !value.IsOn(supported) {
			t.p.Fail(diag.Errorf(t.Origin, "target %q asks for interprocedural optimization, which the %s compiler does not support", t.Name, l.Name).
				WithNote("it is asked for at %s", t.OriginOf(property)))
		}
	}
	return true
}

func (f flagSpeller) compile() []string {
	return slices.Concat(f.beforeOptions(), f.options(), f.afterOptions())
}

func (f flagSpeller) beforeOptions() []string {
	t, l := f.t, f.l
	flags := slices.Concat(f.common(true), f.moduleDir(), f.positionIndependence(), f.visibility())
	if colour, set := l.Lookup("CMAKE_COLOR_DIAGNOSTICS"); set && value.IsOn(colour) {
		flags = append(flags, l.Options("COLOR_DIAGNOSTICS")...)
	} else if set && colour != "" {
		flags = append(flags, l.Options("COLOR_DIAGNOSTICS_OFF")...)
	}
	var text string
	for _, definition := range t.Dir.Definitions {
		text += " " + definition.Text
	}
	return append(flags, t.p.flags(text)...)
}

func (f flagSpeller) positionIndependence() []string {
	if !f.t.Usage.IsPositionIndependent() {
		return nil
	}
	if pie := f.l.Options("PIE"); f.t.Type == model.Executable && len(pie) > 0 {
		return pie
	}
	return f.l.Options("PIC")
}

// options returns the flags that the target and its libraries give as such.
func (f flagSpeller) options() []string {
	t, l := f.t, f.l
	own := append(t.p.flags(t.Props.Get("COMPILE_FLAGS")), optionWords(targets.Texts(t.Usage.Requirement(t.Context(l.Name), "COMPILE_OPTIONS")))...)
	if l.Var("FLAG_REGEX") != "" {
		// A resource compiler takes nothing of the target's options but definitions and search paths.
		own = slices.DeleteFunc(own, func(flag string) bool {
			return len(flag) < 2 || !strings.ContainsAny(flag[:1], "-/") || !strings.ContainsAny(flag[1:2], "DI")
		})
	}
	return own
}

func (f flagSpeller) afterOptions() (flags []string) {
	t, l := f.t, f.l
	if t.Props.Bool("COMPILE_WARNING_AS_ERROR") && !l.On(model.TolerateWarningsVariable) {
		flags = append(flags, l.Options("WARNING_AS_ERROR")...)
	}
	if value.IsOn(t.Eval("VS_JUST_MY_CODE_DEBUGGING")) {
		flags = append(flags, l.Options("JMC")...)
	}
	return flags
}

func (f flagSpeller) visibility() []string {
	t, l := f.t, f.l
	if !t.ExportsSymbols() && !t.Policies.IsNew(63) {
		return nil
	}
	var flags []string
	property := l.Name + "_VISIBILITY_PRESET"
	if preset, flag := t.Props.Get(property), l.Var("COMPILE_OPTIONS_VISIBILITY"); t.Props.Has(property) && flag != "" {
		if !slices.Contains([]string{"default", "hidden", "protected", "internal"}, preset) {
			t.p.Failf(t.OriginOf(property), "the %s of target %q is %q, not default, hidden, protected or internal", property, t.Name, preset)
		}
		flags = attach(flag, preset)
	}
	if t.Props.Bool("VISIBILITY_INLINES_HIDDEN") && (l.Name == "CXX" || l.Name == "OBJCXX") {
		flags = append(flags, l.Options("VISIBILITY_INLINES_HIDDEN")...)
	}
	return flags
}

// pch returns the flags that make, or use, a precompiled header.
func (f flagSpeller) pch(pch *targets.PrecompiledHeader, create bool) []string {
	l := f.l
	if pch.File == "" {
		return []string{"-include", pch.Header}
	}
	wanted := func(property string) bool {
		text, set := f.t.Props.Lookup(property)
		return !set || value.IsOn(text)
	}
	var flags []string
	if wanted("PCH_WARN_INVALID") {
		flags = l.Options("INVALID_PCH")
	}
	switch {
	case !create:
		flags = append(flags, l.Options("USE_PCH")...)
	case wanted("PCH_INSTANTIATE_TEMPLATES"):
		flags = append(flags, l.Options("INSTANTIATE_TEMPLATES_PCH")...)
		fallthrough
	default:
		flags = append(flags, l.Options("CREATE_PCH")...)
	}
	for i, flag := range flags {
		flags[i] = strings.ReplaceAll(strings.ReplaceAll(flag, "<PCH_HEADER>", pch.Header), "<PCH_FILE>", pch.File)
	}
	return flags
}

// optionWords returns options as words, with the SHELL: ones split.
func optionWords(options []string) []string {
	words := make([]string, 0, len(options))
	for _, option := range options {
		if text, ok := strings.CutPrefix(option, "SHELL:"); ok {
			words = append(words, shell.POSIX.Words(text)...)
		} else {
			words = append(words, option)
		}
	}
	return words
}

// defineFlags returns the flags for definitions, sorted.
func (l *language) defineFlags(definitions []targets.Item) []string {
	flag := cmp.Or(l.Var("DEFINE_FLAG"), "-D")
	kept := make([]string, 0, len(definitions))
	for _, definition := range definitions {
		text := strings.TrimPrefix(definition.Text, "-D")
		if name, _, _ := strings.Cut(text, "="); strings.Contains(name, "(") || strings.Contains(text, "#") {
			l.p.Warn(diag.Warningf(definition.Origin, "the definition %s is dropped: not every compiler accepts it on the command line", text).
				WithHint("define it in a header"))
		} else if text != "" {
			kept = append(kept, text)
		}
	}
	slices.Sort(kept)
	flags := make([]string, 0, len(kept))
	for _, text := range slices.Compact(kept) {
		// Only the value is protected from the shell, which lets one definition carry others: "A -DB".
		if name, rest, assigns := strings.Cut(text, "="); strings.ContainsAny(name, " \"'\\") {
			if assigns {
				name += "=" + l.p.shell.Quote(rest)
			}
			flags = append(flags, l.p.shell.Split(flag+name)...)
		} else {
			flags = append(flags, flag+text)
		}
	}
	return flags
}

// includeFlags returns the flags that search dirs, system folders last.
func (l *language) includeFlags(dirs []string, system map[string]bool) []string {
	plainFlag := l.Get("CMAKE_INCLUDE_FLAG_" + l.Name)
	systemFlag := l.Get("CMAKE_INCLUDE_SYSTEM_FLAG_" + l.Name)
	frameworks := map[string]bool{"/System/Library/Frameworks": true}
	flags, apple, warned := make([]string, 0, len(dirs)), l.Apple, false
	for _, isSystem := range []bool{false, true} {
		for _, dir := range dirs {
			if system[dir] != isSystem {
				continue
			}
			flag := plainFlag
			if apple && strings.HasSuffix(dir, ".framework") {
				dir = path.Dir(dir)
				if frameworks[dir] {
					continue
				}
				frameworks[dir], flag = true, l.Var("FRAMEWORK_SEARCH_FLAG")
				if isSystem {
					flag = cmp.Or(l.Var("SYSTEM_FRAMEWORK_SEARCH_FLAG"), flag)
				}
			} else if isSystem && systemFlag != "" {
				flag, warned = systemFlag, true
			}
			if strings.Contains(flag, " ") {
				flags = append(flags, attach(flag, dir)...)
			} else {
				flags = append(flags, flag+dir)
			}
		}
	}
	if warned {
		flags = append(flags, l.p.flags(l.Get("_CMAKE_INCLUDE_SYSTEM_FLAG_"+l.Name+"_WARNING"))...)
	}
	return flags
}
