package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/sealed"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// A custom command that only makes new files in the build folder is restored from the local store, with all that it
// wrote. Its key has everything that it is known to have had; observe.Evidence deals with what it may have had besides.
// Any of that may be a secret which the files repeat, so all is stored sealed under the key.

const (
	generationInputsKind   = "custom command's inputs 1"
	generationEvidenceKind = "custom command's evidence 3"

	// worthStoring is the duration below which a command is simply run.
	worthStoring = 500 * time.Millisecond
	// largestProduct bounds what is held in memory to be sealed.
	largestProduct = 256 << 20
)

// product is a file or a folder that a command made.
type product struct {
	observe.Write
	mode fs.FileMode
	blob store.Blob // its content; in the evidence, that sealed
}

// generation is a run of a custom command that finds nothing of an earlier one.
type generation struct {
	*mainRun
	base digest.Digest // of all that is known before it runs
}

// newGeneration is called once the way has been cleared for a run. It returns nil unless the store may serve or take that.
func (m *mainRun) newGeneration() *generation {
	x, j := m.execution, m.execution.job
	if j.Kind != action.Custom || j.AlwaysRun || j.Incremental || j.Pool == consolePool || x.AsDeclared[j.output.Name] ||
		x.Store == nil || !x.canObserve() || m.observer.Off != "" || m.description.unreliable != "" || x.ledger.AmongSources(j.output.Name) {
		return nil
	}
	if slices.ContainsFunc(slices.AppendSeq(writtenFiles(j.Action), maps.Keys(x.effects.own)), isTaken) {
		return nil
	}
	known := []string{string(m.description.base[:]), x.roots.Source, x.roots.Build, strconv.Itoa(os.Getuid()), umask()}
	for _, property := range []string{observe.HostName, observe.Processors, observe.System} {
		known = append(known, observe.PropertyValue(property))
	}
	for _, f := range x.view.Environment("") {
		known = append(known, string(f.Digest[:]))
	}
	empty := slices.DeleteFunc(slices.Clone(x.Env), func(entry string) bool { return !strings.HasSuffix(entry, "=") })
	return &generation{m, digest.Strings(append(known, slices.Sorted(slices.Values(empty))...)...)}
}

func isTaken(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// umask returns the process's, as Linux tells it: the system call would change it.
func umask() string {
	status, _ := os.ReadFile("/proc/self/status") // it is there wherever commands are observed
	_, rest, _ := strings.Cut(string(status), "Umask:")
	mask, _, _ := strings.Cut(rest, "\n")
	return mask
}

// sighting is the files that a command reads, as they are now.
type sighting struct {
	facts []*observe.Fact
	key   digest.Digest
	times []observe.Span // as in evidence
}

// look takes a sighting for a run. Listings leave out what the run has written.
func (g *generation) look(inputs []*observe.Subject, run observe.Span, written map[string]bool) sighting {
	s, state := sighting{times: []observe.Span{run}}, wire.Encoder{}
	state.Digest(g.base)
	for _, subject := range inputs {
		f, stamp := g.execution.view.Reobserve(subject)
		s.facts = append(s.facts, f)
		state.String(subject.Name)
		state.Uint(uint64(subject.Aspect))
		state.Uint(uint64(f.Kind))
		if f.Kind == observe.Folder && subject.Aspect == observe.Content {
			state.Strings(listing(subject.Name, written))
		} else {
			state.Digest(f.Bytes())
		}
		if subject.Aspect == observe.Content && f.Kind != observe.Absent {
			state.Uint(uint64(modeOf(subject.Name)))
			s.times = append(s.times, stamp.Written())
		}
	}
	s.key = digest.Bytes(state.Data)
	return s
}

func listing(dir string, without map[string]bool) (names []string) {
	entries, _ := os.ReadDir(dir) // one that cannot be read shows nothing to the command either
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !without[name] && !observe.IsCache(name) {
			names = append(names, entry.Type().String()+entry.Name())
		}
	}
	return names
}

func modeOf(name string) fs.FileMode {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return info.Mode()
}

