package host

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/quickio"
)

// factKind is a question about a file or a variable.
type factKind byte

const (
	contentFact factKind = iota
	modeFact
	ownModeFact // of a link itself
	linkFact
	realPathFact
	modTimeFact
	sizeFact
	variableFact
	gitAnswerFact // the output of a git command that looks at the working tree
	rosterFact    // some files, divided by slashes, are in a folder
	// hiddenAbsenceFact says that a folder lacks a path, which is known only by its hashes.
	hiddenAbsenceFact
)

type factKey struct {
	kind factKind
	name string
}

// fact is a question and the answer that configuring got.
type fact struct {
	factKey
	value string
	// stamp, unless zero, spares asking again. For content it is the file's,
	// and for a mode or a roster the folder's, which vouches for many files at once.
	stamp stamp
}

// The values that are no real answer.
const (
	absent   = ""
	unhashed = "?" // content known by its stamp alone
	pending  = "!" // to be taken when configuring ends
)

const (
	// settleTime is how old a change must be for any later one to alter the
	// stamp, whatever the resolution of the file system's clock.
	settleTime = 2 * time.Second
	// hashLimit is the size beyond which a file that configuring did not read
	// itself, such as a compiler, is known by its stamp alone.
	hashLimit = 256 << 10
	// newHashLimit is that for a file too new to have a stamp. Beyond it, the next build configures once more.
	newHashLimit = 1 << 30
)

type stamp = quickio.Stamp

// trusted returns a stamp, or zero if its file changed too recently.
func trusted(s stamp) stamp {
	if time.Since(time.Unix(0, s.Changed)) < settleTime {
		return stamp{}
	}
	return s
}

// short keeps 128 bits, which is plenty to notice a change.
func short(sum digest.Digest) string { return string(sum[:16]) }

func modeValue(mode fs.FileMode, exists bool) string {
	if !exists {
		return absent
	}
	return strconv.FormatUint(uint64(mode), 32)
}

func contentValue(mode fs.FileMode, sum digest.Digest) string {
	return modeValue(mode, true) + short(sum)
}

// ask answers a question about a file from the disk. With limit above 0, a larger file may go unhashed.
func ask(key factKey, limit int64) *fact {
	f := &fact{factKey: key}
	switch key.kind {
	case modeFact, ownModeFact:
		f.value = modeValue(diskMode(key.name, key.kind == modeFact))
		return f
	case gitAnswerFact:
		f.value = askGit(key.name)
		return f
	case linkFact:
		f.value, _ = os.Readlink(key.name) // absent unless it is a link
		return f
	case realPathFact:
		f.value = diskRealPath(key.name)
		return f
	}
	info, err := quickio.Stat(key.name)
	switch {
	case err != nil:
	case key.kind == modTimeFact:
		f.value = strconv.FormatInt(info.Modified, 32)
	case key.kind == sizeFact:
		f.value = strconv.FormatInt(info.Size, 32)
	case !info.Mode.IsRegular() || isKernelFile(key.name):
		f.value = modeValue(info.Mode, true)
	default:
		f.stamp, f.value = trusted(info.Stamp), unhashed
		if limit == 0 || info.Size <= limit || f.stamp == (stamp{}) && info.Size <= newHashLimit {
			sum, _, _ := digest.File(key.name) // all unreadable files are alike
			f.value = contentValue(info.Mode, sum)
		}
	}
	return f
}

// folderStamps remembers the last folder asked about, since sorted facts come folder by folder.
type folderStamps struct {
	name  string
	stamp stamp
}

func (f *folderStamps) of(name string) stamp {
	if name != f.name {
		f.name, f.stamp = name, missingStamp()
		if info, err := quickio.Stat(name); err == nil {
			f.stamp = trusted(info.Stamp)
		}
	}
	return f.stamp
}

// askMode answers a question about a mode, with the folder's stamp if that
// vouches for the answer: for an absence, and for a compiler's source, of
// which nobody asks more than that it is there.
func askMode(key factKey, folder stamp) *fact {
	mode, exists := diskMode(key.name, false)
	if mode&fs.ModeSymlink != 0 {
		return ask(key, 0)
	}
	f := &fact{factKey: key, value: modeValue(mode, exists)}
	switch path.Ext(key.name) {
	case ".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".inc", ".m", ".mm", ".S":
		f.stamp = folder
	default:
		if !exists {
			f.stamp = folder
		}
	}
	return f
}

// isKernelFile recognises files such as /proc/cpuinfo, which read differently every time.
func isKernelFile(name string) bool { return paths.Within(name, "/proc") || paths.Within(name, "/sys") }
