package kits

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

// AndroidToolchainFile returns the toolchain file of the NDK in root or, for "", of the one that the environment names.
func AndroidToolchainFile(world vars.World, root string) (string, error) {
	roots := []string{root}
	if root == "" {
		roots = []string{world.Getenv("ANDROID_NDK_HOME"), world.Getenv("ANDROID_NDK_ROOT"), world.Getenv("ANDROID_NDK")}
		for _, sdk := range []string{world.Getenv("ANDROID_HOME"), world.Getenv("ANDROID_SDK_ROOT")} {
			if sdk == "" {
				continue
			}
			for _, version := range slices.Backward(slices.SortedFunc(slices.Values(world.Names(sdk+"/ndk")), value.CompareVersions)) {
				roots = append(roots, sdk+"/ndk/"+version)
			}
			roots = append(roots, sdk+"/ndk-bundle")
		}
	}
	problem := diag.Errorf(nil, "the Android NDK was not found")
	for _, root := range slices.DeleteFunc(roots, func(root string) bool { return root == "" }) {
		file := filepath.ToSlash(root) + "/build/cmake/android.toolchain.cmake"
		if world.Exists(file) {
			return file, nil
		}
		problem = problem.WithNote("there is no %s", file)
	}
	return "", problem.WithHint("install it (sdkmanager 'ndk;VERSION'), and give its folder in ANDROID_NDK_HOME")
}

func (s *search) android() error {
	s.Variables["ANDROID_ABI"] = s.target.Processor
	if s.given("CMAKE_TOOLCHAIN_FILE") != "" {
		return nil
	}
	file, err := AndroidToolchainFile(s, s.given("ANDROID_NDK"))
	s.Variables["CMAKE_TOOLCHAIN_FILE"] = file
	s.summarize("building for %s with %s", s.target.Name, file)
	return err
}

func (s *search) emscripten() error {
	const toolchainFile = "/cmake/Modules/Platform/Emscripten.cmake"
	if s.given("CMAKE_TOOLCHAIN_FILE") != "" {
		return nil
	}
	roots, reason := []string{filepath.ToSlash(s.Getenv("EMSDK")) + "/upstream/emscripten"}, "EMSDK names it"
	if s.Getenv("EMSDK") == "" {
		roots, reason = nil, "its emcc is on PATH"
		if emcc := s.FindProgram([]string{"emcc"}); emcc != "" {
			folder := path.Dir(s.RealPath(emcc))
			roots = []string{folder, path.Dir(folder) + "/share/emscripten", path.Dir(folder) + "/lib/emscripten", path.Dir(folder) + "/libexec"}
		}
	}
	at := slices.IndexFunc(roots, func(root string) bool { return s.Exists(root + toolchainFile) })
	if at < 0 {
		problem := diag.Errorf(nil, "Emscripten was not found")
		if roots == nil {
			problem = problem.WithNote("EMSDK is not set, and emcc is not on PATH")
		} else {
			problem = problem.WithNote("there is no %s%s", roots[0], toolchainFile)
		}
		return problem.WithHint("install and activate an emsdk, and give its folder in EMSDK; or install a packaged one (Debian: apt install emscripten)")
	}
	root := roots[at]
	s.Variables["CMAKE_TOOLCHAIN_FILE"] = root + toolchainFile
	s.summarize("building for wasm with the Emscripten in %s, because %s", root, reason)
	// A distribution keeps the optimiser's modules where only its own build of Node looks for them.
	if modules := path.Dir(root) + "/nodejs"; s.Getenv("NODE_PATH") == "" && !s.Exists(root+"/node_modules/acorn") && s.Exists(modules+"/acorn") {
		s.Env["NODE_PATH"] = modules
	}
	// The loaders of older releases take a Node that has fetch() for a browser.
	if version := strings.Trim(s.Text(root+"/emscripten-version.txt"), "\" \r\n"); version != "" && value.CompareVersions(version, "3.1.13") < 0 {
		if node := s.FindProgram([]string{"node", "nodejs"}); node != "" && s.Output(node, "--no-experimental-fetch", "-p", "1") == "1" {
			s.Variables["CMAKE_CROSSCOMPILING_EMULATOR"] = node + ";--no-experimental-fetch"
		}
	}
	return nil
}

// JDK returns the Java compiler of JAVA_HOME, or else the one on PATH.
func JDK(world vars.World) (string, error) {
	var hints []string
	if home := world.Getenv("JAVA_HOME"); home != "" {
		hints = []string{filepath.ToSlash(home) + "/bin"}
	}
	if javac := world.FindProgram([]string{"javac"}, hints...); javac != "" {
		return world.RealPath(javac), nil
	}
	return "", diag.Errorf(nil, "no JDK was found: javac is neither in JAVA_HOME nor on PATH").
		WithHint("install one (Debian: apt install default-jdk-headless); a Java runtime alone is not enough")
}
