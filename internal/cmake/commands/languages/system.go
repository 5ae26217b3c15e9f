package languages

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/platforms"
)

// loadSystem settles which system is built for, and runs the toolchain file.
func loadSystem(in *interp.Interp) error {
	if in.Truthy("CMAKE_SYSTEM_LOADED") {
		return nil
	}
	known := interp.State[findings](in)
	first := known.system == nil
	if first {
		if err := determineSystem(in, known); err != nil {
			return err
		}
	}
	// CMake too reads the file a second time here, and files that append to a variable show it.
	known.system.restore(in)
	if known.toolchainFile != "" {
		if err := in.IncludeFile(known.toolchainFile, true); err != nil {
			return err
		}
		known.system.restore(in)
	}
	if known.ndkFile != "" && !first {
		if err := includeNDK(in, known.ndkFile); err != nil {
			return err
		}
		known.system.restore(in)
	}
	in.Set("CMAKE_SYSTEM_LOADED", "1")
	return nil
}

func determineSystem(in *interp.Interp, known *findings) error {
	host := in.Host.System()
	system := recorder{scopeOf(in), saved{}}
	system.Set("CMAKE_HOST_SYSTEM", host.System+"-"+host.Version)
	system.Set("CMAKE_HOST_SYSTEM_NAME", host.System)
	system.Set("CMAKE_HOST_SYSTEM_VERSION", host.Version)
	system.Set("CMAKE_HOST_SYSTEM_PROCESSOR", host.Processor)
	// Projects compare these with "", which an undefined variable does not equal.
	for _, name := range []string{"CMAKE_GENERATOR_PLATFORM", "CMAKE_GENERATOR_TOOLSET", "CMAKE_GENERATOR_INSTANCE", "CMAKE_EXTRA_GENERATOR"} {
		if _, defined := in.Lookup(name); !defined {
			system.Declare(name, "", "INTERNAL", "A setting of the generator.")
		}
	}
	declareConfigurations(scopeOf(in))
	if err := runToolchainFile(in, known); err != nil {
		return err
	}
	if in.Get("CMAKE_SYSTEM_NAME") == "Android" {
		if err := determineAndroid(system, known); err != nil {
			return err
		}
	}
	crossing, chosen := in.Lookup("CMAKE_CROSSCOMPILING")
	target := platforms.Machine{System: in.Get("CMAKE_SYSTEM_NAME"), Version: in.Get("CMAKE_SYSTEM_VERSION"), Processor: in.Get("CMAKE_SYSTEM_PROCESSOR")}
	if target.System == "" {
		target, crossing = platforms.Machine{System: host.System, Version: cmp.Or(target.Version, host.Version), Processor: host.Processor}, "FALSE"
	} else if !chosen {
		crossing = "TRUE"
	}
	system.Set("CMAKE_SYSTEM", strings.TrimSuffix(target.System+"-"+target.Version, "-"))
	system.Set("CMAKE_SYSTEM_NAME", target.System)
	system.Set("CMAKE_SYSTEM_VERSION", target.Version)
	system.Set("CMAKE_SYSTEM_PROCESSOR", target.Processor)
	system.Set("CMAKE_CROSSCOMPILING", crossing)
	if emulator := system.Getenv("CMAKE_CROSSCOMPILING_EMULATOR"); emulator != "" && in.Get("CMAKE_CROSSCOMPILING_EMULATOR") == "" {
		system.Declare("CMAKE_CROSSCOMPILING_EMULATOR", emulator, "STRING", "The program that runs what is built.")
	}
	known.system = system.saved
	return nil
}

func runToolchainFile(in *interp.Interp, known *findings) error {
	given := in.ExpandTilde(cmp.Or(in.Get("CMAKE_TOOLCHAIN_FILE"), scopeOf(in).Getenv("CMAKE_TOOLCHAIN_FILE")))
	if given == "" {
		return nil
	}
	candidates := []string{cmpath.Collapse(given, in.Project.BinaryDir), cmpath.Collapse(given, in.Dir().SourceDir)}
	found := slices.IndexFunc(candidates, in.Exists)
	if found < 0 {
		return in.Errorf("the toolchain file %s does not exist", given).
			WithHint("a relative path is looked for in the build folder, then in the source folder")
	}
	known.toolchainFile = candidates[found]
	in.SetCache("CMAKE_TOOLCHAIN_FILE", known.toolchainFile, "FILEPATH", "The toolchain file.", true)
	return in.IncludeFile(known.toolchainFile, true)
}

