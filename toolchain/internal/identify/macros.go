package identify

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ortbuild/toolchain/language"
)

// askedMacros are expanded by the preprocessor rather than listed with -dM, which cl lacks.
const askedMacros = `__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ __clang__ __clang_major__ __clang_minor__ __clang_patchlevel__
__apple_build_version__ __INTEL_LLVM_COMPILER _MSC_VER _MSC_FULL_VER _MSC_BUILD _MSVC_LANG
__STDC_VERSION__ __cplusplus __STRICT_ANSI__
__SIZEOF_POINTER__ __BYTE_ORDER__ __ELF__ __ARMEL__ __ARMEB__ __x86_64__ __ILP32__
__linux__ __MSYS__ __CYGWIN__ __MINGW32__ __APPLE__ _WIN32 _WIN64 __FreeBSD__ __NetBSD__ __OpenBSD__
_M_ARM64EC _M_X64 _M_IX86 _M_ARM64 _M_ARM`

const (
	macroMarker = "ortbuild_macro"
	headerName  = "ortbuild_included.h"
)

func sourceName(stem, name string) string {
	switch name {
	case "CXX":
		return stem + ".cpp"
	case "Fortran":
		return stem + ".F90" // in free form, which cuts no line short
	case "ASM":
		return stem + ".c"
	}
	return stem + language.Named(name).Extension
}

func writeSources(dir, lang string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "#include \"%s\"\n", headerName)
	for name := range strings.FieldsSeq(askedMacros) {
		fmt.Fprintf(&text, "#ifdef %[2]s\n%[1]s \"%[2]s\" %[2]s\n#endif\n", macroMarker, name)
	}
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
	}
	program := language.Named(lang).EmptyProgram
	err := errors.Join(write(headerName, "\n"), write(sourceName("macros", lang), text.String()), write(sourceName("main", lang), program))
	if lang == "CUDA" {
		err = errors.Join(err, write(sourceName("macros", "CXX"), text.String()), write(sourceName("main", "CXX"), program))
	}
	return err
}

// macros maps the names that are defined to their expansions.
type macros map[string]string

func parseMacros(preprocessed string) macros {
	// GCC breaks a line around a built-in macro, with line markers between the pieces.
	var words []string
	if start := strings.Index(preprocessed, macroMarker); start >= 0 {
		for line := range strings.Lines(preprocessed[start:]) {
			if !strings.HasPrefix(line, "#") {
				words = append(words, strings.Fields(line)...)
			}
		}
	}
	found := macros{}
	for i := 0; i+1 < len(words); i++ {
		if words[i] != macroMarker {
			continue
		}
		name := strings.Trim(words[i+1], `"`)
		found[name] = ""
		if i+2 < len(words) && words[i+2] != macroMarker {
			found[name] = words[i+2]
		}
	}
	return found
}

func (m macros) has(name string) bool {
	_, defined := m[name]
	return defined
}

func (m macros) number(name string) int {
	n, _ := strconv.Atoi(strings.TrimRight(m[name], "LU"))
	return n
}

func (m macros) version(names ...string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = strconv.Itoa(m.number(name))
	}
	return strings.Join(parts, ".")
}

// first returns the label after the first defined macro, in a list of macros and labels.
func (m macros) first(pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if m.has(pairs[i]) {
			return pairs[i+1]
		}
	}
	return ""
}

func (m macros) microsoftVersion() string {
	return fmt.Sprintf("%d.%d", m.number("_MSC_VER")/100, m.number("_MSC_VER")%100)
}

// compiler reads all that the predefined macros tell.
func (m macros) compiler(frontend string) *Compiler {
	c := &Compiler{Frontend: frontend, Standard: m.standard(), Extensions: "OFF", ByteOrder: "LITTLE_ENDIAN"}
	if len(m) == 0 {
		return &Compiler{}
	}
	c.ID, c.Version = m.vendor()
	if c.ID != "MSVC" && m.has("_MSC_VER") {
		c.SimulateID, c.SimulateVersion = "MSVC", m.microsoftVersion()
	}
	if (m.has("__GNUC__") || m.has("__clang__")) && !m.has("__STRICT_ANSI__") {
		c.Extensions = "ON"
	}
	c.Platform = m.first("__linux__", "Linux", "__MSYS__", "MSYS", "__CYGWIN__", "Cygwin", "__MINGW32__", "MinGW",
		"__APPLE__", "Darwin", "_WIN32", "Windows", "__FreeBSD__", "FreeBSD", "__NetBSD__", "NetBSD", "__OpenBSD__", "OpenBSD")
	if m.has("_MSC_VER") {
		c.Architecture = m.first("_M_ARM64EC", "ARM64EC", "_M_X64", "x64", "_M_IX86", "X86", "_M_ARM64", "ARM64", "_M_ARM", "ARMV7")
	}
	c.PointerSize = m.number("__SIZEOF_POINTER__")
	if c.PointerSize == 0 {
		c.PointerSize, _ = strconv.Atoi(m.first("_WIN64", "8", "_WIN32", "4"))
	}
	if m["__BYTE_ORDER__"] == "4321" {
		c.ByteOrder = "BIG_ENDIAN"
	}
	c.Format = cmp.Or(m.first("__ELF__", "ELF", "__APPLE__", "MACHO"), "Unknown")
	if m.has("__ELF__") {
		c.ABI = "ELF" + m.first("__ARMEL__", " ARM", "__ARMEB__", " ARM")
		if m.has("__x86_64__") && m.has("__ILP32__") {
			c.ABI = "ELF X32"
		}
	}
	return c
}

func (m macros) vendor() (id, version string) {
	clang := m.version("__clang_major__", "__clang_minor__", "__clang_patchlevel__")
	switch {
	case m.has("__INTEL_LLVM_COMPILER"):
		n := m.number("__INTEL_LLVM_COMPILER")
		return "IntelLLVM", fmt.Sprintf("%d.%d.%d", n/10000, n/100%100, n%100)
	case m.has("__clang__") && m.has("__apple_build_version__"):
		return "AppleClang", clang + "." + m.version("__apple_build_version__")
	case m.has("__clang__"):
		return "Clang", clang
	case m.has("__GNUC__"):
		return "GNU", m.version("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")
	case m.has("_MSC_VER"):
		return "MSVC", fmt.Sprintf("%s.%d.%d", m.microsoftVersion(), m.number("_MSC_FULL_VER")%100000, m.number("_MSC_BUILD"))
	}
	return "", ""
}

// standard names the default dialect. A draft counts as the standard that it became, from C++20 and C23 on.
func (m macros) standard() string {
	type step struct {
		from int
		name string
	}
	date, steps := m.number("__STDC_VERSION__"), []step{{201711, "23"}, {201710, "17"}, {201000, "11"}, {199901, "99"}, {0, "90"}}
	if m.has("__cplusplus") {
		date = max(m.number("__cplusplus"), m.number("_MSVC_LANG"))
		steps = []step{{202303, "26"}, {202003, "23"}, {201704, "20"}, {201403, "17"}, {201104, "14"}, {201103, "11"}, {0, "98"}}
	}
	for _, step := range steps {
		if date >= step.from {
			return step.name
		}
	}
	return ""
}
