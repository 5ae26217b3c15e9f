package finders

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// languageComponents returns the enabled languages that a package is asked about: those named, else all it knows.
func languageComponents(s *kit.Script, name string, known ...string) []string {
	enabled := slices.DeleteFunc(known, func(language string) bool { return !s.Enabled(language) })
	return slices.DeleteFunc(slices.Clone(s.Components(name, enabled...)), func(language string) bool {
		return !slices.Contains(enabled, language)
	})
}

// concludeLanguage reports on one language of a package, as quietly as the package was asked for.
func concludeLanguage(s *kit.Script, name, language, version string, required ...string) bool {
	part := name + "_" + language
	s.SetBool(part+"_FIND_QUIETLY", s.Truthy(name+"_FIND_QUIETLY"))
	defer s.Unset(part + "_FIND_QUIETLY")
	if version != "" {
		s.Set(part+"_VERSION", version)
		s.SetVersionParts(part+"_VERSION", version)
	}
	return s.Conclude(kit.Verdict{Name: part, Required: required, Version: version})
}

func findMPI(s *kit.Script) {
	homes := kit.Words(s.Get("MPI_HOME"), "ENV", "MPI_HOME", "ENV", "I_MPI_ROOT")
	suffix := s.Get("MPI_EXECUTABLE_SUFFIX")
	launcher := s.FindProgram("MPIEXEC_EXECUTABLE", "mpiexec"+suffix+" mpiexec.hydra mpirun"+suffix+" lamexec srun",
		"HINTS", homes, "PATH_SUFFIXES", "bin", "sbin")
	s.Set("MPIEXEC", s.Get("MPIEXEC_EXECUTABLE"))
	cores := s.Query("cmake_host_system_information", "RESULT", kit.Answer, "QUERY", "NUMBER_OF_PHYSICAL_CORES")
	for name, text := range map[string]string{"NUMPROC_FLAG": "-n", "PREFLAGS": "", "POSTFLAGS": "", "MAX_NUMPROCS": cores} {
		s.SetCache("MPIEXEC_"+name, text, "STRING", "How mpiexec is called", false)
	}
	if launcher != "" {
		homes = append(homes, path.Dir(path.Dir(launcher)))
	}
	s.Run("find_package", "PkgConfig", "QUIET")
	var required, versions []string
	s.SetBool("MPI_MPICXX_FOUND", false)
	if slices.Contains(s.List("MPI_FIND_COMPONENTS"), "MPICXX") {
		s.SetList("MPI_FIND_COMPONENTS", distinct.Of(append(s.List("MPI_FIND_COMPONENTS"), "CXX")))
	}
	for _, language := range languageComponents(s, "MPI", "C", "CXX", "Fortran") {
		if findMPIFor(s, language, homes) {
			versions = append(versions, s.Get("MPI_"+language+"_VERSION"))
			setLegacyMPI(s, language)
		}
		if s.Truthy("MPI_FIND_REQUIRED_" + language) {
			required = append(required, "MPI_"+language+"_FOUND")
		}
	}
	version := ""
	if len(versions) > 0 {
		version = slices.MinFunc(versions, value.CompareVersions)
	}
	s.Conclude(kit.Verdict{
		Name: "MPI", Required: required, Version: version, Components: true,
		Hint: "install an MPI with its compiler wrappers (mpicc, mpicxx), or set MPI_HOME to its prefix",
	})
}

// askWrapper returns what an MPI compiler wrapper adds to a compile and to a link, when it is given those flags.
func askWrapper(s *kit.Script, wrapper, flags string) (compile, link flagSet) {
	ask := func(question string) (flagSet, bool) {
		answer := s.Describe(wrapper, append(shell.POSIX.Words(flags), question)...)
		return sortFlags(shell.POSIX.Words(answer.Stdout)), answer.OK
	}
	compile, answered := ask("-showme:compile")
	if answered {
		link, _ = ask("-showme:link")
		return compile, link
	}
	// The MPICH family prints one whole command.
	all, _ := ask("-show")
	compile, link = flagSet{includeDirs: all.includeDirs}, flagSet{libraryDirs: all.libraryDirs, libraries: all.libraries}
	for _, flag := range all.others {
		if strings.HasPrefix(flag, "-D") || flag == "-pthread" || flag == "-fexceptions" {
			compile.others = append(compile.others, flag)
		}
		if strings.HasPrefix(flag, "-Wl,") || flag == "-pthread" {
			link.others = append(link.others, flag)
		}
	}
	return compile, link
}

