package checks

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
	"ortbuild/toolchain/verdict"
)

// language is check_language. It enables the language in a project that is then thrown away.
func language(call *interp.Call) error {
	name := call.Args[0]
	variable := "CMAKE_" + name + "_COMPILER"
	if _, defined := call.Lookup(variable); defined {
		return nil
	}
	call.Status("Looking for a %s compiler", name)
	cache := model.Cache{}
	for _, passed := range append(call.List("CMAKE_TRY_COMPILE_PLATFORM_VARIABLES"), "CMAKE_MODULE_PATH", "CMAKE_CUDA_HOST_COMPILER", "CMAKE_HIP_PLATFORM") {
		if text, defined := call.Lookup(passed); defined {
			cache[passed] = &model.CacheEntry{Name: passed, Value: text, Type: "STRING"}
		}
	}
	folder := call.Project.BinaryDir + "/CMakeFiles/Check" + name
	nested := languages.Nest(call.Interp, folder, folder, cache, event.Discard)
	err := nested.ConfigureWith(func() error {
		if err := nested.SetPolicyVersion(interp.Version); err != nil {
			return err
		}
		return languages.Enable(nested, name)
	})
	if call.Context().Err() != nil {
		return call.Context().Err()
	}
	if _, unanswered := errors.AsType[*verdict.None](err); unanswered {
		return call.Errorf("cannot tell whether there is a %s compiler:\n%w", name, err)
	}
	compiler := nested.Project.Top().Get(variable)
	if err != nil {
		// A compiler that is there but unusable is worth a word: the project will quietly go without it.
		if compiler != "" || toolchain.SourceExtension(name) == "" {
			call.Emit(event.Message{Level: event.Info, Text: name + " is not used:\n" + err.Error()})
		}
		compiler = "NOTFOUND"
	}
	call.Status("Looking for a %s compiler - %s", name, compiler)
	call.SetCache(variable, compiler, "FILEPATH", "The "+name+" compiler.", false)
	if host := nested.Project.Top().Get("CMAKE_CUDA_HOST_COMPILER"); name == "CUDA" && host != "" {
		call.SetCache("CMAKE_CUDA_HOST_COMPILER", host, "FILEPATH", "The compiler beneath nvcc.", false)
	}
	return call.Invoke("mark_as_advanced", variable)
}

// chosenLanguages returns the languages that a command was given, or else those of supported that are enabled.
func chosenLanguages(call *interp.Call, parsed interp.Parsed, supported ...string) ([]string, error) {
	if len(parsed.Rest) > 0 {
		return nil, call.Errorf("%s() does not take the argument %s", call.Name, parsed.Rest[0])
	}
	if parsed.Has("LANGUAGES") {
		return parsed.Values("LANGUAGES"), nil
	}
	return slices.DeleteFunc(supported, func(name string) bool { return !slices.Contains(call.Project.Languages, name) }), nil
}

func ipoSupported(call *interp.Call) error {
	parsed := interp.Keywords{Single: "RESULT OUTPUT", Multi: "LANGUAGES"}.Parse(call.Args)
	if !call.Policies().IsNew(69) {
		return call.Errorf("check_ipo_supported() needs policy CMP0069 to be NEW").WithHint("call cmake_policy(SET CMP0069 NEW) first")
	}
	names, err := chosenLanguages(call, parsed, "C", "CXX", "CUDA", "Fortran")
	if err != nil {
		return err
	}
	obstacle := ""
	if len(names) == 0 {
		obstacle = "none of the languages C, CXX, CUDA and Fortran is enabled"
	}
	for i := 0; i < len(names) && obstacle == ""; i++ {
		if obstacle, err = ipoObstacle(call.Interp, names[i]); err != nil {
			return err
		}
	}
	if parsed.Has("OUTPUT") {
		call.Set(parsed.Value("OUTPUT"), obstacle)
	}
	if parsed.Has("RESULT") {
		call.Set(parsed.Value("RESULT"), map[bool]string{true: "YES", false: "NO"}[obstacle == ""])
	} else if obstacle != "" {
		return call.Errorf("IPO is not supported: %s", obstacle)
	}
	return nil
}

