package finders

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// pythonHeaderVersion returns the version of the headers in a folder, or "".
func pythonHeaderVersion(s *kit.Script, include string) string {
	return kit.Macro(s.Read(include+"/patchlevel.h"), "PY_VERSION")
}

// headers returns the folder of Python.h: the one named, the interpreter's own, or the newest that suits.
func (p python) headers(facts *pythonFacts) string {
	if given := p.Found(p.name("INCLUDE_DIR")); given != "" {
		return given
	}
	if facts != nil && !p.Truthy("CMAKE_CROSSCOMPILING") {
		return facts.Include
	}
	for _, series := range slices.Concat(pythonSeries("3"), pythonSeries("2")) {
		include := p.Locate("find_path", []string{"Python.h"}, "HINTS", p.Get(p.name("ROOT_DIR")),
			"PATH_SUFFIXES", p.withABIs("include/python"+series, "python"+series), "include")
		version := pythonHeaderVersion(p.Script, include)
		if version != "" && p.suits(version) && (facts == nil || majorMinor(version) == majorMinor(facts.Version)) {
			return include
		}
	}
	return ""
}

// library returns the library of a series ("3.11", or "3" for the stable ABI), or "".
func (p python) library(variable, series, include string, facts *pythonFacts) (found string) {
	if given := p.Found(p.name(variable)); given != "" {
		return given
	}
	hints := []string{path.Dir(path.Dir(include)) + "/lib", path.Dir(include) + "/libs"}
	names := p.withABIs("python"+series, "python"+strings.ReplaceAll(series, ".", ""))
	if facts != nil {
		hints = kit.Words(facts.LibDir, facts.Base+"/lib", facts.Base+"/libs", facts.ConfigDir, hints)
		names = slices.Insert(names, 0, "python"+series+facts.ABIFlags)
	}
	p.Scoped(func() {
		if static := p.name("USE_STATIC_LIBS"); p.Defined(static) && !p.Truthy("WIN32") {
			p.SetList("CMAKE_FIND_LIBRARY_SUFFIXES", slices.DeleteFunc(p.List("CMAKE_FIND_LIBRARY_SUFFIXES"),
				func(suffix string) bool { return (suffix == ".a") != p.Truthy(static) }))
		}
		found = p.Locate("find_library", names, "NAMES_PER_DIR", "HINTS", hints, "NO_DEFAULT_PATH")
		found = cmp.Or(found, p.Locate("find_library", names, "NAMES_PER_DIR"))
	})
	return found
}

// development settles the Development components, and returns the variables that the required ones need.
func (p python) development(facts *pythonFacts, components []string) (required []string) {
	include := p.headers(facts)
	version := pythonHeaderVersion(p.Script, include)
	if version == "" {
		include = ""
	} else if !p.Truthy(p.name("Interpreter_FOUND")) {
		p.setVersion(kit.Capture(version, `^([0-9.]+)`))
	}
	p.Set(p.name("INCLUDE_DIRS"), include)
	if facts != nil {
		p.setABI(facts)
	}
	modulesLink := p.Truthy("WIN32") || p.Truthy("CYGWIN") || p.Truthy("ANDROID")
	for _, part := range []struct{ component, target, variable, series string }{
		{"Embed", "Python", "LIBRAR", majorMinor(version)},
		{"Module", "Module", "LIBRAR", majorMinor(version)},
		{"SABIModule", "SABIModule", "SABI_LIBRAR", "3"},
	} {
		component := "Development." + part.component
		if !slices.Contains(components, component) {
			continue
		}
		needs := []string{p.name("INCLUDE_DIRS")}
		target := kit.Imported{Name: p.prefix + "::" + part.target, Includes: include}
		if part.component == "Embed" || modulesLink {
			needs = append(needs, p.name(part.variable+"IES"))
			p.linkTo(&target, part.variable, p.library(part.variable+"Y", part.series, include, facts))
		} else if p.Truthy("APPLE") {
			target.LinkOptions = "LINKER:-undefined,dynamic_lookup"
		}
		if p.Truthy(p.name("FIND_REQUIRED_" + component)) {
			required = append(required, needs...)
		}
		if !slices.ContainsFunc(needs, func(name string) bool { return !p.Truthy(name) }) && p.suits(version) {
			p.SetBool(p.name(component+"_FOUND"), true)
			p.Import(target)
		}
	}
	p.SetBool(p.name("Development_FOUND"), p.Truthy(p.name("Development.Module_FOUND")) && p.Truthy(p.name("Development.Embed_FOUND")))
	p.Function(p.name("add_library"), 1, func(s *kit.Script, args []string) { python{s, p.prefix, p.major}.addLibrary(args) })
	return distinct.Of(required)
}

func (p python) linkTo(target *kit.Imported, stem, library string) {
	p.Set(p.name(stem+"IES"), library)
	if library == "" {
		return
	}
	p.Set(p.name(stem+"Y_RELEASE"), library)
	p.Set(p.name(stem+"Y_DIRS"), path.Dir(library))
	if !strings.HasSuffix(library, ".a") {
		p.Set(p.name("RUNTIME_"+stem+"Y_DIRS"), path.Dir(library))
	}
	target.Location, target.Language = library, "C"
	switch {
	case p.Truthy("WIN32"):
	case strings.HasSuffix(library, ".a"):
		target.Type, target.Links = "STATIC", value.Join(kit.Words(p.List("CMAKE_DL_LIBS"), "m"))
	default:
		target.Type = "SHARED"
	}
}

// addLibrary is Python_add_library.
func (p python) addLibrary(args []string) {
	name, kind, target := args[0], "MODULE", p.prefix+"::Module"
	parsed := interp.Keywords{Flags: "STATIC SHARED MODULE WITH_SOABI", Single: "USE_SABI"}.Parse(kit.Expand(args[1:]))
	abi := p.Get(p.name("SOABI"))
	for _, other := range []string{"STATIC", "SHARED"} {
		if parsed.Has(other) {
			kind, target = other, p.prefix+"::Python"
		}
	}
	if parsed.Has("USE_SABI") {
		target, abi = p.prefix+"::SABIModule", p.Get(p.name("SOSABI"))
	}
	if !p.HasTarget(target) {
		p.Fail(p.Errorf("%s needs the target %s", p.name("add_library"), target).
			WithHint("ask find_package(%s) for the matching Development component", p.prefix))
	}
	p.Run("add_library", name, kind, parsed.Rest)
	p.Run("target_link_libraries", name, "PRIVATE", target)
	if kind != "MODULE" {
		return
	}
	if parsed.Has("USE_SABI") {
		major, minor := 3, 2
		if _, err := fmt.Sscanf(parsed.Value("USE_SABI"), "%d.%d", &major, &minor); err != nil && parsed.Value("USE_SABI") != "3" {
			p.Failf("USE_SABI needs a version such as 3.8, not %q", parsed.Value("USE_SABI"))
		}
		p.Run("target_compile_definitions", name, "PRIVATE", fmt.Sprintf("Py_LIMITED_API=0x%02x%02x0000", major, minor))
	}
	suffix := ""
	if p.Truthy("WIN32") {
		suffix = ".pyd"
	}
	if parsed.Has("WITH_SOABI") && abi != "" {
		suffix = "." + abi + cmp.Or(suffix, p.Get("CMAKE_SHARED_MODULE_SUFFIX"))
	}
	p.Run("set_target_properties", name, "PROPERTIES", "PREFIX", "")
	p.SetProperties(name, "SUFFIX", suffix)
}
