package identify

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// defining returns what the preprocessor makes of the source when NAME=VALUE pairs are predefined.
func defining(pairs string) macros {
	var text strings.Builder
	for pair := range strings.FieldsSeq(pairs) {
		name, number, _ := strings.Cut(pair, "=")
		text.WriteString(macroMarker + ` "` + name + "\"\n# 7 \"macros.c\" 3 4\n  " + number + "\n")
	}
	return parseMacros(text.String())
}

func TestMacrosOfCompilersThatAreSeldomAtHand(t *testing.T) {
	for pairs, want := range map[string]Compiler{
		"_MSC_VER=1938 _MSC_FULL_VER=193833135 _MSC_BUILD=0 __cplusplus=199711L _MSVC_LANG=201402L _WIN32=1 _WIN64=1 _M_X64=100": {
			ID: "MSVC", Version: "19.38.33135.0", Platform: "Windows", Architecture: "x64", Standard: "14", Extensions: "OFF",
			ByteOrder: "LITTLE_ENDIAN", Format: "Unknown", PointerSize: 8,
		},
		"__clang__=1 __GNUC__=4 __clang_major__=15 __apple_build_version__=15000309 __APPLE__=1 __STDC_VERSION__=201710L __SIZEOF_POINTER__=8": {
			ID: "AppleClang", Version: "15.0.0.15000309", Platform: "Darwin", Standard: "17", Extensions: "ON",
			ByteOrder: "LITTLE_ENDIAN", Format: "MACHO", PointerSize: 8,
		},
		"__GNUC__=9 __GNUC_MINOR__=4 __cplusplus=201709L __STRICT_ANSI__=1 __linux__=1 __ELF__=1 __ARMEB__=1 __BYTE_ORDER__=4321 __SIZEOF_POINTER__=4": {
			ID: "GNU", Version: "9.4.0", Platform: "Linux", Standard: "20", Extensions: "OFF",
			ByteOrder: "BIG_ENDIAN", ABI: "ELF ARM", Format: "ELF", PointerSize: 4,
		},
	} {
		if got := defining(pairs).compiler(""); !reflect.DeepEqual(*got, want) {
			t.Errorf("%s\ngives %+v\n want %+v", pairs, *got, want)
		}
	}
}

func TestIncludesPrefixInAnyLanguage(t *testing.T) {
	for _, prefix := range []string{"Note: including file: ", "Hinweis: Einlesen der Datei: ", "注意: 包含文件: ", "Remarque\xff: inclusion du fichier\xff: "} {
		output := "macros.c\n#line 1 \"C:\\\\t\\\\" + headerName + "\"\n" + prefix + `C:\Temp\a b\` + headerName + "\n"
		if got := includesPrefix(output); got != prefix {
			t.Errorf("got %q, want %q", got, prefix)
		}
	}
}

func TestLinkLine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its paths have no drive")
	}
	link := ReadLink(strings.ReplaceAll(`ld -lto_library /x/libLTO.dylib -o a /usr/lib/gcc/../../lib/s390x-linux-gnu/crt1.o -L/opt/gcc/../lib -L /opt/lib
		-Lrelative -lstdc++ -lSystem /opt/libclang_rt.builtins.a /opt/libunwind.a -lgcc_eh -lc`, "\n", " "))
	c := Compiler{LinkDirs: link.Dirs, LinkLibraries: link.Libraries, LibraryArchitecture: link.Architecture()}
	want := Compiler{LinkDirs: []string{"/opt/lib"}, LinkLibraries: []string{"stdc++", "/opt/libunwind.a", "c"}, LibraryArchitecture: "s390x-linux-gnu"}
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v\nwant %+v", c, want)
	}
}
