package testrun

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// passes keeps, for each test that passed while it was observed, all that it was seen to read and write.
// Losing any of it only makes a test run. It is safe for concurrent use.
type passes struct {
	dir   string
	store *store.Store
}

func newPasses(options Options) passes {
	return passes{dir: path.Join(options.Dir, ".ortbuild", "passes"), store: options.Store}
}

// file is named after the test, and starts with the identity of the run that it tells of.
func (p passes) file(t *test) string {
	return path.Join(p.dir, digest.Strings(t.dir, t.name, t.config).String())
}

// identity covers what a test is started with and judged by. A test may be about a terminal, a display or an empty
// variable, so all of the environment counts, but for what a shell changes from one command to the next.
func identity(t *test, spec proc.Spec, limit timeLimit) []byte {
	properties := map[string]string{}
	for name, text := range t.properties {
		if name != backtraceProperty {
			properties[name] = text
		}
	}
	described, _ := json.Marshal([]any{spec.Args, spec.Dir, properties, limit.timeout}) // none of these can fail
	env := slices.DeleteFunc(slices.Sorted(slices.Values(spec.Env)), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name)
	})
	sum := digest.Strings(append(env, string(described))...)
	return sum[:]
}

func (p passes) view(spec proc.Spec) *observe.View {
	return observe.NewView(observe.Options{Env: spec.Env, Store: p.store})
}

// holds reports whether a test passed before, and would find everything as it did then.
func (p passes) holds(t *test, spec proc.Spec, limit timeLimit) bool {
	data, _ := os.ReadFile(p.file(t))
	encoded, same := bytes.CutPrefix(data, identity(t, spec, limit))
	if !same {
		return false
	}
	reason, _ := p.view(spec).Check(observe.DecodeRecord(encoded), observe.Tolerance{})
	return reason == ""
}

func (p passes) forget(t *test) { _ = os.Remove(p.file(t)) }

// note keeps a pass, unless the report leaves open what another run would do.
func (p passes) note(t *test, spec proc.Spec, limit timeLimit, report *observe.Report) {
	if report.Unknown != "" {
		return
	}
	view, record := p.view(spec), &observe.Record{}
	for _, read := range report.Inputs() {
		switch {
		case paths.Within(read.Path, "/proc") || paths.Within(read.Path, "/sys"): // they read differently every time
			record.Answers = append(record.Answers, view.Ask(observe.Machine, ""))
		case !read.Existed():
			record.Answers = append(record.Answers, observe.HideAbsence(read.Path)) // its name may be a secret
		default:
			record.Answers = append(record.Answers, view.Ask(read.Aspect, read.Path))
		}
		if read.ChangedSinceRead() {
			return
		}
	}
	for _, written := range report.Writes {
		if observe.IsCache(written.Path) {
			continue
		}
		if changesItsInput(written) {
			return
		}
		aspect := observe.Presence // a later test may need what this one leaves
		if written.Kind.IsFile() {
			aspect = observe.Content
		}
		record.Answers = append(record.Answers, view.Ask(aspect, written.Path))
	}
	record.Sort()
	_ = filetree.Replace(p.file(t), slices.Concat(identity(t, spec, limit), record.Encode()))
}

// changesItsInput reports whether the next run would meet another state of a file than this one asked about.
func changesItsInput(w observe.Write) bool {
	return w.Read && w.Existed || w.InPlace || w.Kind == observe.Absent || w.Checked && !w.Existed
}

// mayBeUnaffected is false for a test that others may need for more than its files, and for one that an observer could not signal.
func (t *test) mayBeUnaffected(limit timeLimit) bool {
	return t.properties["FIXTURES_SETUP"]+t.properties["FIXTURES_CLEANUP"]+t.properties["GENERATED_RESOURCE_SPEC_FILE"] == "" && limit.signal == nil
}
