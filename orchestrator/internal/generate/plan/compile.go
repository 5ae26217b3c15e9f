package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// compiler holds what all of a target's sources in one language are compiled with.
type compiler struct {
	*language
	t        *target
	rule     [][]templateWord
	depfile  bool
	defines  []string
	includes []string
	system   map[string]bool
	flags    []string
	pool     string
	launcher launcher
	checkers []string // see checkerOptions
	// values is reused from source to source, and its single words lie in words.
	values placeholders
	words  [4]string
	// origin is that of the last source, and place its spelling.
	origin *diag.Origin
	place  string
}

func (t *target) compiler(name string) *compiler {
	l := t.dir.lang(name)
	c := &compiler{language: l, t: t, system: t.systemDirs(l), pool: t.pool("JOB_POOL_COMPILE")}
	rule := l.get("COMPILE_OBJECT")
	if rule == "" {
		t.p.fail(diag.Errorf(t.Origin, "target %q has %s sources, but that language is not enabled in its directory", t.Name, name).
			WithHint("call enable_language(%s) in a directory above every target that uses it", name))
	}
	if depfileFlags := l.depfileFlags(); depfileFlags != "" {
		rule = strings.ReplaceAll(rule, "<FLAGS>", "<FLAGS> "+depfileFlags)
		c.depfile = !l.showsIncludes() && strings.Contains(rule, "<DEP_FILE>")
	}
	c.rule = l.rule(rule, "COMPILE")
	c.defines = l.defineFlags(t.definitions(name))
	c.includes = l.includeFlags(texts(t.includeDirs(l)), c.system)
	c.flags = t.compileFlags(l)
	c.launcher = t.launcher(l, "COMPILE", name+"_COMPILER_LAUNCHER")
	c.checkers = t.checkerOptions(l)
	c.values = placeholders{
		"OBJECT_DIR": {t.p.spell(t.workDir())}, "TARGET_NAME": {t.Name}, "TARGET_TYPE": {string(t.Type)}, "LANGUAGE": {name},
		"SOURCE": c.words[0:1], "OBJECT": c.words[1:2], "OBJECT_FILE_DIR": c.words[2:3],
	}
	if c.depfile {
		c.values["DEP_TARGET"], c.values["DEP_FILE"] = c.words[1:2], c.words[3:4]
	}
	if strings.Contains(rule, "_PDB>") {
		c.values["TARGET_COMPILE_PDB"], c.values["TARGET_PDB"] = []string{t.compilePDB()}, []string{t.p.spell(t.files().PDB)}
	}
	if name == "CUDA" {
		c.values["CUDA_COMPILE_MODE"] = t.cudaCompileMode()
	}
	return c
}

// languageFlags returns the flags that compiling and linking in a language have in common.
func (t *target) languageFlags(l *language, compile bool) []string {
	flags := t.p.flags(l.configured("CMAKE_" + l.name + "_FLAGS"))
	if compile {
		flags = append(flags, t.standardFlags(l)...)
	}
	if l.name == "CUDA" {
		flags = append(flags, t.cudaArchitectureFlags(l, compile)...)
	}
	flags = append(flags, t.msvcChoice(l, "MSVC_RUNTIME_LIBRARY")...)
	flags = append(flags, t.msvcChoice(l, "MSVC_DEBUG_INFORMATION_FORMAT")...)
	if t.usesIPO(l) {
		flags = append(flags, l.options("IPO")...)
	}
	return append(flags, t.appleFlags(l)...)
}

// msvcChoice returns the flags for a property that chooses among the variants of an MSVC-style compiler.
func (t *target) msvcChoice(l *language, property string) []string {
	fallback := l.Get("CMAKE_" + property + "_DEFAULT")
	if fallback == "" {
		return nil
	}
	choice, set := t.Props.Lookup(property)
	if !set {
		choice = fallback
	}
	if choice = t.p.eval(t.context(""), choice); choice == "" {
		return nil
	}
	options, known := l.lookup("COMPILE_OPTIONS_" + property + "_" + choice)
	if !known && (l.get("COMPILER_ID") == "MSVC" || l.get("SIMULATE_ID") == "MSVC") {
		t.p.failf(t.originOf(property), "the %s %q of target %q is not known to the %s compiler", property, choice, t.Name, l.name)
	}
	return value.Split(options)
}