// ipoObstacle says why a language cannot be optimised at link time, or returns "".
func ipoObstacle(in *interp.Interp, language string) (string, error) {
	prefix := "CMAKE_" + language + "_"
	if !slices.Contains(in.Project.Languages, language) || !in.Truthy("_"+prefix+"IPO_SUPPORTED_BY_CMAKE") {
		return "no flags for it are known for the " + language + " compiler", nil
	}
	if able, stated := in.Lookup("_" + prefix + "IPO_MAY_BE_SUPPORTED_BY_COMPILER"); stated && value.IsOff(able) {
		return "the " + language + " compiler cannot do it", nil
	}
	if strings.Contains(in.Get(prefix+"ARCHIVE_CREATE_IPO"), "-NOTFOUND") {
		return "the archiver that goes with the " + language + " compiler was not found", nil
	}
	obstacle := ""
	err := in.InScope(func() error {
		in.Set("CMAKE_TRY_COMPILE_TARGET_TYPE", "EXECUTABLE")
		result, err := languages.TrySource(in, languages.Source{
			Language: language, Text: toolchain.Describe(language).EmptyProgram, Options: []string{"CMAKE_FLAGS", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"},
		})
		if err == nil && !result.Built {
			obstacle = result.Output
		}
		return err
	})
	return obstacle, err
}

func pieSupported(call *interp.Call) error {
	parsed := interp.Keywords{Single: "OUTPUT_VARIABLE", Multi: "LANGUAGES"}.Parse(call.Args)
	if !call.Policies().IsNew(83) {
		return call.Errorf("check_pie_supported() needs policy CMP0083 to be NEW").WithHint("call cmake_policy(SET CMP0083 NEW) first")
	}
	names, err := chosenLanguages(call, parsed, slices.DeleteFunc(toolchain.Languages(), func(name string) bool { return !toolchain.Compiles(name) })...)
	if err != nil {
		return err
	}
	problems := ""
	for _, name := range names {
		for _, mode := range []string{"PIE", "NO_PIE"} {
			variable, flags := "CMAKE_"+name+"_LINK_"+mode+"_SUPPORTED", call.Get("CMAKE_"+name+"_LINK_OPTIONS_"+mode)
			if flags == "" {
				call.SetCache(variable, "FALSE", "INTERNAL", "The linker has no such flags.", true)
				problems += mode + " (" + name + "): the linker has no flags for it\n"
				continue
			}
			output, err := askPIE(call.Interp, name, mode, flags, variable)
			if err != nil {
				return err
			}
			if !call.Truthy(variable) && output != "" {
				problems += mode + " (" + name + "): " + output + "\n"
			}
		}
	}
	if parsed.Has("OUTPUT_VARIABLE") {
		call.Set(parsed.Value("OUTPUT_VARIABLE"), problems)
	}
	return nil
}

func askPIE(in *interp.Interp, language, mode, flags, variable string) (output string, err error) {
	err = in.InScope(func() error {
		in.Set("CMAKE_REQUIRED_QUIET", "ON")
		if mode == "PIE" {
			in.Set("CMAKE_REQUIRED_FLAGS", strings.Join(in.List("CMAKE_"+language+"_COMPILE_OPTIONS_PIE"), " "))
		}
		output, err = askLinker(&interp.Call{Interp: in, Args: []string{language, flags, variable}})
		return err
	})
	return output, err
}

func forceCompiler(language string) interp.Command {
	return func(call *interp.Call) error {
		prefix := "CMAKE_" + language + "_COMPILER"
		call.Set(prefix, call.Args[0])
		call.Set(prefix+"_ID", cmp.Or(call.Args[1], "unknown"))
		call.Set(prefix+"_ID_RUN", "TRUE")
		call.Set(prefix+"_FORCED", "TRUE")
		return nil
	}
}