// hasBuiltinMPI reports whether a language's own compiler is MPI's wrapper, and so needs nothing more.
func hasBuiltinMPI(s *kit.Script, language string) bool {
	prefix, compiler := "MPI_"+language+"_", s.Get("CMAKE_"+language+"_COMPILER")
	if s.Truthy("MPI_ASSUME_NO_BUILTIN_MPI") || s.Truthy(prefix+"LIB_NAMES") || cmp.Or(s.Found(prefix+"COMPILER"), compiler) != compiler {
		return false
	}
	if (mpiTrial{s: s, language: language}).version() == "" {
		return false
	}
	s.SetCache(prefix+"COMPILER", compiler, "FILEPATH", "MPI's compiler", true)
	s.Advance(prefix + "COMPILER")
	return true
}

// discoverMPI returns a language's flags, from a wrapper or else by a guess.
func discoverMPI(s *kit.Script, language string, homes []string) (compile, link flagSet) {
	prefix, suffix := "MPI_"+language+"_", s.Get("MPI_EXECUTABLE_SUFFIX")
	if s.Truthy("MPI_GUESS_LIBRARY_NAME") {
		s.SetDefault("MPI_SKIP_COMPILER_WRAPPER", "TRUE")
	}
	if !s.Truthy("MPI_SKIP_COMPILER_WRAPPER") {
		names := map[string]string{"C": "mpicc mpiicc mpigcc", "CXX": "mpicxx mpiCC mpic++ mpiicpc", "Fortran": "mpif95 mpif90 mpifort mpif77"}[language]
		wrapper := s.FindProgram(prefix+"COMPILER", strings.ReplaceAll(names, " ", suffix+" ")+suffix, "HINTS", homes, "PATH_SUFFIXES", "bin", "sbin")
		if wrapper != "" {
			return askWrapper(s, wrapper, cmp.Or(s.Get(prefix+"COMPILER_FLAGS"), s.Get("MPI_COMPILER_FLAGS")))
		}
	}
	if s.Truthy(prefix+"LIB_NAMES") || s.Truthy(prefix+"LIBRARIES") {
		return compile, link
	}
	link = pkgConfigHints(s, prefix+"PKG", "mpi-"+strings.ToLower(strings.Replace(language, "Fortran", "fort", 1)))
	if len(link.libraries) == 0 && s.Truthy("WIN32") && !s.Truthy("MPI_SKIP_GUESSING") {
		link = flagSet{includeDirs: []string{s.Env("MSMPI_INC")}, libraryDirs: []string{s.Env("MSMPI_LIB64")}, libraries: []string{"msmpi"}}
	}
	return flagSet{includeDirs: link.includeDirs}, link
}

func findMPIFor(s *kit.Script, language string, homes []string) bool {
	prefix := "MPI_" + language + "_"
	if language == "CXX" {
		s.SetCache("MPI_CXX_SKIP_MPICXX", cmp.Or(s.Get("MPI_CXX_SKIP_MPICXX"), "OFF"), "BOOL", "Leave out the C++ bindings of MPI-2", false)
		s.Advance("MPI_CXX_SKIP_MPICXX")
	}
	var compile, link flagSet
	builtin := hasBuiltinMPI(s, language)
	if !builtin {
		compile, link = discoverMPI(s, language, homes)
	}
	settleMPIOptions(s, language, compile.others)
	required := settleMPILibraries(s, language, link, builtin)
	required = append(required, settleMPIHeaders(s, language, compile.includeDirs, builtin)...)
	trial := mpiTrial{s, language, kit.Words("LINK_LIBRARIES", s.List(prefix+"LIBRARIES"),
		"CMAKE_FLAGS", "-DCOMPILE_DEFINITIONS="+s.Get(prefix+"COMPILE_FLAGS"), "-DINCLUDE_DIRECTORIES="+s.Get(prefix+"INCLUDE_DIRS"))}
	version := ""
	if builtin || s.Truthy(prefix+"INCLUDE_DIRS") {
		version = trial.version()
	}
	s.SetBool(prefix+"WORKS", version != "")
	if version != "" {
		trial.describe()
	}
	importMPI(s, language)
	return concludeLanguage(s, "MPI", language, version, append(required, prefix+"WORKS")...)
}

