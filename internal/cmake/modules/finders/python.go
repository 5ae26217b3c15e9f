package finders

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/modules/kit"
)

// python is FindPython, FindPython2 or FindPython3.
type python struct {
	*kit.Script
	prefix string // of variables and targets
	major  string // the only major version accepted, or ""
}

// pythonFacts is what an interpreter says of itself.
type pythonFacts struct {
	Executable                         string
	Version, ID, Suffix, ABIFlags      string
	Stdlib, Stdarch, Sitelib, Sitearch string
	Include, Base, LibDir, ConfigDir   string
	PointerSize                        string
}

// describePython runs under Python 2.7 and 3. It writes a marker, since a site's
// own start-up code may print, and then the facts, each ended by NUL. Importing
// json would take longer than all the rest. -S and -I would change the answers.
const describePython = `import sys
sys.path[:] = filter(None, sys.path)  # not the working folder, which may be the project's
import os, sysconfig as c
v, p = lambda name: c.get_config_var(name) or "", c.get_paths()
kind = "PyPy" if "PyPy" in sys.version else "Anaconda" if "Anaconda" in sys.version else "Python"
os.write(1, getattr(os, "fsencode", str)("\0".join(["facts", "%d.%d.%d" % sys.version_info[:3], kind, v("EXT_SUFFIX"),
  getattr(sys, "abiflags", ""), p["stdlib"], p["platstdlib"], p["purelib"], p["platlib"], v("INCLUDEPY") or p["include"],
  getattr(sys, "base_prefix", sys.prefix), v("LIBDIR"), v("LIBPL"), "8" if sys.maxsize > 2**32 else "4", ""])))`

// askPython returns nil for a program that is no working interpreter.
func askPython(s *kit.Script, executable string) *pythonFacts {
	f := &pythonFacts{Executable: executable}
	_, rest, _ := strings.Cut(s.Describe(executable, "-c", describePython).Stdout, "facts\x00")
	for _, fact := range []*string{
		&f.Version, &f.ID, &f.Suffix, &f.ABIFlags, &f.Stdlib, &f.Stdarch, &f.Sitelib, &f.Sitearch,
		&f.Include, &f.Base, &f.LibDir, &f.ConfigDir, &f.PointerSize,
	} {
		text, after, ended := strings.Cut(rest, "\x00")
		if !ended {
			return nil
		}
		*fact, rest = filepath.ToSlash(text), after
	}
	return f
}

// pythonSeries returns the release series of a major version, newest first.
func pythonSeries(major string) []string {
	if major == "2" {
		return []string{"2.7", "2.6"}
	}
	var series []string
	for minor := 14; minor >= 0; minor-- {
		series = append(series, fmt.Sprint("3.", minor))
	}
	return series
}

func majorMinor(version string) string { return kit.Capture(version, `^([0-9]+\.[0-9]+)`) }

func (p python) name(suffix string) string { return p.prefix + "_" + suffix }

func (p python) find(s *kit.Script) {
	p.Script = s
	components := slices.Clone(p.Components(p.prefix, "Interpreter"))
	imply := func(by string, implied ...string) {
		for _, component := range implied {
			if slices.Contains(components, by) && !slices.Contains(components, component) {
				components = append(components, component)
				p.SetBool(p.name("FIND_REQUIRED_"+component), p.Truthy(p.name("FIND_REQUIRED_"+by)))
			}
		}
	}
	imply("NumPy", "Interpreter", "Development.Module")
	imply("Development", "Development.Module", "Development.Embed")
	p.SetList(p.name("FIND_COMPONENTS"), components)
	// Each call forgets which components the last one found, except, as under CMake, Development.Embed.
	p.SetDefault(p.name("Development.Embed_FOUND"), "FALSE")
	known := strings.Fields("Interpreter Compiler Development Development.Module Development.SABIModule NumPy")
	for _, component := range slices.Concat(components, known) {
		p.SetBool(p.name(component+"_FOUND"), false)
	}
	wantsInterpreter := slices.Contains(components, "Interpreter")
	wantsHeaders := slices.ContainsFunc(components, func(component string) bool { return strings.HasPrefix(component, "Development") })

	var facts *pythonFacts
	var required []string
	if wantsInterpreter || !p.Truthy("CMAKE_CROSSCOMPILING") && !p.Defined(p.name("INCLUDE_DIR")) {
		facts = p.interpreter(wantsHeaders)
	}
	if wantsInterpreter {
		p.describeInterpreter(facts)
		p.remember(facts)
		if p.Truthy(p.name("FIND_REQUIRED_Interpreter")) {
			required = append(required, p.name("EXECUTABLE"))
		}
	}
	if wantsHeaders {
		required = append(required, p.development(facts, components)...)
	}
	if facts != nil && slices.Contains(components, "NumPy") {
		p.numpy(facts)
	}
	if p.Truthy(p.name("ARTIFACTS_INTERACTIVE")) {
		p.offerArtifacts()
	}
	p.Conclude(kit.Verdict{
		Name: p.prefix, Required: required, Version: p.Get(p.name("VERSION")), Components: true,
		Hint: fmt.Sprintf("install Python with its headers, or choose one with -D%s=PATH or -D%s=DIR", p.name("EXECUTABLE"), p.name("ROOT_DIR")),
	})
}

func (p python) suits(version string) bool {
	suitable, _ := p.CheckVersion(p.prefix, version, false)
	return suitable && (p.major == "" || strings.HasPrefix(version, p.major+"."))
}

