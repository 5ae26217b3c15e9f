package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/store"
	"ortbuild/toolchain/inputs"
)

// An action's key covers the headers that it reads, which only running it
// reveals. So the store holds, under the key of all the rest, a manifest: the
// lists of headers that such an action has read before. Each gives a key to try.
const (
	manifestFormat = "ortbuild manifest 1"
	maxVariants    = 32
)

// variant is one list of a manifest.
type variant struct {
	pins pins
	deps []string // with marks for the roots
}

func encodeManifest(variants []variant) *store.Result {
	e := wire.NewFrame(manifestFormat)
	e.Len(len(variants))
	for _, v := range variants {
		e.Uint(uint64(v.pins))
		e.Strings(v.deps)
	}
	return &store.Result{Output: string(e.Seal())}
}

func decodeManifest(manifest *store.Result, found bool) []variant {
	if !found {
		return nil
	}
	d := wire.OpenFrame(manifestFormat, []byte(manifest.Output))
	variants := wire.List(d, func() variant { return variant{pins(d.Uint()), d.Strings()} })
	if d.Err() != nil {
		return nil
	}
	return variants
}

// hit is a stored result that today's facts lead to.
type hit struct {
	*reading
	key    digest.Digest
	pinned pins
	result *store.Result
	remote bool
}

func (h *hit) fill(r *record, s *survey) {
	r.key, r.pins, r.facts, r.deps = h.key, h.pinned, slices.Concat(s.facts, h.facts), h.deps
	if r.origin = fromStore; h.remote {
		r.origin = fromRemoteCache
	}
}

func (b *build) cacheable(s *survey) bool {
	return b.Store != nil && s.needs.Uncacheable == "" && s.unreliable == ""
}

func (b *build) lookUp(s *survey) *hit {
	if !b.cacheable(s) {
		return nil
	}
	h := b.lookIn(s, b.Store.GetResult)
	if b.RemoteCache == nil {
		return h
	}
	if h == nil || !b.hasBlobs(h.result) {
		return b.lookUpRemotely(s)
	}
	b.publish(s, h) // a warm machine fills a new server
	return h
}

func (b *build) lookIn(s *survey, get func(digest.Digest) (*store.Result, bool)) *hit {
	for _, v := range decodeManifest(get(s.base)) {
		deps := make([]*node, len(v.deps))
		for i, name := range v.deps {
			deps[i] = b.files.node(b.roots.concrete(name))
		}
		r := s.read(deps)
		if r.missing || r.uncacheable != "" {
			continue
		}
		key := s.key(r, v.pins)
		if result, ok := get(key); ok && b.fits(s.job, result) {
			return &hit{reading: r, key: key, pinned: v.pins, result: result}
		}
	}
	return nil
}

// storedFiles lists the files that a result may hold.
func storedFiles(a *action.Action) []string {
	return slices.DeleteFunc(slices.Concat(a.Outputs, a.Byproducts), func(file string) bool {
		return slices.ContainsFunc(a.Symlinks, func(link action.Symlink) bool { return link.Path == file })
	})
}

// fits reports whether a result holds the main output and nothing that the action did not declare.
func (b *build) fits(j *job, result *store.Result) bool {
	declared := storedFiles(j.Action)
	return len(result.Files) > 0 && len(declared) > 0 && b.roots.concrete(result.Files[0].Name) == declared[0] &&
		!slices.ContainsFunc(result.Files[1:], func(f store.File) bool { return !slices.Contains(declared, b.roots.concrete(f.Name)) })
}

// restore copies a hit's files into place. It returns false if a blob is gone or damaged.
func (b *build) restore(j *job, h *hit) (bool, error) {
	for _, file := range storedFiles(j.Action) {
		n := b.files.node(file)
		name := b.roots.abstract(file)
		i := slices.IndexFunc(h.result.Files, func(f store.File) bool { return f.Name == name })
		if i < 0 {
			if j.Kind == action.Compile || !hasSteps(j.Action) { // else it may be a step's
				os.Remove(file)
			}
			b.files.reobserve(n)
			continue
		}
		stored, want, mode := h.result.Files[i], regular, fs.FileMode(0o666)
		if stored.Executable {
			want, mode = executable, 0o777
		}
		var err error
		switch {
		case file == j.Outputs[0] && inputs.HasPlaceholders(j.Action):
			err = b.restoreObject(n, stored.Digest)
		case !b.stillHas(n, content{want, stored.Digest}):
			if err = b.Store.CopyOut(stored.Digest, file, mode); err == nil {
				b.files.adopt(n, stored.Digest, stat(file))
			}
		}
		if err != nil {
			if b.files.reobserve(n); errors.Is(err, store.ErrMiss) {
				return false, nil
			}
			return false, writeError(file, err)
		}
	}
	return true, nil
}

