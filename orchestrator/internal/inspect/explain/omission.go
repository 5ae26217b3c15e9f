package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/report"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/configure/options"
)

// Omission follows a configure for what keeps one file out of the build: a branch
// that names it and is not taken, or a command that takes it out of a list.
type Omission struct {
	file       string
	listedIn   map[string]bool // variables
	steps      []report.Step
	conditions []string
}

// NewOmission follows a file, given by its absolute path.
func NewOmission(file string) *Omission { return &Omission{file: file, listedIn: map[string]bool{}} }

// Assigned must be told of every assignment.
func (o *Omission) Assigned(a interp.Assignment) {
	listed := strings.Contains(a.Value, path.Base(o.file)) && slices.ContainsFunc(value.Split(a.Value), func(name string) bool {
		return name == o.file || strings.HasSuffix(o.file, "/"+path.Clean(name))
	})
	if o.listedIn[a.Name] && !listed && a.Origin != nil && strings.EqualFold(a.Origin.Command, "list") {
		o.steps = appendNew(o.steps, step(a.Origin, "takes it out of "+a.Name))
		for _, branch := range a.Origin.Conditions() {
			o.conditions = append(o.conditions, branch.Condition)
		}
	}
	if listed {
		o.listedIn[a.Name] = true
	} else {
		delete(o.listedIn, a.Name)
	}
}

// Skipped must be told of every command that a condition keeps from running.
func (o *Omission) Skipped(call interp.SkippedCall) {
	if !o.isNamedBy(call) {
		return
	}
	outcome := "is false"
	if call.Held {
		outcome = "is true, and this is another branch"
	}
	o.steps = appendNew(o.steps, report.Step{
		At: call.String(), Text: fmt.Sprintf("%s() would take it, but %s at %s %s", call.Name, call.Condition, call.Decider, outcome),
	})
	o.conditions = append(o.conditions, call.Condition)
}

func (o *Omission) isNamedBy(call interp.SkippedCall) bool {
	words := value.Split(value.Join(call.Args))
	if len(words) == 0 || call.Name == "list" && strings.HasPrefix(words[0], "REMOVE") {
		return false
	}
	if call.Name == "add_subdirectory" || call.Name == "aux_source_directory" {
		return paths.Within(o.file, cmpath.Collapse(words[0], call.SourceDir))
	}
	return slices.ContainsFunc(words, func(word string) bool {
		pattern, file := cmpath.Collapse(word, call.SourceDir), o.file
		if call.Name != "file" {
			return pattern == file
		}
		if words[0] == "GLOB_RECURSE" && paths.Within(file, path.Dir(pattern)) {
			pattern, file = path.Base(pattern), path.Base(file)
		}
		matches, _ := path.Match(pattern, file) // a malformed pattern matches nothing
		return matches
	})
}

// Topics tells what was found, and how the options in the conditions got their values.
func (o *Omission) Topics(history *options.History) []report.Topic {
	topics := []report.Topic{{Summary: o.file + " is a source of no target in this configuration.", Steps: o.steps}}
	if len(o.steps) == 0 {
		topics[0].Steps = []report.Step{{Text: "No branch that configuring passed over names it; one may include() a file that does."}}
	}
	for _, name := range distinct.InPlace(conditionWords(strings.Join(o.conditions, " "))) {
		topics = append(topics, Variable(name, history)...)
	}
	return topics
}
