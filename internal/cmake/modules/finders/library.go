package finders

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/modules/kit"
)

// library describes a Find module for one header and one library. Lists are divided by spaces.
type library struct {
	name, prefix string // of the package, and of its variables when that differs
	target       string

	header, headerDirs string // headerDirs are path suffixes
	headerVariable     string // when it is not <prefix>_INCLUDE_DIR
	libraryVariable    string // when it is not <prefix>_LIBRARY
	files              string
	debugFiles         string // when given, the library has a _RELEASE and a _DEBUG variable
	staticSwitch       string // the variable that asks for an archive
	pkgConfig          string // the prefix of pkg-config's results, then the module whose flags are hints
	configProgram      string // a variable, then the names of a program whose prefix is a hint
	roots              string // variables, also of the environment, that name a prefix as <prefix>_ROOT does
	language           string
	afterHeader        bool // the library is looked for only once the header is found
	takesLibraries     bool // a <prefix>_LIBRARIES that is already set stands for the library
	hasComponents      bool // the caller has set <name>_<component>_FOUND

	versionHeader    string // when it is not header
	versionMacros    string // whose values, joined by dots, are the version
	versionPattern   string // in place of versionMacros: its first group is the version
	versionVariables string // endings, after <prefix>_

	// parts searches for the package's other files, whether or not it is found.
	parts func(s *kit.Script)
	// finish runs after a successful search and before the target is declared.
	finish func(s *kit.Script, target *kit.Imported)
}

func (l library) find(s *kit.Script) {
	prefix := cmp.Or(l.prefix, l.name) + "_"
	headerVariable, libraryVariable := cmp.Or(l.headerVariable, prefix+"INCLUDE_DIR"), cmp.Or(l.libraryVariable, prefix+"LIBRARY")
	if l.takesLibraries && s.Truthy(prefix+"LIBRARIES") && !s.Truthy(libraryVariable) {
		s.Set(libraryVariable, s.Get(prefix+"LIBRARIES"))
	}
	var hints flagSet
	if results, module, has := strings.Cut(l.pkgConfig, " "); has {
		hints = pkgConfigHints(s, results, module)
	}
	roots := kit.Expand([]string{s.Get(prefix + "ROOT")})
	for name := range strings.FieldsSeq(l.roots) {
		roots = append(roots, kit.Expand([]string{s.Get(name), s.Env(name)})...)
	}
	if variable, names, has := strings.Cut(l.configProgram, " "); has {
		program := s.FindProgram(variable, names, "HINTS", roots, "PATH_SUFFIXES", "bin")
		roots = append(roots, kit.Capture(program, `^(.+)/bin/[^/]+$`))
	}
	include := s.FindPath(headerVariable, l.header, "HINTS", roots, hints.includeDirs, "PATH_SUFFIXES", strings.Fields(l.headerDirs), "include")
	preferringStatic(s, s.Truthy(l.staticSwitch), func() {
		options := kit.Words("NAMES_PER_DIR", "HINTS", roots, hints.libraryDirs, "PATH_SUFFIXES", "lib")
		switch {
		case l.afterHeader && include == "":
		case l.debugFiles == "":
			s.FindLibrary(libraryVariable, l.files, options)
		case !s.Truthy(libraryVariable):
			s.FindLibrary(libraryVariable+"_RELEASE", l.files, options)
			s.FindLibrary(libraryVariable+"_DEBUG", l.debugFiles, options)
			s.SelectConfigurations(strings.TrimSuffix(prefix, "_"))
		}
	})
	if l.parts != nil {
		l.parts(s)
	}
	version := headerVersion(s, include, cmp.Or(l.versionHeader, l.header), l.versionMacros)
	if l.versionPattern != "" && include != "" {
		version = kit.Capture(s.Read(include+"/"+cmp.Or(l.versionHeader, l.header)), l.versionPattern)
	}
	if version != "" {
		for ending := range strings.FieldsSeq(l.versionVariables) {
			s.Set(prefix+ending, version)
		}
	}
	if !s.Conclude(kit.Verdict{Name: l.name, Required: []string{libraryVariable, headerVariable}, Version: version, Components: l.hasComponents}) {
		return
	}
	s.Set(prefix+"INCLUDE_DIRS", include)
	s.Set(prefix+"LIBRARIES", s.Get(libraryVariable))
	target := kit.Imported{Name: l.target, Variable: libraryVariable, Includes: include, Language: l.language}
	if l.finish != nil {
		l.finish(s, &target)
	}
	if target.Name != "" {
		s.Import(target)
	}
}

// headerVersion joins the values of macros from the first of the headers that defines them all.
func headerVersion(s *kit.Script, include, headers, macros string) string {
	for header := range strings.FieldsSeq(headers) {
		// Debian keeps the headers that differ between processors in a folder of their own.
		text := s.Read(include+"/"+header) + s.Read(include+"/"+s.Get("CMAKE_LIBRARY_ARCHITECTURE")+"/"+header)
		var parts []string
		for macro := range strings.FieldsSeq(macros) {
			parts = append(parts, kit.Macro(text, macro))
		}
		if include != "" && !slices.Contains(parts, "") {
			return strings.Join(parts, ".")
		}
	}
	return ""
}

// preferringStatic runs a search that, if static is set, finds only archives.
func preferringStatic(s *kit.Script, static bool, search func()) {
	const variable = "CMAKE_FIND_LIBRARY_SUFFIXES"
	if static {
		defer s.Set(variable, s.Get(variable))
		s.Set(variable, ".a")
		if s.Truthy("WIN32") {
			s.Set(variable, ".lib;.a")
		}
	}
	search()
}

// fromConfig tries the package's own config file, and reports it if there is one.
func fromConfig(s *kit.Script, name string, policies ...model.Policy) bool {
	return readConfig(s, name, policies...) && s.Conclude(kit.Verdict{Name: name, ConfigMode: true, Components: true})
}

// readConfig reports whether a package's own config file is found. It runs with the policies NEW that CMake's
// Find module sets for itself: some such files rely on them, and would fail in a project that is older.
func readConfig(s *kit.Script, name string, policies ...model.Policy) bool {
	s.Fail(s.InPolicyScope(func() error {
		for _, policy := range policies {
			s.SetPolicy(policy, model.PolicyNew)
		}
		s.Run("find_package", name, "QUIET", "NO_MODULE")
		return nil
	}))
	s.Advance(name + "_DIR")
	return s.Truthy(name + "_FOUND")
}
