package inputs

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/elfpaths"
	"ortbuild/internal/base/parallel"
)

// Debug information must name the real roots, and yet an object should serve
// every checkout. So a compile writes placeholders for them, the store keeps that
// object, and the build folder gets it with the roots put in. A fresh object and
// a restored one take the same step, and so have the same bytes.

func placeholdersFor(roots actor.Roots) []elfpaths.Replacement {
	return []elfpaths.Replacement{{Old: SourcePlaceholder, New: roots.Source}, {Old: BuildPlaceholder, New: roots.Build}}
}

// replacePlaceholders leaves none in the object or in a message.
func (c *call) replacePlaceholders(r actor.Runner, succeeded bool) error {
	if !HasPlaceholders(c.action) {
		return nil
	}
	printed, _ := r.Printed()
	for _, p := range placeholdersFor(c.Roots) { // an optimiser's remarks take their paths from the debug information
		printed = strings.ReplaceAll(printed, p.Old, p.New)
	}
	r.Reprint(printed)
	file := c.action.Outputs[0]
	data, err := os.ReadFile(file)
	if !succeeded || errors.Is(err, fs.ErrNotExist) {
		return nil // the engine reports that
	}
	if err != nil {
		return err
	}
	placed, err := elfpaths.Rewrite(data, placeholdersFor(c.Roots))
	if err != nil || bytes.Contains(data, []byte("="+BuildPlaceholder)) { // or it records the flags themselves
		r.Reprint("")
		return c.compileWithRoots(r)
	}
	c.portable = &actor.Portable{Data: data}
	parallel.Do(
		func() { c.portable.Placed, c.portable.Pins = digest.Bytes(placed), misplaced(c.Roots, data) },
		func() { err = actor.WriteOutput(file, placed) },
	)
	return err
}

// compileWithRoots replaces an object whose placeholders are out of reach.
func (c *call) compileWithRoots(r actor.Runner) error {
	c.needs.NamesFolders = true
	os.Remove(c.action.Outputs[0])
	for _, command := range c.action.Commands {
		if isRun(command) {
			if err := c.runCommand(r, withoutPlaceholders(command)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *call) Portable() *actor.Portable { return c.portable }

func (c *call) Place(stored []byte) ([]byte, bool) {
	placed, err := elfpaths.Rewrite(stored, placeholdersFor(c.Roots))
	if err == nil {
		return placed, true
	}
	// One from compileWithRoots has none, and is pinned to these roots.
	return stored, !bytes.Contains(stored, []byte(SourcePlaceholder)) && !bytes.Contains(stored, []byte(BuildPlaceholder))
}

// misplaced pins an object in which a placeholder starts a path that does not
// belong to its root. Compilers match a prefix as text, so the map of /a/out also takes /a/out2.
func misplaced(roots actor.Roots, object []byte) actor.Pins {
	for _, p := range placeholdersFor(roots) {
		mark := roots.Abstract(p.New)
		for rest := object; ; {
			var found bool
			_, rest, found = bytes.Cut(rest, []byte(p.Old))
			if !found {
				break
			}
			tail, _, _ := bytes.Cut(rest, []byte{0})
			if !strings.HasPrefix(roots.Abstract(p.New+string(tail)), mark) {
				return actor.PinBoth
			}
		}
	}
	return 0
}
