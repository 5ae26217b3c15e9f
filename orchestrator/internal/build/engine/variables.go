package engine

import (
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// No tracer sees which variables a command reads, and a project's commands are given all of them.
// To run every one again in each new terminal would be absurd. So a changed variable counts if the
// command has its name: in its arguments, in a file of the project that it read, or in a script that it ran.
// The system's programs name many that change nothing, so of theirs only search paths count.
// Any other change leaves the inputs no longer quite known, and the action goes by times until it next runs.

const otherEnvironment = "the environment has changed since it ran"

// renewEnvironment brings a record up to today's variables, unless one has changed that its commands may read.
func (b *build) renewEnvironment(j *job, r *record) bool {
	if b.view.Holds(r.environment) {
		return true
	}
	if b.changedVariable(j, r) != "" {
		return false
	}
	if slices.Contains(observe.ChangedVariables(r.environment, b.view.Environment("")), "PATH") {
		_, absences := b.searchAgain(r.observed)
		r.observed = observe.Set{}.AppendNew(nil, slices.Concat(r.observed, absences))
	}
	r.environment = b.view.Environment("")
	if r.byTimes == "" {
		r.byTimes = otherEnvironment
	}
	return true
}

// changedVariable returns the name of such a variable, or "".
func (b *build) changedVariable(j *job, r *record) string {
	if len(r.environment) == 0 {
		return ""
	}
	changed := observe.ChangedVariables(r.environment, b.view.Environment(""))
	var args []string
	for _, command := range j.Commands {
		args = append(args, command.Args...)
	}
	line := strings.Join(args, "\x00")
	if name := firstMentioned([]byte(line), changed); name != "" {
		return name
	}
	if slices.Contains(changed, "PATH") {
		if findsOther, _ := b.searchAgain(r.observed); findsOther {
			return "PATH"
		}
	}
	for _, f := range slices.Concat(r.observed, r.facts) {
		if f.Subject.Aspect != observe.Content || !f.Kind.IsFile() || f.Kind == observe.Device {
			continue
		}
		query := mentionQuery{f, strings.Join(changed, "="), b.extent.holds(f.Subject.Name) || f.Kind != observe.Executable && strings.Contains(line, f.Subject.Name)}
		if found := b.mentions.Get(0, query, query.answer); found != "" {
			return found
		}
	}
	return ""
}

// searchAgain looks on today's PATH for the name of each program that commands ran or sought. It
// reports whether that leads to a file which they did not use, and else the absences on the way.
func (b *build) searchAgain(observed []*observe.Fact) (findsOther bool, absences []*observe.Fact) {
	used, names, folders := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, dir := range filepath.SplitList(proc.Getenv(b.Env, "PATH")) {
		folders[observe.ResolveLinks(dir)] = true
	}
	for _, f := range observed {
		used[f.Subject.Name] = f.Kind != observe.Absent
		wasSought := f.Kind == observe.Absent && folders[observe.FolderOf(f.Subject.Name)]
		if f.Subject.Aspect.OnDisk() && (f.Kind == observe.Executable || f.Kind == observe.Link || wasSought) {
			names[path.Base(f.Subject.Name)] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		found, err := proc.LookPath(name, b.roots.Build, b.Env)
		if err == nil && !used[observe.ResolveLinks(filepath.ToSlash(found))] {
			return true, nil
		}
		for _, candidate := range proc.Candidates(name, b.roots.Build, b.Env) {
			if candidate == found {
				break
			}
			absences = append(absences, b.view.Observe(b.view.Subject(observe.Presence, filepath.ToSlash(candidate))))
		}
	}
	return false, absences
}

// mentionQuery asks which of some names a file has.
type mentionQuery struct {
	file      *observe.Fact
	names     string // joined by "="
	isCommand bool   // the file is the project's, or an argument that is no program
}

func (q mentionQuery) answer() string {
	names := strings.Split(q.names, "=")
	searchPaths := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, "PATH") || name == "PATH" })
	if !q.isCommand && q.file.Kind != observe.Executable && len(searchPaths) == 0 {
		return ""
	}
	text, _ := os.ReadFile(q.file.Subject.Name) // one that is gone is a change in itself
	isScript := q.file.Kind == observe.Executable && bytes.HasPrefix(text, []byte("#!"))
	if isScript || q.isCommand {
		return firstMentioned(text, names)
	}
	return firstMentioned(text, searchPaths)
}

func firstMentioned(text []byte, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return observe.Mentions(text, name) }); i >= 0 {
		return names[i]
	}
	return ""
}
