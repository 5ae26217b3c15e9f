package finders

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// hdf5Binding is HDF5's interface for one language.
type hdf5Binding struct {
	language, header string
	serial, parallel string // its compiler wrappers
	// plain and highLevel name its own library first, then those of HDF5 that it needs.
	plain, highLevel []string
}

func hdf5Bindings() []hdf5Binding {
	return []hdf5Binding{
		{"C", "hdf5.h", "h5cc", "h5pcc", []string{"hdf5"}, []string{"hdf5_hl"}},
		{"CXX", "H5Cpp.h", "h5c++", "h5pc++", []string{"hdf5_cpp", "hdf5"}, []string{"hdf5_hl_cpp", "hdf5_hl"}},
		{"Fortran", "hdf5.mod", "h5fc", "h5pfc", []string{"hdf5_fortran", "hdf5"}, []string{"hdf5_hl_fortran", "hdf5_hl"}},
	}
}

func findHDF5(s *kit.Script) {
	asked := s.List("HDF5_FIND_COMPONENTS")
	highLevel := slices.Contains(asked, "HL") || slices.Contains(asked, "Fortran_HL")
	bindings := slices.DeleteFunc(hdf5Bindings(), func(b hdf5Binding) bool { return !slices.Contains(asked, b.language) })
	if len(bindings) == 0 {
		bindings = hdf5Bindings()[:1]
	}
	configured := false
	if !s.Truthy("HDF5_NO_FIND_PACKAGE_CONFIG_FILE") {
		configured = readConfig(s, "HDF5", 159) && hdf5Target(s, "hdf5") != ""
	}
	all := map[string][]string{}
	for _, b := range bindings {
		if configured {
			b.takeTargets(s, highLevel)
		} else {
			b.search(s, highLevel)
		}
		prefix := "HDF5_" + b.language + "_"
		for _, ending := range []string{"INCLUDE_DIRS", "DEFINITIONS", "LIBRARIES", "HL_LIBRARIES"} {
			all[ending] = append(all[ending], s.List(prefix+ending)...)
		}
		s.SetBool(prefix+"FOUND", s.Truthy(prefix+"LIBRARIES") && s.Truthy(prefix+"INCLUDE_DIRS"))
	}
	includes := distinct.Of(all["INCLUDE_DIRS"])
	s.SetList("HDF5_INCLUDE_DIRS", includes)
	s.SetList("HDF5_INCLUDE_DIR", includes)
	s.SetList("HDF5_DEFINITIONS", distinct.Of(all["DEFINITIONS"]))
	s.SetList("HDF5_LIBRARIES", all["LIBRARIES"])
	required := []string{"HDF5_LIBRARIES", "HDF5_INCLUDE_DIRS"}
	if highLevel {
		s.SetList("HDF5_HL_LIBRARIES", all["HL_LIBRARIES"])
		s.SetBool("HDF5_HL_FOUND", s.Truthy("HDF5_HL_LIBRARIES"))
		s.SetBool("HDF5_Fortran_HL_FOUND", s.Truthy("HDF5_Fortran_HL_LIBRARIES"))
		required = append(required, "HDF5_HL_LIBRARIES")
	}
	settings := ""
	for _, folder := range includes {
		settings += s.Read(folder+"/H5pubconf.h") + s.Read(folder+"/H5pubconf-64.h")
	}
	s.Set("HDF5_VERSION", cmp.Or(kit.Capture(settings, `define H5_VERSION "([0-9.]+)`), s.Get("HDF5_VERSION")))
	s.SetBool("HDF5_IS_PARALLEL", kit.Capture(settings, `(?m)^#define H5_HAVE_PARALLEL (1)`) != "")
	if !configured && !s.Truthy("HDF5_"+bindings[0].language+"_COMPILER_EXECUTABLE") {
		s.SetCache("HDF5_IS_PARALLEL", s.Get("HDF5_IS_PARALLEL"), "BOOL", "Whether HDF5 was built with MPI", false)
		s.Advance("HDF5_IS_PARALLEL")
	}
	s.FindProgram("HDF5_DIFF_EXECUTABLE", "h5diff", "PATH_SUFFIXES", "bin")
	if !s.Conclude(kit.Verdict{Name: "HDF5", Required: required, Version: s.Get("HDF5_VERSION"), Components: true}) {
		return
	}
	s.Import(kit.Imported{Name: "HDF5::HDF5", Links: s.Get("HDF5_LIBRARIES"), Includes: value.Join(includes), Definitions: macrosOf(s, "HDF5_DEFINITIONS")})
	s.ImportProgram("hdf5::h5diff", s.Found("HDF5_DIFF_EXECUTABLE"))
	for _, b := range bindings {
		b.importTargets(s, highLevel)
	}
}

// macrosOf returns the definitions in a variable that holds them as -D flags.
func macrosOf(s *kit.Script, variable string) string {
	macros := s.List(variable)
	for i, flag := range macros {
		macros[i] = strings.TrimPrefix(flag, "-D")
	}
	return value.Join(macros)
}

