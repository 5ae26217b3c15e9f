package toolchain

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/vars"
)

// programName is a compiler's file name taken apart: x86_64-w64-mingw32-, gcc, -12, -posix.
type programName struct{ prefix, version, flavour string }

var programPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+-)?(?:clang\+\+|clang|[gc]\+\+|g?cc)(?:-cl)?(-[0-9][0-9.]*)?(-[^.]+)?(?:\.exe)?$`)
})

func parseProgramName(compiler string) programName {
	match := programPattern().FindStringSubmatch(path.Base(compiler))
	if match == nil {
		return programName{}
	}
	return programName{strings.TrimSuffix(match[1], "llvm-"), match[2], match[3]}
}

// FindTools finds the archiver, the linker and the other programs that go with
// a language's compiler, and returns the variables that name them.
func FindTools(s vars.Scope, language string) []string {
	prefix := "CMAKE_" + language + "_"
	finder := toolFinder{scope: s, compiler: s.Get(prefix + "COMPILER")}
	finder.name = parseProgramName(finder.compiler)
	id, version := s.Get(prefix+"COMPILER_ID"), s.Get(prefix+"COMPILER_VERSION")
	if target := s.Get(prefix + "COMPILER_TARGET"); id == "Clang" && target != "" {
		finder.name.prefix = target + "-"
	}
	finder.name.prefix = cmp.Or(s.Get("_CMAKE_TOOLCHAIN_PREFIX"), finder.name.prefix)
	switch {
	case id == "MSVC" || s.Get(prefix+"COMPILER_FRONTEND_VARIANT") == "MSVC" || id == "NVIDIA" && s.Get(prefix+"SIMULATE_ID") == "MSVC":
		finder.findMicrosoft(id == "Clang")
	case s.Get(prefix+"SIMULATE_ID") == "MSVC":
		finder.find("CMAKE_LINKER", "lld-link", "link")
		finder.findBinutils(true)
	default:
		finder.findBinutils(id == "Clang")
	}
	if id == "GNU" || id == "Clang" {
		finder.findPluginArchiver(prefix, id, version)
	}
	if id == "Clang" && language == "CXX" { // ortbuild scans without it, but projects ask for it to see whether they may have modules
		major, _, _ := strings.Cut(version, ".")
		finder.declare(prefix+"COMPILER_CLANG_SCAN_DEPS", []string{"clang-scan-deps-" + major, "clang-scan-deps"}, path.Dir(finder.compiler))
	}
	return finder.variables
}

type toolFinder struct {
	scope     vars.Scope
	compiler  string
	name      programName
	variables []string
}

// find looks for a tool under each of its names, the best first, decorated as the compiler's name is.
func (f *toolFinder) find(variable string, names ...string) {
	var candidates []string
	for _, name := range names {
		candidates = append(candidates, f.name.prefix+name+f.name.version, f.name.prefix+name, name+f.name.version, name)
	}
	f.declare(variable, candidates, path.Dir(f.compiler))
}

func (f *toolFinder) declare(variable string, candidates []string, hints ...string) {
	f.variables = append(f.variables, variable)
	if given := f.scope.Get(variable); given != "" {
		return
	}
	found := cmp.Or(f.scope.FindProgram(distinct.Of(candidates), hints...), variable+"-NOTFOUND")
	f.scope.Declare(variable, found, "FILEPATH", "The path of "+candidates[len(candidates)-1]+".")
}

func (f *toolFinder) findBinutils(llvm bool) {
	apple := f.scope.Truthy("APPLE")
	for _, tool := range []string{"ar", "ranlib", "strip", "nm", "objdump", "objcopy", "readelf", "dlltool", "addr2line"} {
		names := []string{tool}
		switch {
		case llvm && apple && (tool == "ar" || tool == "strip"):
			names = append(names, "llvm-"+tool)
		case llvm:
			names = []string{"llvm-" + tool, tool}
		}
		f.find("CMAKE_"+strings.ToUpper(tool), names...)
	}
	if llvm && !apple {
		f.find("CMAKE_LINKER", "ld.lld", "ld")
	} else {
		f.find("CMAKE_LINKER", "ld")
	}
	if apple {
		f.find("CMAKE_TAPI", "tapi")
		f.find("CMAKE_INSTALL_NAME_TOOL", "install_name_tool", "llvm-install-name-tool")
	}
}

func (f *toolFinder) findMicrosoft(llvm bool) {
	if llvm {
		f.find("CMAKE_LINKER", "lld-link", "link")
		f.find("CMAKE_AR", "llvm-lib", "lib")
		f.find("CMAKE_MT", "mt", "llvm-mt")
		f.find("CMAKE_NM", "llvm-nm", "nm")
	} else {
		f.find("CMAKE_LINKER", "link")
		f.find("CMAKE_AR", "lib")
		f.find("CMAKE_MT", "mt")
	}
}

// findPluginArchiver finds the ar and ranlib that understand the compiler's link-time optimisation.
func (f *toolFinder) findPluginArchiver(prefix, id, version string) {
	parts := append(strings.Split(version, "."), "")
	for _, tool := range []string{"ar", "ranlib"} {
		stems := []string{f.name.prefix + "gcc-" + tool}
		if id == "Clang" {
			stems = []string{f.name.prefix + "llvm-" + tool, "llvm-" + tool}
		}
		var names []string
		if f.scope.Get("CMAKE_SYSTEM_NAME") == "Android" { // the NDK's has no version in its name, and the host's may
			names = []string{path.Dir(f.compiler) + "/llvm-" + tool}
		}
		for _, stem := range stems {
			if version != "" {
				names = append(names, stem+"-"+parts[0]+"."+parts[1], stem+"-"+parts[0])
			}
			names = append(names, stem+f.name.flavour, stem)
		}
		f.declare(prefix+"COMPILER_"+strings.ToUpper(tool), names, path.Dir(f.compiler))
	}
}
