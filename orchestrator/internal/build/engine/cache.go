package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
	"ortbuild/orchestrator/internal/build/statefile"
)

// cache moves results between a build folder and the store, local or remote.
type cache struct {
	*build
	warned        sync.Once
	askedRemotely sync.Map // the keys of manifests
	unshared      sync.Map // the keys of results from other paths that have proved to depend on those
}

// hit is a stored result that today's facts lead to.
type hit struct {
	*reading
	key    digest.Digest
	pinned actor.Pins
	result *store.Result
	remote bool
}

func (h *hit) fill(r *record, d *description) {
	d.fill(r, h.reading)
	r.key, r.pins, r.origin = h.key, h.pinned, fromStore
	if h.remote {
		r.origin = fromRemoteCache
	}
}

// takes reports whether the store may have an action's result.
func (c *cache) takes(d *description) bool {
	return c.Store != nil && d.Uncacheable == "" && d.unreliable == "" && !c.AsDeclared[d.job.output.Name]
}

func (c *cache) lookUp(d *description) *hit {
	if !c.takes(d) {
		return nil
	}
	h := c.lookIn(d, c.Store.GetResult)
	if h == nil {
		h = c.lookUpLoosely(d)
	}
	if c.RemoteCache == nil {
		return h
	}
	if h == nil || !c.hasBlobs(h.result) {
		return c.lookUpRemotely(d)
	}
	c.publish(d, h) // a warm machine fills a new server
	return h
}

func (c *cache) lookIn(d *description, get func(digest.Digest) (*store.Result, bool)) *hit {
	var elsewhere []candidate
	for _, v := range decodeManifest(get(d.base)) {
		r := d.read(v.subjects(c.view, c.roots))
		if r.lacksFile() || r.Uncacheable != "" || len(r.traced) == 0 && d.Unmodelled+r.Unmodelled != "" {
			continue
		}
		key := d.key(r, v.pins)
		if result, ok := get(key); ok && c.fits(d.job, result) {
			return &hit{reading: r, key: key, pinned: v.pins, result: result}
		}
		if v.pins != 0 {
			elsewhere = append(elsewhere, candidate{v, r})
		}
	}
	for _, other := range elsewhere {
		if h := c.adopt(d, other, get); h != nil {
			return h
		}
	}
	return nil
}

// storedFiles lists the files that a result may hold.
func storedFiles(j *job) []string {
	return slices.DeleteFunc(slices.Concat(j.Outputs, j.Byproducts), j.hasSymlink)
}

// fits reports whether a result holds the main output and nothing that the action did not declare.
func (c *cache) fits(j *job, result *store.Result) bool {
	declared := storedFiles(j)
	return len(result.Files) > 0 && len(declared) > 0 && c.roots.Concrete(result.Files[0].Name) == declared[0] &&
		!slices.ContainsFunc(result.Files[1:], func(f store.File) bool { return !slices.Contains(declared, c.roots.Concrete(f.Name)) })
}

// restore copies a hit's files into place. It returns false if a blob is gone or damaged.
func (c *cache) restore(d *description, h *hit) (bool, error) {
	j := d.job
	for _, name := range storedFiles(j) {
		file, abstract := c.view.File(name), c.roots.Abstract(name)
		i := slices.IndexFunc(h.result.Files, func(f store.File) bool { return f.Name == abstract })
		var err error
		switch {
		case i < 0 && !j.HasSteps(): // else it may be a step's
			os.Remove(name)
		case i < 0:
		case name == j.Outputs[0] && d.Placed:
			err = c.place(d, file, h.result.Files[i].Digest)
		default:
			err = c.copyOut(file, h.result.Files[i])
		}
		if i < 0 || err != nil {
			c.view.Reobserve(file)
		}
		if errors.Is(err, store.ErrMiss) {
			return false, nil
		}
		if err != nil {
			return false, statefile.WriteError(name, err)
		}
	}
	return true, nil
}

func (c *cache) copyOut(file *observe.Subject, stored store.File) error {
	kind, mode := observe.Regular, fs.FileMode(0o666)
	if stored.Executable {
		kind, mode = observe.Executable, 0o777
	}
	if c.stillHas(file, observe.State{Kind: kind, Digest: stored.Digest}) {
		return nil
	}
	backdated, err := c.Store.CopyOut(stored.Blob, file.Name, mode)
	switch {
	case err != nil:
	case backdated.Size > 0 && backdated.Mode&0o100 == mode&0o100: // this spares walking its path three times
		c.view.Assume(file, observe.State{Kind: kind, Digest: stored.Digest}, observe.Stamp{Stamp: backdated.Stamp, Kind: kind})
	default:
		c.view.Adopt(file, stored.Digest, observe.Stat(file.Name))
	}
	return err
}

