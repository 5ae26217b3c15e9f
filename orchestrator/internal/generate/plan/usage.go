package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// exports returns the elements of one of the target's INTERFACE_ properties as ctx's head sees them.
func (t *target) exports(ctx genex.Context, property string) []item {
	if items, ok := t.exported[property]; ok {
		return items
	}
	outer := ctx.Usage
	ctx.Usage, ctx.Dir = &genex.Usage{}, t.Dir
	items := t.evalEntries(nil, ctx, rejoin(t.Props.Entries(property)))
	if property == "INTERFACE_INCLUDE_DIRECTORIES" {
		if t.addsOwnDirs() {
			items = append(items, item{t.Dir.BinaryDir, t.Origin, t}, item{t.Dir.SourceDir, t.Origin, t})
		}
		if bundle := t.frameworkDir(); bundle != "" && t.Imported {
			items = append(items, item{bundle, t.Origin, t})
		}
	}
	if !ctx.Usage.HeadSensitive && len(ctx.Usage.Targets) == 0 && !strings.HasPrefix(property, "INTERFACE_LINK_") {
		if t.exported == nil {
			t.exported = map[string][]item{}
		}
		t.exported[property] = items
	} else if outer != nil {
		outer.HeadSensitive = outer.HeadSensitive || ctx.Usage.HeadSensitive
		outer.Targets = append(outer.Targets, ctx.Usage.Targets...)
	}
	return items
}

// purposeOf returns the graph along which a usage requirement reaches the target.
func (t *target) purposeOf(property string) purpose {
	if strings.HasPrefix(property, "LINK_") && t.Policies.IsNew(99) {
		return linking
	}
	return compiling
}

// gather returns a property of the target followed by what its libraries add to it, with repeats.
func (t *target) gather(ctx genex.Context, property string, why purpose) []item {
	return t.gatherFrom(ctx, property, t.providers(t.libraries(why), why, "INTERFACE_"+property))
}

func (t *target) gatherFrom(ctx genex.Context, property string, providers []provider) []item {
	items := t.evalEntries(make([]item, 0, len(providers)), ctx, rejoin(t.Props.Entries(property)))
	if property == "COMPILE_DEFINITIONS" && t.compiles() {
		items = t.evalEntries(items, ctx, t.Dir.Props.Entries(property))
	}
	exported := "INTERFACE_" + property
	for _, provider := range providers {
		items = append(items, provider.exports(ctx, exported)...)
	}
	return items
}

