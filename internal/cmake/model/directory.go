package model

import (
	"maps"

	"ortbuild/internal/diag"
)

// Directory is one CMakeLists.txt and what it declared.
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
	Sources        map[string]*Source // by absolute path; only those that were given properties
	CustomCommands []*CustomCommand   // add_custom_command(OUTPUT)
	Tests          []*Test
	// Definitions are the arguments of add_definitions that are not plain -D flags: shell text.
	Definitions []Entry

	// local holds the imported targets, and aliases of them, that are visible only here and below.
	local map[string]*Target
}

func newDirectory(p *Project, sourceDir, binaryDir string) *Directory {
	return &Directory{
		Project: p, SourceDir: sourceDir, BinaryDir: binaryDir,
		Sources: map[string]*Source{}, local: map[string]*Target{},
	}
}

// AddChild adds a subdirectory that inherits what add_subdirectory passes down.
func (d *Directory) AddChild(sourceDir, binaryDir string, origin *diag.Origin) *Directory {
	child := newDirectory(d.Project, sourceDir, binaryDir)
	child.Parent, child.Origin = d, origin
	child.local = maps.Clone(d.local)
	child.Definitions = append(child.Definitions, d.Definitions...)
	for _, name := range []string{
		"INCLUDE_DIRECTORIES", "SYSTEM_INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS",
		"LINK_OPTIONS", "LINK_DIRECTORIES", "LINK_LIBRARIES", "LABELS", "SYSTEM",
	} {
		if d.Props.Has(name) {
			child.Props.SetEntries(name, d.Props.Entries(name))
		}
	}
	d.Children = append(d.Children, child)
	d.Project.Directories = append(d.Project.Directories, child)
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
	if !target.Imported {
		d.Targets = append(d.Targets, target)
		d.Project.Targets = append(d.Project.Targets, target)
	}
}

// AddName makes target visible under name, as far as the target itself is visible.
func (d *Directory) AddName(name string, target *Target) {
	if target.Imported && !target.Global {
		d.local[name] = target
	} else {
		d.Project.byName[name] = target
	}
}
