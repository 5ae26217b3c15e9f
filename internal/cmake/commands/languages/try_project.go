package languages

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain/modules"
)

// trialTarget is the name of what a try_compile builds. It never varies, so that results can be shared.
const trialTarget = "cmTC_trial"

// configureProject configures the project that a try_compile names.
func (a *attempt) configureProject() (*model.Project, error) {
	if a.binaryDir == a.Project.BinaryDir {
		return nil, a.Errorf("a test project cannot be built in %s, the build folder of the project that asks", a.binaryDir).WithHint("name a folder below it")
	}
	cache := a.trialCache(a.Policies().IsNew(137))
	if a.Project.Props.Bool("PROPAGATE_TOP_LEVEL_INCLUDES_TO_TRY_COMPILE") {
		a.pass(cache, "CMAKE_PROJECT_TOP_LEVEL_INCLUDES")
	}
	if err := a.Host.MkdirAll(a.binaryDir); err != nil {
		return nil, err
	}
	nested := Nest(a.Interp, a.projectDir, a.binaryDir, cache, a.passErrors)
	return nested.Project, nested.Configure()
}

func (a *attempt) passErrors(e event.Event) {
	if problem, ok := e.(event.Diagnostic); ok && problem.Severity == diag.Error {
		a.Emit(e)
	}
}

// trialCache returns the -D values of the test project.
func (a *attempt) trialCache(platformVariables bool) model.Cache {
	cache := model.Cache{}
	a.pass(cache, "CMAKE_GENERATOR", "CMAKE_GENERATOR_PLATFORM", "CMAKE_GENERATOR_TOOLSET", "CMAKE_MAKE_PROGRAM", "CMAKE_COMMAND", "CMAKE_TOOLCHAIN_FILE")
	if platformVariables && !a.Truthy("CMAKE_TRY_COMPILE_NO_PLATFORM_VARIABLES") {
		a.pass(cache, strings.Fields(`CMAKE_SYSROOT CMAKE_SYSROOT_COMPILE CMAKE_SYSROOT_LINK CMAKE_OSX_ARCHITECTURES
			CMAKE_OSX_DEPLOYMENT_TARGET CMAKE_OSX_SYSROOT CMAKE_APPLE_ARCH_SYSROOTS CMAKE_CUDA_ARCHITECTURES CMAKE_CUDA_RUNTIME_LIBRARY
			CMAKE_HIP_ARCHITECTURES CMAKE_HIP_PLATFORM CMAKE_HIP_RUNTIME_LIBRARY
			CMAKE_ENABLE_EXPORTS CMAKE_EXECUTABLE_ENABLE_EXPORTS CMAKE_LINK_SEARCH_START_STATIC CMAKE_LINK_SEARCH_END_STATIC
			CMAKE_MSVC_RUNTIME_LIBRARY CMAKE_MSVC_DEBUG_INFORMATION_FORMAT CMAKE_POSITION_INDEPENDENT_CODE CMAKE_LINKER_TYPE`)...)
		for _, language := range a.Project.Languages {
			prefix := "CMAKE_" + language + "_"
			a.pass(cache, prefix+"COMPILER_TARGET", prefix+"COMPILER_EXTERNAL_TOOLCHAIN", prefix+"LINK_PIE_SUPPORTED", prefix+"LINK_NO_PIE_SUPPORTED")
			if kind := a.Get("CMAKE_LINKER_TYPE"); kind != "" {
				a.pass(cache, prefix+"USING_LINKER_"+kind)
			}
		}
		a.pass(cache, a.List("CMAKE_TRY_COMPILE_PLATFORM_VARIABLES")...)
	}
	if config := a.Get("CMAKE_TRY_COMPILE_CONFIGURATION"); config != "" {
		cache["CMAKE_BUILD_TYPE"] = &model.CacheEntry{Name: "CMAKE_BUILD_TYPE", Value: config, Type: "STRING"}
	}
	flags := a.options.Values("CMAKE_FLAGS")
	for i, flag := range flags {
		definition, isDefinition := strings.CutPrefix(flag, "-D")
		if name, text, found := strings.Cut(definition, "="); found && (isDefinition || i > 0 && flags[i-1] == "-D") {
			name, entryType, _ := strings.Cut(name, ":")
			cache[name] = &model.CacheEntry{Name: name, Value: text, Type: cmp.Or(entryType, "UNINITIALIZED")}
		}
	}
	return cache
}

