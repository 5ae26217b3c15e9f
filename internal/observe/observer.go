package observe

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe/trace"
)

// Available returns nil if commands can be observed on this system, or else the reason why not.
func Available() error { return trace.Available() }

// IsObserved reports whether another process observes this one, and so all that it starts.
func IsObserved() bool { return errors.Is(trace.Available(), trace.ErrNested) }

// Observer runs the commands of one piece of work, one after another, and sums up what they did to files.
// Where they cannot be observed, they run all the same, and the Report says that it is incomplete.
type Observer struct {
	// Off, unless "", is a reason to run the commands unobserved.
	Off string
	// Ignore lists folders whose files are neither inputs nor outputs, such as the store.
	Ignore []string
	// Roots, unless nil, has files reported by their paths without symbolic links, except that those in these folders start as given here.
	Roots []string
	// BeforeChange, unless nil, is called while a file that is about to change is still as it was.
	BeforeChange func(path string)
	// BeforeWrite, unless nil, is called at that time too, and before a file is created. It gets Path, Existed and MovedAway.
	BeforeWrite func(Write)

	realRoots                  []string
	files                      map[string]*trace.File // by path
	order                      []*trace.File
	changed                    map[string]*trace.File // by real path
	unknown                    string
	disturbed, random, devices bool
}

// Run is proc.Run.
func (o *Observer) Run(ctx context.Context, spec proc.Spec) (proc.Exit, error) {
	exits, err := o.Pipeline(ctx, []proc.Spec{spec})
	if len(exits) == 0 {
		return proc.Exit{Code: -1}, err
	}
	return exits[0], err
}

// Pipeline is proc.Pipeline.
func (o *Observer) Pipeline(ctx context.Context, specs []proc.Spec) ([]proc.Exit, error) {
	if o.Off != "" {
		o.noteUnknown(o.Off)
		return proc.Pipeline(ctx, specs)
	}
	if o.realRoots == nil {
		for _, root := range o.Roots {
			o.realRoots = append(o.realRoots, ResolveLinks(root))
		}
	}
	exits, log, err := trace.Pipeline(ctx, specs, o.callHooks)
	failed := slices.ContainsFunc(exits, func(exit proc.Exit) bool { return exit.Code != 0 })
	o.disturbed = len(log.Unprivileged) > 0 || log.Interrupted && failed
	for _, spec := range specs {
		dropTemporaryListing(log, spec)
		dropProcessLists(log, spec)
	}
	o.add(log)
	return exits, err
}

func (o *Observer) callHooks(f trace.File) {
	name := o.nameOf(&f)
	if o.changed[f.Real] != nil || o.ignores(name) {
		return
	}
	if o.BeforeChange != nil && f.Existed() {
		o.BeforeChange(name)
	}
	if o.BeforeWrite != nil {
		o.BeforeWrite(Write{Path: name, Existed: f.Existed(), MovedAway: f.Changes == trace.Removed|trace.Renamed})
	}
}

// Disturbed reports whether being observed may have changed what the last command did, as it
// does for sudo. The caller then runs it again, with a reason in Off.
func (o *Observer) Disturbed() bool { return o.disturbed }

func (o *Observer) noteUnknown(reason string) {
	if o.unknown == "" {
		o.unknown = reason
	}
}

func (o *Observer) nameOf(f *trace.File) string {
	if o.Roots == nil {
		return f.Path
	}
	name, longest := f.Real, 0
	for i, real := range o.realRoots {
		if len(real) > max(longest, 1) && paths.Within(f.Real, real) {
			name, longest = o.Roots[i]+f.Real[len(real):], len(real)
		}
	}
	return name
}

func (o *Observer) ignores(path string) bool {
	return slices.ContainsFunc(o.Ignore, func(dir string) bool { return paths.Within(path, dir) })
}

func (o *Observer) add(log *trace.Log) {
	switch {
	case len(log.Gaps) > 0:
		o.noteUnknown(log.Gaps[0].String())
	case len(log.Network) > 0:
		o.noteUnknown("it uses the network")
	case len(log.Daemons) > 0:
		o.noteUnknown("it talks to a daemon")
	}
	o.random, o.devices = o.random || log.Random, o.devices || log.Devices
	if o.files == nil {
		o.files, o.changed = map[string]*trace.File{}, map[string]*trace.File{}
	}
	inThisLog := map[*trace.File]bool{}
	for i := range log.Files {
		f := &log.Files[i]
		f.Path = o.nameOf(f)
		if earlier := o.changed[f.Real]; earlier != nil && !inThisLog[earlier] && earlier.Changes&(trace.Wrote|trace.Removed) != 0 {
			earlier.Changes |= f.Changes // what it reads there is the work's own doing
			continue
		}
		if o.ignores(f.Path) {
			continue
		}
		if earlier := o.files[f.Path]; earlier == nil {
			o.files[f.Path], o.order, inThisLog[f] = f, append(o.order, f), true
		} else {
			if f.Changes != 0 {
				earlier.InPlace, earlier.Probed = f.InPlace, f.Probed || !inThisLog[earlier] && earlier.Uses&^trace.Absent != 0
			}
			earlier.Uses, earlier.Changes = earlier.Uses|f.Uses, earlier.Changes|f.Changes
			f = earlier
		}
		if f.Changes != 0 {
			o.changed[f.Real] = f
		}
	}
}

