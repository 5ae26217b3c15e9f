package kits

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"ortbuild/internal/base/diag"
	"ortbuild/platforms"
)

// studioNames returns a processor as Visual Studio's projects name it, and as its command prompts do.
func studioNames(processor string) (platform, prompt string) {
	switch platforms.CPU(processor) {
	case "x86":
		return "Win32", "x86"
	case "arm64":
		return "ARM64", "arm64"
	}
	return "x64", "amd64"
}

func (s *search) windows() error {
	if s.host.System != "Windows" || platforms.CPU(s.host.Processor) != platforms.CPU(s.target.Processor) {
		s.Variables["CMAKE_SYSTEM_NAME"], s.Variables["CMAKE_SYSTEM_PROCESSOR"] = "Windows", s.target.Processor
	}
	named := s.ownCompiler()
	if named == "" && s.toolset().IsClangCL() {
		named = "clang-cl"
	}
	own := strings.ToLower(path.Base(filepath.ToSlash(named)))
	clangCL := strings.HasPrefix(own, "clang-cl")
	if clangCL {
		triple := strings.Replace(s.target.Triple, "w64-mingw32", "pc-windows-msvc", 1)
		s.Variables["CMAKE_C_COMPILER_TARGET"], s.Variables["CMAKE_CXX_COMPILER_TARGET"] = triple, triple
		s.Variables["CMAKE_C_COMPILER"], s.Variables["CMAKE_CXX_COMPILER"] = named, named
	}
	if clangCL || strings.TrimSuffix(own, ".exe") == "cl" || s.ownCompiler() == "" && s.host.System == "Windows" {
		s.Variables["CMAKE_GENERATOR_PLATFORM"], _ = studioNames(s.target.Processor)
		if s.host.System == "Windows" {
			return s.visualStudio()
		}
		s.useWine(nil)
		return nil
	}
	compiler, err := s.useGCC("g++-mingw-w64-" + strings.ReplaceAll(strings.Split(s.target.Triple, "-")[0], "_", "-"))
	if err != nil || s.host.System == "Windows" {
		return err
	}
	if root := path.Dir(path.Dir(compiler)) + "/" + s.target.Triple; s.ownCompiler() == "" && s.Exists(root) {
		s.Variables["CMAKE_FIND_ROOT_PATH"] = root
		s.Variables["CMAKE_FIND_ROOT_PATH_MODE_PROGRAM"] = "NEVER"
	}
	s.useWine(func() (folders []string) {
		for _, library := range []string{"libstdc++-6.dll", "libwinpthread-1.dll"} {
			if file := s.Output(compiler, "-print-file-name="+library); path.IsAbs(file) {
				folders = append(folders, path.Dir(s.RealPath(file)))
			}
		}
		return folders
	})
	return nil
}

// useWine makes wine the emulator, if it is installed and the processor is the
// host's. runtime, unless nil, returns the folders of the compiler's own DLLs.
func (s *search) useWine(runtime func() []string) {
	wine := s.FindProgram([]string{"wine", "wine64"})
	if wine == "" || platforms.CPU(s.host.Processor) == "arm64" != (s.target.Processor == "ARM64") {
		return
	}
	s.Variables["CMAKE_CROSSCOMPILING_EMULATOR"] = wine
	s.Env["WINEDEBUG"] = cmp.Or(s.Getenv("WINEDEBUG"), "-all")
	if runtime != nil && !strings.HasSuffix(s.ownCompiler(), ".cmake") {
		s.Env["WINEPATH"] = strings.Trim(strings.Join(append(slices.Compact(runtime()), s.Getenv("WINEPATH")), ";"), ";")
		s.summarize("; its programs run under %s", wine)
	}
}

// visualStudio takes the environment of a developer prompt for the target, unless this is one already.
func (s *search) visualStudio() error {
	_, from := studioNames(s.host.Processor)
	_, to := studioNames(s.target.Processor)
	if prompt := s.Getenv("VSCMD_ARG_TGT_ARCH"); prompt != "" && platforms.CPU(prompt) == platforms.CPU(to) {
		s.useCL()
		return nil
	}
	installer := filepath.ToSlash(s.Getenv("ProgramFiles(x86)")) + "/Microsoft Visual Studio/Installer"
	home := ""
	if vswhere := s.FindProgram([]string{"vswhere"}, installer); vswhere != "" {
		component := "Microsoft.VisualStudio.Component.VC.Tools." + map[bool]string{true: "ARM64", false: "x86.x64"}[to == "arm64"]
		home = s.Output(vswhere, "-latest", "-utf8", "-products", "*", "-requires", component, "-property", "installationPath")
	}
	if home == "" {
		return diag.Errorf(nil, "no Visual Studio with the C++ tools for %s was found", s.target.Name).
			WithHint("install the workload \"Desktop development with C++\", or name another compiler with -DCMAKE_CXX_COMPILER=PATH")
	}
	if from != to {
		to = from + "_" + to
	}
	// Each word is an argument of its own, so that cmd sees no quotes but those around the path.
	script := home + `\VC\Auxiliary\Build\vcvarsall.bat`
	command := slices.Concat([]string{"cmd", "/d", "/u", "/c", "call", script, to}, s.toolset().studioArguments(), []string{">nul", "&&", "set"})
	// With /u, set prints UTF-16, and not the console's code page, which cannot spell every folder.
	listing, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().String(s.Output(command...))
	for line := range strings.Lines(listing) {
		name, text, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		name = strings.ToUpper(name)
		if isStudioVariable(name) {
			s.Env[name] = text
		}
	}
	if s.Env["INCLUDE"] == "" {
		return diag.Errorf(nil, "%s %s did not set up a compiler", script, to).WithHint("run it yourself to see why, or repair the installation")
	}
	s.useCL()
	s.summarize("building for %s with the Visual Studio in %s", s.target.Name, home)
	return nil
}

// isStudioVariable picks out what a developer prompt adds. The rest may hold secrets, and would be stored.
func isStudioVariable(name string) bool {
	return slices.Contains([]string{"PATH", "INCLUDE", "EXTERNAL_INCLUDE", "LIB", "LIBPATH", "VISUALSTUDIOVERSION"}, name) ||
		slices.ContainsFunc([]string{"VC", "VSINSTALL", "VSCMD_", "WINDOWSSDK", "UCRT", "UNIVERSALCRT"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (s *search) toolset() Toolset {
	toolset, _ := ParseToolset(s.given("CMAKE_GENERATOR_TOOLSET")) // project() reports it, with its line
	return toolset
}

func (s *search) useCL() {
	if s.ownCompiler() == "" && !s.toolset().IsClangCL() {
		s.Variables["CMAKE_C_COMPILER"], s.Variables["CMAKE_CXX_COMPILER"] = "cl", "cl"
	}
}
