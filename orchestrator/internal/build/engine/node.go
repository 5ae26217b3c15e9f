package engine

import (
	"encoding/binary"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
	"ortbuild/toolchain/inputs"
)

// kind is what a path leads to.
type kind uint8

const (
	absent kind = iota
	regular
	executable
	empty  // a file whose time stands in for its content, so that it can serve as a stamp
	folder // its content is the names in it
	device // never read
)

func (k kind) isFile() bool { return k != absent && k != folder }

// signature is what stat tells. An unchanged one may spare reading a file, and decides nothing else.
type signature struct {
	quickio.Stamp
	kind kind
}

// stat follows symbolic links.
func stat(path string) signature { return signatureOf(quickio.Stat(path)) }

// signatureOf takes what cannot be reached for absent.
func signatureOf(info quickio.Info, err error) signature {
	switch {
	case err != nil:
		return signature{}
	case info.Mode.IsDir():
		return signature{info.Stamp, folder}
	case !info.Mode.IsRegular():
		return signature{kind: device}
	case info.Size == 0:
		return signature{info.Stamp, empty}
	case info.Mode&0o100 != 0:
		return signature{info.Stamp, executable}
	}
	return signature{info.Stamp, regular}
}

// A file can change again without a new signature as long as the file system's clock has not moved on.
const (
	coarsestTick = 2 * time.Second
	finestTick   = 20 * time.Millisecond
)

// tick guesses the resolution of the clock that made the signature.
func (s signature) tick() time.Duration {
	if s.Changed%int64(10*time.Millisecond) == 0 {
		return coarsestTick
	}
	return finestTick
}

// changedSince reports whether the file changed between start and now. A time
// in the future comes from another machine's clock and says nothing.
func (s signature) changedSince(start time.Time) bool {
	if s.tick() == coarsestTick {
		start = start.Add(-coarsestTick)
	}
	return s.Changed > start.UnixNano() && s.Changed <= time.Now().Add(finestTick).UnixNano()
}

type content struct {
	kind   kind
	digest digest.Digest
}

func stampContent(s signature) content {
	c := content{kind: empty}
	binary.LittleEndian.PutUint64(c.digest[:], uint64(s.Modified))
	return c
}

// bytes returns the digest of the content alone, without a stamp's time.
func (c content) bytes() digest.Digest {
	if c.kind == empty {
		return digest.Bytes(nil)
	}
	return c.digest
}

// fact says that a node has some content. Each is made once, so pointers compare.
type fact struct {
	node *node
	content
	other     *fact // the node's next one
	journalID int32 // from 1; 0 until the journal has it
}

// node is a path, or "$NAME" for a variable of the environment.
type node struct {
	path     string
	producer *job // set before any job starts
	record   *record

	latest atomic.Pointer[fact] // nil until the node has been looked at, in this build or an earlier one
	epoch  atomic.Uint32        // in which latest was confirmed; 0 for an earlier build

	mu        sync.Mutex
	facts     *fact
	first     fact // spares most nodes an allocation
	signature signature
	trusted   bool // in any later build, the same signature means the same content
	settled   bool // the same, within this build
	searched  bool // some search for a header relies on latest
	needed    bool // the snapshot's goal relies on latest
	source    *inputs.Source
	names     map[string]fs.FileMode
}

func (n *node) isVariable() bool { return len(n.path) > 0 && n.path[0] == '$' }

// fact returns the node's fact for c. The caller holds the lock, or is alone.
func (n *node) fact(c content) *fact {
	for f := n.facts; f != nil; f = f.other {
		if f.content == c {
			return f
		}
	}
	f := &n.first
	if n.facts != nil {
		f = new(fact)
	}
	*f = fact{node: n, content: c, other: n.facts}
	n.facts = f
	return f
}
