package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
	"ortbuild/orchestrator/internal/generate/targets"
)

// linkSpeller spells the parts of a link, in the language that links the target.
type linkSpeller struct {
	t *target
	l *language
}

func (t *target) linking(l *language) linkSpeller { return linkSpeller{t, l} }

// link returns the action that makes the target's library or program of objects.
func (t *target) link(objects []string) *action.Action {
	p, l, files := t.p, t.linker(), t.Output.Files()
	a := &action.Action{
		Kind: action.Link, Target: t.Name, Description: "Linking " + p.display(files.File), Origin: place(t.Origin),
		Dir: p.Model.BinaryDir, Tool: l.describe(), Pool: t.pool("JOB_POOL_LINK"),
		Inputs: slices.Clone(objects), Outputs: []string{files.File}, Symlinks: files.Links,
	}
	version := versionParts(t.Props.Get("VERSION"))
	values := placeholders{
		"OBJECTS": p.spellAll(objects), "TARGET": {p.spell(files.File)}, "OBJECT_DIR": {p.spell(t.WorkDir())},
		"TARGET_BASE": {strings.TrimSuffix(p.spell(files.File), path.Ext(files.File))},
		"TARGET_NAME": {t.Name}, "TARGET_TYPE": {string(t.Type)}, "LANGUAGE": {l.Name},
		"TARGET_VERSION_MAJOR": version[:1], "TARGET_VERSION_MINOR": version[1:2],
	}
	values["OBJECTS_QUOTED"], values["TARGET_QUOTED"], values["TARGET_UNQUOTED"] = values["OBJECTS"], values["TARGET"], values["TARGET"]
	rule, launcherProperty := t.linking(l).rule(), ""
	if strings.Contains(rule, "FLAGS>") && t.IsLinked() || strings.Contains(rule, "<LANGUAGE_COMPILE_FLAGS>") {
		values["LANGUAGE_COMPILE_FLAGS"] = t.flags(l).common(false)
	}
	if t.Type == model.Executable {
		values["FLAGS"] = values["LANGUAGE_COMPILE_FLAGS"]
	}
	if t.IsLinked() {
		launcherProperty = l.Name + "_LINKER_LAUNCHER"
		t.linking(l).fill(a, values)
	} else {
		a.Kind, a.Description = action.Archive, "Archiving "+p.display(files.File)
		values["LINK_FLAGS"] = t.linking(l).archiveFlags()
	}
	a.Commands = append(a.Commands, l.commands(l.rule(rule, "LINK"), t.launcher(l, "LINK", launcherProperty), values)...)
	a.Commands = append(a.Commands, t.linking(l).unusedLibrariesCheck()...)
	t.addEvents(a)
	return a
}

func (k linkSpeller) rule() string {
	t, l := k.t, k.l
	variant := func(name string) string {
		if optimised := l.Var(name + "_IPO"); optimised != "" && t.flags(l).usesIPO() {
			return optimised
		}
		return l.Var(name)
	}
	name := "LINK_EXECUTABLE"
	switch {
	case t.Type == model.StaticLibrary:
		name = "CREATE_STATIC_LIBRARY"
		if variant(name) == "" && variant("ARCHIVE_CREATE") != "" {
			return variant("ARCHIVE_CREATE") + ";" + variant("ARCHIVE_FINISH")
		}
	case t.Type != model.Executable:
		name = "CREATE_" + t.flagFamily()
	}
	if variant(name) == "" {
		t.p.Fail(diag.Errorf(t.Origin, "target %q is linked as %s, but CMAKE_%[2]s_%[3]s is not set", t.Name, l.Name, name).
			WithHint("call enable_language(%s) in a directory above every target that uses it", l.Name))
	}
	return variant(name)
}

func (k linkSpeller) archiveFlags() []string {
	t := k.t
	options := t.EvalEntries(nil, t.Context(k.l.Name), targets.Rejoin(t.Props.Entries("STATIC_LIBRARY_OPTIONS")))
	return slices.Concat(t.p.shell.Split(k.l.Configured("CMAKE_STATIC_LINKER_FLAGS")), t.configuredFlags("STATIC_LIBRARY_FLAGS"),
		optionWords(distinct.InPlace(targets.Texts(options))))
}

