// Package kits finds what builds for a named platform, and says so in the
// variables that a user would give CMake for it.
package kits

import (
	"fmt"
	"path"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/vars"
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