// place is copyOut for an output that the store holds in its portable form.
func (c *cache) place(d *description, file *observe.Subject, stored digest.Digest) error {
	data, err := c.Store.Get(stored)
	if err != nil {
		return store.ErrMiss
	}
	placed, ok := d.call.Place(data)
	if !ok {
		return store.ErrMiss
	}
	sum := digest.Bytes(placed)
	if c.stillHas(file, observe.State{Kind: observe.Regular, Digest: sum}) {
		return nil
	}
	if err := c.makeFolder(path.Dir(file.Name)); err != nil {
		return err
	}
	if err := actor.WriteOutput(file.Name, placed); err != nil {
		return err
	}
	c.view.Adopt(file, sum, observe.Stat(file.Name))
	return nil
}

// stillHas reports whether a file that an earlier build has seen still has the wanted content.
func (c *cache) stillHas(file *observe.Subject, wanted observe.State) bool {
	return file.Latest() != nil && c.view.Observe(file).State == wanted
}

// capture reads the files that the commands made, once: to hash them, to copy
// them into the store if keep is set, and to see which roots they embed.
func (c *cache) capture(d *description, r *reading, keep bool) (files []store.File, pinned actor.Pins, kept bool) {
	finder := &actor.Finder{Found: r.Pins}
	if keep {
		d.call.Signs(finder)
	}
	for _, name := range storedFiles(d.job) {
		file, made := c.view.File(name), observe.Stat(name)
		if !made.Kind.IsFile() {
			c.view.Reobserve(file)
			keep = keep && made.Kind == observe.Absent
			continue
		}
		var portable *actor.Portable
		if name == d.job.Outputs[0] {
			portable = d.call.Portable()
		}
		var err error
		blob := store.Blob{Size: made.Size}
		if keep {
			blob, err = c.put(name, portable, finder)
			c.failed(err)
			keep = err == nil
		}
		switch {
		case portable != nil:
			c.view.Adopt(file, portable.Placed, made)
			finder.Found |= portable.Pins
		case keep:
			c.view.Adopt(file, blob.Digest, made)
		default:
			c.adoptByReading(file, made)
		}
		files = append(files, store.File{Name: c.roots.Abstract(name), Blob: blob, Executable: made.Kind == observe.Executable})
	}
	return files, finder.Found &^ finder.Found.Unproven(), keep
}

func (c *cache) adoptByReading(file *observe.Subject, made observe.Stamp) {
	if sum, err := observe.HashFile(file.Name); err == nil {
		c.view.Adopt(file, sum, made)
	} else {
		c.view.Reobserve(file)
	}
}

// put stores a file, or its portable form unless that is nil, and shows the same bytes to the finder.
func (c *cache) put(name string, portable *actor.Portable, finder io.Writer) (store.Blob, error) {
	if portable != nil {
		return c.Store.PutReader(io.TeeReader(bytes.NewReader(portable.Data), finder))
	}
	file, err := quickio.Open(name)
	if err != nil {
		return store.Blob{}, err
	}
	defer file.Close()
	return c.Store.PutReader(io.TeeReader(file, finder))
}

// remember stores a result, whose blobs are stored, and adds its discovered inputs to the manifest.
func (c *cache) remember(d *description, h *hit, publish bool) {
	err := c.Store.PutResult(h.key, h.result)
	known, _ := c.Store.GetResult(d.base)
	if manifest := MergeManifests(known, encodeManifest([]variant{h.variant(c.roots)})); err == nil && manifest != nil {
		err = c.Store.PutResult(d.base, manifest)
	}
	c.failed(err)
	if publish {
		c.publish(d, h)
	}
}

// failed warns once. A build does not need its store.
func (c *cache) failed(err error) {
	if err != nil && c.ctx.Err() == nil {
		c.warned.Do(func() {
			problem := statefile.WriteError(c.Store.Dir(), err)
			if full, ok := errors.AsType[*diag.Diagnostic](problem); ok {
				problem = errors.New(full.Message)
			}
			c.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "results are not being cached: %v", problem).
				WithHint("make room with `ortbuild cache gc`, or set ORTBUILD_CACHE_DIR to another folder")})
		})
	}
}

// compareResults reports the first file that running an action made differently from the store's copy.
func compareResults(roots actor.Roots, stored, made []store.File) error {
	for _, file := range slices.Concat(stored, made) {
		if !slices.Contains(stored, file) || !slices.Contains(made, file) {
			return fmt.Errorf("%s differs from the cached copy: either the tool is not repeatable, or it reads something that the key misses",
				roots.Display(file.Name))
		}
	}
	return nil
}
