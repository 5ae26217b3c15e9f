package toolchain

import (
	"strings"

	"ortbuild/internal/cmake/vars"
)

// language is what holds for a language whatever its compiler.
type language struct {
	compilerEnv, flagsEnv string
	programs              string // tried in order, divided by spaces
	sources               string // file extensions, as a list
	linkerPreference      string
	propagates            bool   // whether the preference passes to what links the target
	extension             string // of the sources that checks write; "" if there are no checks for the language
}

func lookupLanguage(name string) (language, bool) {
	switch name {
	case "C":
		return language{"CC", "CFLAGS", "cc gcc cl clang", "c;m", "10", false, ".c"}, true
	case "CXX":
		return language{"CXX", "CXXFLAGS", "c++ g++ cl clang++", "C;M;c++;cc;cpp;cxx;mm;mpp;CPP;ixx;cppm;ccm;cxxm;c++m", "30", true, ".cxx"}, true
	case "CUDA":
		return language{"CUDACXX", "CUDAFLAGS", "nvcc", "cu", "15", true, ".cu"}, true
	case "OBJC":
		return language{"OBJC", "OBJCFLAGS", "cc gcc clang", "m", "5", false, ".m"}, true
	case "OBJCXX":
		return language{"OBJCXX", "OBJCXXFLAGS", "c++ g++ clang++", "M;mm", "25", true, ".mm"}, true
	case "ASM":
		return language{"ASM", "ASMFLAGS", "cc gcc cl clang", "s;S;asm", "0", false, ".S"}, true
	case "ASM-ATT":
		return language{"ASM-ATT", "ASM-ATTFLAGS", "gas as", "s;asm", "0", false, ""}, true
	case "ASM_NASM":
		return language{"ASM_NASM", "ASM_NASMFLAGS", "nasm yasm", "nasm;asm", "0", false, ""}, true
	case "ASM_MASM":
		return language{"ASM_MASM", "ASM_MASMFLAGS", "ml64 llvm-ml", "asm", "0", false, ""}, true
	case "ASM_MARMASM":
		return language{"ASM_MARMASM", "ASM_MARMASMFLAGS", "armasm64", "asm", "0", false, ""}, true
	case "RC":
		return language{"RC", "RCFLAGS", "rc llvm-rc", "rc;RC", "", false, ""}, true
	}
	return language{}, false
}

// Languages returns the names that can be enabled.
func Languages() []string {
	return strings.Fields("C CXX CUDA OBJC OBJCXX ASM ASM-ATT ASM_NASM ASM_MASM ASM_MARMASM RC")
}

// Compiles reports whether a language has a compiler that can be asked about
// itself, as assemblers and resource compilers cannot.
func Compiles(language string) bool { return language != "RC" && !strings.HasPrefix(language, "ASM") }

// SourceExtension returns the extension, with its dot, for a test program in a language, or "" if none can be built.
func SourceExtension(language string) string {
	spec, _ := lookupLanguage(language)
	return spec.extension
}

// Environment returns the environment variables that choose a language's compiler and its flags.
func Environment(language string) (compiler, flags string) {
	spec, _ := lookupLanguage(language)
	return spec.compilerEnv, spec.flagsEnv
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
	configs := "Debug;Release;MinSizeRel;RelWithDebInfo;" + s.Get("CMAKE_BUILD_TYPE") + ";" + s.Get("CMAKE_CONFIGURATION_TYPES")
	for config := range strings.SplitSeq(strings.ToUpper(configs), ";") {
		if config != "" {
			declare(name+"_"+config, s.Get(name+"_"+config+"_INIT"), "Flags of "+tool+" in the "+config+" configuration.")
		}
	}
}
