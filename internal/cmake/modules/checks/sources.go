package checks

import (
	"cmp"
	"slices"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

const emptyProgram = "int main(void) { return 0; }"

// sourceCheck reads (language, source, variable, options...).
func sourceCheck(call *interp.Call) (*check, error) {
	c := newCheck(call.Interp, call.Args[2], call.Args[0], call.Args[1])
	parsed := interp.Keywords{Single: "SRC_EXT OUTPUT_VARIABLE", Multi: "FAIL_REGEX"}.Parse(value.Split(value.Join(call.Args[3:])))
	if len(parsed.Rest) > 0 {
		return nil, call.Errorf("%s() does not take the argument %s", call.Name, parsed.Rest[0])
	}
	c.complaints, c.definitions = parsed.Values("FAIL_REGEX"), append([]string{"-D" + c.variable}, c.definitions...)
	if parsed.Has("SRC_EXT") {
		c.extension = "." + parsed.Value("SRC_EXT")
	}
	return c, nil
}

func sourceCompiles(call *interp.Call) error {
	c, err := sourceCheck(call)
	if err != nil {
		return err
	}
	output, err := c.ask()
	if at := slices.Index(call.Args, "OUTPUT_VARIABLE"); at > 2 && at+1 < len(call.Args) {
		call.Set(call.Args[at+1], output)
	}
	return err
}

func sourceRuns(call *interp.Call) error {
	c, err := sourceCheck(call)
	if err != nil || isAnswered(call.Interp, c.variable) {
		return err
	}
	if err := c.start(); err != nil {
		return err
	}
	exitCode, compiled := c.variable+"_EXITCODE", c.variable+"_COMPILED"
	file := "src" + cmp.Or(c.extension, toolchain.SourceExtension(c.language))
	if err := call.Invoke("try_run", append([]string{exitCode, compiled, "SOURCE_FROM_CONTENT", file, c.source + "\n"}, c.options()...)...); err != nil {
		return err
	}
	c.conclude(call.Truthy(compiled) && call.Get(exitCode) == "0")
	return nil
}

// flagComplaints match what compilers and linkers say when they go on without a flag.
func flagComplaints() []string {
	return []string{
		// GCC and GNU ld
		"[Uu]nrecognized [^\n]*option", "switch [^\n]* is no longer supported",
		// Clang
		"unknown [^\n]*option", "optimization flag [^\n]* not supported", "unknown argument ignored",
		// cl and link
		"ignoring unknown option", "warning D9002", "warning LNK4044",
		// Intel and others
		"option[^\n]*not supported", "invalid argument [^\n]*option", "ignoring option [^\n]*argument required",
		"[Uu]nknown option", "[Ww]arning: [Oo]ption", "WARNING: unknown flag:", "[Uu]nknown switch",
	}
}

func commonPatterns(call *interp.Call) error {
	var words []string
	for _, pattern := range flagComplaints() {
		words = append(words, "FAIL_REGEX", pattern)
	}
	call.Set(call.Args[0], value.Join(words))
	return nil
}

// flagCheck reads (language, flag, variable).
func flagCheck(call *interp.Call) *check {
	c := newCheck(call.Interp, call.Args[2], call.Args[0], toolchain.Describe(call.Args[0]).EmptyProgram)
	c.complaints = append(flagComplaints(), "is valid for [^\n]* but not for ", "-Werror=[^\n]* is not valid for ", "-Werror=. argument [^\n]* is not valid for ")
	return c
}

func compilerFlag(call *interp.Call) error {
	c := flagCheck(call)
	c.definitions = append([]string{"-D" + c.variable}, value.Split(call.Args[1])...)
	output, err := c.ask()
	if len(call.Args) == 5 && call.Args[3] == "OUTPUT_VARIABLE" {
		call.Set(call.Args[4], output)
	}
	return err
}

func linkerFlag(call *interp.Call) error {
	_, err := askLinker(call)
	return err
}

func askLinker(call *interp.Call) (output string, err error) {
	c := flagCheck(call)
	c.linkOptions = value.Split(call.Args[1])
	err = call.InScope(func() error {
		call.Set("CMAKE_TRY_COMPILE_TARGET_TYPE", "EXECUTABLE")
		output, err = c.ask()
		return err
	})
	return output, err
}

func acceptsFlag(call *interp.Call) error {
	if isAnswered(call.Interp, call.Args[1]) {
		return nil
	}
	return call.Invoke("try_compile", call.Args[1], "SOURCE_FROM_CONTENT", "src.cxx", emptyProgram+"\n",
		"CMAKE_FLAGS", "-DCOMPILE_DEFINITIONS="+call.Args[0])
}

// registerDialectTests adds the modules that ask about C++ from before its first standard.
func registerDialectTests(lib *interp.Library) {
	add := func(name, has, lacks, source string) {
		lib.Modules[name] = func(in *interp.Interp) error {
			if isAnswered(in, lacks) {
				return nil
			}
			err := in.Invoke("try_compile", has, "SOURCE_FROM_CONTENT", "src.cxx", source)
			in.SetCache(lacks, map[bool]string{true: "0", false: "1"}[in.Truthy(has)], "INTERNAL", "Set by "+name+".", true)
			return err
		}
	}
	add("TestForANSIForScope", "CMAKE_ANSI_FOR_SCOPE", "CMAKE_NO_ANSI_FOR_SCOPE", "int main() { for (int n = 1; n; --n) {} int n = 0; return n; }\n")
	add("TestForANSIStreamHeaders", "CMAKE_ANSI_STREAM_HEADERS", "CMAKE_NO_ANSI_STREAM_HEADERS", "#include <iostream>\nint main() { return 0; }\n")
	add("TestForSSTREAM", "CMAKE_HAS_ANSI_STRING_STREAM", "CMAKE_NO_ANSI_STRING_STREAM", "#include <sstream>\nint main() { return !std::ostringstream(); }\n")
	add("TestForSTDNamespace", "CMAKE_STD_NAMESPACE", "CMAKE_NO_STD_NAMESPACE", "#include <cstddef>\nint main() { return std::size_t(0); }\n")
}
