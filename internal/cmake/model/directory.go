package model

import (
	"cmp"
	"maps"
	"slices"

	"ortbuild/internal/base/diag"
)

// Directory is one CMakeLists.txt and what it declared.
//
// Its COMPILE_DEFINITIONS apply to all of its targets as they stand at the end;
// the other usage properties are copied into a target when it is declared.
// EXCLUDE_FROM_ALL is set on the directory that was added with it, not on those
// below. Testing is on where the variable CMAKE_TESTING_ENABLED is true.
type Directory struct {
	Project   *Project
	Parent    *Directory
	Children  []*Directory
	SourceDir string
	BinaryDir string
	Origin    *diag.Origin // the add_subdirectory call
	Props     Properties

	// Vars and Policies are as the directory's last command left them. They
	// are filled in when the directory ends.
	Vars     map[string]string
	Policies Policies

	Targets        []*Target
	Imported       []*Target
	Sources        map[string]*Source // by absolute path; only those that were given properties
	CustomCommands []*CustomCommand   // add_custom_command(OUTPUT)
	Tests          []*Test
	// Generated holds those of Project.GeneratedSources that were marked here.
	Generated map[string]bool
	// Definitions are the arguments of add_definitions that are not plain -D flags: shell text.
	Definitions []Entry
	// Installs are the install() rules, and the places of subdirectories among them, in the order given.
	Installs []*Install
	// SourceGroups are in the order given, those of the directories above first.
	SourceGroups []SourceGroup

	// local holds the imported targets, and aliases of them, that are visible only here and below.
	local map[string]*Target
}

func (p *Project) addDirectory(sourceDir, binaryDir string) *Directory {
	d := &Directory{
		Project: p, SourceDir: sourceDir, BinaryDir: binaryDir,
		Sources: map[string]*Source{}, Generated: map[string]bool{}, local: map[string]*Target{},
	}
	p.Directories, p.byBinaryDir[binaryDir] = append(p.Directories, d), d
	for _, folder := range []string{sourceDir, binaryDir} {
		p.byFolder[folder] = cmp.Or(p.byFolder[folder], d)
	}
	return d
}

// AddChild adds a subdirectory that inherits what add_subdirectory passes down.
func (d *Directory) AddChild(sourceDir, binaryDir string, origin *diag.Origin) *Directory {
	child := d.Project.addDirectory(sourceDir, binaryDir)
	child.Parent, child.Origin = d, origin
	child.local, child.SourceGroups = maps.Clone(d.local), slices.Clip(d.SourceGroups)
	child.Definitions = append(child.Definitions, d.Definitions...)
	for _, name := range []string{
		"INCLUDE_DIRECTORIES", "SYSTEM_INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS",
		"LINK_OPTIONS", "LINK_DIRECTORIES", "LINK_LIBRARIES", "LABELS", "SYSTEM", "INCLUDE_REGULAR_EXPRESSION",
	} {
		if d.Props.Has(name) {
			child.Props.SetEntries(name, d.Props.Entries(name))
		}
	}
	d.Children = append(d.Children, child)
	d.Installs = append(d.Installs, &Install{Kind: InstallSubdirectory, Origin: origin, Subdirectory: child})
	return child
}

// Lookup returns a variable as the finished directory sees it, falling back on the cache.
func (d *Directory) Lookup(name string) (string, bool) {
	if text, ok := d.Vars[name]; ok {
		return text, true
	}
	if entry := d.Project.Cache[name]; entry != nil {
		return entry.Value, true
	}
	return "", false
}

// Get is Lookup with "" for a variable that is not defined.
func (d *Directory) Get(name string) string {
	text, _ := d.Lookup(name)
	return text
}

// FindTarget returns the target that name means here, through an alias if it
// is one (the result's Name then differs), or nil.
func (d *Directory) FindTarget(name string) *Target {
	if target := d.local[name]; target != nil {
		return target
	}
	return d.Project.byName[name]
}

// AddTarget declares a target in this directory.
func (d *Directory) AddTarget(target *Target) {
	target.Dir = d
	d.AddName(target.Name, target)
	if target.Imported {
		d.Imported = append(d.Imported, target)
	} else {
		d.Targets = append(d.Targets, target)
		d.Project.Targets = append(d.Project.Targets, target)
	}
}

// Source returns the properties of the file at an absolute path, and adds the file if it is new.
func (d *Directory) Source(path string) *Source {
	source := d.Sources[path]
	if source == nil {
		source = &Source{Path: path}
		d.Sources[path] = source
	}
	return source
}

// ExcludedFromAll reports whether the directory, or one above it, was left out of the default build.
func (d *Directory) ExcludedFromAll() bool {
	return d.Parent != nil && (d.Props.Bool("EXCLUDE_FROM_ALL") || d.Parent.ExcludedFromAll())
}

// TargetNames returns every name that FindTarget knows here, sorted.
func (d *Directory) TargetNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(d.local)), maps.Keys(d.Project.byName))
	slices.Sort(names)
	return slices.Compact(names)
}

// IsGlobalName reports whether name means a target in every directory.
func (p *Project) IsGlobalName(name string) bool { return p.byName[name] != nil }

// Promote makes an imported target visible everywhere. Its aliases stay local.
func (t *Target) Promote() {
	t.Global = true
	t.Dir.Project.byName[t.Name] = t
}

// AddName makes target visible under name, as far as the target itself is visible.
func (d *Directory) AddName(name string, target *Target) {
	if target.Imported && !target.Global {
		d.local[name] = target
	} else {
		earlier := d.Project.byName[name]
		d.Project.byName[name] = target
		delete(d.local, name) // an alias may take the name of an imported target
		if earlier != nil && earlier != target && earlier.Name == name && !earlier.Imported && !target.Imported {
			earlier.Dir.local[name] = earlier // its own directory keeps it, against an alias or a namesake before CMP0002
		}
	}
}
