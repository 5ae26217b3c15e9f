// Package genex evaluates generator expressions. It knows their syntax and
// their pure functions; what depends on the build graph it asks a Resolver.
package genex

import (
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
)

// Artifact selects one of the files of a target.
type Artifact int

// The files of a target.
const (
	MainFile Artifact = iota
	LinkerFile
	SonameFile
	ImportFile
	PDBFile
)

// File is where an artifact lies and how its name is put together.
type File struct {
	Path                     string
	Prefix, BaseName, Suffix string
}

// Resolver answers what only the planner knows.
type Resolver interface {
	// Property is $<TARGET_PROPERTY>: usage requirements come evaluated and
	// with their transitive part, other properties as they are stored. It detects cycles.
	Property(ctx Context, target *model.Target, name string) (string, error)
	File(target *model.Target, artifact Artifact) (File, error)
	Objects(target *model.Target) ([]string, error)
	// StandInConfigs returns the configurations of an imported target that count as the one being built.
	StandInConfigs(target *model.Target) []string
	RuntimeDLLs(target *model.Target) ([]string, error)
}

// Site is the kind of property that is being evaluated. Some expressions have a meaning at only one.
type Site int

// The sites.
const (
	Elsewhere         Site = iota
	CompileSettings        // INCLUDE_DIRECTORIES, COMPILE_DEFINITIONS and COMPILE_OPTIONS
	Libraries              // LINK_LIBRARIES, INTERFACE_LINK_LIBRARIES and INTERFACE_LINK_LIBRARIES_DIRECT
	ExcludedLibraries      // INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE
	LinkOptions            // LINK_OPTIONS and LINKER_TYPE
	LinkSettings           // the other properties of a link, such as its folders and its launcher
)

// SiteOf returns the site of a property, which is named without INTERFACE_.
func SiteOf(property string) Site {
	switch property {
	case "INCLUDE_DIRECTORIES", "SYSTEM_INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS":
		return CompileSettings
	case "LINK_LIBRARIES":
		return Libraries
	case "LINK_OPTIONS", "LINKER_TYPE":
		return LinkOptions
	case "LINK_DIRECTORIES", "LINK_DEPENDS", "LINK_LIBRARY_OVERRIDE":
		return LinkSettings
	}
	return Elsewhere
}

// ListsLibraries reports whether the value decides what is linked, and so cannot depend on that.
func (s Site) ListsLibraries() bool { return s == Libraries || s == ExcludedLibraries }

// Context is what an expression is evaluated for.
type Context struct {
	Resolver Resolver
	Dir      *model.Directory // where target names and variables are looked up
	Origin   *diag.Origin
	Config   string

	Head         *model.Target // the target being built, which may be consuming another's interface
	Current      *model.Target // the target whose property holds the text, or nil
	Site         Site
	Language     string // for COMPILE_LANGUAGE
	LinkLanguage string // for LINK_LANGUAGE
	Linking      bool   // libraries are listed for linking, and not for their usage requirements
	DeviceLink   bool   // DEVICE_LINK yields its content, between DeviceLinkBegin and DeviceLinkEnd, and HOST_LINK nothing
	// InstallPrefix is the value of $<INSTALL_PREFIX>; "" where that is not allowed.
	InstallPrefix string

	// Usage, when not nil, collects what the evaluation depended on.
	Usage *Usage

	depth int // evaluations under way; a Resolver passes it on by copying the Context
	calls int // expressions whose arguments or values are being evaluated
}

// Usage is what evaluations depended on.
type Usage struct {
	Targets []*model.Target // must be built before the value is used
	// HeadSensitive says that the value may differ for another Head or language.
	HeadSensitive bool
}
