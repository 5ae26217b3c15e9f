package finders

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

func findPkgConfig(s *kit.Script) {
	s.Set("PKG_CONFIG_VERSION", "1") // of the module's interface, not of the program
	if words := shell.POSIX.Words(s.Env("PKG_CONFIG")); len(words) > 0 && !s.Truthy("PKG_CONFIG_EXECUTABLE") {
		s.SetCache("PKG_CONFIG_EXECUTABLE", cmp.Or(s.Locate("find_program", words[:1]), words[0]), "FILEPATH", "pkg-config executable", true)
		s.SetCache("PKG_CONFIG_ARGN", value.Join(words[1:]), "STRING", "Arguments to supply to pkg-config", false)
	}
	s.SetCache("PKG_CONFIG_ARGN", s.Get("PKG_CONFIG_ARGN"), "STRING", "Arguments to supply to pkg-config", false)
	s.Advance("PKG_CONFIG_ARGN")
	if program := s.FindProgram("PKG_CONFIG_EXECUTABLE", "pkg-config pkgconf", "NAMES_PER_DIR"); program != "" {
		answer := s.Describe(program, append(s.List("PKG_CONFIG_ARGN"), "--version")...)
		s.Set("PKG_CONFIG_VERSION_STRING", answer.Stdout)
		if !answer.OK { // a program that does not run counts as absent
			s.UnsetCache("PKG_CONFIG_EXECUTABLE")
			s.Set("PKG_CONFIG_EXECUTABLE", "")
		}
	}
	s.SetBool("PKG_CONFIG_FOUND", s.Conclude(kit.Verdict{
		Name: "PkgConfig", Required: []string{"PKG_CONFIG_EXECUTABLE"}, Version: s.Get("PKG_CONFIG_VERSION_STRING"),
		Hint: "install pkg-config or pkgconf",
	}))
	s.Function("pkg_check_modules", 2, func(s *kit.Script, args []string) { checkModules(s, args, false) })
	s.Function("pkg_search_module", 2, func(s *kit.Script, args []string) { checkModules(s, args, true) })
	s.Function("pkg_get_variable", 3, func(s *kit.Script, args []string) {
		parsed := s.Parse("pkg_get_variable", interp.Keywords{Multi: "DEFINE_VARIABLES"}, args[3:])
		answer := newPkgConfig(s, parsed).ask(kit.Each("--define-variable=", parsed.Values("DEFINE_VARIABLES")), "--variable="+args[2], args[1])
		s.SetList(args[0], shell.POSIX.Words(answer.Stdout))
	})
}

// pkgConfig runs pkg-config with the search path that a call implies.
type pkgConfig struct {
	*kit.Script
	path string // PKG_CONFIG_PATH with the project's prefixes; "" if they add nothing
}

func newPkgConfig(s *kit.Script, options interp.Parsed) pkgConfig {
	const separator = string(os.PathListSeparator)
	p := pkgConfig{Script: s}
	const setting = "PKG_CONFIG_USE_CMAKE_PREFIX_PATH"
	if s.Defined(setting) && !s.Truthy(setting) ||
		!s.Defined(setting) && value.CompareVersions(s.Get("CMAKE_MINIMUM_REQUIRED_VERSION"), "3.1") < 0 {
		return p
	}
	var prefixes, folders []string
	variables := []string{"CMAKE_PREFIX_PATH", "CMAKE_FRAMEWORK_PATH", "CMAKE_APPBUNDLE_PATH"}
	for _, name := range variables {
		if !options.Has("NO_CMAKE_PATH") {
			prefixes = append(prefixes, s.List(name)...)
		}
	}
	for _, name := range variables {
		if !options.Has("NO_CMAKE_ENVIRONMENT_PATH") {
			prefixes = append(prefixes, strings.Split(s.Env(name), separator)...)
		}
	}
	for _, prefix := range kit.Expand(prefixes) {
		for _, lib := range distinct.Of([]string{path.Join("lib", s.Get("CMAKE_LIBRARY_ARCHITECTURE")), "lib64", "lib", "share"}) {
			if folder := path.Join(s.SourcePath(prefix), lib, "pkgconfig"); s.Exists(folder) {
				folders = append(folders, folder)
			}
		}
	}
	if len(folders) > 0 {
		p.path = strings.Join(kit.Expand(kit.Words(s.Env("PKG_CONFIG_PATH"), folders)), separator)
	}
	return p
}