// load returns nil for a record that is missing or damaged. The store knows a key only by its digest.
func (g *generation) load(kind string, key digest.Digest) []byte {
	stored, _ := g.execution.Store.GetRecord(kind, key)
	data, _ := sealed.OpenBytes(key, stored)
	return data
}

func (g *generation) save(kind string, key digest.Digest, data []byte) {
	stored, err := sealed.SealBytes(key, data)
	if err == nil {
		err = g.execution.Store.PutRecord(kind, key, stored)
	}
	g.execution.cache.failed(err)
}

func (g *generation) manifest() *store.Result {
	return &store.Result{Output: string(g.load(generationInputsKind, g.base))}
}

// replay does what the commands would, and reports whether it could. g may be nil.
func (g *generation) replay() bool {
	if g == nil || g.execution.VerifyHits || g.execution.AuditInputs {
		return false
	}
	x, now := g.execution, time.Now()
	for _, v := range decodeManifest(g.manifest(), true) {
		_, inputs := v.subjects(x.view, x.roots)
		s := g.look(inputs, observe.Between(now, now), nil)
		e := decodeEvidence(g.load(generationEvidenceKind, s.key))
		if !e.serves(s.times, g.circumstances()) {
			continue
		}
		report := g.restore(e.products, s.key)
		if report == nil {
			return false
		}
		for i, f := range s.facts {
			if f.Kind == observe.Folder { // as after a run, it counts with the new files
				s.facts[i] = x.view.Observe(f.Subject)
			}
		}
		x.effects.replayed, x.effects.replayedInputs = report, s.facts
		x.outcome.Outcome, x.next.origin = event.Cached, fromStore
		x.printed.add(e.printed)
		return true
	}
	return false
}

// restore returns the report that a run would have given. It replaces no file, and leaves none if it fails and returns nil.
func (g *generation) restore(products []product, key digest.Digest) *observe.Report {
	x, report := g.execution, &observe.Report{}
	defer x.view.EndEpoch()
	var made []string
	for _, p := range products { // a folder comes before its files
		if isTaken(p.Path) || g.create(p, key) != nil {
			break
		}
		report.Writes, made = append(report.Writes, p.Write), append(made, p.Path)
	}
	if len(made) == len(products) && filetree.EvenTimes(made) == nil {
		return report
	}
	for _, name := range slices.Backward(made) {
		os.Remove(name)
	}
	return nil
}

func (g *generation) create(p product, key digest.Digest) error {
	var err error
	if p.Kind == observe.Folder {
		err = os.Mkdir(p.Path, p.mode.Perm())
	} else {
		stored, _ := g.execution.Store.Get(p.blob.Digest) // what is missing does not open
		data, ok := sealed.OpenBytes(key, stored)
		if !ok {
			return store.ErrMiss
		}
		release := filetree.HoldForks(p.mode)
		err = os.WriteFile(p.Path, data, p.mode.Perm())
		release()
	}
	if err == nil && modeOf(p.Path) != p.mode {
		err = os.Chmod(p.Path, p.mode)
	}
	if err != nil {
		os.Remove(p.Path)
	}
	return err
}