func (a *attempt) pass(cache model.Cache, names ...string) {
	for _, name := range names {
		if text, defined := a.Lookup(name); defined {
			cache[name] = &model.CacheEntry{Name: name, Value: text, Type: "UNINITIALIZED"}
		}
	}
}

// configureSources makes, in memory, the project that builds a try_compile's sources.
func (a *attempt) configureSources() (*model.Project, error) {
	folder := a.Project.BinaryDir + "/CMakeFiles/CMakeScratch/TryCompile"
	sources := slices.Clone(a.files)
	for _, name := range a.names {
		sources = append(sources, folder+"/"+name)
	}
	languages, err := a.languagesOf(sources)
	if err != nil {
		return nil, err
	}
	if len(sources) > 1 && slices.Contains(languages, "Fortran") {
		sources = modules.InOrder(sources, func(source string) []byte {
			if path.Dir(source) == folder {
				return []byte(a.contents[path.Base(source)])
			}
			text, _ := a.Host.ReadFile(source) // the compiler will say what is wrong
			return text
		})
	}
	nested := Nest(a.Interp, folder, folder, a.trialCache(true), a.passErrors)
	err = nested.ConfigureWith(func() error {
		if err := a.startProject(nested, languages); err != nil {
			return err
		}
		return a.declareTarget(nested, sources, languages)
	})
	if err != nil {
		return nil, a.Errorf("the test project cannot be configured:\n%w", err)
	}
	return nested.Project, nil
}

func (a *attempt) languagesOf(sources []string) ([]string, error) {
	var languages []string
	for _, source := range sources {
		extension := strings.TrimPrefix(path.Ext(source), ".")
		at := slices.IndexFunc(a.Project.Languages, func(language string) bool {
			return slices.Contains(value.Split(interp.State[findings](a.Interp).extensions(a.Interp, language)), extension)
		})
		switch {
		case at >= 0:
			languages = append(languages, a.Project.Languages[at])
		case !slices.Contains([]string{"h", "hh", "hpp", "hxx", "cuh"}, extension):
			return nil, a.Errorf("no enabled language compiles %s", path.Base(source)).
				WithHint("the enabled languages are: %s; add the file's to project() or enable_language()", strings.Join(a.Project.Languages, " "))
		}
	}
	slices.Sort(languages)
	return slices.Compact(languages), nil
}

// extensions returns a language's source extensions, also where the language was enabled in another directory.
func (f *findings) extensions(in *interp.Interp, language string) string {
	name := "CMAKE_" + language + "_SOURCE_FILE_EXTENSIONS"
	return cmp.Or(in.Get(name), f.compilers[language][name])
}

// startProject enables the languages in the test project, and gives it the caller's flags.
func (a *attempt) startProject(nested *interp.Interp, languages []string) error {
	if err := nested.SetPolicyVersion(interp.Version); err != nil {
		return err
	}
	for _, policy := range []model.Policy{65, 83, 91, 92, 104, 117, 126, 128, 141, 156} {
		if !a.Policies().IsNew(policy) {
			nested.SetPolicy(policy, model.PolicyOld)
		}
	}
	inherit := func(names ...string) {
		for _, name := range names {
			if text, defined := a.Lookup(name); defined {
				nested.Set(name, text)
			}
		}
	}
	inherit("CMAKE_MODULE_PATH", "CMAKE_USER_MAKE_RULES_OVERRIDE")
	for _, language := range languages {
		inherit("CMAKE_USER_MAKE_RULES_OVERRIDE_" + language)
	}
	nested.Set("PROJECT_NAME", "CMAKE_TRY_COMPILE")
	if err := Enable(nested, languages...); err != nil {
		return err
	}
	for _, language := range languages {
		prefix := "CMAKE_" + language + "_"
		nested.Set(prefix+"FLAGS", a.Get(prefix+"FLAGS")+" "+nested.Get("COMPILE_DEFINITIONS"))
		if a.Policies().IsNew(66) {
			inherit(prefix + "FLAGS_" + strings.ToUpper(cmp.Or(a.Get("CMAKE_TRY_COMPILE_CONFIGURATION"), "DEBUG")))
		}
	}
	if a.Policies().IsNew(56) {
		inherit("CMAKE_EXE_LINKER_FLAGS")
	}
	nested.Set("CMAKE_EXE_LINKER_FLAGS", nested.Get("CMAKE_EXE_LINKER_FLAGS")+" "+nested.Get("EXE_LINKER_FLAGS"))
	return nil
}

