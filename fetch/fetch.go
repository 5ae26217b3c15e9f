// Package fetch brings files and git checkouts into a per-user store, each once
// per machine. Any number of goroutines and processes may share a store: an
// entry is made under a lock, appears by a rename and is never changed, so a
// killed process leaves nothing that a later one trusts.
package fetch

import (
	"context"
	"crypto/rand"
	"os"
	"sync"
	"time"

	"ortbuild/fetch/internal/transfer"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/exactjson"
)

// Options configure a Fetcher. Only StoreDir is required.
type Options struct {
	// StoreDir is the store's folder; everything goes into its folder "sources".
	StoreDir string
	// SpareDir, unless nil, gives a folder to use in place of a store that cannot be written.
	SpareDir func() (string, error)
	// Mirror is a folder or a URL that holds HOST/PATH. It is tried before the origin.
	Mirror string
	// Offline forbids every request. A mirror that is a folder still serves.
	Offline bool
	// Refresh has a download fail, when its origin cannot be reached, rather than fall back on the stored copy.
	Refresh bool
	// Run names the run. Fetchers of one run share the answers of origins, in whichever process they are. "" is a new run.
	Run string
	// Interactive lets git ask for passwords on the terminal.
	Interactive bool
	Env         []string // nil means that of this process
	Events      event.Sink
}

// Fetcher fetches into one store. It is safe for concurrent use, and meant to
// last for one run: it asks only once what a branch, a tag or a URL without a hash stands for.
type Fetcher struct {
	options  Options
	patience transfer.Patience
	shelf    shelf
	slots    chan struct{} // bounds the transfers that run at once
	terminal sync.Mutex
	vendored sync.Map // the SHA-256 of each file that Vendor wrote, by path

	ctx     context.Context // of the flights, which outlive their first caller
	cancel  context.CancelFunc
	running sync.WaitGroup
	mutex   sync.Mutex
	flights map[string]*flight
}

type flight struct {
	done chan struct{}
	tree Tree
	err  error
}

// Tree is a folder in the store. Nobody may change it.
type Tree struct {
	Dir string `json:"-"`
	// ID differs whenever the content does.
	ID string `json:"-"`
	// SHA256 is that of the archive or file, and Commit that of the checkout.
	SHA256     string             `json:"sha256,omitempty"`
	Commit     string             `json:"commit,omitempty"`
	Submodules []source.Submodule `json:"submodules,omitempty"`
	// Branch says that the ref was looked up, and is a branch.
	Branch bool `json:"-"`
}

// New returns a Fetcher. It touches no file until it is used.
func New(options Options) *Fetcher {
	if options.Env == nil {
		options.Env = os.Environ()
	}
	if options.Events == nil {
		options.Events = event.Discard
	}
	if options.Run == "" {
		options.Run = rand.Text()
	}
	const transfersAtOnce = 16
	ctx, cancel := context.WithCancel(context.Background())
	return &Fetcher{
		options: options, shelf: newShelf(options.StoreDir, options.SpareDir),
		patience: transfer.Patience{Attempts: 5, Backoff: 500 * time.Millisecond, Stall: time.Minute, Glance: 5 * time.Second},
		slots:    make(chan struct{}, transfersAtOnce), ctx: ctx, cancel: cancel, flights: map[string]*flight{},
	}
}

// Run returns the name of the run.
func (f *Fetcher) Run() string { return f.options.Run }

// Close ends the transfers that are still running; a later run resumes them.
func (f *Fetcher) Close() {
	f.mutex.Lock()
	f.cancel()
	f.mutex.Unlock()
	f.running.Wait()
}

// Start begins to fetch a remote tree that Tree will probably be asked for.
func (f *Fetcher) Start(name string, spec source.Spec) {
	if !isLocal(spec) {
		f.join(name, spec)
	}
}

// Tree returns the unpacked archive or the checkout that spec names. name is
// for progress reports. A tree that is in the store costs no process and no
// request if a hash or a commit pins it; otherwise its origin is asked.
func (f *Fetcher) Tree(ctx context.Context, name string, spec source.Spec) (Tree, error) {
	if isLocal(spec) {
		return f.tree(ctx, name, spec) // it can change while we run, so nothing is remembered
	}
	joined := f.join(name, spec)
	select {
	case <-joined.done:
		return joined.tree, joined.err
	case <-ctx.Done():
		return Tree{}, ctx.Err()
	}
}

func (f *Fetcher) join(name string, spec source.Spec) *flight {
	// Access is part of the key, so that a try without credentials does not fail one with them.
	key, _ := exactjson.Marshal([]any{spec, spec.Access, spec.Pinned, spec.Asking})
	f.mutex.Lock()
	defer f.mutex.Unlock()
	joined := f.flights[string(key)]
	if joined != nil {
		return joined
	}
	joined = &flight{done: make(chan struct{}), err: f.ctx.Err()}
	if joined.err != nil {
		close(joined.done)
		return joined
	}
	f.flights[string(key)] = joined
	f.running.Go(func() {
		defer close(joined.done)
		defer diag.Recover(&joined.err)
		joined.tree, joined.err = f.tree(f.ctx, name, spec)
	})
	return joined
}

func (f *Fetcher) tree(ctx context.Context, name string, spec source.Spec) (Tree, error) {
	if spec.Git != nil {
		return f.checkout(ctx, name, spec)
	}
	return f.unpacked(ctx, name, spec)
}

func isLocal(spec source.Spec) bool {
	_, local := source.LocalPath(spec.Address())
	return local
}
