package search

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// configFlags and configLists are the keywords that only config mode has.
const (
	configFlags = placeFlags + " CONFIG NO_MODULE NO_CMAKE_PACKAGE_REGISTRY NO_CMAKE_SYSTEM_PACKAGE_REGISTRY NO_CMAKE_BUILDS_PATH"
	configLists = "NAMES CONFIGS HINTS PATHS PATH_SUFFIXES"
)

// request is one call of find_package.
type request struct {
	log *searchLog
	places
	name                   string
	version                versionRequest
	exact, quiet, required bool
	configOnly             bool
	components             []string // in the order given
	optional               []string // those of components that may be absent
}

// versionRequest is a version or a range of them, as asked for. Its zero value asks for any.
type versionRequest struct {
	text, low, high string
	highExcluded    bool
}

func parseVersionRequest(text string) (versionRequest, error) {
	low, high, isRange := strings.Cut(text, "...")
	v := versionRequest{text: text, low: low}
	v.high, v.highExcluded = strings.CutPrefix(high, "<")
	if strings.Trim(low+v.high, "0123456789.") != "" || isRange && v.high == "" {
		return v, fmt.Errorf("called with invalid argument %q", text)
	}
	if order := value.CompareVersions(low, v.high); isRange && (order > 0 || order == 0 && v.highExcluded) {
		return v, fmt.Errorf("the version range %s is empty", text)
	}
	return v, nil
}

// define sets the variables that describe the request, with names that start with prefix.
func (v versionRequest) define(prefix string, set func(name, text string)) {
	set(prefix+"_COMPLETE", v.text)
	defineVersion(prefix, v.low, set)
	if v.high == "" {
		return
	}
	set(prefix+"_RANGE", v.text)
	set(prefix+"_RANGE_MIN", "INCLUDE")
	set(prefix+"_RANGE_MAX", map[bool]string{false: "INCLUDE", true: "EXCLUDE"}[v.highExcluded])
	defineVersion(prefix+"_MIN", v.low, set)
	defineVersion(prefix+"_MAX", v.high, set)
}

// defineVersion sets a version variable and those of its parts.
func defineVersion(name, version string, set func(name, text string)) {
	set(name, version)
	count, ended := 0, false
	for _, part := range []string{"_MAJOR", "_MINOR", "_PATCH", "_TWEAK"} {
		rest := strings.TrimLeft(version, "0123456789")
		number, err := strconv.Atoi(version[:len(version)-len(rest)])
		if ended || err != nil {
			number, ended = 0, true
		} else {
			count++
			version = strings.TrimPrefix(rest, ".")
		}
		set(name+part, strconv.Itoa(number))
	}
	set(name+"_COUNT", strconv.Itoa(count))
}

func parseRequest(call *interp.Call) (*request, error) {
	if len(call.Args) == 0 {
		return nil, errors.New("needs a package name")
	}
	r := &request{name: call.Args[0]}
	words := call.Args[1:]
	args := interp.Keywords{
		Flags:  configFlags + " EXACT QUIET MODULE GLOBAL NO_POLICY_SCOPE BYPASS_PROVIDER",
		Single: "REGISTRY_VIEW",
		Multi:  configLists + " REQUIRED COMPONENTS OPTIONAL_COMPONENTS",
	}.Parse(words)
	r.places = places{call.Interp, args}
	r.exact, r.quiet, r.required = args.Has("EXACT"), args.Has("QUIET"), args.Has("REQUIRED")
	r.configOnly = slices.ContainsFunc(strings.Fields(configFlags+" "+configLists), args.Has)
	if r.configOnly && args.Has("MODULE") {
		return nil, errors.New("MODULE cannot be combined with the options of config mode")
	}
	if err := checkRegistryView(args); err != nil {
		return nil, err
	}
	for _, word := range args.Rest {
		if word == "" {
			continue
		}
		if r.version.text != "" {
			return nil, fmt.Errorf("called with invalid argument %q", word)
		}
		var err error
		if r.version, err = parseVersionRequest(word); err != nil {
			return nil, err
		}
	}
	if r.exact && r.version.high != "" {
		return nil, errors.New("EXACT cannot be combined with a version range")
	}
	if r.exact && r.version.text == "" {
		r.Warnf("Ignoring EXACT since no version is requested.")
		r.exact = false
	}
	if err := r.readComponents(words); err != nil {
		return nil, err
	}
	return r, r.inherit()
}

func (r *request) readComponents(words []string) error {
	needed := slices.Concat(r.args.Values("REQUIRED"), r.args.Values("COMPONENTS"))
	r.optional = r.args.Values("OPTIONAL_COMPONENTS")
	for _, component := range needed {
		if slices.Contains(r.optional, component) {
			return fmt.Errorf("the component %s is both required and optional", component)
		}
	}
	r.components = slices.Concat(needed, r.optional)
	slices.SortStableFunc(r.components, func(a, b string) int { return slices.Index(words, a) - slices.Index(words, b) })
	return nil
}

// inherit gives a bare call inside the package's own Find module the outer call's version and components.
func (r *request) inherit() (err error) {
	if r.version.text != "" || len(r.components) > 0 || !r.Truthy(r.name+"_FIND_MODULE") {
		return nil
	}
	r.exact = r.Truthy(r.name + "_FIND_VERSION_EXACT")
	r.components = r.List(r.name + "_FIND_COMPONENTS")
	for _, component := range r.components {
		if !r.Truthy(r.name + "_FIND_REQUIRED_" + component) {
			r.optional = append(r.optional, component)
		}
	}
	r.version, err = parseVersionRequest(r.Get(r.name + "_FIND_VERSION_COMPLETE"))
	return err
}

// expose sets the variables that tell a module or config file about the call. The result undoes that.
func (r *request) expose() (restore func()) {
	var undo []func()
	set := func(name, text string) {
		if old, defined := r.LookupNormal(name); defined {
			undo = append(undo, func() { r.Set(name, old) })
		} else {
			undo = append(undo, func() { r.Unset(name) })
		}
		r.Set(name, text)
	}
	prefix := r.name + "_FIND_"
	set("CMAKE_FIND_PACKAGE_NAME", r.name)
	set(prefix+"COMPONENTS", value.Join(r.components))
	for _, component := range r.components {
		set(prefix+"REQUIRED_"+component, value.Bit(!slices.Contains(r.optional, component)))
	}
	if r.quiet {
		set(prefix+"QUIETLY", "1")
	}
	if r.required {
		set(prefix+"REQUIRED", "1")
	}
	if r.args.Has("GLOBAL") {
		set("CMAKE_FIND_PACKAGE_TARGETS_GLOBAL", "TRUE")
	}
	if r.args.Has("REGISTRY_VIEW") {
		set(prefix+"REGISTRY_VIEW", r.args.Value("REGISTRY_VIEW"))
	}
	if r.version.text != "" {
		r.version.define(prefix+"VERSION", set)
		set(prefix+"VERSION_EXACT", value.Bit(r.exact))
	}
	return func() {
		for _, step := range slices.Backward(undo) {
			step()
		}
	}
}
