package kits

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"ortbuild/platforms"
)

// studioMachine is a Windows machine on which Visual Studio is installed but not on PATH.
type studioMachine struct{ installed bool }

func (studioMachine) Getenv(name string) string {
	return map[string]string{"ProgramFiles(x86)": "C:/Programs"}[name]
}
func (studioMachine) Exists(string) bool          { return false }
func (studioMachine) RealPath(path string) string { return path }
func (studioMachine) Text(string) string          { return "" }
func (studioMachine) Names(string) []string       { return nil }

func (studioMachine) FindProgram(names []string, hints ...string) string {
	if names[0] == "vswhere" && hints[0] == "C:/Programs/Microsoft Visual Studio/Installer" {
		return hints[0] + "/vswhere.exe"
	}
	return ""
}

func (m studioMachine) Output(args ...string) string {
	switch line := strings.Join(args, " "); {
	case path.Base(args[0]) == "vswhere.exe" && m.installed && strings.Contains(line, "VC.Tools.ARM64"):
		return `C:\VS 2022`
	case strings.Contains(line, `C:\VS 2022\VC\Auxiliary\Build\vcvarsall.bat amd64_arm64`):
		return asCmdPrints(args, "INCLUDE=C:\\inc\r\nPath=C:\\Jürgen;C:\\Windows\r\nMY_TOKEN=secret\r\n")
	}
	return ""
}

// asCmdPrints encodes text in the console's code page or, after /u, in UTF-16.
func asCmdPrints(args []string, text string) string {
	page := encoding.Encoding(charmap.CodePage850)
	if slices.Contains(args, "/u") {
		page = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	text, _ = page.NewEncoder().String(text)
	return strings.TrimSpace(text)
}

func TestVisualStudioIsSetUpForTheTarget(t *testing.T) {
	host, nothing := platforms.Machine{System: "Windows", Processor: "AMD64"}, func(string) string { return "" }
	target, _ := platforms.FindTarget("windows-aarch64")
	kit, err := Find(studioMachine{installed: true}, host, target, nothing)
	if err != nil {
		t.Fatal(err)
	}
	if want := map[string]string{"INCLUDE": `C:\inc`, "PATH": `C:\Jürgen;C:\Windows`}; !maps.Equal(kit.Env, want) {
		t.Errorf("environment %q, want %q", kit.Env, want)
	}
	if want := map[string]string{
		"CMAKE_C_COMPILER": "cl", "CMAKE_CXX_COMPILER": "cl", "CMAKE_GENERATOR_PLATFORM": "ARM64",
		"CMAKE_SYSTEM_NAME": "Windows", "CMAKE_SYSTEM_PROCESSOR": "ARM64",
	}; !maps.Equal(kit.Variables, want) {
		t.Errorf("variables %q, want %q", kit.Variables, want)
	}
	if _, err := Find(studioMachine{}, host, target, nothing); err == nil || !strings.Contains(err.Error(), "Desktop development with C++") {
		t.Errorf("without Visual Studio the error is %v", err)
	}
}

// toolsetMachine has a Visual Studio whose environment depends on the version that is asked for.
type toolsetMachine struct{ studioMachine }

func (m toolsetMachine) Output(args ...string) string {
	if _, rest, asked := strings.Cut(strings.Join(args, " "), "amd64_arm64 -vcvars_ver="); asked {
		return asCmdPrints(args, "INCLUDE="+strings.Fields(rest)[0])
	}
	return m.studioMachine.Output(args...)
}

func TestToolsetChoosesTheCompiler(t *testing.T) {
	target, _ := platforms.FindTarget("windows-aarch64")
	for toolset, want := range map[string][2]string{
		"v142,host=x64": {"cl", "14.2"}, "v143,version=14.38": {"cl", "14.38"}, "v143": {"cl", `C:\inc`}, "ClangCL": {"clang-cl", `C:\inc`},
	} {
		given := func(name string) string { return map[string]string{"CMAKE_GENERATOR_TOOLSET": toolset}[name] }
		kit, err := Find(toolsetMachine{studioMachine{installed: true}}, platforms.Machine{System: "Windows", Processor: "AMD64"}, target, given)
		if got := [2]string{kit.Variables["CMAKE_CXX_COMPILER"], kit.Env["INCLUDE"]}; err != nil || got != want {
			t.Errorf("-T %s gives %q, %v; want %q", toolset, got, err, want)
		}
	}
}
