package observe

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/base/wire"
)

// detail is what a caller wants beyond a file's digest.
type detail struct {
	parse func([]byte) any
	names bool
}

// look brings a locked subject up to date.
func (v *View) look(s *Subject, wanted detail) {
	defer s.epoch.Store(v.epoch.Load())
	switch s.Aspect {
	case Content:
		v.lookAtContent(s, wanted)
	case Presence:
		v.update(s, presence(s.Name), Stamp{}, false)
	case Time:
		stamp := Stat(s.Name)
		v.update(s, timeState(min(stamp.Kind, Regular), stamp), Stamp{}, false)
	default:
		v.update(s, v.Ask(s.Aspect, s.Name).State, Stamp{}, false)
	}
}

func presence(name string) State {
	info, err := os.Lstat(name)
	if err != nil {
		return State{}
	}
	state := State{Kind: kindOf(info.Mode())}
	if state.Kind == Link {
		text, _ := os.Readlink(name) // all unreadable links are alike
		state.Digest = digest.Strings(text)
	}
	return state
}

func (v *View) lookAtContent(s *Subject, wanted detail) {
	stamp := Stat(s.Name)
	lacking := wanted.names && s.names == nil
	if stamp.Kind != Folder {
		lacking = wanted.parse != nil && s.parsed == nil
	}
	if s.latest.Load() != nil && stamp == s.stamp && (s.trusted || s.settled) && !lacking {
		return
	}
	age := time.Duration(time.Now().UnixNano() - stamp.Changed)
	state, parsed, err := State{Kind: stamp.Kind}, s.parsed, error(nil)
	names := s.names
	s.parsed, s.names = nil, nil
	var text []byte
	switch {
	case stamp.Kind == Empty:
		state = timeState(Empty, stamp)
	case stamp.Kind == Folder:
		state.Digest, s.names, err = readFolder(s.Name)
	case stamp.Kind == Absent || stamp.Kind == Device:
	case wanted.parse != nil:
		text, err = quickio.Head(s.Name, stamp.Size)
		state.Digest = digest.Bytes(text)
	default:
		state.Digest, err = v.hash(s.Name, stamp, age > coarsestTick)
	}
	if s.listed && (names != nil || s.names != nil) {
		v.losses.note(s.Name, stamp, names, s.names)
	}
	if err != nil {
		state.Digest, age = digest.Strings("unreadable", err.Error()), 0
	}
	if before := s.latest.Load(); parsed != nil && before.State == state {
		s.parsed = parsed
	} else if wanted.parse != nil && stamp.Kind != Folder {
		s.parsed = wanted.parse(text)
	}
	sameAsTrusted := s.trusted && stamp == s.stamp && err == nil
	v.update(s, state, stamp, age > coarsestTick || sameAsTrusted)
	s.settled = age > stamp.tick()
}

func (v *View) update(s *Subject, state State, stamp Stamp, trusted bool) {
	now := v.fact(s, state)
	before := s.latest.Swap(now)
	if before != now && before != nil && s.listed {
		v.generation.Add(1)
	}
	if before != now || trusted && (!s.trusted || stamp != s.stamp) {
		v.learned.Store(true)
	}
	s.stamp, s.trusted = stamp, trusted
}

// Adopt records the digest of a file that the caller has just written or read through, when
// it had the stamp made. Setting its time back a little makes any later write show in the
// stamp, so that nobody need read it again, however soon they come.
func (v *View) Adopt(s *Subject, sum digest.Digest, made Stamp) *Fact {
	if made.Kind != Empty && os.Chtimes(s.Name, time.Time{}, time.Unix(0, made.Modified).Add(-time.Microsecond)) == nil {
		if now := Stat(s.Name); now.Modified < made.Modified && now.Size == made.Size && now.Inode == made.Inode {
			return v.Assume(s, State{now.Kind, sum}, now)
		}
	}
	fact, _ := v.Reobserve(s)
	return fact
}

// Assume records that a file has a state for as long as it has a stamp.
func (v *View) Assume(s *Subject, state State, stamp Stamp) *Fact {
	s.mu.Lock()
	defer s.mu.Unlock()
	v.update(s, state, stamp, true)
	s.parsed, s.names = nil, nil
	s.epoch.Store(v.epoch.Load())
	return s.latest.Load()
}

// hash returns a file's digest, through the store if the file is large and old enough for its stamp to be trusted.
func (v *View) hash(name string, stamp Stamp, mature bool) (digest.Digest, error) {
	const recordKind, large = "file digest 1", 128 << 10
	if v.options.LargeByStamp && stamp.Size >= large {
		var e wire.Encoder
		encodeStamp(&e, stamp)
		return digest.Bytes(e.Data), nil
	}
	shared := v.options.Store
	if shared == nil || stamp.Size < large || !mature || v.options.Scratch != "" && paths.Within(name, v.options.Scratch) {
		return HashFile(name)
	}
	var e wire.Encoder
	e.String(name)
	encodeStamp(&e, stamp)
	key := digest.Bytes(e.Data)
	if known, ok := shared.GetRecord(recordKind, key); ok && len(known) == sha256.Size {
		return digest.Digest(known), nil
	}
	sum, err := HashFile(name)
	if err == nil && Stat(name) == stamp {
		_ = shared.PutRecord(recordKind, key, sum[:]) // only a shortcut
	}
	return sum, err
}

// HashFile returns the digest that a Content fact has for a regular file.
func HashFile(name string) (digest.Digest, error) {
	file, err := quickio.Open(name)
	if err != nil {
		return digest.Digest{}, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = digest.Copy(hash, file)
	return digest.Digest(hash.Sum(nil)), err
}

func readFolder(name string) (digest.Digest, map[string]fs.FileMode, error) {
	entries, err := os.ReadDir(name)
	names := make(map[string]fs.FileMode, len(entries))
	var e wire.Encoder
	for _, entry := range entries {
		names[FoldCase(entry.Name())] = entry.Type()
		if !IsCache(name + "/" + entry.Name()) {
			e.String(entry.Name())
			e.Uint(uint64(entry.Type()))
		}
	}
	return digest.Bytes(e.Data), names, err
}

// FoldCase makes names equal that the system's usual file system does not tell apart.
func FoldCase(name string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(name)
	}
	return name
}

// FolderOf is path.Dir without the cleaning, which would undo View.Resolve.
func FolderOf(file string) string {
	return file[:max(strings.LastIndexByte(file, '/'), min(1, len(file)))]
}
