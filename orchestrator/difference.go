package orchestrator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/orchestrator/internal/configure/deps"
	"ortbuild/orchestrator/internal/configure/options"
)

type set = map[string]bool

// inventory is what a configuration consists of, with its build folder spelled <build>.
type inventory struct {
	options                        map[string]string
	dependencies, targets, sources set
	flags                          map[string]set // by target
}

// Difference says what the second configuration gains and loses against the first.
func (s *Session) Difference(ctx context.Context, first, second request.Configuration) (report.Difference, error) {
	var sides [2]inventory
	for i, config := range []request.Configuration{first, second} {
		e, err := s.inspect(ctx, config)
		if err != nil {
			return report.Difference{}, err
		}
		sides[i] = e.inventory()
	}
	from, to := sides[0], sides[1]
	return report.Difference{
		Version: report.Version, Options: optionChanges(from.options, to.options), Flags: flagChanges(from.flags, to.flags),
		Dependencies: changes(from.dependencies, to.dependencies), Targets: changes(from.targets, to.targets),
		Sources: changes(from.sources, to.sources),
	}, nil
}

func (e *evaluation) inventory() inventory {
	all := inventory{options: map[string]string{}, dependencies: set{}, targets: set{}, sources: set{}, flags: map[string]set{}}
	anonymous := strings.NewReplacer(e.Dir(), "<build>")
	for _, option := range e.history.Options() {
		all.options[option.Name] = anonymous.Replace(option.Value)
	}
	for _, entry := range e.world.deps.Entries() {
		if entry.State != deps.Unused {
			all.dependencies[fmt.Sprintf("%s (%s)", entry.Name, entry.Pin())] = true
		}
	}
	for _, target := range e.project.Targets {
		all.targets[target.Name], all.flags[target.Name] = true, set{}
	}
	for _, a := range e.planned.Actions {
		if a.Kind == action.Compile {
			all.sources[anonymous.Replace(a.Inputs[0])] = true
		}
		for _, flag := range flagsOf(a) {
			all.flags[a.Target][anonymous.Replace(flag)] = true
		}
	}
	return all
}

// flagsOf returns a compile's or link's flags, each with its value if that is a word of its own.
func flagsOf(a *action.Action) (flags []string) {
	for _, command := range a.Commands {
		if command.Step != action.Main || a.Kind != action.Compile && a.Kind != action.Link {
			continue
		}
		for args := command.Args[1:]; len(args) > 0; args = args[1:] {
			switch flag := args[0]; {
			case len(args) > 1 && slices.Contains([]string{"-isystem", "-include", "-Xcompiler", "-Xcudafe", "-Xlinker", "-framework", "-arch"}, flag):
				args = args[1:]
				flags = append(flags, flag+" "+args[0])
			case strings.HasPrefix(flag, "-") || a.Tool != nil && a.Tool.MSVCStyle && strings.HasPrefix(flag, "/"):
				flags = append(flags, flag)
			}
		}
	}
	return flags
}

func changes(from, to set) report.Changes {
	missing := func(all, known set) []string {
		return append([]string{}, slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return known[name] })...)
	}
	return report.Changes{Gained: missing(to, from), Lost: missing(from, to)}
}

func optionChanges(from, to map[string]string) []report.OptionChange {
	changed := []report.OptionChange{}
	both := maps.Clone(from)
	maps.Copy(both, to)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		change := report.OptionChange{Name: name}
		if text, ok := from[name]; ok {
			change.From = &text
		}
		if text, ok := to[name]; ok {
			change.To = &text
		}
		if change.From == nil || change.To == nil || !options.SameValue(*change.From, *change.To) {
			changed = append(changed, change)
		}
	}
	return changed
}

// flagChanges compares the targets that both sides have, and groups those that changed alike.
func flagChanges(from, to map[string]set) []report.FlagChanges {
	groups := []report.FlagChanges{}
	for _, target := range slices.Sorted(maps.Keys(from)) {
		changed := changes(from[target], to[target])
		if to[target] == nil || changed.Empty() {
			continue
		}
		i := slices.IndexFunc(groups, func(g report.FlagChanges) bool {
			return slices.Equal(g.Gained, changed.Gained) && slices.Equal(g.Lost, changed.Lost)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, report.FlagChanges{Changes: changed})
		}
		groups[i].Targets = append(groups[i].Targets, target)
	}
	return groups
}