// requirement returns a property of the target with what its libraries add to it, each element once.
func (t *target) requirement(ctx genex.Context, property string) []item {
	return distinct.InPlaceBy(t.gather(ctx, property, t.purposeOf(property)), itemText)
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

// definitions returns the target's preprocessor definitions for a language, with repeats.
func (t *target) definitions(language string) []item {
	ctx := t.context(language)
	items := t.gather(ctx, "COMPILE_DEFINITIONS", compiling)
	if name := "COMPILE_DEFINITIONS" + t.dir.suffix; t.dir.suffix != "" && !t.Dir.Policies.IsNew(43) {
		items = t.evalEntries(items, ctx, slices.Concat(t.Props.Entries(name), t.Dir.Props.Entries(name)))
	}
	if symbol, set := t.Props.Lookup("DEFINE_SYMBOL"); t.exportsSymbols() && !set {
		items = append(items, item{value.CIdentifier(t.Name + "_EXPORTS"), t.Origin, t})
	} else if t.exportsSymbols() {
		for _, text := range value.Split(symbol) {
			items = append(items, item{text, t.originOf("DEFINE_SYMBOL"), t})
		}
	}
	return items
}

// defineFlags returns the flags for definitions, sorted.
func (l *language) defineFlags(definitions []item) []string {
	flag := cmp.Or(l.get("DEFINE_FLAG"), "-D")
	kept := make([]string, 0, len(definitions))
	for _, definition := range definitions {
		text := strings.TrimPrefix(definition.text, "-D")
		if name, _, _ := strings.Cut(text, "="); strings.Contains(name, "(") || strings.Contains(text, "#") {
			l.p.warn(diag.Warningf(definition.origin, "the definition %s is dropped: not every compiler accepts it on the command line", text).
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

// includeDirs returns the folders searched for a language's headers, in order, without the compiler's own.
func (t *target) includeDirs(l *language) []item {
	var dirs []item
	if t.dir.on("CMAKE_INCLUDE_CURRENT_DIR") {
		dirs = append(dirs, item{t.Dir.BinaryDir, t.Origin, t}, item{t.Dir.SourceDir, t.Origin, t})
	}
	given := t.gather(t.context(l.name), "INCLUDE_DIRECTORIES", compiling)
	for i := range given {
		given[i].text = t.checkIncludeDir(given[i])
	}
	if t.dir.on("CMAKE_INCLUDE_DIRECTORIES_PROJECT_BEFORE") {
		for _, dir := range given {
			if project := t.Dir.Project; paths.Within(dir.text, project.SourceDir) || paths.Within(dir.text, project.BinaryDir) {
				dirs = append(dirs, dir)
			}
		}
	}
	dirs = append(append(dirs, given...), t.linkedFrameworks()...)
	implicit := t.p.dirSet(l.implicitIncludeDirs())
	dirs = slices.DeleteFunc(dirs, func(dir item) bool { return implicit[dir.text] || implicit[t.p.realPath(dir.text)] })
	for _, dir := range value.Split(l.get("STANDARD_INCLUDE_DIRECTORIES")) {
		dirs = append(dirs, item{tidyDir(dir), t.Origin, t})
	}
	return distinct.InPlaceBy(dirs, itemText)
}

func (l *language) implicitIncludeDirs() string {
	dirs := l.get("IMPLICIT_INCLUDE_DIRECTORIES")
	// With a system root, the host's folder of that name must not be searched either.
	if strings.Contains(dirs+";", "/usr/include;") {
		dirs += ";/usr/include"
	}
	return dirs
}

func (t *target) checkIncludeDir(dir item) string {
	switch {
	case value.IsNotFound(dir.text):
		t.failNotFound(dir.origin, dir.text)
	case !isAbs(dir.text) && (dir.from != t || t.Policies.IsNew(21)):
		t.p.failf(dir.origin, "target %q has the relative path %q among its include directories", dir.from.Name, dir.text)
	case dir.from.Imported && t.Policies.IsNew(27) && !t.p.fileExists(dir.text):
		t.p.fail(diag.Errorf(dir.origin, "the imported target %q has %s, which does not exist, in its INTERFACE_INCLUDE_DIRECTORIES", dir.from.Name, dir.text).
			WithHint("the package may be incomplete, or may have been moved"))
	}
	return tidyDir(dir.text)
}

// systemDirs returns the include folders whose headers the compiler is not to warn about.
func (t *target) systemDirs(l *language) map[string]bool {
	ctx, libraries := t.context(l.name), t.libraries(compiling)
	system := map[string]bool{}
	add := func(dirs []item) {
		for _, dir := range dirs {
			system[tidyDir(dir.text)] = true
		}
	}
	add(t.evalEntries(nil, ctx, rejoin(t.Props.Entries("SYSTEM_INCLUDE_DIRECTORIES"))))
	add(t.evalEntries(nil, ctx, []model.Entry{{Text: l.get("STANDARD_INCLUDE_DIRECTORIES")}}))
	for _, provider := range t.providers(libraries, compiling, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES") {
		add(provider.exports(ctx, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES"))
	}
	trustsImported := !t.Props.Bool("NO_SYSTEM_FROM_IMPORTED")
	for _, provider := range t.providers(libraries, compiling, "INTERFACE_INCLUDE_DIRECTORIES") {
		text, set := provider.Props.Lookup("SYSTEM")
		isSystem := value.IsOn(text)
		if provider.Imported {
			isSystem = (isSystem || !set) && trustsImported && !provider.Props.Bool("IMPORTED_NO_SYSTEM")
		}
		if isSystem {
			add(provider.exports(ctx, "INTERFACE_INCLUDE_DIRECTORIES"))
		}
	}
	return system
}

// includeFlags returns the flags that search dirs, system folders last.
func (l *language) includeFlags(dirs []string, system map[string]bool) []string {
	plainFlag := l.Get("CMAKE_INCLUDE_FLAG_" + l.name)
	systemFlag := l.Get("CMAKE_INCLUDE_SYSTEM_FLAG_" + l.name)
	frameworks := map[string]bool{"/System/Library/Frameworks": true}
	flags, apple, warned := make([]string, 0, len(dirs)), l.apple, false
	for _, isSystem := range []bool{false, true} {
		for _, dir := range dirs {
			if system[dir] != isSystem {
				continue
			}
			flag := plainFlag
			if apple && strings.HasSuffix(dir, ".framework") {
				if dir = path.Dir(dir); frameworks[dir] {
					continue
				}
				if frameworks[dir], flag = true, l.get("FRAMEWORK_SEARCH_FLAG"); isSystem {
					flag = cmp.Or(l.get("SYSTEM_FRAMEWORK_SEARCH_FLAG"), flag)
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
		flags = append(flags, l.p.flags(l.Get("_CMAKE_INCLUDE_SYSTEM_FLAG_"+l.name+"_WARNING"))...)
	}
	return flags
}
