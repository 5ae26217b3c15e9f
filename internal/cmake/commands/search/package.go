package search

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// deepestNesting stops packages that ask for each other without end.
const deepestNesting = 200

func findPackage(call *interp.Call) error {
	r, err := parseRequest(call)
	if err != nil {
		return err
	}
	r.required = r.required || r.Truthy("CMAKE_REQUIRE_FIND_PACKAGE_"+r.name)
	if disable := "CMAKE_DISABLE_FIND_PACKAGE_" + r.name; r.Truthy(disable) {
		if r.required {
			return r.Errorf("the package %s is REQUIRED, but %s is enabled", r.name, disable).WithHint("remove %s", disable)
		}
		return nil
	}
	state := interp.State[searchState](r.Interp)
	if len(state.roots) >= deepestNesting {
		return r.Errorf("find_package(%s) is nested more than %d deep", r.name, deepestNesting).
			WithHint("a Find module that looks for its own package must pass CONFIG")
	}
	state.roots = append(state.roots, r.ownRoots())
	defer func() { state.roots = state.roots[:len(state.roots)-1] }()
	if slices.Contains(call.DebuggedFinds().Packages, r.name) {
		state.debugged++
		defer func() { state.debugged-- }()
	}
	r.log = newSearchLog(call, false)
	if provided, err := r.askProvider(call.Args); err != nil {
		return err
	} else if provided {
		r.recordOutcome()
		return nil
	}
	defer r.expose()()

	err = r.resolve()
	found := ""
	if r.log != nil && r.isFound() {
		found = cmp.Or(r.Get(r.name+"_CONFIG"), r.name)
	}
	r.log.show(call, found)
	if err != nil {
		return err
	}
	r.recordOutcome()
	return nil
}

// ownRoots returns the folders that <Package>_ROOT names, as far as the policies honour it.
func (r *request) ownRoots() []string {
	if !r.Policies().IsNew(74) {
		return nil
	}
	names := []string{r.name + "_ROOT"}
	if r.Policies().IsNew(144) {
		names = distinct.InPlace(append(names, strings.ToUpper(names[0])))
	}
	var fromVariables, fromEnvironment []string
	for _, name := range names {
		fromVariables = append(fromVariables, r.variable(name)...)
		fromEnvironment = append(fromEnvironment, r.environment(name)...)
	}
	return append(fromVariables, fromEnvironment...)
}

// resolve loads the package by a redirect, a Find module or a config file.
func (r *request) resolve() error {
	config := newConfigSearch(r)
	if err := r.fetchOverride(config.names); err != nil {
		return err
	}
	if redirected, err := config.redirect(); err != nil {
		return err
	} else if redirected {
		return config.load()
	}
	module := ""
	if !r.configOnly {
		module = r.FindModule("Find" + r.name)
	}
	if module == "" && r.args.Has("MODULE") {
		r.Set(r.name+"_FOUND", "0")
		return r.fail(r.Errorf("No \"Find%s.cmake\" found in CMAKE_MODULE_PATH.", r.name).
			WithHint("add the folder that holds it to CMAKE_MODULE_PATH"))
	}
	if module == "" || r.Truthy("CMAKE_FIND_PACKAGE_PREFER_CONFIG") && !r.args.Has("MODULE") {
		if err := config.search(); err != nil {
			return err
		}
		if module == "" && config.file == "" {
			r.warnIfUnwritten()
		}
		if module == "" || config.file != "" {
			return config.load()
		}
	}
	r.log.add("ran the module", module)
	marker := r.name + "_FIND_MODULE"
	r.Set(marker, "1")
	defer r.Unset(marker)
	return r.IncludeFile(module, !r.args.Has("NO_POLICY_SCOPE"))
}

// askProvider offers the call to the project's dependency provider, and reports whether that found the package.
func (r *request) askProvider(args []string) (bool, error) {
	provider := interp.State[interp.DependencyProvider](r.Interp)
	if r.args.Has("BYPASS_PROVIDER") || !slices.Contains(provider.Methods, "FIND_PACKAGE") {
		return false, nil
	}
	err := r.Invoke(provider.Command, append([]string{"FIND_PACKAGE"}, args...)...)
	return err == nil && r.Truthy(r.name+"_FOUND"), err
}

// fetchOverride makes available a dependency that FetchContent_Declare(OVERRIDE_FIND_PACKAGE) named, which leaves a redirect.
func (r *request) fetchOverride(names []string) error {
	for _, name := range names {
		if r.Project.Props.Bool("_FetchContent_" + strings.ToLower(name) + "_override_find_package") {
			return r.Invoke("FetchContent_MakeAvailable", name)
		}
	}
	return nil
}

func (r *request) isFound() bool {
	return value.IsOn(r.Get(r.name+"_FOUND")) || value.IsOn(r.Get(strings.ToUpper(r.name)+"_FOUND"))
}

// recordOutcome keeps the global properties that FeatureSummary reports from.
func (r *request) recordOutcome() {
	props, origin := &r.Project.Props, r.Origin()
	found := r.isFound()
	for property, member := range map[string]bool{"PACKAGES_FOUND": found, "PACKAGES_NOT_FOUND": !found} {
		names := slices.DeleteFunc(value.Split(props.Get(property)), func(name string) bool { return name == r.name })
		if member {
			names = append(names, r.name)
		}
		props.Set(property, value.Join(names), origin)
	}
	prefix, wanted := "_CMAKE_"+r.name, ""
	switch {
	case r.version.high != "":
		wanted = r.version.text
	case r.exact:
		wanted = "== " + r.version.text
	case r.version.text != "":
		wanted = ">= " + r.version.text
	}
	props.Set(prefix+"_TRANSITIVE_DEPENDENCY", "False", origin)
	props.Set(prefix+"_QUIET", map[bool]string{false: "FALSE", true: "TRUE"}[r.quiet], origin)
	props.Set(prefix+"_REQUIRED_VERSION", wanted, origin)
	if r.required {
		props.Set(prefix+"_TYPE", "REQUIRED", origin)
	}
}