// conclude enters a run whose record is complete into the evidence. Its error is for VerifyHits. g may be nil.
func (g *generation) conclude() error {
	if g == nil || g.execution.effects.replayed != nil {
		return nil
	}
	x, r := g.execution, g.execution.next
	if r.status != succeeded || r.byTimes != "" || r.duration < worthStoring {
		return nil
	}
	report := x.effects.project.Report()
	products, err := g.productsOf(report)
	if err != nil {
		r.origin = "it ran, and is never cached: " + err.Error()
		return nil
	}
	read := slices.DeleteFunc(slices.Clone(r.observed), func(f *observe.Fact) bool { return f.Subject.Aspect == observe.Time })
	written := map[string]bool{}
	for _, w := range report.Writes {
		written[w.Path] = true
	}
	s := g.look(observe.Subjects(read), g.span(), written)
	if !slices.EqualFunc(read, s.facts, sameOutput) {
		return nil
	}
	var made wire.Encoder
	encodeProducts(&made, products)
	e := decodeEvidence(g.load(generationEvidenceKind, s.key))
	wouldServe := e.serves(s.times, g.circumstances())
	switch agrees := e.Weigh(digest.Bytes(made.Data), s.times, g.circumstances()); {
	case e.Refuted():
		r.origin = "it ran, and is never cached: runs with the same inputs have made different files"
	case !agrees:
		r.origin = "it ran, since no earlier run had these inputs and variables"
	default:
		r.origin = "it ran, to show that its files do not depend on the time or the terminal"
		if err := g.keep(e, products, s.key); err != nil {
			r.origin = "it ran, and was not cached: " + err.Error()
		}
	}
	g.save(generationEvidenceKind, s.key, e.encode())
	own := (&hit{reading: &reading{Reading: &actor.Reading{}, traced: read}}).variant(x.roots)
	if manifest := MergeManifests(g.manifest(), encodeManifest([]variant{own})); manifest != nil {
		g.save(generationInputsKind, g.base, []byte(manifest.Output))
	}
	if x.VerifyHits && wouldServe && e.Refuted() {
		return fmt.Errorf("the command for %s made other files than the cached ones: it depends on something that cannot be observed", x.roots.Display(x.job.output.Name))
	}
	return nil
}

func (g *generation) circumstances() observe.Circumstances {
	return observe.CircumstancesOf(g.execution.Env, g.execution.roots.Build)
}

func (g *generation) span() observe.Span { return observe.Between(g.start, g.execution.outcome.End) }

// productsOf returns what a run made, or why to restore that would not do what the run did.
func (g *generation) productsOf(report *observe.Report) (products []product, err error) {
	x := g.execution
	switch {
	case report.Devices:
		return nil, errors.New("it opens the terminal or another device")
	case x.printed.spilled > 0:
		return nil, errors.New("it prints more than can be replayed")
	case len(x.outcome.Steps) > 0:
		return nil, errors.New("it runs in steps, which are cached one by one")
	case report.MakesCaches():
		return nil, errors.New("it compiles Python's modules or makes an index of git's, which are no outputs")
	case report.Touched:
		return nil, errors.New("it sets the time or the mode of a file that was there before")
	}
	for _, w := range report.Writes {
		if observe.IsCache(w.Path) {
			continue
		}
		name, stamp := x.roots.Display(w.Path), observe.Stat(w.Path)
		p := product{Write: w, mode: modeOf(w.Path)}
		switch {
		case w.Existed:
			return nil, errors.New("it changes " + name + ", which was there before")
		case x.roots.Holding(w.Path) != actor.PinBuild || x.ledger.AmongSources(w.Path):
			return nil, errors.New("it writes " + name + ", outside the build folder")
		case w.Kind == observe.Link || w.Kind == observe.Device:
			return nil, errors.New("it makes " + name + ", which is neither a file nor a folder")
		case !stamp.Written().IsDuring(g.span()):
			return nil, errors.New("it sets the time of " + name)
		case stamp.Size > largestProduct:
			return nil, errors.New(name + " is too large")
		case w.Kind != observe.Folder:
			p.blob = store.Blob{Digest: x.effects.fresh(observe.Content, w.Path).Bytes(), Size: stamp.Size}
		}
		products = append(products, p)
	}
	return products, nil
}

// keep stores the files of a run that agreed with an earlier one, and enters them into the evidence.
func (g *generation) keep(e *evidence, products []product, key digest.Digest) error {
	x := g.execution
	isLost := func(p product) bool { return p.Kind != observe.Folder && !x.Store.Has(p.blob) }
	if len(e.products) > 0 && !slices.ContainsFunc(e.products, isLost) {
		return nil
	}
	for i, p := range products {
		if p.Kind == observe.Folder {
			continue
		}
		data, err := os.ReadFile(p.Path)
		if err != nil || digest.Bytes(data) != p.blob.Digest {
			return errors.New("another command has changed its files")
		}
		data, err = sealed.SealBytes(key, data)
		if err == nil {
			products[i].blob, err = x.Store.Put(data)
		}
		if err != nil {
			return err
		}
	}
	e.products, e.printed = products, x.printed.since(g.mark)
	return nil
}