// fill adds what a linker, unlike an archiver, is told and reads.
func (k linkSpeller) fill(a *action.Action, values placeholders) {
	t, l := k.t, k.l
	p, line, files, set := t.p, t.linkLine(), t.Output.Files(), t.Sources.Set()
	typeFlags, tool := k.typeFlags()
	values["CMAKE_LINKER"] = []string{tool}
	values["LINK_FLAGS"] = slices.Concat(k.linkFlags(), typeFlags, k.codeFlags(), k.definitionFileFlags(a), k.appleVersionFlags())
	for _, manifest := range p.spellAll(set.Manifests) {
		values["MANIFESTS"] = append(values["MANIFESTS"], attach(l.Var("LINKER_MANIFEST_FLAG"), manifest)...)
	}

	libraries := slices.Grow(slices.Concat(line.searchFlags, t.runPaths(l).flags()), len(line.words))
	for _, word := range line.words {
		libraries = append(libraries, p.linkWords(word)...)
	}
	if len(line.hiddenDirs) > 0 {
		libraries = append(libraries, attach(t.runPaths(l).flag("RPATH_LINK"), strings.Join(line.hiddenDirs, ":"))...)
	}
	values["LINK_LIBRARIES"] = append(libraries, p.flags(l.Var("STANDARD_LIBRARIES"))...)

	if t.Output.HasSoname() {
		values["SONAME_FLAG"], values["TARGET_SONAME"] = attach(l.SonameFlag(l.Name), ""), []string{files.Soname}
		values["TARGET_INSTALLNAME_DIR"] = []string{t.Output.InstallNameDir(false)}
	}
	if l.DLLs {
		importLibrary := t.Output.ImportLibraryPath(files)
		values["TARGET_IMPLIB"], values["TARGET_PDB"] = []string{p.spell(importLibrary)}, []string{p.spell(files.PDB)}
		values["TARGET_COMPILE_PDB"] = []string{t.compilePDB()}
		// An MSVC-style linker makes no import library for a file that exports nothing.
		a.Byproducts = append(a.Byproducts, importLibrary)
		if value.IsOn(l.Var("LINKER_SUPPORTS_PDB")) {
			a.Byproducts = append(a.Byproducts, files.PDB)
		}
	}
	a.Inputs = slices.Concat(a.Inputs, line.inputs, set.DefFiles, set.Manifests)
	p.lastLine, line.words, line.inputs = *line, nil, nil // from here on only its folders are asked for
	for _, file := range t.Usage.LinkRequirement("LINK_DEPENDS") {
		a.Inputs = append(a.Inputs, t.Scope.Prerequisite(p.Absolute(p.Model.BinaryDir, file.Text)))
	}
}

func (t *target) linkFlagsVariable() string {
	if t.Type == model.Executable {
		return "CMAKE_EXE_LINKER_FLAGS"
	}
	return "CMAKE_" + strings.TrimSuffix(string(t.Type), "_LIBRARY") + "_LINKER_FLAGS"
}

// linkFlags returns the flags that the platform and the project give for linking the target.
func (k linkSpeller) linkFlags() []string {
	t, l := k.t, k.l
	text := l.Configured(t.linkFlagsVariable())
	if t.Type == model.Executable {
		if value.IsOn(t.Eval("WIN32_EXECUTABLE")) {
			text += " " + l.VarOrGeneral("CREATE_WIN32_EXE")
		} else {
			text += " " + l.VarOrGeneral("CREATE_CONSOLE_EXE")
		}
		if t.ExportsSymbols() {
			text += " " + l.Get("CMAKE_EXE_EXPORTS_"+l.Name+"_FLAG")
		}
		if t.ExportsSymbols() || !t.Policies.IsNew(65) {
			text += " " + l.Get("CMAKE_SHARED_LIBRARY_LINK_"+l.Name+"_FLAGS")
		}
	}
	options := t.Usage.LinkRequirement("LINK_OPTIONS")
	for _, option := range options {
		if strings.HasPrefix(option.Text, "LINKER:") && !strings.HasPrefix(option.Text, "LINKER:SHELL:") && strings.Contains(option.Text, "SHELL:") {
			t.p.Fail(diag.Errorf(t.Origin, "in the link option %q of target %q, SHELL: does not follow LINKER: at once", option.Text, t.Name).
				WithNote("it is given at %s", option.Origin))
		}
	}
	return slices.Concat(t.p.shell.Split(text), t.configuredFlags("LINK_FLAGS"), l.linkerWords(targets.Texts(options)))
}

