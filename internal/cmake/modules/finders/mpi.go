package finders

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

const mpiProgram = `#include <mpi.h>
int main(int count, char **words) { MPI_Init(&count, &words); return MPI_Finalize(); }
`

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
	version := ""
	var required []string
	for _, language := range languageComponents(s, "MPI", "C", "CXX", "Fortran") {
		names := map[string]string{"C": "mpicc mpiicc mpigcc", "CXX": "mpicxx mpiCC mpic++ mpiicpc", "Fortran": "mpif95 mpif90 mpifort mpif77"}[language]
		s.FindProgram("MPI_"+language+"_COMPILER", strings.ReplaceAll(names, " ", suffix+" ")+suffix, "HINTS", homes, "PATH_SUFFIXES", "bin", "sbin")
		if findMPIFor(s, language) {
			version = s.Get("MPI_" + language + "_VERSION")
			setLegacyMPI(s, language)
		}
		if s.Truthy("MPI_FIND_REQUIRED_" + language) {
			required = append(required, "MPI_"+language+"_FOUND")
		}
	}
	s.SetBool("MPI_MPICXX_FOUND", s.Truthy("MPI_CXX_FOUND") && !s.Truthy("MPI_CXX_SKIP_MPICXX"))
	s.Conclude(kit.Verdict{
		Name: "MPI", Required: required, Version: version, Components: true,
		Hint: "install an MPI with its compiler wrappers (mpicc, mpicxx), or set MPI_HOME to its prefix",
	})
}

