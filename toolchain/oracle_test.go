package toolchain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ortbuild/internal/test/oracle"
	"ortbuild/internal/test/testenv"
)

// TestCommandsAreCMakes configures testdata/freestanding for each toolchain with both tools.
func TestCommandsAreCMakes(t *testing.T) {
	tools := oracle.Find(t)
	source, err := filepath.Abs("../testdata/freestanding")
	if err != nil {
		t.Fatal(err)
	}
	sdks := t.TempDir()
	for _, sdk := range []string{"MacOSX13.0", "iPhoneOS16.0", "iPhoneSimulator16.0"} {
		if err := os.MkdirAll(filepath.Join(sdks, sdk+".sdk/usr/lib"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	standIns(t)
	const noLibc = "CMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY "
	apple := func(triple, sdk string) (defines string) {
		for _, language := range []string{"C", "CXX", "OBJC", "OBJCXX"} {
			defines += "CMAKE_" + language + "_COMPILER_TARGET=" + triple + " "
		}
		return defines + noLibc + "CMAKE_OSX_SYSROOT=" + sdks + "/" + sdk + ".sdk "
	}
	for _, test := range []struct{ name, c, cxx, defines string }{
		{"clang", "clang", "clang++", "CMAKE_BUILD_TYPE=MinSizeRel CMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"},
		{"arm64", "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", "CMAKE_SYSTEM_NAME=Linux CMAKE_SYSTEM_PROCESSOR=aarch64"},
		{"mingw", "x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-g++", "CMAKE_SYSTEM_NAME=Windows CMAKE_BUILD_TYPE=Release"},
		{"clang-cl", "clang-cl", "clang-cl", noLibc + "CMAKE_SYSTEM_NAME=Windows"},
		{"clang-cl-release", "clang-cl", "clang-cl", noLibc + "CMAKE_SYSTEM_NAME=Windows CMAKE_BUILD_TYPE=RelWithDebInfo " +
			"CMAKE_C_COMPILER_TARGET=aarch64-pc-windows-msvc CMAKE_CXX_COMPILER_TARGET=aarch64-pc-windows-msvc"},
		// Away from Windows CMake takes cl's linker for GNU ld, and would spell a whole archive for that.
		{"cl", "cl", "cl", noLibc + "CMAKE_SYSTEM_NAME=Windows CMAKE_INTERPROCEDURAL_OPTIMIZATION=ON HOW=DEFAULT"},
		{"clang-for-msvc", "clang", "clang++", noLibc + "CMAKE_SYSTEM_NAME=Windows " +
			"CMAKE_C_COMPILER_TARGET=x86_64-pc-windows-msvc CMAKE_CXX_COMPILER_TARGET=x86_64-pc-windows-msvc"},
		{"macos", "clang", "clang++", apple("arm64-apple-macos11", "MacOSX13.0") +
			"CMAKE_SYSTEM_NAME=Darwin CMAKE_SYSTEM_VERSION=22.0 CMAKE_OSX_DEPLOYMENT_TARGET=12.0 CMAKE_OSX_ARCHITECTURES=arm64;x86_64"},
		{"ios", "clang", "clang++", apple("arm64-apple-ios13", "iPhoneOS16.0") +
			"CMAKE_SYSTEM_NAME=iOS CMAKE_OSX_DEPLOYMENT_TARGET=13.0 CMAKE_OSX_ARCHITECTURES=arm64 CMAKE_BUILD_TYPE=Release"},
		{"ios-simulator", "clang", "clang++", apple("x86_64-apple-ios14-simulator", "iPhoneSimulator16.0") +
			"CMAKE_SYSTEM_NAME=iOS CMAKE_OSX_DEPLOYMENT_TARGET=14.0"},
		{"catalyst", "clang", "clang++", apple("arm64-apple-ios14-macabi", "MacOSX13.0") +
			"CMAKE_SYSTEM_NAME=iOS CMAKE_OSX_DEPLOYMENT_TARGET=14.0 CMAKE_OSX_ARCHITECTURES=arm64"},
		{"android", "clang", "clang++", "CMAKE_TOOLCHAIN_FILE=" + source + "/ndk/build/cmake/android.toolchain.cmake ANDROID_ABI=arm64-v8a"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			if test.c == "cl" {
				testenv.Need(t, "clang-cl")
			}
			c, cxx := testenv.Need(t, test.c), testenv.Need(t, test.cxx)
			args := []string{"-DCMAKE_C_COMPILER=" + c, "-DCMAKE_CXX_COMPILER=" + cxx, "-DCMAKE_OBJC_COMPILER=" + c, "-DCMAKE_OBJCXX_COMPILER=" + cxx}
			for define := range strings.FieldsSeq(test.defines) {
				args = append(args, "-D"+define)
			}
			result := tools.Compare(t, source, args...)
			if result.Compared < 7 {
				t.Errorf("only %d commands were compared", result.Compared)
			}
			for _, difference := range result.Differences {
				t.Error(difference)
			}
		})
	}
}

// standIns puts on PATH the programs that CMake expects of a Mac, and a clang-cl that passes for cl.
func standIns(t *testing.T) {
	folder := t.TempDir()
	for name, script := range map[string]string{
		"sw_vers": "echo 13.0", "lipo": `exec llvm-lipo "$@"`, "install_name_tool": `exec llvm-install-name-tool "$@"`,
		"lib": `exec llvm-lib "$@"`, "link": `exec lld-link "$@"`,
		// clang-cl would take a source's absolute path for a flag.
		"cl": `for word; do shift; case $word in *.c|*.cpp|*.cxx) source=$word ;; *) set -- "$@" "$word" ;; esac; done
			exec clang-cl -w -U__clang__ -fms-compatibility-version=19.38.33135 "$@" -- "$source"`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+folder)
}
