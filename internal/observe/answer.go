package observe

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
	"ortbuild/platforms"
)

// Answer is a fact that belongs to no View, so that a Record can keep it. It carries
// the stamps that vouch for it: while they stay, the question need not be asked again.
type Answer struct {
	Aspect Aspect
	Name   string
	State
	// Role is for the Record's owner; see Tolerance.
	Role Role

	stamps []pathStamp
}

// Role says what a piece of work did with a file.
type Role uint8

// The roles. Stored records hold these numbers.
const (
	Input    Role = iota
	ReadBack      // it wrote the file, and read it too
	Output        // it only wrote the file
)

type pathStamp struct {
	path  string
	stamp Stamp
}

// vouch adds a path's stamp to those of an answer. It reports false for one so new that the file could change and keep it.
func (a *Answer) vouch(path string, stamp Stamp) bool {
	if time.Since(time.Unix(0, stamp.Changed)) < coarsestTick {
		return false
	}
	a.stamps = append(a.stamps, pathStamp{path, stamp})
	return true
}

// The names of the aspect Property.
const (
	Processors = "the number of processors"
	HostName   = "the machine's name"
	System     = "the operating system"
)

// PropertyValue returns one of those properties.
func PropertyValue(name string) string {
	switch name {
	case Processors:
		return strconv.Itoa(runtime.NumCPU())
	case HostName:
		host, _ := os.Hostname() // a machine may have none
		return host
	}
	system := platforms.Host()
	return system.System + " " + system.Version + " " + system.Processor
}

func textState(texts ...string) State { return State{Regular, digest.Strings(texts...)} }

func numberState(kind Kind, number uint64) State {
	state := State{Kind: kind}
	binary.LittleEndian.PutUint64(state.Digest[:], number)
	return state
}

// Ask answers a question as the world is now.
func (v *View) Ask(aspect Aspect, name string) Answer {
	a := Answer{Aspect: aspect, Name: name}
	switch aspect {
	case Content:
		fact, stamp := v.Reobserve(v.File(name))
		a.State = withoutTime(fact.State)
		a.vouch(name, stamp)
	case Presence, Mode:
		return askExistence(aspect, name)
	case Time:
		stamp := Stat(name)
		a.State = timeState(min(stamp.Kind, Regular), stamp)
	case Size:
		stamp := Stat(name)
		a.State = numberState(min(stamp.Kind, Regular), uint64(stamp.Size))
	case RealPath:
		return KnownRealPath(name, ResolveLinks(name))
	case Matches:
		a, _ = v.AskGlob(parseGlob(name))
	case Members:
		a.State = State{Kind: Regular}
		a.vouch(a.Path(), Stat(a.Path()))
		if v.missingMember(name) != "" {
			a.State = State{}
		}
	case HiddenAbsence:
		return v.askHidden(name)
	case ExactVariable:
		for _, entry := range v.options.Env {
			if len(entry) > len(name) && entry[len(name)] == '=' && proc.EnvKey(entry[:len(name)]) == proc.EnvKey(name) {
				a.State = textState(name, entry[len(name):])
			}
		}
	case Property:
		a.State = textState(PropertyValue(name))
	default:
		a.State = v.surroundings(&Subject{Aspect: aspect, Name: name})
	}
	return a
}

// withoutTime makes all empty files alike. Whoever cares for a touch asks about Time.
func withoutTime(state State) State {
	if state.Kind == Empty {
		return State{Kind: Empty}
	}
	return state
}

// AskCheaply is Ask for a file's content, but knows a file of more than large bytes, such as a
// compiler, by its stamp alone. Such an answer holds on this machine only, and until a touch.
func (v *View) AskCheaply(name string, large int64) Answer {
	a, stamp := Answer{Aspect: Content, Name: name, State: State{Kind: Unknown}}, Stat(name)
	switch {
	case stamp.Kind == Absent || stamp.Kind == Folder:
		return askExistence(Mode, name)
	case stamp.Size > large && a.vouch(name, stamp):
		return a
	}
	return v.Ask(Content, name)
}

// KnownContent is the answer for a regular file that the caller has read, and of which it learnt info before that.
func KnownContent(name string, info quickio.Info, data []byte) Answer {
	stamp := stampOf(info, nil)
	a := Answer{Aspect: Content, Name: name, State: withoutTime(State{stamp.Kind, digest.Bytes(data)})}
	a.vouch(name, stamp)
	return a
}

// KnownMode is the answer for a path that the caller has followed to a file with that mode, or to none.
func KnownMode(name string, mode fs.FileMode, exists bool) Answer {
	a := Answer{Aspect: Mode, Name: name}
	if exists {
		a.State = numberState(kindOf(mode), uint64(mode))
	}
	return a
}

// KnownRealPath is the answer for a path that the caller has resolved.
func KnownRealPath(name, resolved string) Answer {
	return Answer{Aspect: RealPath, Name: name, State: textState(resolved)}
}

// ResolveLinks returns a path without symbolic links, or the path itself if it leads nowhere.
func ResolveLinks(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil && name != "" {
		return filepath.ToSlash(resolved)
	}
	return name
}

// askExistence answers Presence or Mode. A folder's stamp vouches for all that is absent from it.
func askExistence(aspect Aspect, name string) Answer {
	folder := Stat(FolderOf(name))
	a := Answer{Aspect: aspect, Name: name, State: presence(name)}
	if a.Kind == Absent {
		a.vouch(FolderOf(name), folder)
		return a
	}
	if aspect == Presence {
		return a
	}
	info, err := quickio.Stat(name)
	a = KnownMode(name, info.Mode, err == nil)
	if a.Kind == Regular || a.Kind == Executable {
		a.vouch(name, stampOf(info, nil))
	}
	return a
}

// Path returns the file or folder that an answer is about, or "".
func (a Answer) Path() string {
	switch a.Aspect {
	case Variable, Variables, ExactVariable, Machine, Property:
		return ""
	}
	path, _, _ := strings.Cut(a.Name, "\x00")
	return path
}

// difference says in a clause how an answer has come to be another.
func (v *View) difference(was, now Answer) string {
	switch {
	case was.Aspect == Matches:
		return parseGlob(was.Name).difference()
	case was.Aspect == Members:
		return v.missingMember(was.Name) + " is gone"
	case was.Aspect == HiddenAbsence:
		return v.findHidden(was.Name) + " appeared"
	case was.Aspect == Machine:
		return "the machine changed"
	case was.Aspect == Variable || was.Aspect == ExactVariable:
		return "the environment variable " + was.Name + " changed"
	case was.Kind == Absent:
		return was.Name + " appeared"
	case now.Kind == Absent:
		return was.Name + " is gone"
	case was.Aspect == Time:
		return was.Name + " was touched"
	}
	return was.Name + " changed"
}
