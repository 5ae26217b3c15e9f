package plan

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// RunPaths says where a binary looks for shared libraries.
type RunPaths struct {
	// Build is the text that is linked in, with the padding that leaves room for Install.
	Build   string
	Install string // joined with ":"
	// BuildName and InstallName are an Apple library's install names.
	BuildName, InstallName string
}

// RunPaths returns a target's run paths in the build folder and once installed.
func (p *Planner) RunPaths(m *model.Target) (RunPaths, error) {
	t := p.target(m)
	if t.Imported || !t.isLinked() {
		return RunPaths{}, p.err
	}
	l := t.linker()
	found := RunPaths{Build: t.buildRunPath(l), Install: strings.Join(t.runPath(l, true), ":")}
	if t.hasSoname() && t.dir.on("CMAKE_PLATFORM_HAS_INSTALLNAME") {
		found.BuildName = t.installNameDir(false) + t.files().Soname
		found.InstallName = t.installNameDir(true) + t.files().Soname
	}
	return found, p.err
}

// runPathFlag returns the platform's flag of a kind: "RUNTIME" or "RPATH_LINK".
func (t *target) runPathFlag(l *language, kind string) string {
	return l.Get(t.runPathVariable(l, kind))
}

func (t *target) runPathVariable(l *language, kind string) string {
	family := "CMAKE_SHARED_LIBRARY_"
	if t.Type == model.Executable {
		family = "CMAKE_EXECUTABLE_"
	}
	return family + kind + "_" + l.name + "_FLAG"
}

func (t *target) runPathSeparator(l *language) string {
	return l.Get(t.runPathVariable(l, "RUNTIME") + "_SEP")
}

// runPath returns the folders that the target searches at run time.
func (t *target) runPath(l *language, installed bool) []string {
	if t.runPathFlag(l, "RUNTIME") == "" {
		return nil
	}
	var dirs []string
	switch {
	case l.on("CMAKE_SKIP_RPATH"):
	case installed || t.Props.Bool("BUILD_WITH_INSTALL_RPATH"):
		dirs = t.installedRunDirs()
	case !t.Props.Bool("SKIP_BUILD_RPATH") && (t.Props.Has("BUILD_RPATH") || len(t.libraries(linking)) > 0):
		dirs = t.buildRunDirs()
	}
	return distinct.InPlace(append(dirs, l.list("CMAKE_PLATFORM_REQUIRED_RUNTIME_PATH")...))
}

func (t *target) installedRunDirs() []string {
	if t.dir.on("CMAKE_SKIP_INSTALL_RPATH") {
		return nil
	}
	dirs := value.Split(t.eval("INSTALL_RPATH"))
	if !t.Props.Bool("INSTALL_RPATH_USE_LINK_PATH") {
		return dirs
	}
	for _, dir := range t.linkLine().runDirs {
		if project := t.Dir.Project; !paths.Within(dir, project.SourceDir) && !paths.Within(dir, project.BinaryDir) {
			dirs = append(dirs, t.dir.onTarget(dir))
		}
	}
	return dirs
}

func (t *target) buildRunDirs() []string {
	dirs := value.Split(t.eval("BUILD_RPATH"))
	origin := t.Dir.Get("CMAKE_SHARED_LIBRARY_RPATH_ORIGIN_TOKEN")
	for _, dir := range t.linkLine().runDirs {
		if moved := t.dir.onTarget(dir); moved != dir {
			dir = moved
		} else if origin != "" && t.Props.Bool("BUILD_RPATH_USE_ORIGIN") && paths.Within(dir, t.Dir.Project.BinaryDir) {
			dir = strings.TrimSuffix(origin+"/"+relative(path.Dir(t.files().File), dir), "/")
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// onTarget returns where a folder of the system root or the staging area lies on the machine that runs the program.
func (d *directory) onTarget(dir string) string {
	if root := cmp.Or(d.Get("CMAKE_SYSROOT_LINK"), d.Get("CMAKE_SYSROOT")); root != "" && root != "/" && paths.Within(dir, root) {
		return dir[len(root):]
	}
	if stage := d.Get("CMAKE_STAGING_PREFIX"); stage != "" && paths.Within(dir, stage) {
		return tidyDir(d.Get("CMAKE_INSTALL_PREFIX") + "/" + dir[len(stage):])
	}
	return dir
}

// buildRunPath returns the run path that is linked in. Installing overwrites it in place, so it must be long enough.
func (t *target) buildRunPath(l *language) string {
	text := strings.Join(t.runPath(l, false), ":")
	rewritten := t.Installed && !l.on("CMAKE_SKIP_RPATH") && !t.Props.Bool("BUILD_WITH_INSTALL_RPATH") &&
		!l.on("CMAKE_NO_BUILTIN_CHRPATH") && t.runPathSeparator(l) != "" && l.Get("CMAKE_EXECUTABLE_FORMAT") == "ELF"
	if !rewritten {
		return text
	}
	// The separator keeps the linker from sharing the string's tail with a symbol's name.
	if text != "" {
		text += ":"
	}
	return text + strings.Repeat(":", max(0, len(strings.Join(t.runPath(l, true), ":"))-len(text)))
}

func (t *target) runPathFlags(l *language) []string {
	dirs := t.runPath(l, false)
	if t.runPathSeparator(l) != "" {
		dirs = []string{t.buildRunPath(l)}
	}
	var flags []string
	for _, dir := range dirs {
		if dir != "" {
			flags = append(flags, attach(t.runPathFlag(l, "RUNTIME"), dir)...)
		}
	}
	return flags
}
