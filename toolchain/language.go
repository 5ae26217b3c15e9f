package toolchain

import (
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/vars"
	"ortbuild/toolchain/language"
)

// Languages returns the names that can be enabled.
func Languages() []string { return language.Names() }

// Compiles reports whether a language has a compiler that can be asked about itself.
func Compiles(name string) bool { return language.Compiles(name) }

// Describe returns what holds for a language whatever its compiler.
func Describe(name string) language.Language { return language.Named(name) }

// SourceExtension returns the extension, with its dot, for a test program in a language, or "" if none can be built.
func SourceExtension(name string) string { return language.Named(name).Extension }

// Environment returns the environment variables that choose a language's compiler and its flags.
func Environment(name string) (compiler, flags string) {
	spec := language.Named(name)
	return spec.CompilerEnv, spec.FlagsEnv
}

// declareFlags makes the cache entries of a language's flags and of the linker's.
func declareFlags(s vars.Scope, language string) {
	_, flagsEnv := Environment(language)
	declarePerConfig(s, "CMAKE_"+language+"_FLAGS", s.Getenv(flagsEnv), "the "+language+" compiler")
	if !Compiles(language) && language != "ASM" {
		return
	}
	if libraries := s.Get("CMAKE_" + language + "_STANDARD_LIBRARIES_INIT"); libraries != "" {
		s.Declare("CMAKE_"+language+"_STANDARD_LIBRARIES", libraries, "STRING", "Libraries that every "+language+" link gets.")
	}
	for _, kind := range []string{"COMPILER", "LINKER"} {
		name := "CMAKE_" + language + "_" + kind + "_LAUNCHER"
		if launcher := s.Getenv(name); launcher != "" && s.Get(name) == "" {
			s.Declare(name, launcher, "STRING", "A program that runs the "+language+" "+strings.ToLower(kind)+".")
		}
	}
	declarePerConfig(s, "CMAKE_EXE_LINKER_FLAGS", s.Getenv("LDFLAGS"), "the linker for programs")
	declarePerConfig(s, "CMAKE_SHARED_LINKER_FLAGS", s.Getenv("LDFLAGS"), "the linker for shared libraries")
	declarePerConfig(s, "CMAKE_MODULE_LINKER_FLAGS", s.Getenv("LDFLAGS"), "the linker for modules")
	declarePerConfig(s, "CMAKE_STATIC_LINKER_FLAGS", "", "the archiver")
}

func declarePerConfig(s vars.Scope, name, fromEnvironment, tool string) {
	declare := func(name, text, help string) {
		// A normal variable, as toolchain files set, must go on hiding the new entry.
		normal, defined := s.Lookup(name)
		s.Declare(name, strings.TrimSpace(text), "STRING", help)
		if defined && s.Get(name) != normal {
			s.Set(name, normal)
		}
	}
	declare(name, fromEnvironment+" "+s.Get(name+"_INIT"), "Flags of "+tool+" in every configuration.")
	configs := "Debug;Release;MinSizeRel;RelWithDebInfo;" + strings.Join(model.Configurations(s.Get), ";")
	for config := range strings.SplitSeq(strings.ToUpper(configs), ";") {
		if config != "" {
			declare(name+"_"+config, s.Get(name+"_"+config+"_INIT"), "Flags of "+tool+" in the "+config+" configuration.")
		}
	}
}