// codeFlags returns the link flags that follow from how the target's code is compiled.
func (k linkSpeller) codeFlags() []string {
	t, l := k.t, k.l
	const property = "POSITION_INDEPENDENT_CODE"
	var flags []string
	if t.Type == model.Executable && t.Policies.IsNew(83) {
		kind := "NO_PIE"
		if t.Usage.IsPositionIndependent() {
			kind = "PIE"
		}
		decided := t.Props.Has(property) || len(t.Usage.Providers(t.Links.Libraries(targets.Compiling), targets.Compiling, "INTERFACE_"+property)) > 0
		if decided && value.IsOn(l.Var("LINK_"+kind+"_SUPPORTED")) {
			flags = value.Split(l.Var("LINK_OPTIONS_" + kind))
		}
	}
	if t.flags(l).usesIPO() {
		flags = append(flags, value.Split(l.Var("LINK_OPTIONS_IPO"))...)
	}
	if t.Props.Bool("LINK_WHAT_YOU_USE") {
		flags = append(flags, l.linkerWords(value.Split(l.Var("LINK_WHAT_YOU_USE_FLAG")))...)
	}
	return flags
}

func (k linkSpeller) exportsAll() bool {
	return k.l.On("CMAKE_SUPPORT_WINDOWS_EXPORT_ALL_SYMBOLS") && k.t.Props.Bool("WINDOWS_EXPORT_ALL_SYMBOLS")
}

// definitionFile returns the flag that names the target's exports, if any. merged is that file if the build must make it.
func (k linkSpeller) definitionFile() (flags []string, merged string) {
	t, l := k.t, k.l
	flag, files := l.VarOrGeneral("LINK_DEF_FILE_FLAG"), t.Sources.Set().DefFiles
	_, understood := l.Lookup("CMAKE_LINK_DEF_FILE_FLAG")
	if !understood && flag == "" || !t.ExportsSymbols() || len(files) == 0 && !k.exportsAll() {
		return nil, ""
	}
	if len(files) == 1 && !k.exportsAll() {
		return attach(flag, t.p.spell(files[0])), ""
	}
	merged = t.WorkDir() + "/exports.def"
	return attach(flag, t.p.spell(merged)), merged
}

// definitionFileFlags returns that flag, and adds the command that lists the exports if one must.
func (k linkSpeller) definitionFileFlags(a *action.Action) []string {
	t, l, files := k.t, k.l, k.t.Sources.Set().DefFiles
	flags, merged := k.definitionFile()
	if merged == "" {
		return flags
	}
	if k.exportsAll() {
		files = slices.Concat(slices.DeleteFunc(slices.Clone(a.Inputs), func(object string) bool { return filename.Extension(object) != "obj" }), files)
	}
	t.p.Write(t.Origin, merged+".objs", strings.Join(t.p.spellAll(files), "\n")+"\n")
	a.Inputs, a.Byproducts = append(a.Inputs, merged+".objs"), append(a.Byproducts, merged)
	a.Commands = append(a.Commands, action.Command{
		Args: []string{l.Get("CMAKE_COMMAND"), "-E", "__create_def", t.p.spell(merged), t.p.spell(merged + ".objs")},
	})
	return flags
}

// versionParts returns the first three numbers of a version, 0 where it has none.
func versionParts(version string) [3]string {
	parts := [3]string{"0", "0", "0"}
	for i, part := range strings.SplitN(version, ".", len(parts)) {
		digits := part[:len(part)-len(strings.TrimLeft(part, "0123456789"))]
		parts[i] = cmp.Or(strings.TrimLeft(digits, "0"), "0")
		if digits != part {
			break
		}
	}
	return parts
}

// configuredFlags returns the words of a flags property followed by those of its per-configuration form.
func (t *target) configuredFlags(property string) []string {
	text := t.Props.Get(property)
	if t.Scope.Suffix != "" {
		text += " " + t.Props.Get(property+t.Scope.Suffix)
	}
	return t.p.shell.Split(text)
}
