package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/observe"
)

// ErrUnknownFile reports a file that no action reads or makes.
var ErrUnknownFile = errors.New("no action reads or makes that file")

// The origins of a result that did not run.
const (
	fromStore       = "it was copied from the store"
	fromRemoteCache = "it was copied from the remote cache"
)

// reasonFor says why a job's record does not hold; "" if it has none.
func (b *build) reasonFor(j *job) string {
	r := j.record
	switch {
	case j.AlwaysRun:
		return "it is a custom target, which always runs"
	case r == nil:
		return ""
	case r.status == failed:
		return "it failed the last time"
	case r.status == started:
		return "it was interrupted the last time"
	case r.status == unreliable:
		return r.origin
	case r.command != j.command:
		return "its command line or its list of inputs changed"
	}
	var reasons, vague []string
	note := func(list *[]string, text string) {
		if len(*list) < 100 && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	for i, f := range slices.Concat(r.facts, r.observed) {
		now := b.view.Observe(f.Subject)
		if now == f || i >= len(r.facts) && now.Same(f.State) {
			continue
		}
		text := observe.Difference(b.roots.Display(b.view.Path(f.Subject)), f, now)
		if i >= len(r.facts) && !slices.Contains(j.Inputs, f.Subject.Name) && f.Kind != observe.Folder {
			text += " (it was seen to read that, undeclared)"
		}
		if f.Kind == observe.Folder || now.Kind == observe.Folder || f.Subject.Aspect == observe.Variables || f.Subject.Aspect == observe.Machine || f.Subject.Name == "PATH" {
			note(&vague, text)
		} else if i < len(r.facts) || !slices.Contains(r.facts, f) {
			note(&reasons, text)
		}
	}
	for _, f := range slices.Concat(r.outputs, r.undeclared, r.overwritten, r.edited) {
		if now := b.view.Observe(f.Subject); now.Kind == observe.Absent && f != now {
			note(&reasons, "the output "+b.roots.Display(f.Subject.Name)+" was deleted")
		} else if !sameOutput(f, now) {
			note(&reasons, "the output "+b.roots.Display(f.Subject.Name)+" was altered")
		}
	}
	if len(reasons) == 0 && !b.view.Holds(r.environment) {
		if name := b.changedVariable(j, r); name != "" {
			reasons = []string{"the environment variable " + name + " changed"}
		}
	}
	if len(reasons) == 0 && r.times != (digest.Digest{}) && (r.byTimes != "" || len(vague) == 0) && r.times != b.timesOf(j, r.reported) {
		reasons = []string{"an input was written again, and it goes by times since " + cmp.Or(r.byTimes, "the environment has changed")}
	}
	if len(reasons) == 0 {
		reasons = vague
	}
	return abridge(reasons, 4, "; ")
}

// Why explains, a line to a fact, why a file was last built and why the store did not have it. The file
// may be an output, or an input, which stands for what reads it. A relative path may be the end of the real one.
func Why(buildDir, file string) ([]string, error) {
	b, err := inspect(context.Background(), Request{BuildDir: buildDir})
	if err != nil {
		return nil, err
	}
	jobs := b.concerning(b.named(filepath.ToSlash(file)))
	if len(jobs) == 0 {
		return nil, ErrUnknownFile
	}
	const shown = 10
	var lines []string
	for _, j := range jobs[:min(len(jobs), shown)] {
		lines = append(lines, b.explain(j)...)
	}
	if len(jobs) > shown {
		lines = append(lines, fmt.Sprintf("and %d more actions read it", len(jobs)-shown))
	}
	return lines, nil
}

// named returns a test for the paths that a user may mean by file.
func (b *build) named(file string) func(string) bool {
	here, _ := filepath.Abs(file)
	for _, exact := range []*observe.Subject{b.resolve("", here), b.resolve(b.roots.Source, file), b.resolve(b.roots.Build, file)} {
		if maker := b.jobs.maker(exact); maker != nil && maker.Kind != action.Phony || exact.Latest() != nil && observe.Stat(exact.Name).Kind.IsFile() {
			return func(path string) bool { return path == exact.Name }
		}
	}
	return func(path string) bool { return path == filepath.ToSlash(here) || strings.HasSuffix(path, "/"+file) }
}

// concerning returns the jobs that make a file, else those that read it.
func (b *build) concerning(meant func(string) bool) []*job {
	var makers, readers []*job
	isMeant := func(f *observe.Fact) bool {
		return f.Subject.Aspect.OnDisk() && f.Kind.IsFile() && meant(f.Subject.Name)
	}
	for i := range b.jobs.all {
		j := &b.jobs.all[i]
		r := cmp.Or(j.record, &record{})
		switch {
		case j.Kind == action.Phony || j.output == nil:
		case slices.ContainsFunc(j.Made(), meant) || slices.ContainsFunc(slices.Concat(r.undeclared, r.overwritten), isMeant):
			makers = append(makers, j)
		case slices.ContainsFunc(j.Inputs, meant) || slices.ContainsFunc(r.facts, isMeant) || slices.ContainsFunc(r.observed, isMeant):
			readers = append(readers, j)
		}
	}
	if makers != nil {
		return makers
	}
	return readers
}

func (b *build) explain(j *job) []string {
	name, r := b.roots.Display(j.output.Name), j.record
	if r == nil {
		return []string{name + " has not been built in this folder"}
	}
	lines := []string{name + " was last built because " + r.reason}
	if r.reason == "" {
		lines[0] = name + " was built because it was new to this build folder"
	}
	switch {
	case r.status == failed:
		lines = append(lines, "  it failed")
	case r.status == started:
		lines = append(lines, "  it was interrupted")
	case r.status == unreliable:
		lines = append(lines, "  it will run again: "+r.origin)
	case r.origin != "":
		lines = append(lines, "  "+spellArguments(b.roots, j, r.origin))
	}
	if r.byTimes != "" {
		lines = append(lines, "  not all its inputs are known, so it also runs when one is only written again: "+r.byTimes)
	}
	if r.pins != 0 && j.Source != "" {
		lines = append(lines, "  it may embed a folder's path, so only builds at that path share it; for __FILE__, --relocatable lifts that")
	}
	var changed []string
	for _, f := range slices.Concat(r.reported, r.traced, r.observed, r.outputs, r.undeclared) {
		if !sameOutput(f, b.view.Observe(f.Subject)) {
			changed = append(changed, b.roots.Display(b.view.Path(f.Subject)))
		}
	}
	if changed != nil {
		lines = append(lines, "  changed since then: "+abridge(distinct.InPlace(changed), 4, ", "))
	}
	return lines
}
