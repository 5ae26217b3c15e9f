package host

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

// deed is what a command that succeeded did to the files of the project and of the build.
type deed struct {
	revisions []revision
	made      []string // sorted, so that a folder comes before what it holds
	// read is the files that it read.
	read *observe.Record
	// captured says that the project kept what it printed.
	captured bool
}

// revision is a file that a command changed, starting from what it held.
type revision struct {
	name          string
	mode          fs.FileMode
	before, after []byte
	removed       bool
}

// deeds is what the commands of a build folder's configures have done, by command.
type deeds struct {
	earlier, fresh map[digest.Digest]*deed
	// listfiles has the times by which Ninja would know that the last configure still stands.
	listfiles *observe.Record
}

const deedsFormat = "ortbuild configure deeds 1"

func deedsFile(buildDir string) string { return buildDir + "/.ortbuild/deeds" }

// loadDeeds returns none if the file is missing or damaged.
func loadDeeds(buildDir string) *deeds {
	data, _ := os.ReadFile(deedsFile(buildDir))
	d := wire.OpenFrame(deedsFormat, data)
	all := &deeds{earlier: map[digest.Digest]*deed{}, fresh: map[digest.Digest]*deed{}, listfiles: observe.DecodeRecord(d.Bytes())}
	for range d.Len() {
		key, name := d.Digest(), ""
		all.earlier[key] = &deed{
			revisions: wire.List(d, func() revision {
				return revision{d.String(), fs.FileMode(d.Uint()), bytes.Clone(d.Bytes()), bytes.Clone(d.Bytes()), d.Bool()}
			}),
			made: wire.List(d, func() string {
				name = d.StringAfter(name)
				return name
			}),
			read: observe.DecodeRecord(d.Bytes()), captured: d.Bool(),
		}
	}
	if d.Err() != nil {
		clear(all.earlier)
	}
	return all
}

// save keeps the deeds of commands that did not run this time too, while anything is left of them.
func (all *deeds) save(in *inputs) error {
	kept := maps.Clone(all.earlier)
	maps.DeleteFunc(kept, func(_ digest.Digest, d *deed) bool { return !d.hasRemains() })
	maps.Copy(kept, all.fresh)
	if len(kept) == 0 {
		return filetree.Remove(deedsFile(in.BuildDir))
	}
	times := &observe.Record{}
	for name := range in.listfiles {
		if !in.isOwn(name) {
			times.Answers = append(times.Answers, in.view.Ask(observe.Time, name))
		}
	}
	e := wire.NewFrame(deedsFormat)
	e.Bytes(times.Encode())
	e.Len(len(kept))
	for key, d := range kept {
		e.Digest(key)
		d.encode(e)
	}
	return filetree.ReplaceAs(deedsFile(in.BuildDir), e.Seal(), 0o600)
}

func (d *deed) encode(e *wire.Encoder) {
	e.Len(len(d.revisions))
	for _, r := range d.revisions {
		e.String(r.name)
		e.Uint(uint64(r.mode))
		e.Bytes(r.before)
		e.Bytes(r.after)
		e.Bool(r.removed)
	}
	e.Len(len(d.made))
	previous := ""
	for _, name := range d.made {
		e.StringAfter(previous, name)
		previous = name
	}
	e.Bytes(d.read.Encode())
	e.Bool(d.captured)
}

func (d *deed) hasRemains() bool {
	return slices.ContainsFunc(d.made, isPresent) || slices.ContainsFunc(d.revisions, func(r revision) bool { return isPresent(r.name) })
}

func isPresent(name string) bool {
	_, exists := diskMode(name, false)
	return exists
}
