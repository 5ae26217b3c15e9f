package options

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"ortbuild/internal/api/report"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// History follows what a project does with its options and with the requested values.
type History struct {
	settings  []Setting
	variables map[string]*Variable // the requested, the followed, and every cache variable
	read      map[string]bool
}

// Variable is the story of one name.
type Variable struct {
	Requested   *Setting           // nil if no flag gave it a value
	Declaration *interp.Assignment // the first option() or set(CACHE) that offers it to users
	Assignments []interp.Assignment
}

// NewHistory returns a history of the requested values, the cache and the followed variables.
func NewHistory(resolved *Resolved, followed []string) *History {
	h := &History{settings: resolved.Settings, variables: map[string]*Variable{}, read: map[string]bool{}}
	for _, name := range followed {
		h.variables[name] = &Variable{}
	}
	for i, setting := range h.settings {
		h.variables[setting.Name] = &Variable{Requested: &h.settings[i]}
	}
	return h
}

// Read must be told of every variable that is read.
func (h *History) Read(name string) {
	if len(h.settings) > 0 && !h.read[name] {
		h.read[name] = true
	}
}

// Assigned must be told of every assignment.
func (h *History) Assigned(a interp.Assignment) {
	v := h.variables[a.Name]
	if v == nil && !a.Cache && !a.Option {
		return
	}
	if v == nil {
		v = &Variable{}
		h.variables[a.Name] = v
	}
	if a.Option && v.Declaration == nil {
		v.Declaration = new(a)
	}
	v.Assignments = append(v.Assignments, a)
}

// Variable returns the story of a name, or nil.
func (h *History) Variable(name string) *Variable { return h.variables[name] }

// Final returns the value that was given last and what gave it. A normal
// variable hides the cache entry, as it does for the project.
func (v *Variable) Final() (text string, origin *diag.Origin) {
	var normal, cached *interp.Assignment
	if v.Requested != nil {
		cached = &interp.Assignment{Value: v.Requested.Value, Origin: v.Requested.Origin}
	}
	for i, a := range v.Assignments {
		slot := &normal
		if a.Cache {
			slot = &cached
		}
		switch {
		case a.Ignored:
		case a.Unset:
			*slot = nil
		default:
			*slot = &v.Assignments[i]
		}
	}
	if last := cmp.Or(normal, cached); last != nil {
		return last.Value, last.Origin
	}
	return "", nil
}

// Options returns what the project declared for its users, by name.
func (h *History) Options() []report.Option {
	options := []report.Option{}
	for _, name := range slices.Sorted(maps.Keys(h.variables)) {
		v := h.variables[name]
		if v.Declaration == nil || builtIn(v.Declaration.Origin) {
			continue
		}
		text, origin := v.Final()
		options = append(options, report.Option{
			Name: name, Value: text, Default: v.Declaration.Value, Help: v.Declaration.Help,
			SetAt: cmp.Or(origin, v.Declaration.Origin).String(), Changed: !SameValue(text, v.Declaration.Value),
		})
	}
	return options
}

// builtIn reports whether a declaration is CMake's own doing, such as
// project()'s compiler flags or a search's result, and not the project's.
func builtIn(origin *diag.Origin) bool {
	return origin == nil || !slices.Contains([]string{"option", "set", "cmake_dependent_option"}, strings.ToLower(origin.Command))
}