// hdf5Target returns the target that HDF5's config file has for a library, or "".
func hdf5Target(s *kit.Script, library string) string {
	endings := []string{"-shared", "", "-static"}
	if s.Truthy("HDF5_USE_STATIC_LIBRARIES") {
		slices.Reverse(endings)
	}
	for _, ending := range endings {
		for _, name := range []string{library + ending, "hdf5::" + library + ending} {
			if s.HasTarget(name) {
				return name
			}
		}
	}
	return ""
}

func (b hdf5Binding) takeTargets(s *kit.Script, highLevel bool) {
	prefix := "HDF5_" + b.language + "_"
	s.Set(prefix+"INCLUDE_DIRS", s.Get("HDF5_INCLUDE_DIR"))
	s.Set(prefix+"LIBRARIES", hdf5Target(s, b.plain[0]))
	if highLevel {
		s.Set(prefix+"HL_LIBRARIES", hdf5Target(s, b.highLevel[0]))
	}
}

// search asks the binding's compiler wrapper for its flags or, if there is none, looks in the usual places.
func (b hdf5Binding) search(s *kit.Script, highLevel bool) {
	prefix := "HDF5_" + b.language + "_"
	wrappers, only := b.serial+" "+b.parallel, []string(nil)
	if s.Truthy("HDF5_PREFER_PARALLEL") {
		wrappers = b.parallel + " " + b.serial
	}
	roots := kit.Expand([]string{s.Get("HDF5_ROOT"), s.Env("HDF5_ROOT")})
	if len(roots) > 0 {
		only = []string{"NO_DEFAULT_PATH"}
	}
	var flags flagSet
	wrapper := s.FindProgram(prefix+"COMPILER_EXECUTABLE", wrappers, "NAMES_PER_DIR", "HINTS", roots, "PATH_SUFFIXES", "bin", only)
	if wrapper != "" {
		flags = sortFlags(shell.POSIX.Words(s.Describe(wrapper, "-show", "-shlib").Stdout))
	}
	names := slices.DeleteFunc(flags.libraries, func(name string) bool { return strings.Contains(name, "_hl") || strings.HasPrefix(name, "hdf5hl") })
	if !slices.Contains(names, b.plain[0]) {
		names = distinct.Of(slices.Concat(b.plain, names))
	}
	includes := flags.includeDirs
	if len(includes) == 0 {
		includes = []string{s.FindPath(prefix+"INCLUDE_DIR", b.header, "HINTS", roots, "PATH_SUFFIXES", "include", "hdf5/serial", only)}
	}
	libraryRoots := slices.Clone(roots)
	for _, root := range roots {
		libraryRoots = append(libraryRoots, root+"/lib")
	}
	places := kit.Words("HINTS", flags.libraryDirs, libraryRoots, "PATH_SUFFIXES", "hdf5/serial")
	findOne := func(name string) string {
		spellings := name + " " + strings.Replace(name, "hdf5_hl_f", "hdf5hl_f", 1)
		if wrapper != "" {
			return s.FindLibrary(prefix+"LIBRARY_"+name, spellings, places)
		}
		s.FindLibrary("HDF5_"+name+"_LIBRARY_RELEASE", spellings, places)
		s.FindLibrary("HDF5_"+name+"_LIBRARY_DEBUG", name+"d "+name+"_debug", places)
		s.SelectConfigurations("HDF5_" + name)
		return s.Found("HDF5_" + name + "_LIBRARY")
	}
	find := func(names []string) (files []string) {
		complete := true
		for _, name := range names {
			ours := strings.HasPrefix(name, "hdf5")
			preferringStatic(s, ours && s.Truthy("HDF5_USE_STATIC_LIBRARIES"), func() { files = append(files, findOne(name)) })
			complete = complete && (!ours || files[len(files)-1] != "")
		}
		if !complete {
			return nil
		}
		return files
	}
	s.SetList(prefix+"INCLUDE_DIRS", distinct.Of(includes))
	s.SetList(prefix+"DEFINITIONS", slices.DeleteFunc(flags.others, func(flag string) bool { return !strings.HasPrefix(flag, "-D") }))
	s.SetList(prefix+"LIBRARIES", find(names))
	if highLevel {
		s.SetList(prefix+"HL_LIBRARIES", find(b.highLevel))
	}
}

func (b hdf5Binding) importTargets(s *kit.Script, highLevel bool) {
	prefix := "HDF5_" + b.language + "_"
	declare := func(target kit.Imported, libraries []string) {
		switch {
		case len(libraries) == 0:
			return
		case s.HasTarget(libraries[0]):
			target.Links = libraries[0]
		default:
			target.Location = libraries[0]
		}
		s.Import(target)
	}
	declare(kit.Imported{Name: "hdf5::" + b.plain[0], Includes: s.Get(prefix + "INCLUDE_DIRS"), Definitions: macrosOf(s, prefix+"DEFINITIONS")},
		s.List(prefix+"LIBRARIES"))
	if highLevel {
		declare(kit.Imported{Name: "hdf5::" + b.highLevel[0]}, s.List(prefix+"HL_LIBRARIES"))
	}
}
