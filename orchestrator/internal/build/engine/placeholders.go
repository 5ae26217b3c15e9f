package engine

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/elfpaths"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/store"
	"ortbuild/toolchain/inputs"
)

// Debug information must name the real roots, and yet an object should serve
// every checkout. So a compile writes placeholders for them, the store keeps that
// object, and the build folder gets it with the roots put in. A fresh object and
// a restored one take the same step, and so have the same bytes.

// portableObject is an object as its compiler wrote it.
type portableObject struct {
	data   []byte
	placed digest.Digest // of the file, which names the roots
}

func (r roots) placeholders() []elfpaths.Replacement {
	return []elfpaths.Replacement{{Old: inputs.SourcePlaceholder, New: r.source}, {Old: inputs.BuildPlaceholder, New: r.build}}
}

// launchAndPlace is launch, after which no placeholder is left in an object or a message.
func (x *execution) launchAndPlace(s *survey) (start time.Time, err error) {
	before := x.printed.mark()
	start, err = x.launch(s)
	if !inputs.HasPlaceholders(x.job.Action) {
		return start, err
	}
	for _, p := range x.roots.placeholders() { // an optimiser's remarks take their paths from the debug information
		x.printed.replace(before, strings.ReplaceAll(x.printed.since(before), p.Old, p.New))
	}
	if err != nil {
		return start, err
	}
	file := x.job.Outputs[0]
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return start, nil // the caller reports that
	}
	if err != nil {
		return start, err
	}
	placed, err := elfpaths.Rewrite(data, x.roots.placeholders())
	if err != nil || bytes.Contains(data, []byte("="+inputs.BuildPlaceholder)) { // or it records the flags themselves
		x.printed.rewind(before)
		s.needs.NamesFolders = true
		return start, x.compileWithRoots()
	}
	s.portable = &portableObject{data: data}
	parallel.Do(func() { s.portable.placed = digest.Bytes(placed) }, func() { err = writeObject(file, placed) })
	if err != nil {
		return start, writeError(file, err)
	}
	return start, nil
}

// compileWithRoots replaces an object whose placeholders are out of reach.
func (x *execution) compileWithRoots() error {
	os.Remove(x.job.Outputs[0])
	if x.enterPool() != nil {
		return errStopped
	}
	if x.outcome.Outcome == event.Remote {
		x.outcome.Outcome, x.outcome.keptLocal = event.Ran, "its debug information cannot be moved"
	}
	for _, command := range x.job.Commands {
		if command.Step == action.Main && !inputs.Redundant(x.job.Action, command) {
			if err := x.runCommand(inputs.WithoutPlaceholders(command)); err != nil {
				return err
			}
		}
	}
	return nil
}

// restoreObject puts a stored object in place with the roots in it, or returns store.ErrMiss.
func (b *build) restoreObject(n *node, stored digest.Digest) error {
	data, err := b.Store.Get(stored)
	if err != nil {
		return store.ErrMiss
	}
	placed, err := elfpaths.Rewrite(data, b.roots.placeholders())
	if err != nil {
		if bytes.Contains(data, []byte(inputs.SourcePlaceholder)) || bytes.Contains(data, []byte(inputs.BuildPlaceholder)) {
			return store.ErrMiss
		}
		placed = data // from compileWithRoots, and so pinned to these roots
	}
	sum := digest.Bytes(placed)
	if b.stillHas(n, content{regular, sum}) {
		return nil
	}
	if err := b.makeFolder(path.Dir(n.path)); err != nil {
		return err
	}
	if err := writeObject(n.path, placed); err != nil {
		return err
	}
	b.files.adopt(n, sum, stat(n.path))
	return nil
}

// writeObject makes a new file, which leaves other links to the old one intact. After an error there is none.
func writeObject(file string, data []byte) error {
	os.Remove(file)
	err := os.WriteFile(file, data, 0o666)
	if err != nil {
		os.Remove(file)
	}
	return err
}

// misplaced pins an object in which a placeholder starts a path that does not
// belong to its root. Compilers match a prefix as text, so the map of /a/out also takes /a/out2.
func (r roots) misplaced(object []byte) pins {
	for _, p := range r.placeholders() {
		mark := r.abstract(p.New)
		for rest := object; ; {
			var found bool
			if _, rest, found = bytes.Cut(rest, []byte(p.Old)); !found {
				break
			}
			tail, _, _ := bytes.Cut(rest, []byte{0})
			if !strings.HasPrefix(r.abstract(p.New+string(tail)), mark) {
				return pinBoth
			}
		}
	}
	return 0
}