// Report is what some commands did. A file is among the Reads or the Writes, never both.
type Report struct {
	Reads  []Read
	Writes []Write
	// Unknown says why the commands may depend on more than Reads; "" if they do not.
	Unknown string
	// Random says that they read the system's random bytes.
	Random bool
	// Devices says that they opened a device, and Touched that they set the times or the mode of one of the Reads.
	Devices, Touched bool
}

// Read is something that commands learnt of a file that they left as it was.
type Read struct {
	Path string
	// Aspect is Content for a file that was only looked at too, since its size and time tell of that.
	Aspect   Aspect
	Executed bool
	// Opened says that they read or ran the file, and did not just look at it.
	Opened bool

	before fs.FileInfo
}

// Existed reports whether the commands found anything there.
func (r Read) Existed() bool { return r.before != nil }

// Again returns the read as commands that ran now would make it.
func (r Read) Again() Read {
	r.before, _ = os.Lstat(r.Path) // nil for an absent file
	return r
}

// Write is a file that commands made, changed or removed.
type Write struct {
	Path    string
	Existed bool // before the commands
	Kind    Kind // as Presence has it after them; Absent if they removed it
	// Checked says that they first asked whether it was there, and Read that they read what it held.
	Checked, Read bool
	// InPlace says that they added to it or edited it, or would have if it had been there.
	InPlace bool
	// Probed says that another process than the writer checked, as make or a shell's test does to skip work.
	Probed bool
	// WasEmpty says that there was no file, or an empty one. MovedAway says that they gave the file another name.
	WasEmpty, MovedAway bool
}

// Report sums up the commands so far. It leaves out files that they both made and removed.
func (o *Observer) Report() *Report {
	r := &Report{Unknown: o.unknown, Random: o.random, Devices: o.devices}
	for _, f := range o.order {
		changed := o.changed[f.Real]
		switch {
		case changed == nil:
			r.Reads = append(r.Reads, readOf(f))
		case changed != f: // another spelling of it
		case f.Changes == trace.Touched:
			read := readOf(f)
			read.before, _ = os.Lstat(f.Path) // a new time or mode is the commands' own doing
			r.Reads, r.Touched = append(r.Reads, read), true
		default:
			w := Write{Path: f.Path, Existed: f.Existed(), Kind: presence(f.Path).Kind, InPlace: f.InPlace}
			w.Checked, w.Read = f.Uses != 0, f.Uses&(trace.Read|trace.Executed) != 0
			w.Probed, w.WasEmpty = f.Probed, !w.Existed || f.Before.Size() == 0
			w.MovedAway = w.Existed && w.Kind == Absent && f.Changes&trace.Renamed != 0
			if w.Existed || w.Kind != Absent {
				r.Writes = append(r.Writes, w)
			}
		}
	}
	slices.SortFunc(r.Reads, func(a, b Read) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(r.Writes, func(a, b Write) int { return strings.Compare(a.Path, b.Path) })
	return r
}

func readOf(f *trace.File) Read {
	read := Read{Path: f.Path, Aspect: Presence, Executed: f.Uses&trace.Executed != 0, before: f.Before}
	read.Opened = f.Uses&(trace.Read|trace.Executed) != 0
	if f.Existed() && (f.Before.Mode().IsRegular() || f.Uses&trace.Listed != 0) {
		read.Aspect = Content
	}
	return read
}

// Facts returns what the reads found, in their order. Call it once the commands have ended. A file that
// somebody else has changed since they read it gets a fact that does not hold. A folder counts as it is now,
// since the commands themselves may have added to it, or have been about to make it.
func (v *View) Facts(reads []Read) []*Fact {
	facts := make([]*Fact, len(reads))
	for i, read := range reads {
		s := v.Subject(read.Aspect, read.Path)
		now, stamp := v.Reobserve(s)
		switch {
		case now.Kind == Folder:
		case read.before == nil:
			now = v.Fact(s, State{})
		case now.Kind == Absent, read.Aspect == Content && (stamp.Size != read.before.Size() || !sameTime(stamp, read.before)):
			now = v.Fact(s, State{Kind: Unknown})
		}
		facts[i] = now
	}
	return facts
}

func sameTime(stamp Stamp, info fs.FileInfo) bool { return stamp.Modified == info.ModTime().UnixNano() }