func (t *target) usesIPO(l *language) bool {
	property := t.specific("INTERPROCEDURAL_OPTIMIZATION")
	if !t.Props.Bool(property) || !t.Policies.IsNew(69) || !slices.Contains([]string{"C", "CXX", "CUDA", "OBJC", "OBJCXX"}, l.name) {
		return false
	}
	if supported, known := l.Lookup("_CMAKE_" + l.name + "_IPO_MAY_BE_SUPPORTED_BY_COMPILER"); known && !value.IsOn(supported) {
		t.p.failf(t.originOf(property), "target %q asks for interprocedural optimization, which the %s compiler does not support", t.Name, l.name)
	}
	return true
}

func (t *target) compileFlags(l *language) []string {
	flags := t.languageFlags(l, true)
	if t.isPositionIndependent() {
		options := l.options("PIC")
		if pie := l.options("PIE"); t.Type == model.Executable && len(pie) > 0 {
			options = pie
		}
		flags = append(flags, options...)
	}
	flags = append(flags, t.visibilityFlags(l)...)
	if colour, set := l.Lookup("CMAKE_COLOR_DIAGNOSTICS"); set && value.IsOn(colour) {
		flags = append(flags, l.options("COLOR_DIAGNOSTICS")...)
	} else if set && colour != "" {
		flags = append(flags, l.options("COLOR_DIAGNOSTICS_OFF")...)
	}
	var text string
	for _, definition := range t.Dir.Definitions {
		text += " " + definition.Text
	}
	flags = append(flags, t.p.flags(text)...)
	own := append(t.p.flags(t.Props.Get("COMPILE_FLAGS")), optionWords(texts(t.requirement(t.context(l.name), "COMPILE_OPTIONS")))...)
	if l.get("FLAG_REGEX") != "" {
		// A resource compiler takes nothing of the target's options but definitions and search paths.
		own = slices.DeleteFunc(own, func(flag string) bool {
			return len(flag) < 2 || !strings.ContainsAny(flag[:1], "-/") || !strings.ContainsAny(flag[1:2], "DI")
		})
	}
	flags = append(flags, own...)
	if t.Props.Bool("COMPILE_WARNING_AS_ERROR") && !l.on(model.TolerateWarningsVariable) {
		flags = append(flags, l.options("WARNING_AS_ERROR")...)
	}
	if value.IsOn(t.eval("VS_JUST_MY_CODE_DEBUGGING")) {
		flags = append(flags, l.options("JMC")...)
	}
	return flags
}

func (t *target) isPositionIndependent() bool {
	const property = "POSITION_INDEPENDENT_CODE"
	if t.is(model.SharedLibrary, model.ModuleLibrary) && !t.Props.Has(property) {
		return true
	}
	return t.reconcile(property, "BOOL") == "1"
}

func (t *target) visibilityFlags(l *language) []string {
	if !t.exportsSymbols() && !t.Policies.IsNew(63) {
		return nil
	}
	var flags []string
	property := l.name + "_VISIBILITY_PRESET"
	if preset, flag := t.Props.Get(property), l.get("COMPILE_OPTIONS_VISIBILITY"); preset != "" && flag != "" {
		if !slices.Contains([]string{"default", "hidden", "protected", "internal"}, preset) {
			t.p.failf(t.originOf(property), "the %s of target %q is %q, not default, hidden, protected or internal", property, t.Name, preset)
		}
		flags = attach(flag, preset)
	}
	if t.Props.Bool("VISIBILITY_INLINES_HIDDEN") && (l.name == "CXX" || l.name == "OBJCXX") {
		flags = append(flags, l.options("VISIBILITY_INLINES_HIDDEN")...)
	}
	return flags
}

// own returns the elements of one of a source's properties.
func (c *compiler) own(src *source, property string) []item {
	if !src.props.Has(property) {
		return nil
	}
	return c.t.evalEntries(nil, c.t.context(c.name), rejoin(src.props.Entries(property)))
}