func (p pkgConfig) ask(args ...any) kit.Output {
	if !p.Truthy("PKG_CONFIG_EXECUTABLE") {
		return kit.Output{Stderr: "pkg-config was not found"}
	}
	env := []string{"PKG_CONFIG_ALLOW_SYSTEM_LIBS=1", "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1"}
	if p.path != "" {
		env = append(env, "PKG_CONFIG_PATH="+p.path)
	}
	return p.ExecWith(env, p.Get("PKG_CONFIG_EXECUTABLE"), p.List("PKG_CONFIG_ARGN"), kit.Words(args...))
}

// flagSet is compiler and linker flags sorted by kind.
type flagSet struct {
	includeDirs, libraryDirs, libraries, others []string
	linked                                      []string // the libraries, and each "-framework NAME" among them
}

func sortFlags(words []string) flagSet { return sortFlagsOf(words, "-I", "-L", "-isystem") }

// sortFlagsOf takes only the given flags for those that name folders.
func sortFlagsOf(words []string, folderFlags ...string) flagSet {
	var set flagSet
	var systemDirs []string
	for i := 0; i < len(words); i++ {
		word := words[i]
		if slices.Contains(folderFlags, word) && i+1 < len(words) {
			i++
			word += words[i]
		}
		switch {
		case strings.HasPrefix(word, "-isystem") && slices.Contains(folderFlags, "-isystem"):
			systemDirs = append(systemDirs, word[len("-isystem"):])
		case strings.HasPrefix(word, "-I"):
			set.includeDirs = append(set.includeDirs, word[2:])
		case strings.HasPrefix(word, "-L"):
			set.libraryDirs = append(set.libraryDirs, word[2:])
		case strings.HasPrefix(word, "-l"):
			set.libraries, set.linked = append(set.libraries, word[2:]), append(set.linked, word[2:])
		case i > 0 && words[i-1] == "-framework":
			set.others, set.linked = append(set.others, word), append(set.linked, "-framework "+word)
		default:
			set.others = append(set.others, word)
		}
	}
	set.includeDirs = append(set.includeDirs, systemDirs...)
	return set
}

// pkgConfigHints is another Find module's question to pkg-config: it returns the flags of a module, or none when there
// is no such module or no pkg-config. It stands for pkg_check_modules(prefix), at the price of one process.
func pkgConfigHints(s *kit.Script, prefix, module string) flagSet {
	s.Run("find_package", "PkgConfig", "QUIET")
	p := newPkgConfig(s, interp.Parsed{})
	flags := sortFlags(shell.POSIX.Words(p.ask("--cflags", "--libs", module).Stdout))
	s.SetList(prefix+"_INCLUDE_DIRS", flags.includeDirs)
	p.findLibraries(prefix, flags)
	return flags
}

// moduleQuery splits "name>=1.2" into the name and the requirement as pkg-config spells it.
func moduleQuery(spec string) (name, query string) {
	at := strings.IndexAny(spec, "<=>")
	if at < 0 {
		return spec, spec
	}
	version := strings.TrimLeft(spec[at:], "<=>")
	return strings.TrimSpace(spec[:at]), spec[:at] + " " + spec[at:len(spec)-len(version)] + " " + version
}

// pkgConfigCalls holds, by prefix, the arguments of the last call that found its modules.
type pkgConfigCalls map[string]string

// checkModules is pkg_check_modules or, with firstOnly, pkg_search_module.
func checkModules(s *kit.Script, args []string, firstOnly bool) {
	prefix, call := args[0], value.Join(args[1:])
	options := interp.Keywords{Flags: "REQUIRED QUIET NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH IMPORTED_TARGET GLOBAL"}.Parse(kit.Expand(args[1:]))
	p, calls := newPkgConfig(s, options), interp.MapState[pkgConfigCalls](s.Interp)
	// The same question keeps its answer, whatever has become of the search path since.
	if calls[prefix] != call || !s.Truthy(prefix+"_FOUND") {
		p.forget(prefix)
		if !p.describe(prefix, options, firstOnly) {
			return
		}
		calls[prefix] = call
	}
	p.findLibraries(prefix, sortFlags(s.List(prefix+"_LDFLAGS")))
	if target := "PkgConfig::" + prefix; options.Has("IMPORTED_TARGET") && !s.HasTarget(target) {
		s.Import(kit.Imported{
			Name: target, Includes: s.Get(prefix + "_INCLUDE_DIRS"), Options: s.Get(prefix + "_CFLAGS_OTHER"),
			Links: s.Get(prefix + "_LINK_LIBRARIES"), LinkOptions: s.Get(prefix + "_LDFLAGS_OTHER"),
		})
		if options.Has("GLOBAL") {
			s.SetProperties(target, "IMPORTED_GLOBAL", "TRUE")
		}
	}
}

