package observe

import (
	"io/fs"
	"time"

	"ortbuild/internal/base/quickio"
)

// Stamp is what stat tells of a file. An unchanged one may spare reading the file, and decides nothing else.
type Stamp struct {
	quickio.Stamp
	Kind Kind
}

// Stat returns the stamp of what a path leads to.
func Stat(path string) Stamp { return stampOf(quickio.Stat(path)) }

// stampOf takes what cannot be reached for absent.
func stampOf(info quickio.Info, err error) Stamp {
	if err != nil {
		return Stamp{}
	}
	switch kind := kindOf(info.Mode); {
	case kind == Device:
		return Stamp{Kind: Device}
	case kind != Folder && info.Size == 0:
		return Stamp{info.Stamp, Empty}
	default:
		return Stamp{info.Stamp, kind}
	}
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsDir():
		return Folder
	case mode&fs.ModeSymlink != 0:
		return Link
	case !mode.IsRegular():
		return Device
	case mode&0o100 != 0:
		return Executable
	}
	return Regular
}

// A file can change again without a new stamp as long as the file system's clock has not moved on.
const (
	coarsestTick = 2 * time.Second
	finestTick   = 20 * time.Millisecond
)

// tick guesses the resolution of the clock that made the stamp.
func (s Stamp) tick() time.Duration {
	if s.Changed%int64(10*time.Millisecond) == 0 {
		return coarsestTick
	}
	return finestTick
}

// AwaitStampsAfter returns once every file that changes gets a time later than start.
// Until then, for a tick of the clock at most, a change after start looks like one before it.
func AwaitStampsAfter(start time.Time) {
	// The limit is for a clock that has been set back.
	for limit := time.Now().Add(coarsestTick); !quickio.FileClock().After(start) && time.Now().Before(limit); {
		time.Sleep(time.Millisecond / 4)
	}
}

// BeforeNextStamp returns a start for ChangedSince that no change from now on escapes, nor some of the last tick.
func BeforeNextStamp() time.Time { return quickio.FileClock().Add(-time.Nanosecond) }

// ChangedSince reports whether the file changed between start and now; see AwaitStampsAfter and
// BeforeNextStamp for the first moments. A time in the future comes from another machine's clock and says nothing.
func (s Stamp) ChangedSince(start time.Time) bool {
	if s.tick() == coarsestTick {
		start = start.Add(-coarsestTick)
	}
	return s.Changed > start.UnixNano() && s.Changed <= time.Now().Add(finestTick).UnixNano()
}
