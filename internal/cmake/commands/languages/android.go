package languages

import (
	"cmp"
	"regexp"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

// determineAndroid has the NDK choose the compilers if nothing has, and notes its version.
func determineAndroid(system recorder, known *findings) error {
	if system.Get("CMAKE_C_COMPILER")+system.Get("CMAKE_CXX_COMPILER") == "" {
		if err := adoptNDK(system, known); err != nil {
			return err
		}
	}
	if root := system.Get("CMAKE_ANDROID_NDK"); root != "" {
		revision := regexp.MustCompile(`Pkg\.Revision *= *(\d+\.\d+)`).FindStringSubmatch(system.Text(root + "/source.properties"))
		if revision != nil {
			system.Set("CMAKE_ANDROID_NDK_VERSION", revision[1])
		}
	}
	return nil
}

// adoptNDK turns CMake's own variables for Android into those of the NDK's toolchain file, and runs that.
func adoptNDK(s recorder, known *findings) error {
	file, err := toolchain.AndroidToolchainFile(s, s.Get("CMAKE_ANDROID_NDK"))
	if err != nil {
		return s.Errorf("%w", err)
	}
	if known.toolchainFile != "" {
		s.Warnf("%s leaves Android's compilers and flags to CMake; they are those of the NDK's legacy mode instead, which adds -g", known.toolchainFile)
	}
	choose := func(variable, on, off string) string {
		if _, defined := s.Lookup(variable); !defined {
			return ""
		}
		return map[bool]string{true: on, false: off}[s.Truthy(variable)]
	}
	abis := map[string]string{
		"arm": "armeabi-v7a", "armv7-a": "armeabi-v7a", "arm64": "arm64-v8a", "aarch64": "arm64-v8a",
		"x86": "x86", "i686": "x86", "x86_64": "x86_64", "riscv64": "riscv64",
	}
	level := cmp.Or(s.Get("CMAKE_SYSTEM_VERSION"), s.Get("CMAKE_ANDROID_API"))
	features := choose("CMAKE_ANDROID_RTTI", "rtti", "no-rtti") + ";" + choose("CMAKE_ANDROID_EXCEPTIONS", "exceptions", "no-exceptions")
	for name, text := range map[string]string{
		"ANDROID_ABI": cmp.Or(s.Get("CMAKE_ANDROID_ARCH_ABI"), abis[s.Get("CMAKE_ANDROID_ARCH")], abis[s.Get("CMAKE_SYSTEM_PROCESSOR")]),
		"ANDROID_STL": s.Get("CMAKE_ANDROID_STL_TYPE"), "ANDROID_PLATFORM": level,
		"ANDROID_ARM_NEON": choose("CMAKE_ANDROID_ARM_NEON", "TRUE", "FALSE"),
		"ANDROID_ARM_MODE": choose("CMAKE_ANDROID_ARM_MODE", "arm", "thumb"), "ANDROID_CPP_FEATURES": value.Join(value.Split(features)),
	} {
		text = cmp.Or(s.Get(name), text)
		if text != "" {
			s.Set(name, text)
		}
	}
	known.ndkFile = file
	err = includeNDK(s.Interp, file)
	if level != "" { // the file sets 1, which tells CMake to keep out
		s.Set("CMAKE_SYSTEM_VERSION", level)
	}
	return err
}

// includeNDK runs the NDK's toolchain file in the mode in which it chooses the compilers, even if it has run in the other.
func includeNDK(in *interp.Interp, file string) error {
	in.Set("ANDROID_USE_LEGACY_TOOLCHAIN_FILE", "ON")
	in.Unset("ANDROID_NDK_TOOLCHAIN_INCLUDED")
	return in.IncludeFile(file, true)
}
