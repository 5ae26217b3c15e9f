package plan

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// link returns the action that makes the target's library or program of objects.
func (t *target) link(objects []string) *action.Action {
	p, l, files := t.p, t.linker(), t.files()
	a := &action.Action{
		Kind: action.Link, Target: t.Name, Description: "Linking " + p.display(files.File), Origin: place(t.Origin),
		Dir: p.project.BinaryDir, Tool: l.describe(), Pool: t.pool("JOB_POOL_LINK"),
		Inputs: slices.Clone(objects), Outputs: []string{files.File}, Symlinks: files.Links,
	}
	version := versionParts(t.Props.Get("VERSION"))
	values := placeholders{
		"OBJECTS": p.spellAll(objects), "TARGET": {p.spell(files.File)}, "OBJECT_DIR": {p.spell(t.workDir())},
		"TARGET_BASE": {strings.TrimSuffix(p.spell(files.File), path.Ext(files.File))},
		"TARGET_NAME": {t.Name}, "TARGET_TYPE": {string(t.Type)}, "LANGUAGE": {l.name},
		"TARGET_VERSION_MAJOR": version[:1], "TARGET_VERSION_MINOR": version[1:2],
	}
	values["OBJECTS_QUOTED"], values["TARGET_QUOTED"], values["TARGET_UNQUOTED"] = values["OBJECTS"], values["TARGET"], values["TARGET"]
	rule, launcherProperty := t.linkRule(l), ""
	if strings.Contains(rule, "FLAGS>") && t.isLinked() || strings.Contains(rule, "<LANGUAGE_COMPILE_FLAGS>") {
		values["LANGUAGE_COMPILE_FLAGS"] = t.languageFlags(l, false)
	}
	if t.Type == model.Executable {
		values["FLAGS"] = values["LANGUAGE_COMPILE_FLAGS"]
	}
	if t.isLinked() {
		launcherProperty = l.name + "_LINKER_LAUNCHER"
		t.fillLink(l, a, values)
	} else {
		a.Kind, a.Description = action.Archive, "Archiving "+p.display(files.File)
		values["LINK_FLAGS"] = t.archiveFlags(l)
	}
	a.Commands = append(a.Commands, l.commands(l.rule(rule, "LINK"), l.launch(t.launcher(l, "LINK", launcherProperty), values), values)...)
	a.Commands = append(a.Commands, t.unusedLibrariesCheck(l)...)
	t.addEvents(a)
	return a
}

func (t *target) linkRule(l *language) string {
	variant := func(name string) string {
		if optimised := l.get(name + "_IPO"); optimised != "" && t.usesIPO(l) {
			return optimised
		}
		return l.get(name)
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
		t.p.fail(diag.Errorf(t.Origin, "target %q is linked as %s, but CMAKE_%[2]s_%[3]s is not set", t.Name, l.name, name).
			WithHint("call enable_language(%s) in a directory above every target that uses it", l.name))
	}
	return variant(name)
}

func (t *target) archiveFlags(l *language) []string {
	options := t.evalEntries(nil, t.context(""), rejoin(t.Props.Entries("STATIC_LIBRARY_OPTIONS")))
	return slices.Concat(t.p.shell.Split(l.configured("CMAKE_STATIC_LINKER_FLAGS")), t.configuredFlags("STATIC_LIBRARY_FLAGS"),
		optionWords(distinct.InPlace(texts(options))))
}

// fillLink adds what a linker, unlike an archiver, is told and reads.
func (t *target) fillLink(l *language, a *action.Action, values placeholders) {
	p, line, files, set := t.p, t.linkLine(), t.files(), t.sourceSet()
	typeFlags, tool := t.linkerType(l)
	values["CMAKE_LINKER"] = []string{tool}
	values["LINK_FLAGS"] = slices.Concat(t.linkFlags(l), typeFlags, t.codeFlags(l), t.definitionFileFlags(l, a), t.appleVersionFlags(l))
	for _, manifest := range p.spellAll(set.manifests) {
		values["MANIFESTS"] = append(values["MANIFESTS"], attach(l.get("LINKER_MANIFEST_FLAG"), manifest)...)
	}

	libraries := slices.Grow(slices.Concat(line.searchFlags, t.runPathFlags(l)), len(line.words))
	for _, word := range line.words {
		libraries = append(libraries, p.linkWords(word)...)
	}
	if len(line.hiddenDirs) > 0 {
		libraries = append(libraries, attach(t.runPathFlag(l, "RPATH_LINK"), strings.Join(line.hiddenDirs, ":"))...)
	}
	values["LINK_LIBRARIES"] = append(libraries, p.flags(l.get("STANDARD_LIBRARIES"))...)

	if t.hasSoname() {
		values["SONAME_FLAG"], values["TARGET_SONAME"] = attach(l.sonameFlag(l.name), ""), []string{files.Soname}
		values["TARGET_INSTALLNAME_DIR"] = []string{t.installNameDir(false)}
	}
	if l.dlls {
		importLibrary := t.importLibraryPath(files)
		values["TARGET_IMPLIB"], values["TARGET_PDB"] = []string{p.spell(importLibrary)}, []string{p.spell(files.PDB)}
		values["TARGET_COMPILE_PDB"] = []string{t.compilePDB()}
		// An MSVC-style linker makes no import library for a file that exports nothing.
		a.Byproducts = append(a.Byproducts, importLibrary)
		if value.IsOn(l.get("LINKER_SUPPORTS_PDB")) {
			a.Byproducts = append(a.Byproducts, files.PDB)
		}
	}
	a.Inputs = slices.Concat(a.Inputs, line.inputs, set.defFiles, set.manifests)
	p.lastLine, line.words, line.inputs = *line, nil, nil // from here on only its folders are asked for
	for _, file := range t.linkRequirement("LINK_DEPENDS") {
		a.Inputs = append(a.Inputs, absolute(p.project.BinaryDir, file.text))
	}
}