func (c *compiler) sourceDefinitions(src *source) []item {
	definitions := c.own(src, "COMPILE_DEFINITIONS")
	if c.suffix != "" && !src.props.IsEmpty() {
		definitions = append(definitions, c.own(src, "COMPILE_DEFINITIONS"+c.suffix)...)
	}
	return definitions
}

// extended returns shared followed by more, leaving shared as it is.
func extended(shared, more []string) []string { return append(slices.Clip(shared), more...) }

func (c *compiler) sourceFlags(src *source) []string {
	flags := c.flags
	if src.props.Has("LANGUAGE") && c.t.Policies.IsNew(119) {
		flags = append(c.options("EXPLICIT_LANGUAGE"), flags...)
	}
	if text := src.props.Get("COMPILE_FLAGS"); text != "" {
		flags = extended(flags, c.p.flags(c.p.eval(c.t.context(c.name), text)))
	}
	return extended(flags, optionWords(texts(c.own(src, "COMPILE_OPTIONS"))))
}

// objectDepends returns the files that a source is said to need besides those it includes.
func (t *target) objectDepends(src *source) []string {
	var files []string
	for _, file := range value.Split(src.props.Get("OBJECT_DEPENDS")) {
		files = append(files, t.dir.dependency(file))
	}
	for _, part := range src.includes {
		files = append(append(files, part.text), t.objectDepends(part)...)
	}
	return files
}

func (c *compiler) compile(src *source, after []string) *action.Action {
	p, t := c.p, c.t
	if src.origin != c.origin {
		c.origin, c.place = src.origin, place(src.origin)
	}
	a := &action.Action{
		Kind: action.Compile, Target: t.Name, Description: "Compiling " + p.display(src.text), Origin: c.place,
		Dir: p.project.BinaryDir, Tool: c.describe(), Pool: c.pool,
		Inputs: append([]string{src.text}, t.objectDepends(src)...), OrderOnly: after, Outputs: []string{src.object},
	}
	for _, output := range texts(c.own(src, "OBJECT_OUTPUTS")) {
		a.Byproducts = append(a.Byproducts, absolute(c.BinaryDir, output))
	}
	flags := c.sourceFlags(src)
	if pch := t.sourceSet().headers[c.name]; pch != nil && src.usesPCH() {
		flags = extended(flags, t.pchFlags(c.language, pch, src.creates != nil))
		a.Inputs = append(a.Inputs, pch.header)
		if src.creates == nil && pch.file != "" {
			a.Inputs = append(a.Inputs, pch.file)
		} else if src.creates != nil && pch.linked {
			a.Outputs = append(a.Outputs, pch.file)
		}
		if src.creates != nil && t.Props.Has("JOB_POOL_PRECOMPILE_HEADER") {
			a.Pool = t.pool("JOB_POOL_PRECOMPILE_HEADER")
		}
	}
	object, values := p.spell(src.object), c.values
	values["FLAGS"], values["DEFINES"], values["INCLUDES"] = flags, c.defines, c.includes
	if definitions := c.sourceDefinitions(src); definitions != nil {
		values["DEFINES"] = extended(c.defines, c.defineFlags(definitions))
	}
	if dirs := texts(c.own(src, "INCLUDE_DIRECTORIES")); len(dirs) > 0 {
		for i, dir := range dirs {
			dirs[i] = tidyDir(dir)
		}
		values["INCLUDES"] = append(c.includeFlags(distinct.InPlace(dirs), c.system), c.includes...)
	}
	if c.depfile {
		a.Depfile = src.object + ".d"
	}
	c.words = [...]string{src.text, object, object[:strings.LastIndexByte(object, '/')], p.spell(a.Depfile)}
	a.Commands = c.commands(c.rule, c.launch(c.launcher, values), values)
	return a
}

// display returns a path as progress lines show it.
func (p *Planner) display(file string) string {
	if spelled := p.spell(file); spelled != file || !paths.Within(file, p.project.SourceDir) {
		return spelled
	}
	return relative(p.project.SourceDir, file)
}
