package model

import (
	"maps"
	"slices"

	"ortbuild/internal/base/diag"
)

// InstallKind says what an Install puts in place.
type InstallKind int

// The kinds of rule.
const (
	InstallTarget InstallKind = iota
	InstallFileSet
	InstallFiles
	InstallPrograms
	InstallDirectory
	InstallScript
	InstallCode
	InstallExport
	InstallRuntimeDependencies
	InstallSubdirectory
)

// Namelink says what a rule does with the unversioned link to a shared library.
type Namelink int

// The treatments of a namelink.
const (
	NamelinkToo Namelink = iota
	NamelinkOnly
	NamelinkSkip
)

// Install is one rule for one destination: an install(TARGETS) becomes a rule
// for each file of each target. Paths and code still hold generator expressions.
type Install struct {
	Kind     InstallKind
	Origin   *diag.Origin
	Policies Policies

	Destination    string
	Component      string
	Configurations []string
	Permissions    []string
	Message        string // CMAKE_INSTALL_MESSAGE
	Rename         string
	Optional       bool
	ExcludeFromAll bool
	AllComponents  bool

	// Paths are the files or folders, absolute unless they start with an expression; the script; or the code.
	Paths []string
	// Options are further arguments for file(INSTALL) or file(GET_RUNTIME_DEPENDENCIES).
	Options []string

	Target        *Target
	ImportLibrary bool // the target's import library rather than its main file
	Namelink      Namelink
	FileSet       *FileSet

	Export        *ExportSet // written to the file named by Rename
	Namespace     string
	OldInterface  bool // EXPORT_LINK_INTERFACE_LIBRARIES
	FindsPackages bool // EXPORT_PACKAGE_DEPENDENCIES

	Dependencies *RuntimeDependencySet
	Subdirectory *Directory
}

// RuntimeDependencySet is the targets whose shared libraries a rule looks up and installs.
type RuntimeDependencySet struct {
	Targets []*Target
}

// InstallComponents returns the components that the rules given so far name, sorted.
func (p *Project) InstallComponents() []string {
	components := map[string]bool{}
	for _, dir := range p.Directories {
		for _, rule := range dir.Installs {
			if rule.Component != "" {
				components[rule.Component] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(components))
}

// ExportSet returns the export set of that name, and adds it if it is new.
func (p *Project) ExportSet(name string) *ExportSet {
	if p.ExportSets[name] == nil {
		p.ExportSets[name] = &ExportSet{Name: name}
	}
	return p.ExportSets[name]
}

// ExportSet is the targets that were installed under one EXPORT name.
type ExportSet struct {
	Name    string
	Members []*ExportMember
	// Declared says that an install(TARGETS) has named the set, which may have added no member.
	Declared bool
	// Installs are the install(EXPORT) rules that write the set.
	Installs     []*Install
	Dependencies []*PackageDependency // in the order that export(SETUP) first named them
}

// PackageDependency says how an export file finds a package. By default it does if a target needs it.
type PackageDependency struct {
	Name          string
	Always, Never bool
	Arguments     []string // for find_dependency
}

// ExportMember is one target of an ExportSet.
type ExportMember struct {
	Target      *Target
	Rules       []*Install // those that install its files and file sets
	Installed   bool       // it comes from an install(TARGETS), and not from export(TARGETS)
	IncludeDirs []string   // INCLUDES DESTINATION
}

// BuildExport is an export(): a file that describes targets where they are built.
type BuildExport struct {
	Dir           *Directory
	Origin        *diag.Origin
	File          string // absolute
	Namespace     string
	Append        bool // to the file of an earlier call
	OldInterface  bool // EXPORT_LINK_INTERFACE_LIBRARIES
	FindsPackages bool // EXPORT_PACKAGE_DEPENDENCIES
	Targets       []*Target
	Set           *ExportSet // in place of Targets, for export(EXPORT)
}

// PackageConfigProperty is the global property in which include(CPack) leaves the path of its settings.
const PackageConfigProperty = "_ORTBUILD_PACKAGE_CONFIG"
