// Package preflight finds, in a planned build, what would make it fail late and
// obscurely, so that one message can give the cause and the remedy first.
package preflight

import (
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Warnings returns a warning for each language whose compiler is older than a standard that a target asks for.
// The planner refuses only a standard that is required and has no flag at all.
func Warnings(project *model.Project) []*diag.Diagnostic {
	var warnings []*diag.Diagnostic
	for _, language := range []string{"C", "CXX", "CUDA"} {
		for _, target := range project.Targets {
			if warning := tooOld(target, language); warning != nil {
				warnings = append(warnings, warning)
				break
			}
		}
	}
	return warnings
}

func tooOld(target *model.Target, language string) *diag.Diagnostic {
	get := func(name string) string { return target.Dir.Get("CMAKE_" + language + name) }
	wanted := target.Props.Get(language + "_STANDARD")
	for _, feature := range value.Split(target.Props.Get("COMPILE_FEATURES")) {
		if standard, ok := strings.CutPrefix(feature, strings.ToLower(language)+"_std_"); ok && model.CompareStandards(standard, wanted) > 0 {
			wanted = standard
		}
	}
	id, version, latest := get("_COMPILER_ID"), get("_COMPILER_VERSION"), get("_STANDARD_LATEST")
	if wanted == "" || latest == "" || version == "" || !target.HasArtifact() {
		return nil
	}
	// Compilers took a flag for these standards years before they had what programs use.
	complete := map[string]string{"GNU CXX14": "5", "GNU CXX17": "7", "GNU CXX20": "10", "Clang CXX17": "5", "Clang CXX20": "10"}[id+" "+language+wanted]
	name := strings.Replace(language, "XX", "++", 1)
	switch {
	case value.CompareVersions(version, complete) < 0:
		return diag.Warningf(target.Origin, "target %q asks for %s%s, of which %s %s has only an early draft", target.Name, name, wanted, id, version).
			WithHint("use version %s or later; %s names the compiler", complete, get("_COMPILER_ENV_VAR"))
	case model.CompareStandards(wanted, latest) > 0:
		return diag.Warningf(target.Origin, "target %q asks for %s%s, but %s %s knows only %s%s and will use that", target.Name, name, wanted, id, version, name, latest).
			WithHint("use a newer compiler; %s names it", get("_COMPILER_ENV_VAR"))
	}
	return nil
}

// Obstacle is a reason why some targets cannot be built. Its JSON form is stored in build folders.
type Obstacle struct {
	// Outputs are those of the action that would fail.
	Outputs []string `json:"outputs"`
	At      diag.Pos `json:"at"`
	Message string   `json:"message"`
	Hint    string   `json:"hint"`
}

// Blocking returns the first obstacle that stands in the way of any of the actions, as an error.
func Blocking(obstacles []Obstacle, actions []*action.Action) error {
	for _, obstacle := range obstacles {
		if slices.ContainsFunc(actions, func(a *action.Action) bool { return slices.Equal(a.Outputs, obstacle.Outputs) }) {
			return diag.Errorf(obstacle.At.AsOrigin(), "%s", obstacle.Message).WithHint("%s", obstacle.Hint)
		}
	}
	return nil
}
