package host

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/sealed"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

// A slow process that proves to be a function of its files and environment is restored from the store.
// The proof is an observe.Evidence whose latest run was today and on this machine.
//
// The store has two records. Under the command are the names of the files that it was seen to use. Under the command and
// the state of those files is its result. Each is encrypted under just that, since either may hold any secret.

const (
	pureKind = "pure process 3"
	// worthRestoring is the processor time from which a process is kept. One that only waits is run for its waiting.
	worthRestoring = 200 * time.Millisecond
	// maxFootprints is for how many different sets of files a command is known.
	maxFootprints = 4
	// clockSlack is by how much the time of a new file may lag the clock.
	clockSlack = 2 * time.Second
)

// pure is a command that may be such a function.
type pure struct {
	*common
	key digest.Digest
	// place is the build folder as results name it; see portable.
	place         string
	circumstances observe.Circumstances
}

// footprint is the files that one run used, by their portable names.
type footprint struct {
	Reads  []observe.Read
	Writes []observe.Write
}

// evidence is a result, and what speaks for its being the only one.
type evidence struct {
	Result result
	// Occasion is that of the latest run.
	Occasion string
	// Runs is an observe.Evidence, encoded.
	Runs []byte
}

func (e *evidence) runs() *observe.Evidence {
	runs := observe.DecodeEvidence(wire.NewDecoder(e.Runs))
	return &runs
}

// weigh enters a run.
func (e *evidence) weigh(made result, run observe.Span, had observe.Circumstances) {
	runs, encoded := e.runs(), wire.Encoder{}
	runs.Weigh(made.digest(), []observe.Span{run}, had)
	runs.Encode(&encoded)
	e.Result, e.Runs = made, encoded.Data
}

// runOrRestore is runObserved with its report. With mayRestore, the store may stand in for the process.
func (p *Processes) runOrRestore(ctx context.Context, observer *observe.Observer, specs []proc.Spec, mayRestore bool) ([]proc.Exit, *observe.Report, error) {
	if !mayRestore || len(specs) > 1 || specs[0].Stdin != nil || p.scratch == "" || p.Shared.store == nil {
		exits, err := runObserved(ctx, observer, specs)
		return exits, observer.Report(), err
	}
	c, spec, start := newPure(p.common, specs[0]), specs[0], time.Now()
	if known, kept := c.find(); kept != nil {
		report, err := c.restore(known, kept, spec)
		p.Events(event.Span{Category: "configure", Name: "restore a run of " + path.Base(spec.Args[0]), Start: start, End: time.Now()})
		return []proc.Exit{{}}, report, err
	}
	stdout, stderr := &keepingWriter{next: spec.Stdout}, &keepingWriter{next: spec.Stderr}
	if isMerged(spec) {
		spec.Stdout, spec.Stderr = stdout, stdout
	} else {
		spec.Stdout, spec.Stderr = stdout, stderr
	}
	exits, err := runObserved(ctx, observer, []proc.Spec{spec})
	report := observer.Report()
	if err == nil && !anyFailed(exits) && exits[0].ProcessorTime >= worthRestoring && c.mayBePure(report) {
		c.witness(report, stdout.kept.Bytes(), stderr.kept.Bytes(), start)
	}
	return exits, report, err
}

func isMerged(spec proc.Spec) bool { return spec.Stdout != nil && spec.Stdout == spec.Stderr }

func newPure(c *common, spec proc.Spec) *pure {
	p := &pure{common: c, place: placeMark, circumstances: observe.CircumstancesOf(spec.Env, c.BuildDir)}
	// A program might quote or resolve such a path, where it did neither to those of the runs that agreed.
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if strings.Trim(c.BuildDir, plain) != "" || observe.ResolveLinks(c.BuildDir) != c.BuildDir {
		p.place = c.BuildDir
	}
	// The way back to the sources is the same from neighbouring folders, so their agreeing says nothing of it.
	back, _ := filepath.Rel(c.BuildDir, c.SourceDir)
	permissions, _ := diskMode(c.BuildDir, true) // which show the umask
	program, _ := proc.LookPath(spec.Args[0], spec.Dir, spec.Env)
	words := slices.Concat([]string{program, spec.Dir}, spec.Args, observe.WithoutSession(spec.Env))
	for i, word := range words {
		words[i] = p.portable(word)
	}
	p.key = digest.Strings(append(words, pureKind, p.place, back, fmt.Sprint(len(spec.Args), isMerged(spec), permissions, os.Getuid()))...)
	return p
}

// occasion differs from one day, and from one start of a machine, to the next.
func (p *pure) occasion() string {
	now := time.Now()
	return fmt.Sprint(now.Format(time.DateOnly), now.UTC().Format(time.DateOnly), p.view.Ask(observe.Machine, "").Digest, observe.PropertyValue(observe.Processors))
}

