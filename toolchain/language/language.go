// Package language is the table of what holds for each language whatever its compiler.
package language

import (
	"slices"
	"strings"
)

// Language is one row of the table.
type Language struct {
	Name string
	// CompilerEnv and FlagsEnv are the variables of the environment that choose its compiler and its flags.
	CompilerEnv, FlagsEnv string
	// Programs are the usual compilers, in the order in which they are tried, and Sources the extensions of its files.
	Programs, Sources []string
	// Install says where a compiler is to be had.
	Install string

	LinkerPreference string
	Propagates       bool // whether the preference passes to what links the target

	// Extension, with its dot, is that of the sources that checks write, and EmptyProgram the least of those.
	// Both are "" if there are no checks for the language.
	Extension, EmptyProgram string

	// Memory is on the high side of what a compile takes, in bytes, and Slowness its time against that of C.
	// They only count until a like compile has been measured.
	Memory, Slowness int64
}

const (
	emptyC   = "int main(void) { return 0; }\n"
	megabyte = 1 << 20
)

var table = []Language{
	{
		Name: "C", CompilerEnv: "CC", FlagsEnv: "CFLAGS", Programs: []string{"cc", "gcc", "cl", "clang"}, Sources: []string{"c", "m"},
		Install: "Debian: apt install gcc", LinkerPreference: "10", Extension: ".c", EmptyProgram: emptyC,
	},
	{
		Name: "CXX", CompilerEnv: "CXX", FlagsEnv: "CXXFLAGS", Programs: []string{"c++", "g++", "cl", "clang++"},
		Sources: []string{"C", "M", "c++", "cc", "cpp", "cxx", "m", "mm", "mpp", "CPP", "ixx", "cppm", "ccm", "cxxm", "c++m"},
		Install: "Debian: apt install g++", LinkerPreference: "30", Propagates: true, Extension: ".cxx", EmptyProgram: emptyC,
		Memory: 700 * megabyte, Slowness: 8,
	},
	{
		Name: "CUDA", CompilerEnv: "CUDACXX", FlagsEnv: "CUDAFLAGS", Programs: []string{"nvcc"}, Sources: []string{"cu"},
		Install: "conda-forge: cuda-nvcc", LinkerPreference: "15", Propagates: true, Extension: ".cu", EmptyProgram: emptyC,
		Memory: 2600 * megabyte, Slowness: 100,
	},
	{
		Name: "HIP", CompilerEnv: "HIPCXX", FlagsEnv: "HIPFLAGS", Programs: []string{"clang++"}, Sources: []string{"hip"},
		Install: "ROCm, or Debian: apt install hipcc", LinkerPreference: "90", Propagates: true, Extension: ".hip", EmptyProgram: emptyC,
		Memory: 2600 * megabyte, Slowness: 100,
	},
	{
		Name: "Fortran", CompilerEnv: "FC", FlagsEnv: "FFLAGS", Programs: []string{"f95", "gfortran"},
		Sources: []string{"f", "F", "fpp", "FPP", "f77", "F77", "f90", "F90", "for", "For", "FOR", "f95", "F95", "f03", "F03", "f08", "F08"},
		Install: "Debian: apt install gfortran", LinkerPreference: "20", Extension: ".F", EmptyProgram: "      program empty\n      end\n",
	},
	{
		Name: "OBJC", CompilerEnv: "OBJC", FlagsEnv: "OBJCFLAGS", Programs: []string{"cc", "gcc", "clang"}, Sources: []string{"m"},
		Install: "Debian: apt install gobjc", LinkerPreference: "5", Extension: ".m", EmptyProgram: emptyC,
	},
	{
		Name: "OBJCXX", CompilerEnv: "OBJCXX", FlagsEnv: "OBJCXXFLAGS", Programs: []string{"c++", "g++", "clang++"}, Sources: []string{"M", "mm"},
		Install: "Debian: apt install gobjc++", LinkerPreference: "25", Propagates: true, Extension: ".mm", EmptyProgram: emptyC,
		Memory: 700 * megabyte,
	},
	{
		Name: "ASM", CompilerEnv: "ASM", FlagsEnv: "ASMFLAGS", Programs: []string{"cc", "gcc", "cl", "clang"}, Sources: []string{"s", "S", "asm"},
		Install: "Debian: apt install gcc", LinkerPreference: "0", Extension: ".S", EmptyProgram: emptyC,
	},
	{
		Name: "ASM-ATT", CompilerEnv: "ASM-ATT", FlagsEnv: "ASM-ATTFLAGS", Programs: []string{"gas", "as"}, Sources: []string{"s", "asm"},
		Install: "Debian: apt install binutils", LinkerPreference: "0",
	},
	{
		Name: "ASM_NASM", CompilerEnv: "ASM_NASM", FlagsEnv: "ASM_NASMFLAGS", Programs: []string{"nasm", "yasm"}, Sources: []string{"nasm", "asm"},
		Install: "Debian: apt install nasm", LinkerPreference: "0",
	},
	{
		Name: "ASM_MASM", CompilerEnv: "ASM_MASM", FlagsEnv: "ASM_MASMFLAGS", Programs: []string{"ml64", "llvm-ml"}, Sources: []string{"asm"},
		Install: "Visual Studio or LLVM", LinkerPreference: "0",
	},
	{
		Name: "ASM_MARMASM", CompilerEnv: "ASM_MARMASM", FlagsEnv: "ASM_MARMASMFLAGS", Programs: []string{"armasm64"}, Sources: []string{"asm"},
		Install: "Visual Studio", LinkerPreference: "0",
	},
	{Name: "RC", CompilerEnv: "RC", FlagsEnv: "RCFLAGS", Programs: []string{"rc", "llvm-rc"}, Sources: []string{"rc", "RC"}, Install: "the Windows SDK or LLVM"},
}

// Named returns a language, which must not be changed. For a name that the table lacks it has only the guesses that C has.
func Named(name string) Language {
	var found Language
	if at := slices.IndexFunc(table, func(l Language) bool { return l.Name == name }); at >= 0 {
		found = table[at]
	}
	found.Memory, found.Slowness = max(found.Memory, 150*megabyte), max(found.Slowness, 1)
	return found
}

// Names returns the languages that can be enabled.
func Names() []string {
	names := make([]string, len(table))
	for i, l := range table {
		names[i] = l.Name
	}
	return names
}

// Compiles reports whether a language has a compiler that can be asked about itself, as assemblers and resource compilers cannot.
func Compiles(name string) bool { return name != "RC" && !strings.HasPrefix(name, "ASM") }