// keepMPISetting caches what was discovered, unless the user or an earlier search has given a value.
func keepMPISetting(s *kit.Script, name string, words ...string) {
	s.SetCache(name, value.Join(words), "STRING", "What using MPI takes", !s.Truthy(name))
	s.Advance(name)
}

// settleMPIOptions sorts compile flags into definitions and options, with those of the older variable COMPILE_FLAGS.
func settleMPIOptions(s *kit.Script, language string, flags []string) {
	prefix := "MPI_" + language + "_"
	flags = kit.Words(flags, shell.POSIX.Words(s.Get(prefix+"COMPILE_FLAGS")))
	if language == "CXX" && s.Truthy("MPI_CXX_SKIP_MPICXX") {
		flags = append(flags, "-DMPICH_SKIP_MPICXX", "-DOMPI_SKIP_MPICXX", "-D_MPICC_H")
	}
	var definitions, options []string
	for _, flag := range flags {
		if definition, ok := strings.CutPrefix(flag, "-D"); ok {
			definitions = append(definitions, definition)
		} else {
			options = append(options, flag)
		}
	}
	keepMPISetting(s, prefix+"COMPILE_DEFINITIONS", distinct.Of(definitions)...)
	keepMPISetting(s, prefix+"COMPILE_OPTIONS", options...)
	s.Set(prefix+"COMPILE_FLAGS", strings.Join(s.List(prefix+"COMPILE_OPTIONS"), " ")+strings.Join(kit.Each(" -D", s.List(prefix+"COMPILE_DEFINITIONS")), ""))
}

// settleMPILibraries finds the libraries, adds those that the user gave in LIBRARIES, and returns their variables.
func settleMPILibraries(s *kit.Script, language string, link flagSet, builtin bool) (variables []string) {
	prefix := "MPI_" + language + "_"
	names := link.libraries
	if !s.Truthy(prefix + "LIB_NAMES") {
		for _, file := range s.List(prefix + "LIBRARIES") {
			name, _, _ := strings.Cut(path.Base(file), ".")
			names = append(names, name)
			s.SetCache("MPI_"+name+"_LIBRARY", file, "FILEPATH", "A library of MPI", false)
		}
	}
	if !builtin {
		keepMPISetting(s, prefix+"LIB_NAMES", names...)
	}
	var libraries []string
	for _, name := range s.List(prefix + "LIB_NAMES") {
		variables = append(variables, "MPI_"+name+"_LIBRARY")
		libraries = append(libraries, s.FindLibrary("MPI_"+name+"_LIBRARY", name, "HINTS", link.libraryDirs))
	}
	s.SetList(prefix+"LIBRARIES", libraries)
	// A folder in which no library was found may hold others that those need.
	folders := slices.DeleteFunc(link.libraryDirs, func(folder string) bool {
		holds := func(file string) bool { return s.Host.RealPath(path.Dir(file)) == s.Host.RealPath(folder) }
		return slices.ContainsFunc(libraries, holds) || slices.Contains(s.List("CMAKE_"+language+"_IMPLICIT_LINK_DIRECTORIES"), folder)
	})
	keepMPISetting(s, prefix+"LINK_FLAGS", strings.Join(kit.Words(link.others, kit.Each("-L", folders)), " "))
	return variables
}