// rulesOut reports whether no release of a series can suit, so that its interpreter need not be started.
func (p python) rulesOut(series string) bool {
	return series != majorMinor(p.Get(p.name("FIND_VERSION"))) && !p.suits(series+".0")
}

// interpreter returns the one that was named, else the one found before, else the first that suits the request, or nil.
func (p python) interpreter(forLinking bool) *pythonFacts {
	if given := p.Get(p.name("EXECUTABLE")); paths.IsAbs(given) {
		if facts := askPython(p.Script, given); facts != nil && p.suitsABI(facts) {
			return facts
		}
		return nil
	}
	var chosen *pythonFacts
	const validator = "_ortbuild_python_suits"
	consider := func(s *kit.Script, executable string) {
		facts := askPython(s, executable)
		size := s.Get("CMAKE_SIZEOF_VOID_P")
		if facts != nil && p.suits(facts.Version) && p.suitsABI(facts) &&
			(!forLinking || size == "" || s.Truthy("CMAKE_CROSSCOMPILING") || size == facts.PointerSize) {
			chosen = facts
		}
	}
	if earlier := p.remembered(); earlier != "" {
		consider(p.Script, earlier)
	}
	p.Function(validator, 2, func(s *kit.Script, args []string) {
		consider(s, args[1])
		s.SetBool(args[0], chosen != nil)
	})
	look := func(names []string, options ...any) {
		if chosen == nil {
			p.Locate("find_program", names, "NAMES_PER_DIR", "VALIDATOR", validator, "PATH_SUFFIXES", "bin", "Scripts", kit.Words(options...))
		}
	}
	roots := kit.Words(p.Get(p.name("ROOT_DIR")), "ENV", p.name("ROOT_DIR"))
	virtual := p.Get(p.name("FIND_VIRTUALENV"))
	active := p.Env("VIRTUAL_ENV")+p.Env("CONDA_PREFIX") != "" && virtual != "STANDARD"
	for _, major := range []string{"3", "2"} {
		if p.major != "" && p.major != major {
			continue
		}
		versioned, plain := kit.Each("python", slices.DeleteFunc(pythonSeries(major), p.rulesOut)), []string{"python" + major, "python"}
		versioned = distinct.Of(slices.Concat(p.withABIs(versioned...), versioned))
		names := slices.Concat(versioned, plain)
		if p.Get(p.name("FIND_UNVERSIONED_NAMES")) == "FIRST" {
			names = slices.Concat(plain, versioned)
		}
		if active {
			look(names, "HINTS", roots, "PATHS", "ENV", "VIRTUAL_ENV", "ENV", "CONDA_PREFIX", "NO_DEFAULT_PATH")
			if virtual == "ONLY" {
				continue
			}
		}
		if strategy := p.Get(p.name("FIND_STRATEGY")); strategy == "VERSION" || strategy == "" && !p.Policies().IsNew(94) {
			for _, name := range versioned {
				look([]string{name}, "HINTS", roots)
			}
		}
		look(names, "HINTS", roots)
	}
	return chosen
}

func (p python) setVersion(version string) {
	p.Set(p.name("VERSION"), version)
	p.SetVersionParts(p.name("VERSION"), version)
}

func (p python) setABI(facts *pythonFacts) {
	p.Set(p.name("SOABI"), strings.TrimPrefix(strings.TrimSuffix(facts.Suffix, path.Ext(facts.Suffix)), "."))
	p.Set(p.name("SOSABI"), "abi3")
	if p.Truthy("WIN32") {
		p.Set(p.name("SOSABI"), "")
	}
}

func (p python) describeInterpreter(facts *pythonFacts) {
	if facts == nil {
		if !p.Truthy(p.name("EXECUTABLE")) {
			p.Set(p.name("EXECUTABLE"), p.name("EXECUTABLE-NOTFOUND"))
		}
		return
	}
	for suffix, text := range map[string]string{
		"EXECUTABLE": facts.Executable, "INTERPRETER": facts.Executable, "INTERPRETER_ID": facts.ID,
		"STDLIB": facts.Stdlib, "STDARCH": facts.Stdarch, "SITELIB": facts.Sitelib, "SITEARCH": facts.Sitearch,
	} {
		p.Set(p.name(suffix), text)
	}
	p.setVersion(facts.Version)
	p.setABI(facts)
	if p.suits(facts.Version) {
		p.SetBool(p.name("Interpreter_FOUND"), true)
		p.ImportProgram(p.prefix+"::Interpreter", facts.Executable)
		p.ImportProgram(p.prefix+"::InterpreterMultiConfig", facts.Executable)
	}
}

func (p python) numpy(facts *pythonFacts) {
	answer := p.Exec(facts.Executable, "-c", "import numpy; print(numpy.__version__); print(numpy.get_include())")
	version, include, _ := strings.Cut(answer.Stdout, "\n")
	include = cmp.Or(p.Found(p.name("NumPy_INCLUDE_DIR")), filepath.ToSlash(include))
	if !p.Exists(include+"/numpy/arrayobject.h") || !p.Truthy(p.name("Development.Module_FOUND")) {
		return
	}
	p.SetBool(p.name("NumPy_FOUND"), true)
	p.Set(p.name("NumPy_VERSION"), strings.TrimSpace(version))
	p.Set(p.name("NumPy_INCLUDE_DIRS"), include)
	p.Import(kit.Imported{Name: p.prefix + "::NumPy", Includes: include, Links: p.prefix + "::Module"})
}