// forget empties the results of an earlier call, and the project's own variables that would hide the new ones.
func (p pkgConfig) forget(prefix string) {
	for ending := range strings.FieldsSeq("FOUND VERSION PREFIX INCLUDEDIR LIBDIR MODULE_NAME CFLAGS STATIC_CFLAGS") {
		p.publish(prefix+"_"+ending, nil)
	}
}

// describe publishes what pkg-config knows of the modules, and reports whether it found them.
func (p pkgConfig) describe(prefix string, options interp.Parsed, firstOnly bool) bool {
	report := func(format string, args ...any) {
		if !options.Has("QUIET") {
			p.Status(format, args...)
		}
	}
	report("Checking for module '%s'", strings.Join(options.Rest, ";"))
	found, complaints := map[string]string{}, []string(nil)
	var names []string
	for _, spec := range options.Rest {
		name, query := moduleQuery(spec)
		answer := p.ask("--print-errors", "--short-errors", "--modversion", query)
		if !answer.OK {
			complaints = append(complaints, cmp.Or(answer.Stderr, spec+" was not found"))
			continue
		}
		names, found[name] = append(names, name), answer.Stdout
		report("  Found %s, version %s", name, answer.Stdout)
		if firstOnly {
			complaints = nil
			break
		}
	}
	if len(complaints) > 0 {
		report("  %s", strings.Join(complaints, "\n"))
		if options.Has("REQUIRED") {
			p.Fail(p.Errorf("A required package was not found: %s", strings.Join(options.Rest, " ")).
				WithNote("%s", strings.Join(complaints, "\n  ")).
				WithHint("install its development files, or add the folder of its .pc file to PKG_CONFIG_PATH"))
		}
		return false
	}
	p.publish(prefix+"_FOUND", []string{"1"})
	for _, name := range names {
		own := prefix
		if len(names) > 1 {
			own += "_" + name
		}
		p.publish(own+"_VERSION", strings.Fields(found[name]))
		p.publish(own+"_MODULE_NAME", []string{name})
		for _, variable := range []string{"prefix", "includedir", "libdir"} {
			p.publish(own+"_"+strings.ToUpper(variable), shell.POSIX.Words(p.ask("--variable="+variable, name).Stdout))
		}
	}
	p.publishFlags(prefix+"_STATIC", kit.Words("--static", names))
	p.publishFlags(prefix, names)
	return true
}

// publish keeps a result in the cache, where every directory sees it.
func (p pkgConfig) publish(name string, words []string) {
	p.SetCache(name, value.Join(words), "INTERNAL", "", true)
	if _, hidden := p.LookupNormal(name); hidden {
		p.Unset(name)
	}
}

func (p pkgConfig) publishFlags(prefix string, query []string) {
	compileWords, linkWords := shell.POSIX.Words(p.ask("--cflags", query).Stdout), shell.POSIX.Words(p.ask("--libs", query).Stdout)
	compile, link := sortFlags(compileWords), sortFlags(linkWords)
	if slices.Contains(query, "--static") { // CMake leaves -isystem among the other flags there
		compile = sortFlagsOf(compileWords, "-I")
	}
	for ending, words := range map[string][]string{
		"CFLAGS": compileWords, "INCLUDE_DIRS": compile.includeDirs, "CFLAGS_OTHER": compile.others,
		"LDFLAGS": linkWords, "LIBRARY_DIRS": link.libraryDirs, "LIBRARIES": link.libraries, "LDFLAGS_OTHER": link.others,
	} {
		p.publish(prefix+"_"+ending, words)
	}
}

// findLibraries sets <prefix>_LINK_LIBRARIES to the files of link flags. Each has a cache entry, by which a user can choose another.
func (p pkgConfig) findLibraries(prefix string, link flagSet) {
	files := slices.Clone(link.linked)
	for i, name := range link.linked {
		if strings.HasPrefix(name, "-framework ") {
			continue
		}
		variable := "pkgcfg_lib_" + prefix + "_" + name
		p.FindLibrary(variable, name, "HINTS", link.libraryDirs, "NO_DEFAULT_PATH")
		files[i] = cmp.Or(p.FindLibrary(variable, name), name)
	}
	p.SetList(prefix+"_LINK_LIBRARIES", files)
}
