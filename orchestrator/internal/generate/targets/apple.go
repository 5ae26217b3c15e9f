package targets

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
)

// AppleArchitectures returns the processors to build for, or nil for the compiler's default.
func (t *Target) AppleArchitectures() []string {
	if !t.Scope.Apple {
		return nil
	}
	if property := t.Specific("OSX_ARCHITECTURES"); t.Props.Has(property) {
		return value.Split(t.Props.Get(property))
	}
	return t.Scope.List("_CMAKE_APPLE_ARCHS_DEFAULT")
}

// InstallNameDir returns what precedes a library's soname in its install name, with its slash.
func (o *Output) InstallNameDir(installed bool) string {
	t := o.t
	if !t.Scope.On("CMAKE_PLATFORM_HAS_INSTALLNAME") {
		return ""
	}
	// Before CMP0068 the settings for run paths governed install names too.
	tied := !t.Policies.IsNew(68)
	if text, set := t.Props.Lookup("BUILD_WITH_INSTALL_NAME_DIR"); value.IsOn(text) || !set && tied && t.Props.Bool("BUILD_WITH_INSTALL_RPATH") {
		installed = true
	}
	skipped := tied && (t.Scope.On("CMAKE_SKIP_RPATH") || installed && t.Scope.On("CMAKE_SKIP_INSTALL_RPATH") || !installed && t.Props.Bool("SKIP_BUILD_RPATH"))
	text, set := t.Props.Lookup("MACOSX_RPATH")
	relocatable := t.Dir.Get("CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG") != "" && (value.IsOn(text) || !set && t.Policies.IsNew(42))
	switch {
	case installed && t.Props.Has("INSTALL_NAME_DIR"):
		ctx := t.Context("")
		ctx.InstallPrefix = "${CMAKE_INSTALL_PREFIX}" // the prefix is chosen when installing
		if dir := t.p.Eval(ctx, t.Props.Get("INSTALL_NAME_DIR")); dir != "" && !skipped {
			return dir + "/"
		}
	case skipped && !installed:
	case relocatable:
		return "@rpath/"
	case !installed:
		return o.outputDir("LIBRARY") + "/"
	}
	return ""
}

// HasRPathInstallName reports whether an Apple library is found through its user's run path.
func (o *Output) HasRPathInstallName() bool {
	if !o.t.Imported {
		return strings.HasPrefix(o.InstallNameDir(false), "@rpath")
	}
	name := o.Files().Soname
	if name == "" {
		name = o.t.p.Soname(o.Files().File)
	}
	return strings.HasPrefix(name, "@rpath/")
}

// FrameworkDir returns the folder of a target that is a framework, or "".
func (o *Output) FrameworkDir() string {
	t := o.t
	if !t.Scope.Apple || !t.HasArtifact() || !t.Imported && !t.Props.Bool("FRAMEWORK") {
		return ""
	}
	return filename.FrameworkOf(cmp.Or(o.Files().File, o.Files().ImportLibrary))
}

// linkedFrameworks returns the frameworks that the target links itself, whose headers it may include.
func (u *Usage) linkedFrameworks() []Item {
	t := u.t
	if !t.Scope.Apple {
		return nil
	}
	var frameworks []Item
	for _, library := range t.Links.Libraries(Compiling) {
		bundle := ""
		if library.Target != nil {
			bundle = library.Target.Output.FrameworkDir()
		} else if filename.IsAbs(library.Text) {
			bundle = filename.FrameworkOf(library.Text)
		}
		if bundle != "" && !t.Scope.Lang(t.Links.LinkerLanguage()).ImplicitFrameworkDirs()[path.Dir(bundle)] {
			frameworks = append(frameworks, Item{bundle, library.Origin, t})
		}
	}
	return frameworks
}

// ImplicitFrameworkDirs returns the folders in which the compiler finds frameworks unasked.
func (l *Language) ImplicitFrameworkDirs() map[string]bool {
	return l.p.dirSet(l.Get("CMAKE_PLATFORM_IMPLICIT_LINK_FRAMEWORK_DIRECTORIES") + ";" + l.Var("IMPLICIT_LINK_FRAMEWORK_DIRECTORIES"))
}

// IsEmbeddedApple reports whether bundles are flat, as they are on every Apple system but macOS.
func (d *Directory) IsEmbeddedApple() bool {
	sdk := strings.ToLower(path.Base(d.Get("CMAKE_OSX_SYSROOT")))
	return slices.ContainsFunc([]string{"iphone", "appletv", "watch", "xr"}, func(prefix string) bool { return strings.HasPrefix(sdk, prefix) })
}

// bundleLayout returns the name of the Apple bundle that the target is built as, or "", and the folder of its binary within.
func (o *Output) bundleLayout(name string) (bundle, inner string) {
	t := o.t
	ext := ""
	switch {
	case t.IsFramework():
		ext, inner = "framework", "Versions/"+cmp.Or(t.Props.Get("FRAMEWORK_VERSION"), t.Props.Get("VERSION"), "A")
	case t.Type == model.Executable && t.Props.Bool("MACOSX_BUNDLE"):
		ext, inner = "app", "Contents/MacOS"
	case t.Type == model.ModuleLibrary && t.Props.Bool("BUNDLE"):
		ext, inner = "bundle", "Contents/MacOS"
		if t.Props.Bool("XCTEST") {
			ext = "xctest"
		}
	}
	if ext == "" || !t.Scope.Apple {
		return "", ""
	}
	if t.Scope.IsEmbeddedApple() {
		inner = ""
	}
	return name + "." + cmp.Or(t.Props.Get("BUNDLE_EXTENSION"), ext), inner
}
