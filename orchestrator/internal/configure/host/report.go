package host

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// This file turns an observer's report into inputs and outputs of the configuration.

// learnFrom returns the answers that processes got. With byStamp, a file is not read in order to know it again.
func (in *inputs) learnFrom(report *observe.Report, specs []proc.Spec, byStamp bool) (*answers, observe.Programs) {
	learnt := newAnswers()
	var programs observe.Programs
	if in.Dry {
		return learnt, programs
	}
	var words, files []string
	for _, read := range report.Inputs() {
		name := read.Path
		a := &answer{Answer: observe.Answer{Aspect: read.Aspect, Name: name}, ofProcess: true, pending: in.isOwn(name)}
		switch {
		case read.IsFolder() && read.Aspect == observe.Content:
			in.learnListing(learnt, name)
			continue
		case read.Aspect == observe.Content:
			in.read[name], files = true, append(files, name)
		}
		switch {
		case a.pending || !read.Existed():
		case read.ChangedSinceRead():
			a.Kind = observe.Unknown
		case byStamp && read.Aspect == observe.Content:
			a.Answer = in.view.AskCheaply(name, 0)
		default:
			a.Answer = in.ask(read.Aspect, name)
		}
		learnt.byQuestion[question{read.Aspect, name}] = a
	}
	for _, spec := range specs {
		words = append(words, spec.Args...)
	}
	programs.Add(in.view, words, files)
	return learnt, programs
}

// learnListing records that a process listed a folder. In the build folder, what the build adds is no change.
func (in *inputs) learnListing(learnt *answers, dir string) {
	if !in.isScratch(dir) {
		_, found := in.view.AskGlob(observe.Listing(dir))
		learnt.addGlob(&glob{observe.Listing(dir), found})
	}
}

func (a *answers) hasPending() bool {
	for _, answer := range a.byQuestion {
		if answer.pending && answer.Aspect == observe.Content {
			return true
		}
	}
	return false
}

// isProjects reports whether a path is in the project's folder, the build folder or a dependency's copy, and is not git's.
func (f *Files) isProjects(name string) bool {
	inside := paths.Within(name, f.SourceDir) || paths.Within(name, f.BuildDir) || f.mounts.at(name) != nil
	return inside && (!strings.Contains(name, "/.git/") || paths.Within(name, f.scratch))
}

// beforeProcessChanges saves what would be lost of a file that a process is about to change.
func (f *Files) beforeProcessChanges(name string) {
	if f.Owned == nil || isFolder(name) {
		return
	}
	_, claimed := f.Owned.Lookup(name)
	isAtStake := claimed || f.isProjects(name) || isInCheckout(name)
	if mode, _ := diskMode(name, false); isAtStake || mode.IsRegular() && !isKernelFile(name) && !isToolState(name, f.SourceDir) {
		count := len(f.edits)
		f.noteEdit(name, name)
		f.mayBeEdits, f.edits = append(f.mayBeEdits, f.edits[count:]...), f.edits[:count]
	}
	if !isAtStake {
		return
	}
	f.claims.noteAlteration(name, wholly)
	if err := f.claims.beforeChanging(name, nil); err != nil {
		f.claims.warn(err) // the process cannot be refused
	}
}

// noteWrites makes what processes wrote configuring's own, and reports whether there is any such thing.
func (f *Files) noteWrites(writes []observe.Write) (wrote bool) {
	in := f.inputs
	for _, w := range writes {
		name, usedOld := w.Path, w.Existed && (w.Read || w.InPlace)
		if observe.IsCache(name) {
			continue
		}
		wrote = true
		if at := slices.IndexFunc(f.mayBeEdits, func(edit Edit) bool { return edit.Path == name }); at >= 0 && usedOld {
			f.edits = append(f.edits, f.mayBeEdits[at])
		}
		if usedOld && in.isScratch(name) && !in.isOwn(name) && !in.upheld[name] {
			in.reusedWork = true
		}
		switch {
		case w.Kind == observe.Folder:
			in.made[name] = true
			in.note(observe.Mode, name)
			continue
		case !f.isProjects(name) && f.claims.altered[name] == nil && (usedOld || w.InPlace || isHidden(name)):
			// State that a tool keeps elsewhere, such as a log or a cache of its own, is shared with other users of the tool.
			in.made[name] = true
			continue
		}
		if f.Owned != nil && (!f.Dry || f.isProjects(name)) {
			f.claims.noteProcessWrite(w)
		}
		in.adopt(name)
		in.note(observe.Content, name)
	}
	f.mayBeEdits = nil
	return wrote
}

// isHidden reports whether a path is in a folder whose name starts with a dot, as those of tools in the user's home do.
func isHidden(name string) bool { return strings.Contains(path.Dir(name), "/.") }

// isToolState is isHidden, but for the folders that the path shares with the project.
func isToolState(name, sourceDir string) bool {
	shared := sourceDir
	for !paths.Within(name, shared) && shared != parent(shared) {
		shared = parent(shared)
	}
	return isHidden(strings.TrimPrefix(name, strings.TrimSuffix(shared, "/")))
}