// stillHas reports whether a file that an earlier build has seen still has the wanted content.
func (b *build) stillHas(n *node, wanted content) bool {
	return n.latest.Load() != nil && b.files.observe(n).content == wanted
}

// capture reads the files that the commands made, once: to hash them, to copy
// them into the store if keep is set, and to see which roots they embed.
func (b *build) capture(s *survey, r *reading, keep bool) (files []store.File, pinned pins, kept bool) {
	finder := &pathFinder{found: r.pins}
	if keep {
		b.prepareFinder(finder, s, r)
	}
	for _, file := range storedFiles(s.job.Action) {
		n, made := b.files.node(file), stat(file)
		if !made.kind.isFile() {
			b.files.reobserve(n)
			keep = keep && made.kind == absent
			continue
		}
		if object := s.portable; object != nil && file == s.job.Outputs[0] {
			b.files.adopt(n, object.placed, made)
			if keep {
				blob, err := b.Store.PutReader(io.TeeReader(bytes.NewReader(object.data), finder))
				b.storeFailed(err)
				keep, finder.found = err == nil, finder.found|b.roots.misplaced(object.data)
				files = append(files, store.File{Name: b.roots.abstract(file), Blob: blob})
			}
			continue
		}
		var err error
		blob := store.Blob{Size: made.Size}
		if keep {
			blob, err = b.putFile(file, finder)
			b.storeFailed(err)
			keep = err == nil
		}
		if !keep {
			blob.Digest, err = hashFile(file, io.Discard)
		}
		if err != nil {
			b.files.reobserve(n)
			continue
		}
		b.files.adopt(n, blob.Digest, made)
		files = append(files, store.File{Name: b.roots.abstract(file), Blob: blob, Executable: made.kind == executable})
	}
	return files, finder.found, keep
}

func (b *build) prepareFinder(finder *pathFinder, s *survey, r *reading) {
	compile := s.job.Kind == action.Compile
	finder.lookFor(b.roots.source, pinSource, compile)
	finder.lookFor(b.roots.build, pinBuild, compile)
	if r.hints&pinSource != 0 {
		finder.lookFor(tellingPiece(b.roots.source, ""), pinSource, false)
	}
	if r.hints&pinBuild != 0 {
		finder.lookFor(tellingPiece(b.roots.build, b.roots.source), pinBuild, false)
	}
	if s.needs.DeviceCode && len(s.job.Inputs) > 0 {
		for _, name := range []string{"_GLOBAL__N__", "_INTERNAL_"} {
			finder.lookFor(name, b.roots.holding(s.job.Inputs[0]), false)
		}
	}
}

func (b *build) putFile(path string, observer io.Writer) (store.Blob, error) {
	file, err := quickio.Open(path)
	if err != nil {
		return store.Blob{}, err
	}
	defer file.Close()
	return b.Store.PutReader(io.TeeReader(file, observer))
}

func (h *hit) variant() variant {
	own := variant{pins: h.pinned, deps: make([]string, len(h.deps))}
	for i := range h.deps {
		own.deps[i] = h.items[i].name
	}
	return own
}

// remember stores a result, whose blobs are stored, and adds its headers to the manifest.
func (b *build) remember(s *survey, h *hit, publish bool) {
	err := b.Store.PutResult(h.key, h.result)
	known, _ := b.Store.GetResult(s.base)
	if manifest := MergeManifests(known, encodeManifest([]variant{h.variant()})); err == nil && manifest != nil {
		err = b.Store.PutResult(s.base, manifest)
	}
	if b.storeFailed(err); publish {
		b.publish(s, h)
	}
}

// storeFailed warns once. A build does not need its store.
func (b *build) storeFailed(err error) {
	if err != nil && b.ctx.Err() == nil {
		b.storeDown.Do(func() {
			problem := writeError(b.Store.Dir(), err)
			if full, ok := errors.AsType[*diag.Diagnostic](problem); ok {
				problem = errors.New(full.Message)
			}
			b.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, "results are not being cached: %v", problem).
				WithHint("make room with `ortbuild cache gc`, or set ORTBUILD_CACHE_DIR to another folder")})
		})
	}
}

// compare reports the first file that running an action made differently from the store's copy.
func (b *build) compare(stored, made []store.File) error {
	for _, file := range slices.Concat(stored, made) {
		if !slices.Contains(stored, file) || !slices.Contains(made, file) {
			return fmt.Errorf("%s differs from the cached copy: either the tool is not repeatable, or it reads something that the key misses",
				b.roots.display(file.Name))
		}
	}
	return nil
}
