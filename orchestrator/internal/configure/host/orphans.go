package host

import (
	"maps"
	"os"
	"slices"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

const copiesFormat = "ortbuild copied files 1"

// Orphans lists the copies that an earlier configure made of sources which have since gone from their folder. No clean
// build has those, whatever else the project remembers. It keeps the list of the present copies for the next configure.
func (o *Outcome) Orphans() (orphans []string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	in, file := o.inputs, o.BuildDir+"/.ortbuild/copies"
	data, _ := os.ReadFile(file) // without it, there are none
	d, copies, to, from := wire.OpenFrame(copiesFormat, data), maps.Clone(in.copies), "", ""
	for range d.Len() {
		to, from = d.StringAfter(to), d.StringAfter(from)
		if !in.isOwn(to) && observe.Stat(from).Kind == observe.Absent {
			orphans = append(orphans, to)
		}
	}
	// What configuring itself made and removed, as when it unpacks an archive, is no source.
	maps.DeleteFunc(copies, func(_, from string) bool { return in.isScratch(from) || observe.Stat(from).Kind == observe.Absent })
	if len(copies) == 0 {
		return orphans, filetree.Remove(file)
	}
	e := wire.NewFrame(copiesFormat)
	e.Len(len(copies))
	to, from = "", ""
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		e.StringAfter(to, name)
		e.StringAfter(from, copies[name])
		to, from = name, copies[name]
	}
	return orphans, replaceFile(file, e.Seal(), 0)
}
