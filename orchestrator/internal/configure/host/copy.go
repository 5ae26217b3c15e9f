package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/observe/owned"
)

// The state of a copy lies beside it, in .ortbuild/NAME with these endings.
const (
	identityFile  = ".identity" // with the copy's folder, the proof that it is whole
	manifestFile  = ".manifest" // its files as ortbuild left them
	partialFolder = ".partial"
	discardFolder = ".discard"
	lockFile      = ".lock"
)

const identityHeader = "ortbuild copy 1\n"

func (m *mount) statePath(ending string) string {
	return join(parent(m.dest), ".ortbuild/"+path.Base(m.dest)+ending)
}

func (m *mount) isCopied() bool { return CopyIdentity(m.dest) == m.identity }

// copyMode is the mode that a store's file has in a build's own copy.
func copyMode(stored fs.FileMode) fs.FileMode { return stored | 0o200 }

// copyMount makes a mount real.
func (l *layers) copyMount(m *mount) error {
	if m.real {
		return nil
	}
	start := time.Now()
	if err := l.flushPath(parent(m.dest)); err != nil {
		return err
	}
	if err := l.installCopy(m); err != nil {
		return fmt.Errorf("cannot copy a dependency's sources to %s: %w", m.dest, err)
	}
	m.real = true
	l.revision++
	l.Events(event.Span{Category: "fetch", Name: "copy " + path.Base(m.dest), Start: start, End: time.Now()})
	return l.flush(m.dest)
}

// installCopy's order leaves, wherever it is killed, either no folder at dest
// or one that the identity file describes.
func (l *layers) installCopy(m *mount) error {
	partial, discard := m.statePath(partialFolder), m.statePath(discardFolder)
	if err := os.MkdirAll(parent(partial), 0o777); err != nil {
		return err
	}
	// Builds may share one folder of dependencies.
	release, err := lockOnDisk(l.ctx, m.statePath(lockFile), -1)
	if err != nil {
		return err
	}
	defer release()
	if m.isCopied() {
		return nil
	}
	if err := errors.Join(filetree.Remove(partial), filetree.Remove(discard)); err != nil {
		return err
	}
	files, err := filetree.CopyWritable(l.ctx, m.tree, partial)
	if err != nil {
		return errors.Join(err, filetree.Remove(partial))
	}
	if err := l.clearDest(m, discard); err != nil {
		return err
	}
	if err := replaceFile(m.statePath(manifestFile), manifest(files).encode(), 0); err != nil {
		return err
	}
	if err := replaceFile(m.statePath(identityFile), []byte(identityHeader+m.identity), 0); err != nil {
		return err
	}
	if err := filetree.Rename(partial, m.dest); err != nil {
		return err
	}
	return filetree.Remove(discard)
}

// clearDest moves what is at dest to discard or, if any of it is the user's work, to a name that stays.
func (l *layers) clearDest(m *mount, discard string) error {
	if _, exists := diskMode(m.dest, false); !exists {
		return nil
	}
	edits, err := loadManifest(m).edits(m.dest)
	if err != nil {
		return err
	}
	if len(edits) == 0 {
		return filetree.Rename(m.dest, discard)
	}
	saved, err := owned.SetAside(m.dest)
	if err != nil {
		return err
	}
	const shown = 5
	names := strings.Join(edits[:min(shown, len(edits))], ", ")
	if len(edits) > shown {
		names += fmt.Sprintf(" and %d more", len(edits)-shown)
	}
	l.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil,
		"%s is being replaced, but holds changes that ortbuild did not make; it was moved to %s", m.dest, saved).
		WithNote("changed or added: %s", names).
		WithHint("delete that folder when you no longer need it; to work on a dependency, use --dep NAME=DIR")})
	return nil
}

func (l *layers) materialize() error {
	for _, m := range l.mounts.list {
		if err := l.copyMount(m); err != nil {
			return err
		}
	}
	return nil
}

func (l *layers) expose(names ...string) error {
	for _, name := range names {
		if at := l.locate(name, true).name; at != name {
			if err := l.expose(at); err != nil {
				return err
			}
		}
		for _, m := range l.mounts.list {
			if paths.Within(name, m.dest) || paths.Within(m.dest, name) {
				if err := l.copyMount(m); err != nil {
					return err
				}
			}
		}
		if err := l.flush(name); err != nil {
			return err
		}
	}
	return nil
}