func (a *attempt) declareTarget(nested *interp.Interp, sources, languages []string) error {
	var steps [][]string
	add := func(values []string, command ...string) {
		values = value.Split(value.Join(values))
		if len(values) > 0 {
			steps = append(steps, append(command, values...))
		}
	}
	add(nested.List("INCLUDE_DIRECTORIES"), "include_directories")
	add(nested.List("LINK_DIRECTORIES"), "link_directories")
	// The definitions are read as the arguments of a command, so one of them may hold several flags.
	add(a.options.Values("COMPILE_DEFINITIONS"), "add_definitions")
	options := slices.Concat(nested.List("LINK_OPTIONS"), a.options.Values("LINK_OPTIONS"))
	switch kind := a.Get("CMAKE_TRY_COMPILE_TARGET_TYPE"); {
	case kind == "STATIC_LIBRARY" && a.run == nil:
		add(sources, "add_library", trialTarget, "STATIC")
		add(options, "set_property", "TARGET", trialTarget, "PROPERTY", "STATIC_LIBRARY_OPTIONS")
	case kind == "" || kind == "EXECUTABLE" || kind == "STATIC_LIBRARY":
		add(sources, "add_executable", trialTarget)
		add(options, "target_link_options", trialTarget, "PRIVATE")
	default:
		return a.Errorf("CMAKE_TRY_COMPILE_TARGET_TYPE is %s, but must be EXECUTABLE or STATIC_LIBRARY", kind)
	}
	libraries := nested.List("LINK_LIBRARIES")
	if a.options.Has("LINK_LIBRARIES") {
		libraries = value.Split(value.Join(a.options.Values("LINK_LIBRARIES")))
	}
	for i, library := range libraries {
		libraries[i] = strings.TrimSpace(library)
		// A library of the project's own is a plain name there, like any that is no target.
		target := a.Dir().FindTarget(library)
		if target != nil && (target.Type == model.ObjectLibrary || target.Type == model.ModuleLibrary || target.Type == model.Utility ||
			target.Type == model.Executable && !target.Props.Bool("ENABLE_EXPORTS")) {
			return a.Errorf("a test build can link only libraries, and %s is of type %s", library, target.Type)
		}
	}
	a.importTargets(nested.Dir(), value.Join(libraries))
	add(libraries, "target_link_libraries", trialTarget)
	for name, text := range a.targetProperties(languages) {
		add([]string{text}, "set_property", "TARGET", trialTarget, "PROPERTY", name)
	}
	for _, step := range steps {
		if err := nested.Invoke(step[0], step[1:]...); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) targetProperties(languages []string) map[string]string {
	properties := map[string]string{"LINKER_LANGUAGE": a.options.Value("LINKER_LANGUAGE")}
	details := []string{"_STANDARD", "_STANDARD_REQUIRED", "_EXTENSIONS"}
	honoured := a.Policies().IsNew(67)
	for language := range strings.FieldsSeq(standardLanguages) {
		honoured = honoured || slices.ContainsFunc(details, func(detail string) bool { return a.options.Has(language + detail) })
	}
	for _, language := range languages {
		properties[language+"_SCAN_FOR_MODULES"] = "OFF" // its sources are compiled in their order
		for _, detail := range details {
			if honoured {
				properties[language+detail] = cmp.Or(a.options.Value(language+detail), a.Get("CMAKE_"+language+detail))
			}
		}
	}
	return properties
}

// importTargets gives the test project a copy of each imported target that text names, and of those that they name.
func (a *attempt) importTargets(dir *model.Directory, text string) {
	const boundary = "\x00"
	text = strings.NewReplacer("::", "::", ":", boundary, ";", boundary, ",", boundary, ">", boundary).Replace(text)
	for name := range strings.SplitSeq(text, boundary) {
		target := a.Dir().FindTarget(name)
		if target == nil || dir.FindTarget(name) != nil || !target.Imported {
			continue
		}
		clone := &model.Target{Name: name, Type: target.Type, Imported: true, Origin: target.Origin, Policies: target.Policies}
		dir.AddTarget(clone)
		for _, property := range target.Props.Names() {
			setting := target.Props.Get(property)
			clone.Props.Set(property, setting, target.Origin)
			if strings.Contains(property, "LINK") {
				a.importTargets(dir, setting)
			}
		}
	}
}
