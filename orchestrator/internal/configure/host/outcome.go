package host

import (
	"errors"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// Outcome is what a configuration has asked and written, for whoever ends it.
type Outcome struct {
	*common
	mounts *mounts
	layers *layers
	claims *claims
	inputs *inputs
}

// Record returns all that the configuration read, for Check. What it wrote
// or removed is recorded as it now is, so call Materialize first. outputs are
// the files that the build will make, and secrets are texts that the record must not hold.
func (o *Outcome) Record(outputs, secrets []string) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.Dry || slices.ContainsFunc(o.mounts.list, func(m *mount) bool { return !m.real }) {
		return (&record{main: &observe.Record{Void: "the last configure did not put its files on disk"}}).encode()
	}
	return newRecorder(o.inputs, outputs, secrets).record().encode()
}

// NewView returns a view of the disk and of the starting environment, for work that keeps its own record.
func (o *Outcome) NewView() *observe.View { return o.Shared.NewView(o.Env, o.BuildDir) }

// Include adds the inputs of such work to those of the configuration.
func (o *Outcome) Include(r *observe.Record) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.inputs.included = append(o.inputs.included, r.Answers...)
	o.inputs.programs.Merge(r.Programs)
	if r.Void != "" {
		o.inputs.void = r.Void
	}
}

// Listfiles returns those of some files whose change has Ninja configure again:
// CMake code, the inputs of configure_file, and CMAKE_CONFIGURE_DEPENDS.
func (o *Outcome) Listfiles(among []string) (found []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, name := range among {
		if _, is := o.inputs.listfiles[name]; is && observe.Stat(name).Kind.IsFile() {
			found = append(found, name)
		}
	}
	return found
}

// Revision is a number that stays the same for as long as configuring, with its programs, changes no file.
func (o *Outcome) Revision() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.revision
}

// IsInvalidated reports whether Files.Invalidate was called.
func (o *Outcome) IsInvalidated() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.inputs.void != ""
}

// MayHaveWritten reports whether a process that could not be observed was pointed at the project or the build folder.
func (o *Outcome) MayHaveWritten() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.inputs.mayHaveWritten
}

// Written lists the paths that configuring wrote or removed.
func (o *Outcome) Written() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(maps.Keys(o.inputs.own))
}

// Held returns, by path, what a dry run would have put on disk: the content of
// each file and link, and the identity of each mounted tree.
func (o *Outcome) Held() map[string]string {
	o.mu.Lock()
	defer o.mu.Unlock()
	held := map[string]string{}
	for name, n := range o.layers.held.nodes {
		if !n.removed && !n.mode.IsDir() {
			held[name] = string(n.data)
		}
	}
	for _, m := range o.mounts.list {
		held[m.dest] = m.identity
	}
	return held
}

// Leftovers lists the files in the build folder that an earlier configure wrote and this one
// has not: a clean build would not find them. It lists none if this configure saw anything
// there that it had not made itself, because it may have skipped writing them on that account.
// What is supplied or upheld stands only for itself.
func (o *Outcome) Leftovers() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	in := o.inputs
	if in.sawEarlierWork() {
		return nil
	}
	return slices.DeleteFunc(o.Owned.Files(owned.Configure), func(name string) bool {
		return !in.isScratch(name) || in.isOwn(name) || in.supplied[name] || in.upheld[name] ||
			in.unobserved && observe.Stat(name).ChangedSince(o.start)
	})
}

// RemoveLeftover removes one of the Leftovers or Orphans unless somebody has changed it, and then
// the folders that it leaves empty. What stays is no worse than under CMake.
func (o *Outcome) RemoveLeftover(name string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	removed, _ := o.Owned.Remove(name)
	for dir := parent(name); removed && o.inputs.isScratch(dir) && dir != o.scratch && !o.inputs.ensured[dir] && !o.inputs.made[dir]; dir = parent(dir) {
		removed = o.inputs.main.byQuestion[question{observe.Mode, dir}] == nil && os.Remove(dir) == nil
	}
}

// Settle claims the files that configuring has written, and warns of any work
// that it overwrote. With keepEdits, an edit among the sources is put back if the
// file was only generated as before. A dry run puts back all that it overwrote.
func (o *Outcome) Settle(keepEdits bool) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.Owned == nil {
		return nil
	}
	if o.Dry {
		if err := errors.Join(o.claims.undo.end(o.claims), o.Shared.undo.end(o.claims)); err != nil {
			return err
		}
	}
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(o.claims.altered)) {
		failures = append(failures, o.claims.settle(name, o.claims.altered[name], keepEdits))
	}
	if o.Dry {
		return errors.Join(failures...)
	}
	o.claims.settleMoves()
	o.claims.warnOfRemovals()
	if o.inputs.writers != nil {
		failures = append(failures, o.inputs.writers.save(o.BuildDir))
	}
	if o.inputs.deeds != nil {
		failures = append(failures, o.inputs.deeds.save(o.inputs))
	}
	return errors.Join(append(failures, o.claims.updateManifests(), o.Owned.Save())...)
}

// AllListfiles returns every file that Listfiles would pick, sorted.
func (o *Outcome) AllListfiles() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(maps.Keys(o.inputs.listfiles))
}
