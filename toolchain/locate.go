package toolchain

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

// Locate chooses a language's compiler: the one that CMAKE_<LANG>_COMPILER or
// the environment names, or else the first of the usual programs. It returns
// the full path followed by the arguments that belong to it.
func Locate(s vars.Scope, language string) ([]string, error) {
	spec := Describe(language)
	variable := "CMAKE_" + language + "_COMPILER"
	command, source := value.Split(s.Get(variable)), variable
	if !s.Truthy(variable) {
		command, source = fromEnvironment(s, spec.CompilerEnv), "the environment variable "+spec.CompilerEnv
	} else if len(command) == 1 {
		command = append(command, shell.Host().Words(s.Get(variable+"_ARG1"))...)
	}
	if len(command) > 0 {
		found := s.FindProgram([]string{filepath.ToSlash(command[0])})
		if found == "" {
			return nil, fmt.Errorf("the %s compiler %q, named by %s, was not found", language, command[0], source)
		}
		return append([]string{found}, command[1:]...), nil
	}
	if sibling := sharedCompiler(s, language); sibling != nil {
		return sibling, nil
	}
	names := defaultPrograms(s, language)
	candidates := names
	if language != "CUDA" && language != "HIP" {
		candidates = slices.Concat(besideOtherCompilers(s, names), names)
	} else if root := s.Getenv("CUDA_PATH"); root != "" && language == "CUDA" {
		candidates = append(slices.Clip(names), filepath.ToSlash(root)+"/bin/nvcc")
	}
	if found := s.FindProgram(candidates, programFolders(s)...); found != "" {
		return []string{found}, nil
	}
	return nil, fmt.Errorf("no %s compiler was found (looked for %s)", language, strings.Join(names, ", "))
}

// fromEnvironment reads a value such as "gcc -m32", which may also be one path with spaces in it.
func fromEnvironment(s vars.Scope, name string) []string {
	text := strings.TrimSpace(s.Getenv(name))
	if strings.Contains(text, " ") && filepath.IsAbs(text) && s.Exists(filepath.ToSlash(text)) {
		return []string{text}
	}
	return shell.Host().Words(text)
}

// sharedCompiler returns the compiler of another language that also serves this one.
func sharedCompiler(s vars.Scope, language string) []string {
	var others []string
	switch language {
	case "ASM":
		others = []string{"C", "CXX"}
	case "OBJC":
		others = []string{"C"}
	case "OBJCXX":
		others = []string{"CXX"}
	}
	for _, other := range others {
		if s.Truthy("CMAKE_" + other + "_COMPILER") {
			command, _ := Locate(s, other)
			return command
		}
	}
	return nil
}

// defaultPrograms lists the programs to look for, those that match a compiler already chosen first.
func defaultPrograms(s vars.Scope, language string) []string {
	if initial := s.Get("CMAKE_" + language + "_COMPILER_INIT"); initial != "" {
		return value.Split(initial)
	}
	if named := toolsetPrograms(s, language); named != nil {
		return named
	}
	names := Describe(language).Programs
	other := cmp.Or(s.Get("CMAKE_C_COMPILER"), s.Get("CMAKE_CXX_COMPILER"))
	prefix := parseProgramName(other).prefix
	if language == "Fortran" && other != "" { // the one that goes with GCC comes first
		names = []string{"gfortran", "f95"}
	}
	switch {
	case language == "HIP":
		return hipPrograms(s)
	case language == "RC" && s.Truthy("MINGW"):
		return []string{prefix + "windres", "windres"}
	case language == "ASM_MASM" && s.Get("CMAKE_SIZEOF_VOID_P") == "4":
		return []string{"ml", "llvm-ml"}
	case language == "CUDA" || prefix == "":
		return names
	}
	prefixed := make([]string, len(names))
	for i, name := range names {
		prefixed[i] = prefix + name
	}
	return slices.Concat(prefixed, names)
}

// besideOtherCompilers returns the paths that names would have in the folders of the compilers already chosen.
func besideOtherCompilers(s vars.Scope, names []string) []string {
	var paths []string
	for _, language := range []string{"C", "CXX"} {
		if compiler := s.Get("CMAKE_" + language + "_COMPILER"); filepath.IsAbs(compiler) {
			for _, name := range names {
				paths = append(paths, path.Join(path.Dir(compiler), name))
			}
		}
	}
	return paths
}

// programFolders returns the places that the user wants searched before PATH.
func programFolders(s vars.Scope) []string {
	var folders []string
	for _, read := range []func(string) []string{
		func(name string) []string { return value.Split(s.Get(name)) },
		func(name string) []string { return filepath.SplitList(s.Getenv(name)) },
	} {
		for _, prefix := range read("CMAKE_PREFIX_PATH") {
			folders = append(folders, prefix+"/bin")
		}
		folders = append(folders, read("CMAKE_PROGRAM_PATH")...)
	}
	return folders
}

// NewQuery returns the question to ask of the compiler that Locate chose.
func NewQuery(s vars.Scope, language string, command []string) Query {
	prefix := "CMAKE_" + language + "_"
	_, flagsEnv := Environment(language)
	query := Query{
		Language: language, Command: command,
		Flags:     initialFlags(s, prefix+"FLAGS", flagsEnv),
		LinkFlags: initialFlags(s, "CMAKE_EXE_LINKER_FLAGS", "LDFLAGS"),
		Target:    s.Get(prefix + "COMPILER_TARGET"), ExternalToolchain: s.Get(prefix + "COMPILER_EXTERNAL_TOOLCHAIN"),
		Sysroot: cmp.Or(s.Get("CMAKE_SYSROOT_COMPILE"), s.Get("CMAKE_SYSROOT")),
		NoLink:  s.Get("CMAKE_TRY_COMPILE_TARGET_TYPE") == "STATIC_LIBRARY" || !Compiles(language),
	}
	if language == "CUDA" {
		query.HostCompiler = s.Get("CMAKE_CUDA_HOST_COMPILER")
	} else if s.Truthy("APPLE") {
		if sdk := s.Get("CMAKE_OSX_SYSROOT"); sdk != "" {
			query.Flags = append(query.Flags, "-isysroot", sdk)
		}
		if architectures := value.Split(s.Get("CMAKE_OSX_ARCHITECTURES")); len(architectures) > 0 {
			query.Flags = append(query.Flags, "-arch", architectures[0])
		}
	}
	return query
}

// initialFlags returns what a flags variable holds, or will hold once it is declared.
func initialFlags(s vars.Scope, name, environment string) []string {
	if flags, defined := s.Lookup(name); defined {
		return shell.Host().Words(flags)
	}
	return shell.Host().Words(s.Getenv(environment) + " " + s.Get(name+"_INIT"))
}
