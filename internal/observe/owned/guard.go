package owned

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
)

// Guard watches over one file while ortbuild, or a command that it runs, may
// write it. If the file holds somebody's work, a copy waits in the build folder,
// where no glob or command meets it. Settle, Restore, Keep or Release ends the watch.
type Guard struct {
	ledger  *Ledger
	file    string
	existed bool
	before  digest.Digest
	origin  origin
	earlier Claim  // zero if there was none
	copy    string // "" if nothing can be lost
	// savedEarlier says that the copy was there already, and is not this Guard's to drop.
	savedEarlier bool
}

// Guard starts to watch over a file.
func (l *Ledger) Guard(file string) (*Guard, error) {
	g := &Guard{ledger: l, file: file}
	g.before, g.existed = Content(file)
	if !g.existed {
		return g, nil
	}
	g.earlier, _ = l.Lookup(file)
	g.origin = l.originOf(file, g.before)
	return g, g.makeCopy()
}

// GuardEdit is Guard for a file that the caller knows to hold an edit, such as one in a dependency's sources.
func (l *Ledger) GuardEdit(file string) (*Guard, error) {
	g := &Guard{ledger: l, file: file, origin: edited}
	g.earlier, _ = l.Lookup(file)
	g.before, g.existed = Content(file)
	if !g.existed {
		return g, nil
	}
	return g, g.makeCopy()
}

func (g *Guard) makeCopy() error {
	if g.origin == generated {
		return nil
	}
	name := strings.TrimPrefix(g.file, filepath.VolumeName(g.file))
	if paths.Within(g.file, g.ledger.sourceDir) {
		name = g.file[len(g.ledger.sourceDir):]
	}
	g.copy = path.Join(g.ledger.buildDir, ".ortbuild/saved", name) + "." + g.before.String()[:8]
	if saved, _ := Content(g.copy); saved == g.before {
		g.savedEarlier = true
		return nil
	}
	if err := duplicate(g.file, g.copy); err != nil {
		return fmt.Errorf("cannot save %s before it is overwritten: %w", g.file, err)
	}
	return filetree.Replace(g.notePath(), []byte(g.file+"\x00"+g.copy))
}

func (l *Ledger) notesDir() string { return l.buildDir + "/.ortbuild/guarded" }

// notePath is a file that is there while the copy waits, so that Recover finds it after a kill.
func (g *Guard) notePath() string {
	return g.ledger.notesDir() + "/" + digest.Strings(g.copy).String()[:16]
}

// Recover ends the watches of a run that was killed, and returns a warning for each file that had been overwritten.
func (l *Ledger) Recover() (warnings []*diag.Diagnostic) {
	notes, _ := os.ReadDir(l.notesDir()) // mostly there is no such folder
	for _, entry := range notes {
		note := l.notesDir() + "/" + entry.Name()
		text, _ := os.ReadFile(note)
		file, saved, _ := strings.Cut(string(text), "\x00")
		before, kept := Content(saved)
		if now, _ := Content(file); kept && now != before {
			warnings = append(warnings, diag.Warningf(nil, "an interrupted build overwrote %s; what it held is saved as %s", file, saved))
		}
		os.Remove(note)
	}
	return warnings
}

// unusedName returns the first of NAME.saved, NAME.saved-2 and so on that is free.
func unusedName(name string) string {
	for n, saved := 2, name+".saved"; ; n, saved = n+1, name+".saved-"+strconv.Itoa(n) {
		if _, err := os.Lstat(saved); err != nil {
			return saved
		}
	}
}

// duplicate puts a copy of a file or a link at to, in one step, with the original's mode and time.
func duplicate(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	return filetree.ReplaceWith(to, func(temporary string) error {
		if info.Mode()&fs.ModeSymlink != 0 {
			text, err := os.Readlink(from)
			if err != nil {
				return err
			}
			return os.Symlink(text, temporary)
		}
		if err := filetree.CopyFile(from, temporary, info.Mode().Perm()); err != nil {
			return err
		}
		return os.Chtimes(temporary, time.Time{}, info.ModTime())
	})
}

// Before returns the content that the file had.
func (g *Guard) Before() digest.Digest { return g.before }

// Regenerated reports whether an edit was overwritten with just what had been
// generated before it, so that nothing would be gained by losing the edit.
func (g *Guard) Regenerated() bool {
	now, ok := Content(g.file)
	return ok && g.origin == edited && now == g.earlier.Content && now != g.before
}

// Restore puts back what the file held, if that was somebody's work.
func (g *Guard) Restore() error {
	if now, _ := Content(g.file); g.copy != "" && now != g.before {
		if err := duplicate(g.copy, g.file); err != nil {
			return fmt.Errorf("cannot put %s back; its content is in %s: %w", g.file, g.copy, err)
		}
	}
	g.Release()
	return nil
}

// Release drops the copy, and claims nothing.
func (g *Guard) Release() {
	if g.copy != "" && !g.savedEarlier {
		os.Remove(g.copy) // one that stays only takes room
		os.Remove(g.notePath())
	}
}

// Settle claims what a stage left in the file. If somebody's work was overwritten,
// it returns a warning that says where that is now. Work that was only removed is put back.
// mine says whether the file is now ortbuild's.
func (g *Guard) Settle(stage Stage) (mine bool, warning *diag.Diagnostic, err error) {
	now, exists := Content(g.file)
	if !exists || g.copy != "" && now == g.before {
		return false, nil, g.Restore()
	}
	// A file stays the user's to delete unless ortbuild created it.
	inherited := g.existed && (g.earlier == Claim{} || g.earlier.Inherited)
	g.ledger.Add(g.file, Claim{stage, now, inherited})
	g.ledger.noteGenerated(g.file, now)
	if g.copy == "" {
		return true, nil, nil
	}
	os.Remove(g.notePath()) // the warning tells of the copy
	if g.origin == foreign {
		g.ledger.noteOriginal(g.file, g.before)
		return true, diag.Warningf(nil, "the project overwrote %s, which ortbuild had not written; what it held is saved as %s", g.file, g.copy), nil
	}
	saved := unusedName(g.file)
	if duplicate(g.copy, saved) == nil {
		g.Release()
	} else {
		saved = g.copy
	}
	return true, diag.Warningf(nil, "%s was generated again; your edited version is saved as %s", g.file, saved).
		WithHint("move the edit into what the file is generated from, and delete the copy"), nil
}

// SetAside moves a file or a folder out of the way, to a name beside it, which it returns.
func SetAside(name string) (saved string, err error) {
	saved = unusedName(name)
	return saved, filetree.Rename(name, saved)
}

// Appended reports whether the file still begins with all that it held, so that nothing of that is lost.
func (g *Guard) Appended() bool {
	if g.copy == "" {
		return true
	}
	before, beforeErr := os.ReadFile(g.copy)
	now, err := os.ReadFile(g.file)
	return beforeErr == nil && err == nil && bytes.HasPrefix(now, before)
}

// Keep ends the watch over a file that is to stay removed. It returns where somebody's work is saved, or "" if it held none.
func (g *Guard) Keep() (saved string) {
	if g.copy != "" {
		os.Remove(g.notePath()) // the caller tells of the copy
	}
	return g.copy
}
