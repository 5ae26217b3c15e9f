package engine

import (
	"os"
	"slices"
	"strings"

	"ortbuild/internal/observe"
)

// No tracer sees which variables a command reads, and a project's commands are given all of them.
// To run every one again in each new terminal would be absurd. So a changed variable counts
// if a command's arguments, or a file that it read or ran, mention its name. Any other change
// leaves the inputs no longer quite known, and the action goes by times until it next runs.

// renewEnvironment brings a record up to today's variables, unless one has changed that its commands may read.
func (b *build) renewEnvironment(j *job, r *record) bool {
	if b.view.Holds(r.environment) {
		return true
	}
	if b.mentionedChange(j, r) != "" {
		return false
	}
	r.environment = b.view.Environment("")
	if r.byTimes == "" {
		r.byTimes = "the environment has changed since it ran"
	}
	return true
}

// mentionedChange returns the name of such a variable, or "".
func (b *build) mentionedChange(j *job, r *record) string {
	if len(r.environment) == 0 {
		return ""
	}
	changed := observe.ChangedVariables(r.environment, b.view.Environment(""))
	for _, command := range j.Commands {
		if name := firstMentioned([]byte(strings.Join(command.Args, "\x00")), changed); name != "" {
			return name
		}
	}
	files := r.observed
	if len(files) == 0 {
		files = r.facts
	}
	for _, f := range files {
		if f.Subject.Aspect != observe.Content || !f.Kind.IsFile() || f.Kind == observe.Device {
			continue
		}
		found := b.mentions.Get(0, mentionQuery{f, strings.Join(changed, "=")}, func() string {
			text, _ := os.ReadFile(f.Subject.Name) // one that is gone is a change in itself
			return firstMentioned(text, changed)
		})
		if found != "" {
			return found
		}
	}
	return ""
}

type mentionQuery struct {
	file  *observe.Fact
	names string
}

func firstMentioned(text []byte, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return observe.Mentions(text, name) }); i >= 0 {
		return names[i]
	}
	return ""
}
