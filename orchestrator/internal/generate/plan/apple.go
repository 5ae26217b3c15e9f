package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

func (t *target) appleArchitectures() []string {
	if !t.dir.apple {
		return nil
	}
	if property := t.specific("OSX_ARCHITECTURES"); t.Props.Has(property) {
		return value.Split(t.Props.Get(property))
	}
	return t.dir.list("_CMAKE_APPLE_ARCHS_DEFAULT")
}

// appleFlags returns the flags that choose the architectures, the SDK and the oldest system to run on.
func (t *target) appleFlags(l *language) []string {
	if !l.apple || l.name == "CUDA" || strings.HasPrefix(l.name, "ASM_") {
		return nil
	}
	var flags []string
	for _, architecture := range t.appleArchitectures() {
		flags = append(flags, "-arch", architecture)
	}
	if flag, sdk := l.get("SYSROOT_FLAG"), cmp.Or(l.Get("_CMAKE_OSX_SYSROOT_PATH"), l.Get("CMAKE_OSX_SYSROOT")); flag != "" && sdk != "" && sdk != "/" {
		flags = append(flags, flag, sdk)
	}
	if flag, version := l.get("OSX_DEPLOYMENT_TARGET_FLAG"), l.Get("CMAKE_OSX_DEPLOYMENT_TARGET"); flag != "" && version != "" {
		if strings.Contains(flag, "<VERSION_MIN>") {
			architecture := append(t.appleArchitectures(), l.Get("CMAKE_SYSTEM_PROCESSOR"))[0]
			return append(flags, strings.NewReplacer("<VERSION_MIN>", version, "<ARCH>", architecture).Replace(flag))
		}
		flags = append(flags, flag+version)
	}
	return flags
}

func (t *target) appleVersionFlags(l *language) []string {
	if t.Type != model.SharedLibrary {
		return nil
	}
	var flags []string
	for _, kind := range [][2]string{{"COMPATIBILITY", "SOVERSION"}, {"CURRENT", "VERSION"}} {
		flag := l.get("OSX_" + kind[0] + "_VERSION_FLAG")
		parts := versionParts(cmp.Or(t.Props.Get("MACHO_"+kind[0]+"_VERSION"), t.Props.Get(kind[1])))
		if version := strings.Join(parts[:], "."); flag != "" && version != "0.0.0" {
			flags = append(flags, attach(flag, version)...)
		}
	}
	return flags
}

// installNameDir returns what precedes a library's soname in its install name, with its slash.
func (t *target) installNameDir(installed bool) string {
	if !t.dir.on("CMAKE_PLATFORM_HAS_INSTALLNAME") {
		return ""
	}
	// Before CMP0068 the settings for run paths governed install names too.
	tied := !t.Policies.IsNew(68)
	if text, set := t.Props.Lookup("BUILD_WITH_INSTALL_NAME_DIR"); value.IsOn(text) || !set && tied && t.Props.Bool("BUILD_WITH_INSTALL_RPATH") {
		installed = true
	}
	skipped := tied && (t.dir.on("CMAKE_SKIP_RPATH") || installed && t.dir.on("CMAKE_SKIP_INSTALL_RPATH") || !installed && t.Props.Bool("SKIP_BUILD_RPATH"))
	text, set := t.Props.Lookup("MACOSX_RPATH")
	relocatable := t.Dir.Get("CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG") != "" && (value.IsOn(text) || !set && t.Policies.IsNew(42))
	switch {
	case installed && t.Props.Has("INSTALL_NAME_DIR"):
		ctx := t.context("")
		ctx.InstallPrefix = "${CMAKE_INSTALL_PREFIX}" // the prefix is chosen when installing
		if dir := t.p.eval(ctx, t.Props.Get("INSTALL_NAME_DIR")); dir != "" && !skipped {
			return dir + "/"
		}
	case skipped && !installed:
	case relocatable:
		return "@rpath/"
	case !installed:
		return t.outputDir("LIBRARY") + "/"
	}
	return ""
}

func (t *target) hasRPathInstallName() bool {
	if !t.Imported {
		return strings.HasPrefix(t.installNameDir(false), "@rpath")
	}
	name := t.files().Soname
	if name == "" {
		name = t.p.soname(t.files().File)
	}
	return strings.HasPrefix(name, "@rpath/")
}

// frameworkOf returns the framework folder that is or holds a file, or "".
func frameworkOf(file string) string {
	const suffix = ".framework"
	if at := strings.LastIndex(file+"/", suffix+"/"); at >= 0 {
		return file[:at+len(suffix)]
	}
	return ""
}

// frameworkDir returns the folder of a target that is a framework, or "".
func (t *target) frameworkDir() string {
	if !t.dir.apple || !t.HasArtifact() || !t.Imported && !t.Props.Bool("FRAMEWORK") {
		return ""
	}
	return frameworkOf(cmp.Or(t.files().File, t.files().ImportLibrary))
}

// linkedFrameworks returns the frameworks that the target links itself, whose headers it may include.
func (t *target) linkedFrameworks() []item {
	if !t.dir.apple {
		return nil
	}
	var frameworks []item
	for _, library := range t.libraries(compiling) {
		bundle := ""
		if library.target != nil {
			bundle = library.target.frameworkDir()
		} else if isAbs(library.text) {
			bundle = frameworkOf(library.text)
		}
		if bundle != "" && !t.dir.lang(t.linkerLanguage()).implicitFrameworkDirs()[path.Dir(bundle)] {
			frameworks = append(frameworks, item{bundle, library.origin, t})
		}
	}
	return frameworks
}

func (l *language) implicitFrameworkDirs() map[string]bool {
	return l.p.dirSet(l.Get("CMAKE_PLATFORM_IMPLICIT_LINK_FRAMEWORK_DIRECTORIES") + ";" + l.get("IMPLICIT_LINK_FRAMEWORK_DIRECTORIES"))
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
		if flag := b.get("FRAMEWORK_SEARCH_FLAG"); flag != "" && !b.implicitFrameworkDirs()[dir] {
			flags = append(flags, attach(flag, dir)...)
		}
	}
	return flags
}

// isEmbeddedApple reports whether bundles are flat, as they are on every Apple system but macOS.
func (d *directory) isEmbeddedApple() bool {
	sdk := strings.ToLower(path.Base(d.Get("CMAKE_OSX_SYSROOT")))
	return slices.ContainsFunc([]string{"iphone", "appletv", "watch", "xr"}, func(prefix string) bool { return strings.HasPrefix(sdk, prefix) })
}