func (t *target) linkFlagsVariable() string {
	if t.Type == model.Executable {
		return "CMAKE_EXE_LINKER_FLAGS"
	}
	return "CMAKE_" + strings.TrimSuffix(string(t.Type), "_LIBRARY") + "_LINKER_FLAGS"
}

// linkFlags returns the flags that the platform and the project give for linking the target.
func (t *target) linkFlags(l *language) []string {
	text := l.configured(t.linkFlagsVariable())
	if t.Type == model.Executable {
		if value.IsOn(t.eval("WIN32_EXECUTABLE")) {
			text += " " + l.shared("CREATE_WIN32_EXE")
		} else {
			text += " " + l.shared("CREATE_CONSOLE_EXE")
		}
		if t.exportsSymbols() {
			text += " " + l.Get("CMAKE_EXE_EXPORTS_"+l.name+"_FLAG")
		}
		if t.exportsSymbols() || !t.Policies.IsNew(65) {
			text += " " + l.Get("CMAKE_SHARED_LIBRARY_LINK_"+l.name+"_FLAGS")
		}
	}
	return slices.Concat(t.p.shell.Split(text), t.configuredFlags("LINK_FLAGS"), l.linkerWords(texts(t.linkRequirement("LINK_OPTIONS"))))
}

// codeFlags returns the link flags that follow from how the target's code is compiled.
func (t *target) codeFlags(l *language) []string {
	const property = "POSITION_INDEPENDENT_CODE"
	var flags []string
	if t.Type == model.Executable && t.Policies.IsNew(83) {
		kind := "NO_PIE"
		if t.isPositionIndependent() {
			kind = "PIE"
		}
		decided := t.Props.Has(property) || len(t.providers(t.libraries(compiling), compiling, "INTERFACE_"+property)) > 0
		if decided && value.IsOn(l.get("LINK_"+kind+"_SUPPORTED")) {
			flags = value.Split(l.get("LINK_OPTIONS_" + kind))
		}
	}
	if t.usesIPO(l) {
		flags = append(flags, value.Split(l.get("LINK_OPTIONS_IPO"))...)
	}
	if t.Props.Bool("LINK_WHAT_YOU_USE") {
		flags = append(flags, l.linkerWords(value.Split(l.get("LINK_WHAT_YOU_USE_FLAG")))...)
	}
	return flags
}

// definitionFileFlags returns the flag that names the target's exports, and adds the command that lists them if one must.
func (t *target) definitionFileFlags(l *language, a *action.Action) []string {
	flag, files := l.shared("LINK_DEF_FILE_FLAG"), t.sourceSet().defFiles
	_, understood := l.Lookup("CMAKE_LINK_DEF_FILE_FLAG")
	exportsAll := l.on("CMAKE_SUPPORT_WINDOWS_EXPORT_ALL_SYMBOLS") && t.Props.Bool("WINDOWS_EXPORT_ALL_SYMBOLS")
	if !understood && flag == "" || !t.exportsSymbols() || len(files) == 0 && !exportsAll {
		return nil
	}
	if len(files) == 1 && !exportsAll {
		return attach(flag, t.p.spell(files[0]))
	}
	merged := t.workDir() + "/exports.def"
	if exportsAll {
		files = slices.Concat(slices.DeleteFunc(slices.Clone(a.Inputs), func(object string) bool { return extension(object) != "obj" }), files)
	}
	t.p.write(t.Origin, merged+".objs", strings.Join(t.p.spellAll(files), "\n")+"\n")
	a.Inputs, a.Byproducts = append(a.Inputs, merged+".objs"), append(a.Byproducts, merged)
	a.Commands = append(a.Commands, action.Command{
		Args: []string{l.Get("CMAKE_COMMAND"), "-E", "__create_def", t.p.spell(merged), t.p.spell(merged + ".objs")},
	})
	return attach(flag, t.p.spell(merged))
}
