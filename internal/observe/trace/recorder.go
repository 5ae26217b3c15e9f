//go:build linux && (amd64 || arm64)

package trace

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"sync"
)

// A recorder collects what a command does. Its methods are called before the call that they
// describe takes effect, with absolute paths that need not be clean; they ignore "".
type recorder struct {
	lock         sync.Mutex // the commands of a pipeline share a recorder
	beforeChange Hook

	files   map[place]*File
	changed map[string]*File  // by real path: the spelling that has the changes
	folders map[string]string // the real paths of folders that exist

	caller  process              // the thread whose call is being recorded
	askers  map[string][]process // by real path: the first few threads that learnt of a file
	random  bool
	devices bool

	network, daemons, ownSockets, unprivileged, signed map[string]bool

	dropsPrivilege bool // the command runs under no_new_privs only because it is observed
	signals        signalRisk
	gaps           []Gap
}

func newRecorder(beforeChange Hook) *recorder {
	return &recorder{
		beforeChange: beforeChange,
		files:        map[place]*File{}, changed: map[string]*File{}, folders: map[string]string{}, askers: map[string][]process{},
		network: map[string]bool{}, daemons: map[string]bool{}, ownSockets: map[string]bool{}, unprivileged: map[string]bool{},
		signed: map[string]bool{},
	}
}

// locked runs f, which may use the recorder, while nothing else does.
func (r *recorder) locked(f func()) {
	r.lock.Lock()
	defer r.lock.Unlock()
	f()
}

// gap keeps the first gap of each kind.
func (r *recorder) gap(kind GapKind, detail string) {
	if !r.hasGap(kind) {
		r.gaps = append(r.gaps, Gap{kind, detail})
	}
}

func (r *recorder) hasGap(kind GapKind) bool {
	return slices.ContainsFunc(r.gaps, func(g Gap) bool { return g.Kind == kind })
}

// file returns the entry for a place. On first sight it looks at what is there.
func (r *recorder) file(at place) *File {
	f := r.files[at]
	if f == nil {
		f = &File{Path: at.path, Real: at.real, Before: lstat(at.real)}
		r.files[at] = f
	}
	return f
}

// owns reports whether what is at a place is the command's own doing, and so tells it nothing new.
func (r *recorder) owns(at place) bool {
	f := r.changed[at.real]
	return f != nil && (f.Changes&Wrote != 0 || f.Changes&Removed != 0 && lstat(at.real) == nil)
}

// use notes that the command learns something of a path, and returns the place that it leads to.
func (r *recorder) use(path string, links linkMode, use Use) (at place, found bool) {
	at, found = r.resolve(path, links)
	if found {
		r.useAt(at, use)
	}
	return at, found
}

func (r *recorder) useAt(at place, use Use) {
	if r.owns(at) {
		return
	}
	f := r.file(at)
	switch {
	case f.Before == nil:
		use = Absent
	case use&(Read|Executed) != 0 && !f.Before.Mode().IsRegular(),
		use == Listed && !f.Before.IsDir(),
		use == ReadLink && !isLink(f.Before):
		use = Looked // all that the call can learn of a file of another kind
	}
	f.Uses |= use
	const maxAskers = 4
	if askers := r.askers[at.real]; len(askers) < maxAskers && !slices.Contains(askers, r.caller) {
		r.askers[at.real] = append(askers, r.caller)
	}
}

// lstat returns nil for a file that is not there, or is out of reach.
func lstat(path string) fs.FileInfo {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return info
}

func isLink(info fs.FileInfo) bool { return info != nil && info.Mode()&fs.ModeSymlink != 0 }

// isProbed reports whether a thread of another process than the caller's has learnt of a file.
func (r *recorder) isProbed(at place) bool {
	return slices.ContainsFunc(r.askers[at.real], func(asker process) bool {
		return asker != r.caller && !r.caller.hasThread(asker)
	})
}

// noteSignature is told of each file that is written.
func (r *recorder) noteSignature(at place) {
	if number, err := strconv.Atoi(path.Base(at.real)); err == nil && r.caller.hasThread(process(number)) {
		r.signed[parent(at.real)] = true
	}
}
