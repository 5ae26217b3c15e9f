package explain

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/report"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/configure/deps"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/orchestrator/internal/generate/plan"
)

// Dependency tells who asked for a dependency, and what was done with it.
func Dependency(name string, entries []*deps.Entry) (topics []report.Topic) {
	for _, entry := range entries {
		if !strings.EqualFold(entry.Name, name) {
			continue
		}
		topic := report.Topic{
			Summary: fmt.Sprintf("%s is a dependency (%s, %s): %s.", entry.Name, entry.Kind, entry.State, entry.Pin()),
			Steps:   []report.Step{step(entry.Origin, "declares it")},
		}
		for _, patch := range entry.Patches {
			topic.Steps = append(topic.Steps, report.Step{Text: "It is patched by: " + patch})
		}
		topics = append(topics, topic)
	}
	return topics
}

// Build is a planned project with what each of its targets is built from.
type Build struct {
	project  *model.Project
	history  *options.History
	settings map[*model.Target][]plan.Setting
}

// NewBuild gathers the settings of every target.
func NewBuild(project *model.Project, planner *plan.Planner, history *options.History) (*Build, error) {
	b := &Build{project: project, history: history, settings: map[*model.Target][]plan.Setting{}}
	for _, target := range project.Targets {
		var err error
		if b.settings[target], err = planner.Settings(target); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Target tells what declared a target and what needs it.
func (b *Build) Target(name string) []report.Topic {
	var target *model.Target
	for _, dir := range b.project.Directories {
		target = dir.FindTarget(name)
		if target != nil {
			break
		}
	}
	if target == nil {
		return nil
	}
	kind := strings.ToLower(strings.ReplaceAll(string(target.Type), "_", " "))
	if target.Imported {
		kind = "imported " + kind
	}
	topic := report.Topic{
		Summary: fmt.Sprintf("%s is a target (%s).", target.Name, kind),
		Steps:   []report.Step{step(target.Origin, "declares it")},
	}
	for _, user := range b.project.Targets {
		for _, s := range b.settings[user] {
			if linked(s) == target {
				topic.Steps = appendNew(topic.Steps, step(s.Origin, s.From.Name+" links "+target.Name))
			}
		}
		for _, entry := range user.Dependencies {
			if user.Dir.FindTarget(entry.Text) == target {
				topic.Steps = appendNew(topic.Steps, step(entry.Origin, user.Name+" waits for "+target.Name))
			}
		}
	}
	return []report.Topic{topic}
}

// linked returns the target that a setting links, or nil.
func linked(s plan.Setting) *model.Target {
	if s.Kind != plan.Library {
		return nil
	}
	return s.From.Dir.FindTarget(s.Value)
}

func appendNew(steps []report.Step, s report.Step) []report.Step {
	if slices.ContainsFunc(steps, func(known report.Step) bool { return known.At == s.At && known.Text == s.Text }) {
		return steps
	}
	return append(steps, s)
}

// Source tells which targets a file is a source of. name may be the end of its path.
func (b *Build) Source(name string) []report.Topic {
	return b.trace("is compiled into", func(s plan.Setting) string {
		if s.Kind == plan.Source && (s.Value == name || strings.HasSuffix(s.Value, "/"+path.Clean(name))) {
			return s.Value
		}
		return ""
	})
}

// Flag tells which targets get a flag, and from where. A flag with a value may be named without it.
func (b *Build) Flag(name string) []report.Topic {
	prefixes := map[plan.SettingKind]string{plan.Definition: "-D", plan.IncludeDir: "-I", plan.LinkDir: "-L", plan.Library: "-l"}
	return b.trace("is passed to", func(s plan.Setting) string {
		flag := s.Value
		if s.Kind == plan.Source || linked(s) != nil {
			return ""
		}
		if !strings.HasPrefix(flag, "-") && (s.Kind != plan.Library || !path.IsAbs(flag)) {
			flag = prefixes[s.Kind] + flag
		}
		for _, spelling := range []string{flag, s.Value} {
			if spelling == name || strings.HasPrefix(spelling, name+"=") {
				return flag
			}
		}
		return ""
	})
}

// trace returns a topic for each subject that match finds among the settings.
func (b *Build) trace(relation string, match func(plan.Setting) (subject string)) []report.Topic {
	var subjects []string
	users, steps := map[string][]string{}, map[string][]report.Step{}
	for _, target := range b.project.Targets {
		for _, s := range b.settings[target] {
			subject := match(s)
			if subject == "" {
				continue
			}
			if users[subject] == nil {
				subjects = append(subjects, subject)
			}
			users[subject] = append(users[subject], target.Name)
			for _, next := range b.provenance(target, s) {
				steps[subject] = appendNew(steps[subject], next)
			}
		}
	}
	topics := make([]report.Topic, len(subjects))
	for i, subject := range subjects {
		names := slices.Compact(users[subject])
		topics[i] = report.Topic{Summary: fmt.Sprintf("%s %s %s.", subject, relation, strings.Join(names, ", ")), Steps: steps[subject]}
	}
	return topics
}

// provenance returns the line that gave a setting, then the links that carried it to user.
func (b *Build) provenance(user *model.Target, s plan.Setting) []report.Step {
	if s.Variable != "" {
		return []report.Step{step(b.introduced(s.Variable, s.Value), "puts it into "+s.Variable)}
	}
	if s.Property != "" {
		return b.propertyCause(s)
	}
	text := "adds it to " + s.From.Name
	if s.Origin != nil && !strings.Contains(s.Origin.Command, "target") && s.Kind != plan.Source && s.File == "" {
		text = s.Origin.Command + "() adds it"
	}
	steps := []report.Step{step(s.Origin, text)}
	// Settings list a library's own links after the link that brought it, so the first mention leads towards user.
	for library := s.From; library != user && len(steps) <= len(b.settings[user]); {
		i := slices.IndexFunc(b.settings[user], func(link plan.Setting) bool { return linked(link) == library })
		if i < 0 {
			break
		}
		link := b.settings[user][i]
		steps, library = append(steps, step(link.Origin, link.From.Name+" links "+library.Name)), link.From
	}
	return steps
}

// propertyCause tells what gave a target the property for which the toolchain adds a flag.
func (b *Build) propertyCause(s plan.Setting) []report.Step {
	target, text := s.From, s.From.Props.Get(s.Property)
	effect := fmt.Sprintf("the toolchain adds it for the %s of %s", s.Property, target.Name)
	variable := "CMAKE_" + s.Property
	switch {
	case text == "":
		effect += ", which is left to its libraries and its toolchain"
	case s.Property == "POSITION_INDEPENDENT_CODE" && s.Origin == target.Origin && (target.Type == model.SharedLibrary || target.Type == model.ModuleLibrary):
		effect += ", which every shared library and module has"
	case s.Origin == target.Origin && target.Dir.Get(variable) == text:
		effect += fmt.Sprintf(", which is %s from %s", text, variable)
	default:
		effect += ", which is " + text
	}
	return []report.Step{step(s.Origin, effect)}
}

// RuleFlag tells of a flag that no setting gives, but that is in the commands of some actions.
func (b *Build) RuleFlag(name string, actions []*action.Action) []report.Topic {
	var users []string
	var steps []report.Step
	hasFlag := func(command action.Command) bool {
		return command.Step == action.Main && slices.ContainsFunc(command.Args, func(arg string) bool {
			return arg == name || strings.HasPrefix(arg, name+"=") || strings.HasPrefix(arg, name+",")
		})
	}
	for _, a := range actions {
		if a.Tool != nil && strings.HasPrefix(name, "-") && slices.ContainsFunc(a.Commands, hasFlag) {
			users = append(users, a.Target)
			steps = appendNew(steps, report.Step{Text: fmt.Sprintf("The project does not name it. The toolchain adds it to each such %s with %s %s.", a.Kind, a.Tool.ID, a.Tool.Version)})
		}
	}
	if users == nil {
		return nil
	}
	return []report.Topic{{Summary: fmt.Sprintf("%s is passed to %s.", name, strings.Join(distinct.InPlace(users), ", ")), Steps: steps}}
}

// introduced returns what last brought a word into a variable that lacked it.
func (b *Build) introduced(variable, word string) (origin *diag.Origin) {
	v := b.history.Variable(variable)
	if v == nil {
		return nil
	}
	present := v.Requested != nil && strings.Contains(v.Requested.Value, word)
	if present {
		origin = v.Requested.Origin
	}
	for _, a := range v.Assignments {
		if a.Ignored {
			continue
		}
		if !present && strings.Contains(a.Value, word) {
			origin = a.Origin
		}
		present = strings.Contains(a.Value, word)
	}
	return origin
}
