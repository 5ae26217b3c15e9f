package languages

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/platforms"
	"ortbuild/toolchain"
)

// findings is what one run has found out about its system and compilers. A
// directory that has not inherited the variables gets them from here.
type findings struct {
	system        saved
	toolchainFile string
	ndkFile       string // runs after the toolchain file, if that left Android's compilers unchosen
	compilers     map[string]saved
	startedTop    bool // CMAKE_PROJECT_TOP_LEVEL_INCLUDES have run
}

// Fork implements interp.Forkable.
func (f *findings) Fork() any {
	copied := *f
	copied.system, copied.compilers = maps.Clone(f.system), map[string]saved{}
	for language, variables := range f.compilers {
		copied.compilers[language] = maps.Clone(variables)
	}
	return &copied
}

// Nest returns the interpreter of a test project, which starts out knowing the system and the compilers.
func Nest(in *interp.Interp, sourceDir, binaryDir string, cache model.Cache, events event.Sink) *interp.Interp {
	nested := in.Nested(sourceDir, binaryDir, cache, events)
	known := interp.State[findings](in)
	*interp.State[findings](nested) = findings{system: known.system, toolchainFile: known.toolchainFile, ndkFile: known.ndkFile, compilers: maps.Clone(known.compilers)}
	nested.Project.Props.Set("IN_TRY_COMPILE", "1", nil)
	return nested
}

func enableLanguage(call *interp.Call) error {
	names := slices.DeleteFunc(slices.Clone(call.Args), func(name string) bool { return name == "OPTIONAL" })
	if len(names) == 0 {
		return call.Errorf("enable_language() needs a language")
	}
	if _, started := call.Lookup("PROJECT_NAME"); !started && call.Policies().IsNew(165) {
		return call.Errorf("enable_language() is called before project()")
	}
	if slices.Contains(call.Args, "OPTIONAL") {
		if err := startSystem(call.Interp); err != nil { // the system says where compilers are looked for
			return err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return goesWithout(call.Interp, name) })
		if len(names) == 0 {
			return nil
		}
	}
	return Enable(call.Interp, names...)
}

// goesWithout reports whether an optional language has no compiler, and says so.
func goesWithout(in *interp.Interp, language string) bool {
	variable := "CMAKE_" + language + "_COMPILER"
	if !slices.Contains(toolchain.Languages(), language) && !isUnsupported(language) {
		return false
	}
	command, err := toolchain.Locate(scopeOf(in), language)
	if err == nil && (language != "HIP" || !isPlainClang(in, command)) {
		return false
	}
	in.Status("The %s compiler identification is unknown", language)
	scopeOf(in).Declare(variable, variable+"-NOTFOUND", "FILEPATH", "The "+language+" compiler.")
	return true
}

func isUnsupported(language string) bool {
	return slices.Contains([]string{"ISPC", "Swift", "CSharp"}, language)
}

// Enable makes languages usable in the current scope. With none, it describes only the system.
func Enable(in *interp.Interp, names ...string) error {
	if in.InDeferredCall() {
		return in.Errorf("a deferred call cannot enable a language")
	}
	if len(names) == 0 || slices.Contains(names, "NONE") {
		in.Project.NoneEnabled = true
	}
	var pending []string
	for _, name := range names {
		switch {
		case name == "NONE" || name == "Java" || slices.Contains(pending, name):
		case !slices.Contains(toolchain.Languages(), name):
			return unknownLanguage(in, name)
		case !in.Truthy("CMAKE_" + name + "_INFORMATION_LOADED"):
			pending = append(pending, name)
		}
	}
	if err := startSystem(in); err != nil {
		return err
	}
	doubts, err := loadCompilers(in, pending)
	if err != nil {
		return err
	}
	if err := describeSystem(in); err != nil {
		return err
	}
	for _, language := range pending {
		if err := describeLanguage(in, language); err != nil {
			return err
		}
	}
	for _, language := range pending {
		if err := confirm(in, language, doubts[language]); err != nil {
			return err
		}
	}
	if slices.Contains(pending, "HIP") {
		if err := loadHIPRuntime(in); err != nil {
			return err
		}
	}
	if slices.Contains(names, "Java") {
		if err := enableJava(in); err != nil {
			return err
		}
	}
	return enableResources(in, pending)
}

func unknownLanguage(in *interp.Interp, name string) error {
	if isUnsupported(name) {
		return in.Unsupported("the language " + name)
	}
	problem := in.Errorf("there is no language named %s", name)
	if near := diag.Nearest(strings.ReplaceAll(name, "+", "X"), toolchain.Languages()); near != "" {
		return problem.WithHint("did you mean %s?", near)
	}
	return problem.WithHint("the languages are %s", strings.Join(toolchain.Languages(), ", "))
}

func startSystem(in *interp.Interp) error {
	if err := loadSystem(in); err != nil {
		return err
	}
	if known := interp.State[findings](in); !known.startedTop {
		known.startedTop = true
		if err := includeListed(in, "CMAKE_PROJECT_TOP_LEVEL_INCLUDES"); err != nil {
			return err
		}
	}
	return initializeSystem(in)
}

