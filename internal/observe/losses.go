package observe

import (
	"io/fs"
	"path"
	"slices"
	"sync"
	"time"
)

// losses remembers which names have left folders. A file that is gone has no stamp to tell when it went.
type losses struct {
	mu   sync.Mutex
	list []loss // as they were noticed
}

type loss struct {
	name    string
	folder  Stamp // just after it
	noticed time.Time
}

// note compares two listings of a folder. Without the first, any file may have left, which goes by the folder's own name.
func (l *losses) note(folder string, stamp Stamp, before, now map[string]fs.FileMode) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if before == nil {
		l.list = append(l.list, loss{FoldCase(path.Base(folder)), stamp, time.Now()})
	}
	for name := range before {
		if _, stays := now[name]; !stays {
			l.list = append(l.list, loss{name, stamp, time.Now()})
		}
	}
}

// LostSince returns, through FoldCase, the names that may have left some folder since start, as far as
// the folders have been looked at again. A folder that changed before its first listing is among them.
func (v *View) LostSince(start time.Time) (names []string) {
	v.losses.mu.Lock()
	defer v.losses.mu.Unlock()
	for _, l := range slices.Backward(v.losses.list) {
		if l.noticed.Before(start) {
			break
		}
		if l.folder.Kind != Folder || l.folder.ChangedSince(start) {
			names = append(names, l.name)
		}
	}
	return names
}
