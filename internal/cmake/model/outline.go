package model

import (
	"maps"
	"slices"
)

// Outline gives a new project what code in dir can learn of dir's project, roughly: its cache, languages and
// global properties, the names of its targets, and the properties of those that a test build can link.
// The two then share nothing changeable.
func Outline(outline *Project, dir *Directory) {
	p := dir.Project
	outline.Languages, outline.byExtension, outline.Props = slices.Clone(p.Languages), maps.Clone(p.byExtension), p.Props.Clone()
	for name, entry := range p.Cache {
		copied := *entry
		copied.Props = Properties{}
		outline.Cache[name] = &copied
	}
	for _, visible := range []map[string]*Target{p.byName, dir.local} {
		for name, t := range visible {
			copied := &Target{Name: t.Name, Type: t.Type, Imported: t.Imported, Dir: outline.Top(), Policies: t.Policies, Command: &CustomCommand{}}
			if t.Imported || t.Type == InterfaceLibrary {
				copied.Props = t.Props.Clone()
			}
			outline.byName[name] = copied
		}
	}
}

// Clone returns the same values, with no ties to directories.
func (p *Properties) Clone() (clone Properties) {
	for name := range p.entries {
		clone.Set(name, p.Get(name), nil)
	}
	return clone
}
