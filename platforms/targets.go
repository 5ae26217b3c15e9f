package platforms

import (
	"slices"
	"strings"
)

// Target is a platform that can be built for by name.
type Target struct {
	Name string
	// Family is linux, windows, android, macos, ios, ios-simulator, catalyst or wasm.
	Family string
	// Processor is in the family's own words: aarch64, ARM64, arm64-v8a, or a list for a universal binary.
	Processor string
	// Triple is the prefix of the GNU tools for it, or Clang's name for it.
	Triple string
}

// Targets returns every named platform.
func Targets() []Target {
	return []Target{
		{"linux-x64", "linux", "x86_64", "x86_64-linux-gnu"},
		{"linux-arm64", "linux", "aarch64", "aarch64-linux-gnu"},
		{"linux-arm", "linux", "armv7l", "arm-linux-gnueabihf"},
		{"linux-riscv64", "linux", "riscv64", "riscv64-linux-gnu"},
		{"linux-ppc64le", "linux", "ppc64le", "powerpc64le-linux-gnu"},
		{"linux-s390x", "linux", "s390x", "s390x-linux-gnu"},
		{"windows-x64", "windows", "AMD64", "x86_64-w64-mingw32"},
		{"windows-x86", "windows", "X86", "i686-w64-mingw32"},
		{"windows-arm64", "windows", "ARM64", "aarch64-w64-mingw32"},
		{"android-arm64-v8a", "android", "arm64-v8a", ""},
		{"android-armeabi-v7a", "android", "armeabi-v7a", ""},
		{"android-x86_64", "android", "x86_64", ""},
		{"android-x86", "android", "x86", ""},
		{"macos-arm64", "macos", "arm64", "arm64-apple-macos11"},
		{"macos-x64", "macos", "x86_64", "x86_64-apple-macos11"},
		{"macos-universal", "macos", "arm64;x86_64", "arm64-apple-macos11"},
		{"ios-arm64", "ios", "arm64", "arm64-apple-ios13"},
		{"ios-simulator-arm64", "ios-simulator", "arm64", "arm64-apple-ios14-simulator"},
		{"ios-simulator-x64", "ios-simulator", "x86_64", "x86_64-apple-ios14-simulator"},
		{"catalyst-arm64", "catalyst", "arm64", "arm64-apple-ios14-macabi"},
		{"catalyst-x64", "catalyst", "x86_64", "x86_64-apple-ios14-macabi"},
		{"wasm", "wasm", "wasm32", ""},
	}
}

// FindTarget returns a named platform. The other usual names of a processor are understood too.
func FindTarget(name string) (Target, bool) {
	targets := Targets()
	name = strings.ToLower(name)
	usual := strings.NewReplacer("x86_64", "x64", "amd64", "x64", "aarch64", "arm64", "wasm32", "wasm", "darwin", "macos").Replace(name)
	for _, candidate := range []string{name, usual, usual + "-v8a"} {
		if at := slices.IndexFunc(targets, func(t Target) bool { return t.Name == candidate }); at >= 0 {
			return targets[at], true
		}
	}
	return Target{}, false
}

// CPU returns one name for each kind of processor, however a system spells it.
func CPU(processor string) string {
	switch name := strings.ToLower(processor); {
	case name == "amd64" || name == "x64":
		return "x86_64"
	case name == "aarch64" || strings.HasPrefix(name, "arm64"):
		return "arm64"
	case strings.HasPrefix(name, "arm"):
		return "arm"
	case name == "win32" || len(name) == 4 && name[0] == 'i' && name[2:] == "86":
		return "x86"
	default:
		return name
	}
}
