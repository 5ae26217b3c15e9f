package engine

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/store"
	"ortbuild/toolchain/inputs"
)

// The variables that are not the environment's.
const (
	machineVariable = "$"  // the processor, which -march=native depends on
	timeVariable    = "$@" // and a path: when that file was written
)

// files is one build's view of the world. A node is looked at once in an
// epoch, and an epoch ends whenever a command may have written any file at all.
type files struct {
	env   []string
	store *store.Store // may be nil

	epoch      atomic.Uint32
	generation atomic.Uint32 // moves on when a search for a header might end differently
	learned    atomic.Bool   // the snapshot on disk knows less than the nodes do

	mu         sync.RWMutex
	all        []*node
	byPath     map[string]*node
	interfaces sync.Map // the fact of a shared library to the digest of its interface
	folded     sync.Map // a folder with ".." in it, to the same folder without if there is one
}

func newFiles(env []string, cache *store.Store) *files {
	f := &files{env: env, store: cache}
	f.epoch.Store(1)
	return f
}

// index makes nodes findable by path, which a build with nothing to do has no need of.
func (f *files) index(expected int) {
	f.byPath = make(map[string]*node, max(len(f.all), expected))
	for _, n := range f.all {
		f.byPath[n.path] = n
	}
}

func (f *files) node(path string) *node {
	f.mu.RLock()
	n := f.byPath[path]
	f.mu.RUnlock()
	if n != nil {
		return n
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if n = f.byPath[path]; n == nil {
		n = &node{path: path}
		f.byPath[path], f.all = n, append(f.all, n)
	}
	return n
}

// resolve returns the node of a path that may hold "..". Such a path is
// cleaned only if no symbolic link makes that another folder.
func (f *files) resolve(file string) *node {
	last := strings.LastIndex(file, "/../")
	if strings.HasSuffix(file, "/..") {
		last = len(file) - len("/..")
	}
	if last < 0 {
		return f.node(file)
	}
	dir, rest := file[:last+len("/..")], file[last+len("/.."):]
	folded, known := f.folded.Load(dir)
	if !known {
		actual, cleaned := stat(dir), path.Clean(dir)
		if folded = dir; actual.kind == folder && actual.Inode == stat(cleaned).Inode {
			folded = cleaned
		}
		if actual.kind == folder {
			f.folded.Store(dir, folded)
		}
	}
	if rest == "" {
		return f.node(folded.(string))
	}
	return f.node(strings.TrimSuffix(folded.(string), "/") + path.Clean(rest))
}

func (f *files) endEpoch() {
	f.epoch.Add(1)
	f.generation.Add(1)
}

// observe returns what the node holds in this epoch.
func (f *files) observe(n *node) *fact {
	if n.epoch.Load() == f.epoch.Load() {
		return n.latest.Load()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.epoch.Load() != f.epoch.Load() {
		f.look(n, false)
	}
	return n.latest.Load()
}

// reobserve returns what the node holds now.
func (f *files) reobserve(n *node) (*fact, signature) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f.look(n, n.source != nil)
	return n.latest.Load(), n.signature
}

// scan is observe for a source file, and returns what its text says too.
func (f *files) scan(n *node) (*fact, *inputs.Source) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.epoch.Load() != f.epoch.Load() || n.source == nil {
		f.look(n, true)
	}
	return n.latest.Load(), n.source
}

// list is observe for a folder, and returns its names too. They must not be changed.
func (f *files) list(n *node) (*fact, map[string]fs.FileMode) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.searched = true
	if n.epoch.Load() != f.epoch.Load() || n.names == nil && n.signature.kind == folder {
		f.look(n, true)
	}
	return n.latest.Load(), n.names
}

// look brings a locked node up to date; with detail, its source or names too.
func (f *files) look(n *node, detail bool) {
	epoch := f.epoch.Load()
	defer n.epoch.Store(epoch)
	if n.isVariable() {
		f.update(n, f.variable(n.path), signature{}, true)
		return
	}
	s := stat(n.path)
	detailed := n.source != nil || n.names != nil
	if n.latest.Load() != nil && s == n.signature && (n.trusted || n.settled) && (detailed || !detail) {
		return
	}
	age := time.Duration(time.Now().UnixNano() - s.Changed)
	c, err := content{kind: s.kind}, error(nil)
	n.source, n.names = nil, nil
	switch {
	case s.kind == empty:
		c = stampContent(s)
	case s.kind == folder:
		c.digest, n.names, err = readFolder(n.path)
	case s.kind == absent || s.kind == device:
	case detail:
		c.digest, n.source, err = readSource(n.path, s.Size)
	default:
		c.digest, err = f.hash(n, s, age > coarsestTick)
	}
	if err != nil {
		c.digest, age = digest.Strings("unreadable", err.Error()), 0
	}
	if detail && n.source == nil && s.kind != folder {
		n.source = &inputs.Source{}
	}
	sameAsTrusted := n.trusted && s == n.signature && err == nil
	f.update(n, c, s, age > coarsestTick || sameAsTrusted)
	n.settled = age > s.tick()
}