// Warnings names each -D or feature that the project overrode, or that nothing read.
func (h *History) Warnings(project *model.Project) []*diag.Diagnostic {
	var warnings []*diag.Diagnostic
	for _, setting := range h.settings {
		if setting.Origin.File != commandLine || setting.Name == model.AllGivenVariable {
			continue
		}
		if warning := cmp.Or(h.overridden(setting, project), h.unread(setting)); warning != nil {
			warnings = append(warnings, warning)
		}
	}
	for _, flag := range []string{"--cuda", "--rocm", "--java", "--python"} {
		if warning := cmp.Or(h.droppedFeature(flag, project), h.unreadFeature(flag)); warning != nil {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// droppedFeature warns if the project switched off an option that a flag switched on, as it may when a toolkit is missing.
func (h *History) droppedFeature(flag string, project *model.Project) *diag.Diagnostic {
	for _, setting := range h.settings {
		if setting.Origin.File != flag || !value.IsOn(setting.Value) || !value.IsOff(project.Top().Get(setting.Name)) {
			continue
		}
		if origin := h.lastWord(setting, project); origin != nil {
			return diag.Warningf(origin, "%s switches %s on, but this line switches it off", flag, setting.Name).
				WithHint("`ortbuild why %s`, with the same flags, shows what leads here", setting.Name)
		}
	}
	return nil
}

// unreadFeature warns if the project read none of the options that its profile gives a flag.
// One is enough, since a profile may name the options of several versions.
func (h *History) unreadFeature(flag string) *diag.Diagnostic {
	var names []string
	for _, setting := range h.settings {
		if setting.Origin.File != flag || strings.HasPrefix(setting.Name, "CMAKE_") {
			continue
		}
		if h.wasUsed(setting.Name) {
			return nil
		}
		names = append(names, setting.Name)
	}
	if len(names) == 0 {
		return nil
	}
	return diag.Warningf(nil, "%s has no effect: nothing reads %s", flag, strings.Join(names, " or ")).
		WithHint("this version of the project may lack the feature; `ortbuild options` lists what it offers")
}

func (h *History) wasUsed(name string) bool {
	return h.read[name] || len(h.variables[name].Assignments) > 0
}

// overridden goes by what the top folder sees in the end: a value that only one folder or function replaced still holds for the rest.
func (h *History) overridden(setting Setting, project *model.Project) *diag.Diagnostic {
	text, entry := project.Top().Get(setting.Name), project.Cache[setting.Name]
	if SameValue(text, setting.Value) {
		return h.madeInternal(setting, entry)
	}
	origin := h.lastWord(setting, project)
	// CMake's own commands complete a value, as a compiler's name to its path.
	plain := origin != nil && slices.Contains([]string{"set", "set_property", "unset"}, strings.ToLower(origin.Command))
	if origin == nil || !plain && !isSwitch(text) || h.extends(text, setting) {
		return nil
	}
	what := "has no effect: this line sets it to " + cmp.Or(text, `""`)
	if entry == nil && text == "" {
		what = "does not last: this line removes it"
	}
	return diag.Warningf(origin, "-D%s=%s %s", setting.Name, setting.Value, what).
		WithHint("`ortbuild why %s`, with the same flags, shows what leads here", setting.Name)
}

// lastWord returns the line that gave a requested variable the value that the top folder sees in the end, or nil.
func (h *History) lastWord(setting Setting, project *model.Project) *diag.Origin {
	text, entry := project.Top().Get(setting.Name), project.Cache[setting.Name]
	var origin *diag.Origin
	for _, a := range h.variables[setting.Name].Assignments {
		if !a.Ignored && (a.Unset && a.Cache && entry == nil && text == "" || !a.Unset && a.Value == text) {
			origin = a.Origin
		}
	}
	if entry != nil && entry.Value == text && entry.Origin != setting.Origin {
		origin = entry.Origin
	}
	return origin
}

// extends reports whether text is the requested value with more words, or the project's default for an empty one.
func (h *History) extends(text string, setting Setting) bool {
	if setting.Value == "" {
		return h.read[setting.Name]
	}
	words := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	return !isSwitch(setting.Value) && strings.Contains(text, setting.Value) && strings.Contains(words(text), words(setting.Value))
}

// madeInternal warns of a set(CACHE INTERNAL) that spared a -D only because that had no type yet.
func (h *History) madeInternal(setting Setting, entry *model.CacheEntry) *diag.Diagnostic {
	assignments := h.variables[setting.Name].Assignments
	at := slices.IndexFunc(assignments, func(a interp.Assignment) bool { return a.Cache })
	if at < 0 || entry == nil || entry.Type != "INTERNAL" {
		return nil
	}
	first := assignments[at]
	if !first.Ignored || first.Option || builtIn(first.Origin) || SameValue(first.Value, setting.Value) {
		return nil
	}
	return diag.Warningf(first.Origin, "-D%s=%s is not meant to be given: this line sets it to %s as an internal value", setting.Name, setting.Value, cmp.Or(first.Value, `""`)).
		WithHint("yours holds for this configure; under CMake's command line, the next one replaces it")
}

func isSwitch(text string) bool { return value.IsOn(text) || value.IsOff(text) }

func (h *History) unread(setting Setting) *diag.Diagnostic {
	if h.wasUsed(setting.Name) {
		return nil
	}
	known := slices.Collect(maps.Keys(h.read))
	for name, v := range h.variables {
		if len(v.Assignments) > 0 {
			known = append(known, name)
		}
	}
	nearest := diag.Nearest(setting.Name, known)
	// Planning reads CMAKE_ variables unseen, so of those only a near miss is suspect.
	if strings.HasPrefix(setting.Name, "CMAKE_") && diag.Distance(setting.Name, nearest) > 1 {
		return nil
	}
	warning := diag.Warningf(nil, "nothing reads -D%s", setting.Name)
	if nearest != "" {
		return warning.WithHint("did you mean %s?", nearest)
	}
	return warning.WithHint("`ortbuild options` lists what this project offers")
}