// mayBePure reports whether all is known of a process, and it changed nothing but for making files in the build folder.
func (p *pure) mayBePure(report *observe.Report) bool {
	isUnsteady := func(read observe.Read) bool {
		return read.ChangedSinceRead() || read.Existed() != read.Again().Existed()
	}
	isOther := func(w observe.Write) bool {
		return !observe.IsCache(w.Path) && (w.Existed || w.Kind == observe.Link || w.Kind == observe.Device || !paths.Within(w.Path, p.scratch))
	}
	return report.Unknown == "" && !report.Random && !report.Devices && !report.Touched && !report.RanDate() && !report.MakesCaches() &&
		!slices.ContainsFunc(report.Inputs(), isUnsteady) && !slices.ContainsFunc(report.Writes, isOther)
}

// find returns a proven result for the files as they are, or nil.
func (p *pure) find() (footprint, result) {
	now := time.Now()
	for _, known := range load[[]footprint](p, p.key) {
		if slices.ContainsFunc(known.Writes, func(w observe.Write) bool { return isPresent(p.local(w.Path)) }) {
			continue
		}
		e := load[evidence](p, p.keyOf(known))
		if e.Occasion == p.occasion() && e.runs().Covers([]observe.Span{observe.Between(now, now)}, p.circumstances) {
			return known, e.Result
		}
	}
	return footprint{}, nil
}

// witness adds a run that has just ended to the evidence.
func (p *pure) witness(report *observe.Report, stdout, stderr []byte, start time.Time) {
	var used footprint
	for _, read := range report.Inputs() {
		used.Reads = append(used.Reads, observe.Read{Path: p.portable(read.Path), Aspect: read.Aspect, Executed: read.Executed, Opened: read.Opened})
	}
	slices.SortFunc(used.Reads, func(a, b observe.Read) int { return strings.Compare(a.Path, b.Path) })
	for _, w := range report.Writes {
		if !observe.IsCache(w.Path) {
			w.Path = p.portable(w.Path)
			used.Writes = append(used.Writes, w)
		}
	}
	made, fits := p.collect(used.Writes, stdout, stderr, start)
	if !fits {
		return
	}
	key := p.keyOf(used)
	e := load[evidence](p, key)
	e.weigh(made, observe.Between(start, time.Now()), p.circumstances)
	e.Occasion = p.occasion()
	p.save(key, e)
	others := slices.DeleteFunc(load[[]footprint](p, p.key), func(other footprint) bool {
		return slices.Equal(other.Reads, used.Reads) && slices.Equal(other.Writes, used.Writes)
	})
	p.save(p.key, append([]footprint{used}, others[:min(len(others), maxFootprints-1)]...))
}

// keyOf digests the command with the present state of the files that it reads.
func (p *pure) keyOf(used footprint) digest.Digest {
	words := []string{string(p.key[:])}
	for _, read := range used.Reads {
		words = append(words, read.Path, p.stateOf(p.local(read.Path), read.Aspect))
	}
	for _, w := range used.Writes {
		words = append(words, w.Path, fmt.Sprint(w.Kind))
	}
	return digest.Strings(words...)
}

// stateOf spells what a process can learn of a file. In the build folder, that leaves out the folder's path, and the times of what is made anew.
func (p *pure) stateOf(name string, aspect observe.Aspect) string {
	mode, exists := diskMode(name, false)
	state := fmt.Sprint(mode, exists)
	switch {
	case mode&os.ModeSymlink != 0:
		target, _ := os.Readlink(name) // one that is gone has none
		return state + p.portable(target)
	case aspect != observe.Content:
		return state
	case mode.IsDir():
		entries, _ := p.Shared.folders.Read(name) // nor has that any
		isCache := func(entry observe.Entry) bool { return observe.IsCache(join(name, entry.Name)) }
		return fmt.Sprint(state, slices.DeleteFunc(slices.Clone(entries), isCache))
	case paths.Within(name, p.scratch):
		if text, _, fits := smallFile(name); fits {
			if modified := observe.Stat(name).Modified; modified < p.start.Add(-clockSlack).UnixNano() { // as of a copy that keeps the time
				state += fmt.Sprint(modified)
			}
			return state + p.newContent(text).digest().String()
		}
	}
	return fmt.Sprint(state, p.view.Ask(observe.Content, name).State, p.view.Ask(observe.Time, name).State)
}

func addressOf(key digest.Digest) digest.Digest { return digest.Strings(pureKind, string(key[:])) }

// load returns the record under a key, or the zero one.
func load[T any](p *pure, key digest.Digest) T {
	var kept, zero T
	if data, ok := p.Shared.store.GetRecord(pureKind, addressOf(key)); !ok || !sealed.Open(key, data, &kept) {
		return zero
	}
	return kept
}

// save may fail: a store that is full or read-only only makes the next run slower.
func (p *pure) save(key digest.Digest, record any) {
	if data, err := sealed.Seal(key, record); err == nil {
		_ = p.Shared.store.PutRecord(pureKind, addressOf(key), data)
	}
}