// initializeSystem replaces the host's UNIX, WIN32 and their kin with the target's.
func initializeSystem(in *interp.Interp) error {
	if in.Truthy("CMAKE_SYSTEM_SPECIFIC_INITIALIZE_LOADED") {
		return nil
	}
	for _, name := range []string{"APPLE", "UNIX", "CYGWIN", "MSYS", "WIN32", "BSD", "LINUX"} {
		in.Unset(name)
	}
	name := in.Get("CMAKE_SYSTEM_NAME")
	in.Set("CMAKE_EFFECTIVE_SYSTEM_NAME", name)
	system, builtIn := platforms.Lookup(name)
	system.Initialize(scopeOf(in))
	if !builtIn {
		if _, err := includeOwnModule(in, "Platform/"+name+"-Initialize"); err != nil {
			return err
		}
	}
	in.Set("CMAKE_SYSTEM_SPECIFIC_INITIALIZE_LOADED", "1")
	if in.Truthy("APPLE") {
		return resolveAppleSDK(in)
	}
	return nil
}

// resolveAppleSDK turns an SDK's name, or the lack of one, into its folder.
func resolveAppleSDK(in *interp.Interp) error {
	s, system := scopeOf(in), in.Get("CMAKE_SYSTEM_NAME")
	usual := map[string]string{"Darwin": "macosx", "iOS": "iphoneos", "tvOS": "appletvos", "watchOS": "watchos", "visionOS": "xros"}
	sdk := cmp.Or(in.Get("CMAKE_OSX_SYSROOT"), s.Getenv("SDKROOT"), usual[system])
	if !strings.Contains(sdk, "/") {
		folder := ""
		if xcrun := s.FindProgram([]string{"xcrun"}); xcrun != "" {
			folder = s.Output(xcrun, "--sdk", sdk, "--show-sdk-path")
		}
		if folder == "" && system != "Darwin" {
			return in.Errorf("the %s SDK was not found", sdk).WithHint("install Xcode, or give the SDK's folder with -DCMAKE_OSX_SYSROOT=DIR")
		}
		sdk = folder
	}
	in.SetCache("CMAKE_OSX_SYSROOT", sdk, "STRING", "The SDK to build with.", false)
	in.Set("CMAKE_OSX_SYSROOT", sdk)
	return nil
}

// describeSystem sets the target's file names and search paths.
func describeSystem(in *interp.Interp) error {
	if in.Truthy("CMAKE_SYSTEM_SPECIFIC_INFORMATION_LOADED") {
		return nil
	}
	s, name := scopeOf(in), in.Get("CMAKE_SYSTEM_NAME")
	platforms.DescribeCommon(s)
	declareInstallPrefix(s)
	system, builtIn := platforms.Lookup(name)
	system.Describe(s)
	if !builtIn {
		found, err := includeOwnModule(in, "Platform/"+name)
		if err != nil {
			return err
		}
		if !found {
			in.Warnf("ortbuild does not know the system %s; put a file Platform/%s.cmake on CMAKE_MODULE_PATH to describe it", name, name)
		}
	}
	if !in.Truthy("CMAKE_MODULE_EXISTS") {
		in.Set("CMAKE_SHARED_MODULE_PREFIX", in.Get("CMAKE_SHARED_LIBRARY_PREFIX"))
		in.Set("CMAKE_SHARED_MODULE_SUFFIX", in.Get("CMAKE_SHARED_LIBRARY_SUFFIX"))
	}
	in.Set("CMAKE_CFG_INTDIR", ".")
	if model.IsMultiConfig(in.Get) {
		in.Set("CMAKE_CFG_INTDIR", "$<CONFIG>")
	}
	in.Set("CMAKE_BUILD_TOOL", in.Get("CMAKE_MAKE_PROGRAM"))
	in.Set("CMAKE_SYSTEM_SPECIFIC_INFORMATION_LOADED", "1")
	return nil
}

func declareInstallPrefix(s scope) {
	prefix := s.Getenv("CMAKE_INSTALL_PREFIX")
	if prefix == "" {
		if _, given := s.Lookup("CMAKE_INSTALL_PREFIX"); !given {
			s.Set("CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT", "1")
		}
		prefix = "/usr/local"
		if s.Truthy("CMAKE_HOST_WIN32") {
			programs := cmp.Or(s.Getenv("ProgramFiles(x86)"), s.Getenv("ProgramFiles"), "C:/Program Files")
			prefix = cmpath.ToSlashes(programs) + "/" + s.Get("PROJECT_NAME")
		}
	}
	s.SetCache("CMAKE_INSTALL_PREFIX", prefix, "PATH", "The folder that installing writes to.", false)
}

// includeOwnModule runs a module if it is on CMAKE_MODULE_PATH. An installed
// CMake's platform files are never used: they rely on its private modules.
func includeOwnModule(in *interp.Interp, name string) (found bool, err error) {
	for _, folder := range in.List("CMAKE_MODULE_PATH") {
		if file := cmpath.Collapse(folder+"/"+name+".cmake", in.Project.BinaryDir); in.Exists(file) {
			return true, in.IncludeFile(file, true)
		}
	}
	return false, nil
}
