package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/toolchain/inputs"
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
	r := j.output.record
	switch {
	case j.AlwaysRun:
		return "it is a custom target, which always runs"
	case r == nil:
		return ""
	case r.status == failed:
		return "it failed the last time"
	case r.status == started:
		return "it was interrupted the last time"
	case r.status == unreliable && r.origin != "":
		return r.origin
	case r.status == unreliable:
		return "its command leaves an output unmade"
	case r.command != j.command:
		return "its command line or its list of inputs changed"
	}
	var reasons, vague []string
	note := func(list *[]string, text string) {
		if len(*list) < 100 && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	for _, f := range r.facts {
		switch now, name := b.files.observe(f.node), b.roots.display(f.node.path); {
		case now == f:
		case name == machineVariable:
			note(&vague, "the machine changed")
		case name == "$PATH":
			note(&vague, "the PATH changed")
		case strings.HasPrefix(name, timeVariable):
			note(&reasons, name[len(timeVariable):]+" was written again")
		case f.node.isVariable():
			note(&reasons, "the environment variable "+name[1:]+" changed")
		case f.kind == folder || now.kind == folder:
			note(&vague, "a file came or went in "+name)
		case now.kind == absent:
			note(&reasons, name+" was removed")
		case f.kind == absent:
			note(&reasons, name+" appeared")
		default:
			note(&reasons, name+" changed")
		}
	}
	for _, f := range r.outputs {
		if now := b.files.observe(f.node); now.kind == absent && f != now {
			note(&reasons, "the output "+b.roots.display(f.node.path)+" was deleted")
		} else if !sameOutput(f, now) {
			note(&reasons, "the output "+b.roots.display(f.node.path)+" was altered")
		}
	}
	if len(reasons) == 0 {
		reasons = vague
	}
	return abridge(reasons, 4, "; ")
}

// inspect loads a build folder's state for reading.
func inspect(buildDir string) (*build, error) {
	b := newBuild(context.Background(), Request{BuildDir: buildDir})
	if savedGraphDigest(b.BuildDir) == [32]byte{} {
		return nil, ErrNoGraph
	}
	loadSnapshot(b.BuildDir, b.files)
	if err := b.load(); err != nil {
		return nil, err
	}
	b.attach()
	return b, nil
}

// Why explains, a line to a fact, why a file was last built and why the store
// did not have it. The file may be an output, or a source or header, which
// stands for what reads it. A relative path may be the end of the real one.
func Why(buildDir, file string) ([]string, error) {
	b, err := inspect(buildDir)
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
	for _, exact := range []string{filepath.ToSlash(here), inputs.Absolute(b.roots.source, file), inputs.Absolute(b.roots.build, file)} {
		if n := b.files.byPath[exact]; n != nil && (n.producer != nil && n.producer.Kind != action.Phony || stat(exact).kind.isFile()) {
			return func(path string) bool { return path == exact }
		}
	}
	return func(path string) bool { return path == filepath.ToSlash(here) || strings.HasSuffix(path, "/"+file) }
}

// concerning returns the jobs that make a file, else those that read it.
func (b *build) concerning(meant func(string) bool) []*job {
	var makers, readers []*job
	for _, a := range b.Graph.Actions {
		if a.Kind == action.Phony || len(a.Outputs) == 0 {
			continue
		}
		output := b.files.node(a.Outputs[0])
		j := &job{Action: a, output: output}
		if slices.ContainsFunc(madeFiles(a), meant) {
			makers = append(makers, j)
		} else if r := output.record; slices.ContainsFunc(a.Inputs, meant) ||
			r != nil && slices.ContainsFunc(r.facts, func(f *fact) bool { return f.kind.isFile() && meant(f.node.path) }) {
			readers = append(readers, j)
		}
	}
	if makers != nil {
		return makers
	}
	return readers
}

func (b *build) explain(j *job) []string {
	name, r := b.roots.display(j.output.path), j.output.record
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
	case r.status == unreliable && r.origin != "":
		lines = append(lines, "  it will run again: "+r.origin)
	case r.origin != "":
		lines = append(lines, "  "+b.spellArguments(j, r.origin))
	}
	if r.pins != 0 && j.Kind == action.Compile {
		lines = append(lines, "  it may embed a folder's path, so only builds at that path share it; for __FILE__, --relocatable lifts that")
	}
	var changed []string
	for _, f := range slices.Concat(r.deps, r.outputs) {
		if !sameOutput(f, b.files.observe(f.node)) {
			changed = append(changed, b.roots.display(f.node.path))
		}
	}
	if changed != nil {
		lines = append(lines, "  changed since then: "+abridge(changed, 4, ", "))
	}
	return lines
}