// describeLanguage sets a language's rules and flags, with the project's own files in between.
func describeLanguage(in *interp.Interp, language string) error {
	s, id := scopeOf(in), in.Get("CMAKE_"+language+"_COMPILER_ID")
	toolchain.SetRules(s, language)
	if err := toolchain.CheckToolset(s, language); err != nil {
		return in.Errorf("%w", err).WithHint("name that toolset's compiler with -DCMAKE_%s_COMPILER=PATH in a new build folder, or ask for no toolset", language)
	}
	system := in.Get("CMAKE_SYSTEM_NAME")
	if _, builtIn := platforms.Lookup(system); !builtIn {
		stem := "Platform/" + system + "-" + id + "-" + language
		for _, module := range []string{stem + "-" + in.Get("CMAKE_SYSTEM_PROCESSOR"), stem} {
			if _, err := includeOwnModule(in, module); err != nil {
				return err
			}
		}
	}
	for _, variable := range []string{"CMAKE_USER_MAKE_RULES_OVERRIDE", "CMAKE_USER_MAKE_RULES_OVERRIDE_" + language} {
		if file := in.Get(variable); file != "" {
			// A try_compile has another source folder, and must still find the file.
			in.Set(variable, cmp.Or(in.FindModule(file), in.SourcePath(file)))
			if err := includeListed(in, variable); err != nil {
				return err
			}
		}
	}
	if !in.Truthy("CMAKE_NO_BUILD_TYPE") {
		declareBuildType(s)
	}
	toolchain.SetDefaults(s, language)
	if in.Get("CMAKE_"+language+"_COMPILE_FEATURES") == "" && toolchain.Compiles(language) {
		toolchain.SetFeatures(s, language)
	}
	// The extensions of Objective-C go to the language that is nearest to it, as soon as that is enabled.
	for _, claim := range []struct {
		by, from   string
		extensions []string
	}{{"OBJC", "C", []string{"m"}}, {"OBJC", "CXX", []string{"m"}}, {"C", "CXX", []string{"m"}}, {"OBJCXX", "CXX", []string{"M", "mm"}}} {
		if name := "CMAKE_" + claim.from + "_SOURCE_FILE_EXTENSIONS"; in.Truthy(name) && in.Truthy("CMAKE_"+claim.by+"_COMPILER_LOADED") {
			kept := slices.DeleteFunc(in.List(name), func(extension string) bool { return slices.Contains(claim.extensions, extension) })
			in.Set(name, strings.Join(kept, ";"))
		}
	}
	in.Project.AddLanguage(language, in.List("CMAKE_"+language+"_SOURCE_FILE_EXTENSIONS"))
	return nil
}

func declareBuildType(s scope) {
	if entry := s.Project.Cache["CMAKE_BUILD_TYPE"]; entry != nil && entry.Type != "UNINITIALIZED" || model.IsMultiConfig(s.Get) {
		return
	}
	initial := s.Get("CMAKE_BUILD_TYPE_INIT")
	// The project's own choice outlives the new entry whatever CMP0126 says, and the environment has no say then.
	if chosen, normal := s.LookupNormal("CMAKE_BUILD_TYPE"); normal {
		defer s.Set("CMAKE_BUILD_TYPE", chosen)
	} else if !s.Project.Props.Bool("IN_TRY_COMPILE") {
		initial = cmp.Or(s.Getenv("CMAKE_BUILD_TYPE"), initial)
	}
	s.SetCache("CMAKE_BUILD_TYPE", initial, "STRING", "The configuration: Debug, Release, RelWithDebInfo, MinSizeRel, or none.", false)
}

// declareConfigurations gives a multi-configuration generator its list, unless the project or the user has.
func declareConfigurations(s scope) {
	const name = "CMAKE_CONFIGURATION_TYPES"
	if _, defined := s.Lookup(name); defined || !model.IsMultiConfig(s.Get) {
		return
	}
	usual := "Debug;Release;MinSizeRel;RelWithDebInfo"
	if strings.Contains(s.Get(model.GeneratorVariable), "Ninja") {
		usual = "Debug;Release;RelWithDebInfo"
	}
	s.SetCache(name, cmp.Or(s.Getenv(name), usual), "STRING", "The configurations that cmake --build --config can choose.", false)
}

// enableResources adds the resource compiler, if there is one, to the languages of a Windows build.
func enableResources(in *interp.Interp, enabled []string) error {
	if !in.Truthy("WIN32") || in.Truthy("CMAKE_RC_COMPILER_LOADED") || !slices.ContainsFunc(enabled, toolchain.Compiles) {
		return nil
	}
	if _, err := toolchain.Locate(scopeOf(in), "RC"); err != nil || in.Project.Props.Bool("IN_TRY_COMPILE") {
		return nil
	}
	return Enable(in, "RC")
}
