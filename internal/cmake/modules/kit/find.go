package kit

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Finder makes a Find module of body. As under CMake, running any of them
// leaves find_package_handle_standard_args defined, which projects rely on.
func Finder(body func(*Script)) interp.Module {
	return Module(func(s *Script) {
		s.Include("FindPackageHandleStandardArgs")
		body(s)
	})
}

// FindPath, FindLibrary and FindProgram search for names divided by spaces,
// mark the cache entry as advanced, and return the result or "".
func (s *Script) FindPath(variable, names string, options ...any) string {
	return s.find("find_path", variable, names, options)
}

// FindLibrary is described at FindPath.
func (s *Script) FindLibrary(variable, names string, options ...any) string {
	return s.find("find_library", variable, names, options)
}

// FindProgram is described at FindPath.
func (s *Script) FindProgram(variable, names string, options ...any) string {
	return s.find("find_program", variable, names, options)
}

func (s *Script) find(command, variable, names string, options []any) string {
	s.Run(command, variable, "NAMES", strings.Fields(names), Expand(Words(options...)))
	s.Advance(variable)
	return s.Found(variable)
}

// Locate is a find command whose result is returned, or "", and kept nowhere.
func (s *Script) Locate(command string, names []string, options ...any) string {
	found := s.Query(command, Answer, "NAMES", names, "NO_CACHE", Expand(Words(options...)))
	if value.IsNotFound(found) {
		return ""
	}
	return found
}

// Advance marks the cache entries that exist as advanced.
func (s *Script) Advance(variables ...string) {
	for _, name := range variables {
		if entry := s.Project.Cache[name]; entry != nil && !entry.Props.Has("ADVANCED") {
			entry.Props.Set("ADVANCED", "1", s.Origin())
		}
	}
}

// FindDependency looks for a package that another needs, as quietly as that one.
func (s *Script) FindDependency(of, name string, options ...any) bool {
	if s.Truthy(of + "_FIND_QUIETLY") {
		options = append(options, "QUIET")
	}
	s.Run("find_package", name, Words(options...))
	return s.Truthy(name + "_FOUND")
}

// Components returns the components that were asked of a package, or makes the defaults required and returns them.
func (s *Script) Components(name string, defaults ...string) []string {
	if asked := s.List(name + "_FIND_COMPONENTS"); len(asked) > 0 {
		return asked
	}
	s.SetList(name+"_FIND_COMPONENTS", defaults)
	for _, component := range defaults {
		s.SetBool(name+"_FIND_REQUIRED_"+component, true)
	}
	return defaults
}

// SelectConfigurations derives base_LIBRARY and base_LIBRARIES from base_LIBRARY_RELEASE and base_LIBRARY_DEBUG.
func (s *Script) SelectConfigurations(base string) {
	library := base + "_LIBRARY"
	for _, name := range []string{library + "_RELEASE", library + "_DEBUG"} {
		if !s.Truthy(name) {
			s.SetCache(name, name+"-NOTFOUND", "FILEPATH", "Path to a library.", false)
		}
		s.Advance(name)
	}
	release, debug := s.Found(library+"_RELEASE"), s.Found(library+"_DEBUG")
	switch {
	case release != "" && debug != "" && release != debug && (s.Truthy("CMAKE_BUILD_TYPE") || model.IsMultiConfig(s.Get)):
		s.SetList(library, Each("optimized;", value.Split(release)), Each("debug;", value.Split(debug)))
	case release != "":
		s.Set(library, release)
	case debug != "":
		s.Set(library, debug)
	default:
		s.Set(library, library+"-NOTFOUND")
	}
	s.Set(base+"_LIBRARIES", s.Get(library))
	if s.Truthy(library) {
		s.SetBool(base+"_FOUND", true)
	}
}

// Each returns words with a prefix before each.
func Each(prefix string, words []string) []string {
	result := make([]string, len(words))
	for i, word := range words {
		result[i] = prefix + word
	}
	return result
}

// Imported describes an imported library. Lists are CMake lists; what is empty is left unset.
type Imported struct {
	Name     string
	Type     string // UNKNOWN by default, or INTERFACE when there is no file
	Location string
	// Variable, in place of Location, names the file's variable, which may have _RELEASE and _DEBUG forms.
	Variable string
	// Release and Debug, in place of Location, are the files of those configurations.
	Release, Debug string
	Language       string // what the file was written in

	Includes, Definitions, Options, Features string
	Links, LinkOptions, LinkDirs             string
}

// HasTarget is if(TARGET name).
func (s *Script) HasTarget(name string) bool { return s.Dir().FindTarget(name) != nil }

// SetProperties sets those of a target's properties, given as names and values in turn, that are not empty.
func (s *Script) SetProperties(target string, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			s.Run("set_target_properties", target, "PROPERTIES", pair)
		}
	}
}

// Import declares an imported library, unless it exists or this is a script.
func (s *Script) Import(lib Imported) {
	if s.ScriptMode() || s.HasTarget(lib.Name) {
		return
	}
	if lib.Type == "" {
		lib.Type = "UNKNOWN"
		if lib.Location+lib.Variable+lib.Release+lib.Debug == "" {
			lib.Type = "INTERFACE"
		}
	}
	s.Run("add_library", lib.Name, lib.Type, "IMPORTED")
	if lib.Variable != "" {
		lib.Release, lib.Debug = s.Found(lib.Variable+"_RELEASE"), s.Found(lib.Variable+"_DEBUG")
		if len(s.List(lib.Variable)) == 1 {
			lib.Location = s.Get(lib.Variable)
		}
	}
	var configurations []string
	for _, pair := range [][2]string{{"RELEASE", lib.Release}, {"DEBUG", lib.Debug}} {
		if pair[1] != "" {
			configurations = append(configurations, pair[0])
			s.SetProperties(lib.Name, "IMPORTED_LOCATION_"+pair[0], pair[1])
		}
	}
	s.SetProperties(lib.Name, "IMPORTED_CONFIGURATIONS", value.Join(configurations))
	s.SetProperties(lib.Name, "IMPORTED_LOCATION", lib.Location, "IMPORTED_LINK_INTERFACE_LANGUAGES", lib.Language,
		"INTERFACE_INCLUDE_DIRECTORIES", lib.Includes, "INTERFACE_COMPILE_DEFINITIONS", lib.Definitions,
		"INTERFACE_COMPILE_OPTIONS", lib.Options, "INTERFACE_COMPILE_FEATURES", lib.Features,
		"INTERFACE_LINK_LIBRARIES", lib.Links, "INTERFACE_LINK_OPTIONS", lib.LinkOptions,
		"INTERFACE_LINK_DIRECTORIES", lib.LinkDirs)
}

// ImportProgram declares an imported executable, unless it exists, was not found or this is a script.
func (s *Script) ImportProgram(name, location string) {
	if location != "" && !s.ScriptMode() && !s.HasTarget(name) {
		s.Run("add_executable", name, "IMPORTED")
		s.SetProperties(name, "IMPORTED_LOCATION", location)
	}
}
