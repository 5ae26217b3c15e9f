package plan

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
)

// apple returns the flags that choose the architectures, the SDK and the oldest system to run on.
func (f flagSpeller) apple() []string {
	l := f.l
	if !l.Apple || l.Name == "CUDA" || strings.HasPrefix(l.Name, "ASM_") {
		return nil
	}
	var flags []string
	for _, architecture := range f.t.AppleArchitectures() {
		flags = append(flags, "-arch", architecture)
	}
	if flag, sdk := l.Var("SYSROOT_FLAG"), cmp.Or(l.Get("_CMAKE_OSX_SYSROOT_PATH"), l.Get("CMAKE_OSX_SYSROOT")); flag != "" && sdk != "" && sdk != "/" {
		flags = append(flags, flag, sdk)
	}
	if flag, version := l.Var("OSX_DEPLOYMENT_TARGET_FLAG"), l.Get("CMAKE_OSX_DEPLOYMENT_TARGET"); flag != "" && version != "" {
		if strings.Contains(flag, "<VERSION_MIN>") {
			architecture := append(f.t.AppleArchitectures(), l.Get("CMAKE_SYSTEM_PROCESSOR"))[0]
			return append(flags, strings.NewReplacer("<VERSION_MIN>", version, "<ARCH>", architecture).Replace(flag))
		}
		flags = append(flags, flag+version)
	}
	return flags
}

func (k linkSpeller) appleVersionFlags() []string {
	t := k.t
	if t.Type != model.SharedLibrary {
		return nil
	}
	var flags []string
	for _, kind := range [][2]string{{"COMPATIBILITY", "SOVERSION"}, {"CURRENT", "VERSION"}} {
		flag := k.l.Var("OSX_" + kind[0] + "_VERSION_FLAG")
		parts := versionParts(cmp.Or(t.Props.Get("MACHO_"+kind[0]+"_VERSION"), t.Props.Get(kind[1])))
		if version := strings.Join(parts[:], "."); flag != "" && version != "0.0.0" {
			flags = append(flags, attach(flag, version)...)
		}
	}
	return flags
}

func (b *lineBuilder) addFramework(bundle string) {
	name := strings.TrimSuffix(path.Base(bundle), ".framework")
	b.frameworkDirs = append(b.frameworkDirs, path.Dir(bundle))
	words := b.feature.spell(true, name, name, bundle)
	if words == nil {
		words = []string{"-framework", name}
	}
	b.addWords(words)
}

func (b *lineBuilder) frameworkSearchFlags() []string {
	var flags []string
	for _, dir := range distinct.InPlace(b.frameworkDirs) {
		if flag := b.Var("FRAMEWORK_SEARCH_FLAG"); flag != "" && !b.ImplicitFrameworkDirs()[dir] {
			flags = append(flags, attach(flag, dir)...)
		}
	}
	return flags
}
