// Package kits finds what builds for a named platform, and says so in the
// variables that a user would give CMake for it.
package kits

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"ortbuild/internal/cmake/vars"
	"ortbuild/internal/diag"
	"ortbuild/platforms"
)

// Kit is what a platform adds to a configuration.
type Kit struct {
	Variables map[string]string
	Env       map[string]string // for configuring and for the build's commands
	// Summary says what was chosen and why. It is "" when nothing was.
	Summary string
}

// search is the hunt for one platform's kit.
type search struct {
	vars.World
	Kit
	host   platforms.Machine
	target platforms.Target
	given  func(variable string) string
}

// Find returns the kit for a target. given returns what the user set a variable
// to, or "": the tools that the user names need not be found.
func Find(world vars.World, host platforms.Machine, target platforms.Target, given func(string) string) (Kit, error) {
	s := &search{World: world, Kit: Kit{Variables: map[string]string{}, Env: map[string]string{}}, host: host, target: target, given: given}
	var err error
	switch target.Family {
	case "linux":
		err = s.linux()
	case "windows":
		err = s.windows()
	case "android":
		err = s.android()
	case "wasm":
		err = s.emscripten()
	default:
		err = s.apple()
	}
	return s.Kit, err
}

// ownCompiler returns the compiler or the toolchain file that the user chose, or "".
func (s *search) ownCompiler() string {
	for _, variable := range []string{"CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER", "CMAKE_TOOLCHAIN_FILE"} {
		if text := s.given(variable); text != "" {
			return text
		}
	}
	return ""
}

func (s *search) summarize(format string, args ...any) { s.Summary += fmt.Sprintf(format, args...) }

// useGCC chooses the cross compilers that are named after the target's triple, and returns the one for C.
func (s *search) useGCC(debianPackage string) (string, error) {
	if own := s.ownCompiler(); own != "" {
		s.summarize("building for %s with %s", s.target.Name, own)
		return own, nil
	}
	triple := s.target.Triple
	// Only the posix flavour of MinGW has std::thread and std::mutex.
	c := s.FindProgram([]string{triple + "-gcc-posix", triple + "-gcc"})
	if c == "" {
		return "", diag.Errorf(nil, "there is no compiler for %s: %s-gcc is not on PATH", s.target.Name, triple).
			WithHint("install it (Debian: apt install %s), or name your own with --toolchain FILE", debianPackage)
	}
	s.Variables["CMAKE_C_COMPILER"] = c
	s.Variables["CMAKE_CXX_COMPILER"] = path.Dir(c) + "/" + strings.Replace(path.Base(c), "-gcc", "-g++", 1)
	s.summarize("building for %s with %s", s.target.Name, c)
	return c, nil
}

func (s *search) linux() error {
	if s.host.System == "Linux" && platforms.CPU(s.host.Processor) == platforms.CPU(s.target.Processor) {
		return nil
	}
	s.Variables["CMAKE_SYSTEM_NAME"], s.Variables["CMAKE_SYSTEM_PROCESSOR"] = "Linux", s.target.Processor
	compiler, err := s.useGCC("g++-" + strings.ReplaceAll(s.target.Triple, "_", "-"))
	if err != nil {
		return err
	}
	name := "qemu-" + strings.TrimSuffix(s.target.Processor, "v7l")
	emulator := s.FindProgram([]string{name, name + "-static"})
	if emulator == "" {
		s.summarize("; its programs cannot run here without %s", name)
		return nil
	}
	s.summarize("; its programs run under %s", emulator)
	for _, root := range []string{s.given("CMAKE_SYSROOT"), path.Dir(path.Dir(compiler)) + "/" + s.target.Triple, "/usr/" + s.target.Triple} {
		if path.IsAbs(root) && s.Exists(root+"/lib") {
			emulator += ";-L;" + root
			break
		}
	}
	s.Variables["CMAKE_CROSSCOMPILING_EMULATOR"] = emulator
	return nil
}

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
	clang := s.FindProgram([]string{"clang"})
	if clang == "" && s.ownCompiler() == "" || s.given("CMAKE_OSX_SYSROOT")+s.Getenv("SDKROOT") == "" {
		return diag.Errorf(nil, "building for %s away from macOS needs clang, lld and Apple's %s SDK", s.target.Name, sdk).
			WithHint("install the first two (Debian: apt install clang lld llvm), and give the SDK's folder in SDKROOT or with -DCMAKE_OSX_SYSROOT=DIR")
	}
	if strings.Contains(processors, ";") && s.FindProgram([]string{"lipo"}) == "" {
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
	// The system's own ar and ranlib do not read Mach-O.
	for variable, name := range map[string]string{"CMAKE_AR": "llvm-ar", "CMAKE_RANLIB": "llvm-ranlib", "CMAKE_STRIP": "llvm-strip"} {
		if tool := s.FindProgram([]string{name}, path.Dir(s.RealPath(clang))); tool != "" {
			s.Variables[variable] = tool
		}
	}
	return nil
}
