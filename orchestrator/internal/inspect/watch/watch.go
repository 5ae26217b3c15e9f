// Package watch waits, at no cost in processor time, for a change that matters to a build.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/observe"
)

// quiet is how long the disk must be still before a save counts as complete.
const quiet = 30 * time.Millisecond

// Interest is what the last build depended on.
type Interest struct {
	Files map[string]bool
	// Configured holds the files that configuring read, and Globs its searches. Both may lie outside the trees.
	Configured map[string]bool
	Globs      []observe.Glob
	// Outdated, which is asked when one of those or any other file of the trees changes, reports whether configuring must be repeated.
	Outdated func() bool
	// Failed says that the build did not finish, so that any file of the trees may be one that it needs.
	Failed bool
	// Idle, if not nil, is called once the changes from the time of the build have been seen to, unless they call for another.
	Idle func()
}

// Watcher queues changes from its start, so that a save during a build is not lost.
type Watcher struct {
	notify     *fsnotify.Watcher
	trees      []string
	skip       func(dir string) bool
	buildStart time.Time
	// harmless holds the files that were taken to hide an input, and have not become one.
	harmless map[string]bool
}

// New watches some folders with all below them, but for hidden ones and those for which skip is true.
func New(trees []string, skip func(dir string) bool) (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, cannotWatch(err)
	}
	w := &Watcher{notify: notify, trees: trees, skip: skip, buildStart: time.Now(), harmless: map[string]bool{}}
	for _, tree := range trees {
		if err := w.addTree(tree); err != nil {
			w.Close()
			return nil, err
		}
	}
	return w, nil
}

func cannotWatch(err error) error {
	return diag.Errorf(nil, "cannot watch for changes: %w", err).
		WithHint("the system may limit how many folders are watched; on Linux, see the fs.inotify settings of sysctl")
}

// Close ends the watch.
func (w *Watcher) Close() { _ = w.notify.Close() }

func (w *Watcher) addTree(top string) error {
	// With the slash, a top that is a link is followed.
	return filepath.WalkDir(top+"/", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // what cannot be listed holds no input
		}
		dir = path.Clean(filepath.ToSlash(dir))
		if !slices.Contains(w.trees, dir) && (strings.HasPrefix(entry.Name(), ".") || w.skip(dir)) {
			return filepath.SkipDir
		}
		if err := w.notify.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return cannotWatch(err)
		}
		return nil
	})
}

// addFolders also watches the folders of files outside the trees, and reports
// whether one of the files was written during the build, when its folder was not yet watched.
func (w *Watcher) addFolders(files map[string]bool) (missed bool) {
	isNew := map[string]bool{}
	for _, dir := range w.notify.WatchList() {
		isNew[filepath.ToSlash(dir)] = false
	}
	for file := range files {
		dir := path.Dir(file)
		if _, known := isNew[dir]; !known {
			isNew[dir] = w.notify.Add(dir) == nil // many are places where a header was looked for in vain
		}
		if !isNew[dir] {
			continue
		}
		info, err := os.Stat(file)
		missed = missed || err == nil && info.Mode().IsRegular() && info.ModTime().After(w.buildStart) && !w.inSkipped(dir)
	}
	return missed
}

// addSearched watches the folders in which a new name could match one of globs.
func (w *Watcher) addSearched(globs []observe.Glob) error {
	for _, g := range globs {
		switch {
		case w.isProjects(g.Base) || w.inSkipped(g.Base):
		case g.Recurse:
			if err := w.addTree(g.Base); err != nil {
				return err
			}
		default:
			_ = w.notify.Add(g.Base) // it need not exist
		}
	}
	return nil
}

// mayChangeMatches reports whether a name has come or gone where one of globs looks.
func (w *Watcher) mayChangeMatches(event fsnotify.Event, globs []observe.Glob) bool {
	file := filepath.ToSlash(event.Name)
	return !event.Has(fsnotify.Write) && slices.ContainsFunc(globs, func(g observe.Glob) bool {
		return g.Recurse && paths.Within(file, g.Base) || path.Dir(file) == g.Base && cmpath.Match(g.Parts[0], path.Base(file))
	}) && !w.inSkipped(file)
}

// mayHide reports whether a new file has the name of an input, so that a compiler could find it first.
// It says so once for a file, since a build or a program may make that anew each time.
func (w *Watcher) mayHide(event fsnotify.Event, inputs map[string]bool) bool {
	file := filepath.ToSlash(event.Name)
	if !event.Has(fsnotify.Create) || w.harmless[file] {
		return false
	}
	for input := range inputs {
		if path.Base(input) == path.Base(file) {
			w.harmless[file] = true
			return true
		}
	}
	return false
}

// inSkipped reports whether a folder is, or lies in, one that builds write to.
func (w *Watcher) inSkipped(dir string) bool {
	return dir != path.Dir(dir) && (w.skip(dir) || w.inSkipped(path.Dir(dir)))
}

// Wait returns once something of interest has changed since the last call, or with ctx's error.
func (w *Watcher) Wait(ctx context.Context, interest Interest) error {
	defer func() { w.buildStart = time.Now() }()
	if err := w.addSearched(interest.Globs); err != nil {
		return err
	}
	maps.DeleteFunc(w.harmless, func(file string, _ bool) bool { return interest.Files[file] })
	inputs := maps.Clone(interest.Files)
	maps.Copy(inputs, interest.Configured)
	// A save that is found here may have an event too, which must not start a second build.
	changed := w.addFolders(inputs)
	// What is queued already may be the failed build's own doing, which must not start the next one.
	caughtUp, settled := time.After(quiet), (<-chan time.Time)(nil)
	if changed {
		settled = time.After(quiet)
	}
	var isIdle, unexplained bool
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-caughtUp:
			isIdle = true
			if interest.Idle != nil && !changed {
				interest.Idle()
			}
		case <-settled:
			if changed || unexplained && interest.Outdated() {
				return nil
			}
			unexplained, settled = false, nil
		case err := <-w.notify.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return cannotWatch(err)
			}
			changed, settled = true, time.After(quiet)
		case event := <-w.notify.Events:
			file := filepath.ToSlash(event.Name)
			isSearched := w.mayChangeMatches(event, interest.Globs)
			if !inputs[file] && !isSearched && !w.isProjects(file) {
				continue
			}
			if info, err := os.Lstat(file); err == nil && info.IsDir() && (isSearched || w.isProjects(file)) {
				if err := w.addTree(file); err != nil {
					return err
				}
			}
			isCode := path.Base(file) == "CMakeLists.txt" || path.Ext(file) == ".cmake"
			if !changed { // else a file that is written without pause would put the build off for ever
				settled = time.After(quiet)
			}
			changed, unexplained = changed || interest.Files[file] || w.mayHide(event, interest.Files) || interest.Failed && (isIdle || isCode), true
		}
	}
}

// isProjects reports whether a path lies in one of the trees, and is neither hidden nor an editor's backup.
func (w *Watcher) isProjects(file string) bool {
	name := path.Base(file)
	if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") {
		return false
	}
	for dir := file; dir != path.Dir(dir); dir = path.Dir(dir) {
		if slices.Contains(w.trees, dir) {
			return true
		}
		if w.skip(dir) {
			return false
		}
	}
	return false
}
