package installs

import (
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

// dependencyFilters are the keywords that pass on to file(GET_RUNTIME_DEPENDENCIES).
const dependencyFilters = "DIRECTORIES PRE_INCLUDE_REGEXES PRE_EXCLUDE_REGEXES POST_INCLUDE_REGEXES POST_EXCLUDE_REGEXES " +
	"POST_INCLUDE_FILES POST_EXCLUDE_FILES"

type dependencySets map[string]*model.RuntimeDependencySet

// dependencySet returns the set of that name; for "", a new one that no other call shares.
func dependencySet(in *interp.Interp, name string) *model.RuntimeDependencySet {
	sets := interp.MapState[dependencySets](in)
	if name == "" || sets[name] == nil {
		sets[name] = &model.RuntimeDependencySet{}
	}
	return sets[name]
}

func installDependencySet(call *interp.Call) error {
	o, err := parseArtifactOptions(call, interp.Keywords{Single: "RUNTIME_DEPENDENCY_SET", Multi: dependencyFilters})
	if err != nil {
		return err
	}
	name := o.general.Value("RUNTIME_DEPENDENCY_SET")
	if name == "" {
		return call.Errorf("install RUNTIME_DEPENDENCY_SET needs the name of a set")
	}
	record(call, o.dependencyRule(dependencySet(call.Interp, name)))
	return nil
}

func (o *artifactOptions) dependencyRule(set *model.RuntimeDependencySet) *model.Install {
	rule := o.rule(nil, "LIBRARY", "LIB")
	if o.call.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != "" {
		rule = o.rule(nil, "RUNTIME", "BIN")
	}
	rule.Kind, rule.Dependencies = model.InstallRuntimeDependencies, set
	for keyword := range strings.FieldsSeq(dependencyFilters) {
		if values := o.general.Values(keyword); len(values) > 0 {
			rule.Options = append(append(rule.Options, keyword), values...)
		}
	}
	return rule
}