func (f *files) update(n *node, c content, s signature, trusted bool) {
	now := n.fact(c)
	before := n.latest.Swap(now)
	if before != now && before != nil && n.searched {
		f.generation.Add(1)
	}
	if before != now || trusted && (!n.trusted || s != n.signature) {
		f.learned.Store(true)
	}
	n.signature, n.trusted = s, trusted
}

// adopt records the digest of an output that the engine has just made or read
// through. Setting its time back a little makes any later write show in the
// signature, so the next build need not read it again however soon it comes.
func (f *files) adopt(n *node, sum digest.Digest, made signature) *fact {
	s, trusted := made, false
	if made.kind != empty && os.Chtimes(n.path, time.Time{}, time.Unix(0, made.Modified).Add(-time.Microsecond)) == nil {
		s = stat(n.path)
		trusted = s.Modified < made.Modified && s.Size == made.Size && s.Inode == made.Inode
	}
	if !trusted {
		fact, _ := f.reobserve(n)
		return fact
	}
	return f.assume(n, content{s.kind, sum}, s)
}

func (f *files) assume(n *node, c content, s signature) *fact {
	n.mu.Lock()
	defer n.mu.Unlock()
	f.update(n, c, s, true)
	n.source, n.names = nil, nil
	n.epoch.Store(f.epoch.Load())
	return n.latest.Load()
}

func (n *node) lastSignature() signature {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.signature
}

func (f *files) variable(name string) content {
	if file, ok := strings.CutPrefix(name, timeVariable); ok {
		return content{regular, stampContent(stat(file)).digest}
	}
	value := proc.Getenv(f.env, name[1:])
	if name == machineVariable {
		value = machineID()
	}
	if value == "" {
		return content{}
	}
	return content{regular, digest.Strings(value)}
}

// machineID changes whenever the processor may have.
func machineID() string {
	if boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id"); err == nil {
		return string(boot)
	}
	name, _ := os.Hostname()
	return "host " + name
}

// hash returns a file's digest. Those of large files that the build does not
// make, such as compilers, are shared between build folders through the store.
func (f *files) hash(n *node, s signature, mature bool) (digest.Digest, error) {
	const recordKind, large = "file digest 1", 128 << 10
	if f.store == nil || s.Size < large || !mature || n.producer != nil {
		return hashFile(n.path, io.Discard)
	}
	var e wire.Encoder
	e.String(n.path)
	encodeSignature(&e, s)
	key := digest.Bytes(e.Data)
	if known, ok := f.store.GetRecord(recordKind, key); ok && len(known) == sha256.Size {
		return digest.Digest(known), nil
	}
	sum, err := hashFile(n.path, io.Discard)
	if err == nil && stat(n.path) == s {
		_ = f.store.PutRecord(recordKind, key, sum[:]) // only a shortcut
	}
	return sum, err
}

// hashFile also shows the content to an observer.
func hashFile(path string, observer io.Writer) (digest.Digest, error) {
	file, err := quickio.Open(path)
	if err != nil {
		return digest.Digest{}, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = digest.Copy(io.MultiWriter(hash, observer), file)
	return digest.Digest(hash.Sum(nil)), err
}

func readSource(path string, size int64) (digest.Digest, *inputs.Source, error) {
	text, err := quickio.Head(path, size)
	if err != nil {
		return digest.Digest{}, nil, err
	}
	return digest.Bytes(text), inputs.Scan(text), nil
}

func readFolder(path string) (digest.Digest, map[string]fs.FileMode, error) {
	entries, err := os.ReadDir(path)
	names := make(map[string]fs.FileMode, len(entries))
	var e wire.Encoder
	for _, entry := range entries {
		names[foldCase(entry.Name())] = entry.Type()
		e.String(entry.Name())
		e.Uint(uint64(entry.Type()))
	}
	return digest.Bytes(e.Data), names, err
}

// foldCase makes names equal that the system's usual file system does not tell apart.
func foldCase(name string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(name)
	}
	return name
}