// settleMPIHeaders assembles the include folders, and returns the variables that must be found.
func settleMPIHeaders(s *kit.Script, language string, folders []string, builtin bool) (variables []string) {
	prefix := "MPI_" + language + "_"
	for i, folder := range folders {
		folders[i] = s.Host.RealPath(s.SourcePath(folder))
	}
	keepMPISetting(s, prefix+"COMPILER_INCLUDE_DIRS", distinct.Of(folders)...)
	// The older variable INCLUDE_PATH is an input too, also where an earlier call has set it.
	additional := distinct.Of(kit.Words(s.List(prefix+"ADDITIONAL_INCLUDE_DIRS"), s.List(prefix+"INCLUDE_PATH")))
	hints := kit.Words("HINTS", folders, additional)
	var own []string
	switch {
	case builtin:
	case language == "Fortran":
		own = []string{s.FindPath(prefix+"F77_HEADER_DIR", "mpif.h", hints), s.FindPath(prefix+"MODULE_DIR", "mpi.mod", hints)}
	default:
		own, variables = []string{s.FindPath(prefix+"HEADER_DIR", "mpi.h", hints)}, []string{prefix + "HEADER_DIR"}
	}
	additional = slices.DeleteFunc(additional, func(folder string) bool { return slices.Contains(own, folder) })
	s.SetCache(prefix+"ADDITIONAL_INCLUDE_DIRS", value.Join(additional), "STRING", "More folders of MPI's headers", true)
	s.Advance(prefix + "ADDITIONAL_INCLUDE_DIRS")
	for _, name := range s.List(prefix + "ADDITIONAL_INCLUDE_VARS") {
		variables = append(variables, "MPI_"+name+"_INCLUDE_DIR")
		own = append(own, s.Found("MPI_"+name+"_INCLUDE_DIR"))
	}
	s.SetList(prefix+"INCLUDE_DIRS", distinct.Of(kit.Words(s.List(prefix+"COMPILER_INCLUDE_DIRS"), additional, own)))
	s.Set(prefix+"INCLUDE_PATH", s.Get(prefix+"INCLUDE_DIRS"))
	return variables
}

// importMPI declares a language's target, which exists even without an MPI, and gives it the results of the latest search.
func importMPI(s *kit.Script, language string) {
	prefix, target := "MPI_"+language+"_", "MPI::MPI_"+language
	s.Import(kit.Imported{Name: target})
	options := strings.ReplaceAll(s.Get(prefix+"COMPILE_OPTIONS"), "-pthread", "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:SHELL:-Xcompiler >-pthread")
	s.SetProperties(target, "INTERFACE_INCLUDE_DIRECTORIES", s.Get(prefix+"INCLUDE_DIRS"), "INTERFACE_COMPILE_OPTIONS", options,
		"INTERFACE_COMPILE_DEFINITIONS", s.Get(prefix+"COMPILE_DEFINITIONS"), "INTERFACE_LINK_LIBRARIES", s.Get(prefix+"LIBRARIES"))
	if flags := s.Get(prefix + "LINK_FLAGS"); flags != "" {
		s.SetProperties(target, "INTERFACE_LINK_OPTIONS", "$<HOST_LINK:SHELL:"+strings.ReplaceAll(flags, ",", "$<COMMA>")+">")
	}
}

// setLegacyMPI sets the variables without a language, which follow C++ when there is one.
func setLegacyMPI(s *kit.Script, language string) {
	if language == "Fortran" || language == "C" && s.Truthy("MPI_CXX_FOUND") {
		return
	}
	for _, ending := range []string{"COMPILER", "COMPILE_FLAGS", "INCLUDE_PATH", "LINK_FLAGS", "LIBRARIES"} {
		s.Set("MPI_"+ending, s.Get("MPI_"+language+"_"+ending))
	}
	if libraries := s.List("MPI_LIBRARIES"); len(libraries) > 0 {
		s.Set("MPI_LIBRARY", libraries[0])
		s.SetList("MPI_EXTRA_LIBRARY", libraries[1:])
	}
}
