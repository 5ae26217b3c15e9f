package model

import (
	"strings"

	"ortbuild/internal/base/diag"
)

// TargetType is the value of a target's TYPE property.
type TargetType string

// The types of target.
const (
	Executable       TargetType = "EXECUTABLE"
	StaticLibrary    TargetType = "STATIC_LIBRARY"
	SharedLibrary    TargetType = "SHARED_LIBRARY"
	ModuleLibrary    TargetType = "MODULE_LIBRARY"
	ObjectLibrary    TargetType = "OBJECT_LIBRARY"
	InterfaceLibrary TargetType = "INTERFACE_LIBRARY"
	UnknownLibrary   TargetType = "UNKNOWN_LIBRARY"
	Utility          TargetType = "UTILITY"
)

// Target is a library, a program or a custom target.
//
// What CMake exposes as a property lives in Props under that name and in the
// form get_target_property shows: SOURCES, LINK_LIBRARIES, the INTERFACE_
// family, and the values taken from CMAKE_<PROPERTY> variables and from the
// directory when the target was declared. SYSTEM_INCLUDE_DIRECTORIES is ours:
// those of INCLUDE_DIRECTORIES that were given with SYSTEM.
//
// An element of SOURCES is as written: a relative one is looked for in the
// target's source folder, then in its binary folder. The files of file sets are
// not in SOURCES, but their base folders are in the include directories. An
// entry of LINK_LIBRARIES or INTERFACE_LINK_LIBRARIES that was given in another
// directory has that directory as its Dir; debug and optimized have become
// $<CONFIG> conditions.
type Target struct {
	Name     string
	Type     TargetType
	Imported bool
	Global   bool   // an imported target that is visible everywhere
	Package  string // whose find_package declared an imported target, or ""
	Dir      *Directory
	Origin   *diag.Origin
	Policies Policies // as they stood when it was declared
	Props    Properties

	Unfound      []Entry        // the libraries that it was told to link, in any configuration, and that are failed searches
	Dependencies []Entry        // add_dependencies: one target name each
	Command      *CustomCommand // what a Utility runs; never nil for one
	PreBuild     []*CustomCommand
	PreLink      []*CustomCommand
	PostBuild    []*CustomCommand
	FileSets     []*FileSet
	// Installed says that an install(TARGETS) names the target, so its run path may be rewritten.
	Installed bool
}

// The types of file set.
const (
	Headers    = "HEADERS"
	CXXModules = "CXX_MODULES"
)

// PublicModulesDir returns the folder of the compiled interfaces of the target's public C++ modules.
func (t *Target) PublicModulesDir() string {
	return t.Dir.BinaryDir + "/CMakeFiles/" + t.Name + ".dir/modules"
}

// FileSet is a target_sources(FILE_SET). Its paths are absolute unless they start with a generator expression.
type FileSet struct {
	Name       string
	Type       string // HEADERS or CXX_MODULES
	Visibility string // PRIVATE, PUBLIC or INTERFACE
	BaseDirs   []Entry
	Files      []Entry
}

// FileSet returns the target's file set of that name, or nil.
func (t *Target) FileSet(name string) *FileSet {
	for _, set := range t.FileSets {
		if set.Name == name {
			return set
		}
	}
	return nil
}

// HasArtifact reports whether the target is one file that a linker or an archiver makes.
func (t *Target) HasArtifact() bool {
	return t.Type != ObjectLibrary && t.Type != InterfaceLibrary && t.Type != Utility
}

// Source is a file that was given properties in one directory. A relative name
// is taken against the source folder, unless the binary folder holds a generated
// file of that name.
type Source struct {
	Path  string
	Props Properties
}

// OmittedExtensions returns the extensions that are tried for a source named without one, before CMP0115.
func OmittedExtensions() []string {
	return strings.Fields("c C c++ cc cpp cxx cu mpp m M mm ixx cppm h hh h++ hm hpp hxx in txx")
}

// CustomCommand is an add_custom_command, or the commands of an add_custom_target.
// The byproducts of every kind, and the outputs, are in Project.GeneratedSources.
type CustomCommand struct {
	Dir      *Directory
	Origin   *diag.Origin
	Policies Policies

	Outputs        []string // absolute, unless they start with a generator expression
	Byproducts     []string // likewise
	Commands       [][]string
	Depends        []string // as written: files or target names
	MainDependency string
	WorkingDir     string // as written
	Comment        string
	Depfile        string
	JobPool        string

	Verbatim     bool
	ExpandLists  bool
	UsesTerminal bool
	// Incremental says that the commands keep their own state between runs, as the steps of an external project do.
	Incremental bool
	// Unrepeatable says that they may not work on top of their own result.
	Unrepeatable bool
	// AlwaysUnlessObserved says that CMake would have them run in every build.
	AlwaysUnlessObserved bool
	// ExplicitOnly is DEPENDS_EXPLICIT_ONLY: the command need not wait for what its target depends on.
	ExplicitOnly bool
}

// Test is an add_test. Its WORKING_DIRECTORY is a property.
type Test struct {
	Name           string
	Command        []string
	Configurations []string
	Modern         bool // the NAME signature, which resolves targets and generator expressions
	ExpandLists    bool
	Origin         *diag.Origin
	Props          Properties
}

// GeneratedFile is a file(GENERATE): it is written once the targets are known.
type GeneratedFile struct {
	Dir       *Directory
	Origin    *diag.Origin
	Output    string // as written
	Content   string // given, or read from INPUT
	Condition string
	Target    string
	Mode      uint32 // 0 for the default
	Newline   string // "" keeps the content's own
}