// askWrapper returns what an MPI compiler wrapper adds to a compile and to a link.
func askWrapper(s *kit.Script, wrapper string) (compile, link flagSet) {
	if wrapper == "" {
		return compile, link
	}
	if answer := s.Describe(wrapper, "-showme:compile"); answer.OK {
		return sortFlags(shell.POSIX.Words(answer.Stdout)), sortFlags(shell.POSIX.Words(s.Describe(wrapper, "-showme:link").Stdout))
	}
	// The MPICH family prints one whole command.
	all := sortFlags(shell.POSIX.Words(s.Describe(wrapper, "-show").Stdout))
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

func findMPIFor(s *kit.Script, language string) bool {
	prefix := "MPI_" + language + "_"
	compile, link := askWrapper(s, s.Found(prefix+"COMPILER"))
	if !s.Truthy(prefix+"COMPILER") && !s.Truthy(prefix+"LIB_NAMES") {
		link = pkgConfigHints(s, prefix+"PKG", "mpi-"+strings.ToLower(strings.Replace(language, "Fortran", "fort", 1)))
		compile.includeDirs = link.includeDirs
	}
	for i, folder := range compile.includeDirs {
		compile.includeDirs[i] = s.Host.RealPath(s.SourcePath(folder))
	}
	compile.includeDirs = distinct.Of(compile.includeDirs)
	s.SetCache(prefix+"ADDITIONAL_INCLUDE_DIRS", s.Get(prefix+"ADDITIONAL_INCLUDE_DIRS"), "STRING", "More folders of MPI's headers", false)
	s.Advance(prefix + "ADDITIONAL_INCLUDE_DIRS")
	if language == "CXX" {
		s.SetCache("MPI_CXX_SKIP_MPICXX", cmp.Or(s.Get("MPI_CXX_SKIP_MPICXX"), "OFF"), "BOOL", "Leave out the C++ bindings of MPI-2", false)
		s.Advance("MPI_CXX_SKIP_MPICXX")
	}
	var definitions, options []string
	for _, flag := range compile.others {
		if definition, ok := strings.CutPrefix(flag, "-D"); ok {
			definitions = append(definitions, definition)
		} else {
			options = append(options, flag)
		}
	}
	if language == "CXX" && s.Truthy("MPI_CXX_SKIP_MPICXX") {
		definitions = append(definitions, "MPICH_SKIP_MPICXX", "OMPI_SKIP_MPICXX", "_MPICC_H")
	}
	if len(link.libraries) == 0 && s.Truthy("WIN32") {
		compile.includeDirs, link.libraryDirs, link.libraries = []string{s.Env("MSMPI_INC")}, []string{s.Env("MSMPI_LIB64")}, []string{"msmpi"}
	}
	for ending, text := range map[string]string{
		"COMPILE_DEFINITIONS": value.Join(definitions), "COMPILE_OPTIONS": value.Join(options), "LIB_NAMES": value.Join(link.libraries),
		"COMPILER_INCLUDE_DIRS": value.Join(compile.includeDirs),
	} {
		s.SetCache(prefix+ending, text, "STRING", "What the MPI compiler wrapper adds", !s.Truthy(prefix+ending))
		s.Advance(prefix + ending)
	}
	headerDir, headerName := prefix+"HEADER_DIR", "mpi.h"
	if language == "Fortran" {
		headerDir, headerName = prefix+"F77_HEADER_DIR", "mpif.h"
		s.FindPath(prefix+"MODULE_DIR", "mpi.mod", "HINTS", compile.includeDirs)
	}
	header := s.FindPath(headerDir, headerName, "HINTS", compile.includeDirs)
	required := []string{}
	var libraries []string
	for _, name := range s.List(prefix + "LIB_NAMES") {
		required = append(required, "MPI_"+name+"_LIBRARY")
		libraries = append(libraries, s.FindLibrary("MPI_"+name+"_LIBRARY", name, "HINTS", link.libraryDirs))
	}
	s.SetList(prefix+"LIBRARIES", libraries)
	// A folder in which no library was found may hold others that those need.
	folders := slices.DeleteFunc(link.libraryDirs, func(folder string) bool {
		holds := func(file string) bool { return s.Host.RealPath(path.Dir(file)) == s.Host.RealPath(folder) }
		return slices.ContainsFunc(libraries, holds) || slices.Contains(s.List("CMAKE_"+language+"_IMPLICIT_LINK_DIRECTORIES"), folder)
	})
	flags := strings.Join(kit.Words(link.others, kit.Each("-L", folders)), " ")
	s.SetCache(prefix+"LINK_FLAGS", flags, "STRING", "What the MPI compiler wrapper adds", !s.Truthy(prefix+"LINK_FLAGS"))
	s.Advance(prefix + "LINK_FLAGS")
	s.SetList(prefix+"INCLUDE_DIRS", distinct.Of(kit.Words(s.List(prefix+"COMPILER_INCLUDE_DIRS"), header, s.List(prefix+"ADDITIONAL_INCLUDE_DIRS"))))
	s.Set(prefix+"INCLUDE_PATH", s.Get(prefix+"INCLUDE_DIRS"))
	s.Set(prefix+"COMPILE_FLAGS", strings.Join(kit.Words(s.List(prefix+"COMPILE_OPTIONS"), kit.Each("-D", s.List(prefix+"COMPILE_DEFINITIONS"))), " "))
	settings := map[string]string{"INCLUDES": s.Get(prefix + "INCLUDE_DIRS"), "LIBRARIES": s.Get(prefix + "LIBRARIES"), "FLAGS": s.Get(prefix + "COMPILE_FLAGS")}
	var version string
	if language == "Fortran" {
		version = tryMPIFromFortran(s, settings)
	} else {
		s.SetBool(prefix+"WORKS", header != "" && builds(s, language, "MPI_RESULT_"+language, mpiProgram, settings))
		version, required = headerVersion(s, header, "mpi.h", "MPI_VERSION MPI_SUBVERSION"), append(required, headerDir)
	}
	importMPI(s, language)
	return concludeLanguage(s, "MPI", language, version, append(required, prefix+"WORKS")...)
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

// tryMPIFromFortran notes in which of its three ways Fortran can use MPI, and returns the version of the standard.
func tryMPIFromFortran(s *kit.Script, settings map[string]string) (version string) {
	const program = `
character(*), parameter :: version = '<mpi ' // achar(48 + MPI_VERSION) // '.' // achar(48 + MPI_SUBVERSION)
integer status
call MPI_Init(status)
print *, version
end
`
	for _, way := range [][2]string{{"F77_HEADER", "include 'mpif.h'"}, {"F90_MODULE", "use mpi"}, {"F08_MODULE", "use mpi_f08"}} {
		result, err := languages.TrySource(s.Interp, languages.Source{
			Language: "Fortran", Extension: ".f90", Text: way[1] + program, KeepProduct: true,
			Options: kit.Words("LINK_LIBRARIES", value.Split(settings["LIBRARIES"]),
				"CMAKE_FLAGS", "-DCOMPILE_DEFINITIONS="+settings["FLAGS"], "-DINCLUDE_DIRECTORIES="+settings["INCLUDES"]),
		})
		if err != nil {
			s.Fail(err)
			return ""
		}
		s.SetBool("MPI_Fortran_HAVE_"+way[0], result.Built)
		version = cmp.Or(version, kit.Capture(string(result.Product), `<mpi ([0-9.]{3})`))
	}
	s.SetBool("MPI_Fortran_WORKS", version != "")
	return version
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
