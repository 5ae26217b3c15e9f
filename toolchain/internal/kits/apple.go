package kits

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/base/diag"
)

func (s *search) apple() error {
	family, processors := s.target.Family, s.target.Processor
	sdk := map[string]string{"macos": "macosx", "ios": "iphoneos", "ios-simulator": "iphonesimulator", "catalyst": "macosx"}[family]
	s.Variables["CMAKE_OSX_ARCHITECTURES"] = processors
	if family == "macos" && s.host.System == "Darwin" {
		return nil
	}
	s.Variables["CMAKE_SYSTEM_NAME"], s.Variables["CMAKE_SYSTEM_PROCESSOR"] = "iOS", strings.Split(processors, ";")[0]
	switch family {
	case "macos":
		s.Variables["CMAKE_SYSTEM_NAME"] = "Darwin"
	case "catalyst":
		s.Variables["CMAKE_OSX_DEPLOYMENT_TARGET"] = "14.0"
	}
	if s.host.System == "Darwin" {
		s.Variables["CMAKE_OSX_SYSROOT"] = sdk
		return nil
	}
	if s.given("CMAKE_TOOLCHAIN_FILE") != "" {
		return nil
	}
	return s.appleWithLLVM(sdk)
}

// appleWithLLVM builds for an Apple system on another.
func (s *search) appleWithLLVM(sdk string) error {
	universal := strings.Contains(s.target.Processor, ";")
	clang := s.FindProgram([]string{"clang"})
	if clang == "" && s.ownCompiler() == "" || s.given("CMAKE_OSX_SYSROOT")+s.Getenv("SDKROOT") == "" {
		return diag.Errorf(nil, "building for %s away from macOS needs clang, lld and Apple's %s SDK", s.target.Name, sdk).
			WithHint("install the first two (Debian: apt install clang lld llvm), and give the SDK's folder in SDKROOT or with -DCMAKE_OSX_SYSROOT=DIR")
	}
	if universal && s.FindProgram([]string{"lipo"}) == "" {
		return diag.Errorf(nil, "clang needs a program named lipo to make universal binaries").WithHint("link llvm-lipo to that name in a folder on PATH")
	}
	// The version in a triple overrules every other flag.
	triple := strings.Split(s.target.Triple, "-")
	if oldest := cmp.Or(s.given("CMAKE_OSX_DEPLOYMENT_TARGET"), s.Getenv("MACOSX_DEPLOYMENT_TARGET")); oldest != "" {
		triple[2] = strings.TrimRight(triple[2], "0123456789") + oldest
	}
	for _, language := range []string{"C", "CXX", "OBJC", "OBJCXX", "ASM"} {
		s.Variables["CMAKE_"+language+"_COMPILER_TARGET"] = strings.Join(triple, "-")
	}
	s.Variables["CMAKE_MACOSX_RPATH"] = "ON"
	if s.ownCompiler() == "" {
		s.Variables["CMAKE_C_COMPILER"], s.Variables["CMAKE_CXX_COMPILER"] = clang, clang+"++"
		s.summarize("building for %s with %s and lld", s.target.Name, clang)
	}
	for _, kind := range []string{"EXE", "SHARED", "MODULE"} {
		s.Variables["CMAKE_"+kind+"_LINKER_FLAGS_INIT"] = "-fuse-ld=lld"
	}
	// A distribution's clang may default to GCC's library even here.
	s.Variables["CMAKE_CXX_FLAGS_INIT"], s.Variables["CMAKE_OBJCXX_FLAGS_INIT"] = "-stdlib=libc++", "-stdlib=libc++"
	// The system's own ar and ranlib do not read Mach-O.
	for variable, name := range map[string]string{"CMAKE_AR": "llvm-ar", "CMAKE_RANLIB": "llvm-ranlib", "CMAKE_STRIP": "llvm-strip"} {
		if tool := s.FindProgram([]string{name}, path.Dir(s.RealPath(clang))); tool != "" {
			s.Variables[variable] = tool
		}
	}
	// And only libtool can index an archive of universal objects.
	if libtool := s.FindProgram([]string{"llvm-libtool-darwin"}, path.Dir(s.RealPath(clang))); libtool != "" && universal {
		for _, language := range []string{"C", "CXX", "OBJC", "OBJCXX"} {
			s.Variables["CMAKE_"+language+"_CREATE_STATIC_LIBRARY"] = `"` + libtool + `" -static -o <TARGET> <LINK_FLAGS> <OBJECTS>`
		}
	}
	return nil
}
