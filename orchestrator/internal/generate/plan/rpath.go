package plan

import (
	"path"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
	"ortbuild/orchestrator/internal/generate/targets"
)

// runPathSpeller spells where a target looks for shared libraries when it runs.
type runPathSpeller struct {
	t *target
	l *language
}

func (t *target) runPaths(l *language) runPathSpeller { return runPathSpeller{t, l} }

// RunPaths says where a binary looks for shared libraries.
type RunPaths struct {
	// Build is the text that is linked in, with the padding that leaves room for Install.
	Build   string
	Install string // joined with ":"
	// BuildName and InstallName are an Apple library's install names.
	BuildName, InstallName string
}

// RunPaths returns a target's run paths in the build folder and once installed.
func (p *Planner) RunPaths(m *model.Target) RunPaths {
	t := p.target(p.Target(m))
	if t.Imported || !t.IsLinked() {
		return RunPaths{}
	}
	l := t.linker()
	found := RunPaths{Build: t.runPaths(l).linkedIn(), Install: strings.Join(t.runPaths(l).dirs(true), ":")}
	if t.Output.HasSoname() && t.Scope.On("CMAKE_PLATFORM_HAS_INSTALLNAME") {
		found.BuildName = t.Output.InstallNameDir(false) + t.Output.Files().Soname
		found.InstallName = t.Output.InstallNameDir(true) + t.Output.Files().Soname
	}
	return found
}

// flag returns the platform's flag of a kind: "RUNTIME" or "RPATH_LINK".
func (r runPathSpeller) flag(kind string) string {
	return r.l.Get(r.variable(kind))
}

func (r runPathSpeller) variable(kind string) string {
	family := "CMAKE_SHARED_LIBRARY_"
	if r.t.Type == model.Executable {
		family = "CMAKE_EXECUTABLE_"
	}
	return family + kind + "_" + r.l.Name + "_FLAG"
}

func (r runPathSpeller) separator() string {
	return r.l.Get(r.variable("RUNTIME") + "_SEP")
}

// dirs returns the folders that the target searches at run time.
func (r runPathSpeller) dirs(installed bool) []string {
	t := r.t
	if r.flag("RUNTIME") == "" {
		return nil
	}
	var dirs []string
	switch {
	case r.l.On("CMAKE_SKIP_RPATH"):
	case installed || t.Props.Bool("BUILD_WITH_INSTALL_RPATH"):
		dirs = t.installedRunDirs()
	case !t.Props.Bool("SKIP_BUILD_RPATH") && (t.Props.Has("BUILD_RPATH") || len(t.Links.Libraries(targets.Linking)) > 0):
		dirs = t.buildRunDirs()
	}
	return distinct.InPlace(append(dirs, r.l.List("CMAKE_PLATFORM_REQUIRED_RUNTIME_PATH")...))
}

func (t *target) installedRunDirs() []string {
	if t.Scope.On("CMAKE_SKIP_INSTALL_RPATH") {
		return nil
	}
	dirs := value.Split(t.Eval("INSTALL_RPATH"))
	if !t.Props.Bool("INSTALL_RPATH_USE_LINK_PATH") {
		return dirs
	}
	for _, dir := range t.linkLine().runDirs {
		if project := t.Dir.Project; !paths.Within(dir, project.SourceDir) && !paths.Within(dir, project.BinaryDir) {
			dirs = append(dirs, t.Scope.OnTarget(dir))
		}
	}
	return dirs
}

func (t *target) buildRunDirs() []string {
	dirs := value.Split(t.Eval("BUILD_RPATH"))
	origin := t.Dir.Get("CMAKE_SHARED_LIBRARY_RPATH_ORIGIN_TOKEN")
	for _, dir := range t.linkLine().runDirs {
		if moved := t.Scope.OnTarget(dir); moved != dir {
			dir = moved
		} else if origin != "" && t.Props.Bool("BUILD_RPATH_USE_ORIGIN") && paths.Within(dir, t.Dir.Project.BinaryDir) {
			dir = strings.TrimSuffix(origin+"/"+filename.Relative(path.Dir(t.Output.Files().File), dir), "/")
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// linkedIn returns the run path that is linked in. Installing overwrites it in place, so it must be long enough.
func (r runPathSpeller) linkedIn() string {
	l := r.l
	text := strings.Join(r.dirs(false), ":")
	rewritten := r.t.Installed && !l.On("CMAKE_SKIP_RPATH") && !r.t.Props.Bool("BUILD_WITH_INSTALL_RPATH") &&
		!l.On("CMAKE_NO_BUILTIN_CHRPATH") && r.separator() != "" && l.Get("CMAKE_EXECUTABLE_FORMAT") == "ELF"
	if !rewritten {
		return text
	}
	// The separator keeps the linker from sharing the string's tail with a symbol's name.
	if text != "" {
		text += ":"
	}
	return text + strings.Repeat(":", max(0, len(strings.Join(r.dirs(true), ":"))-len(text)))
}

func (r runPathSpeller) flags() []string {
	dirs := r.dirs(false)
	if r.separator() != "" {
		dirs = []string{r.linkedIn()}
	}
	var flags []string
	for _, dir := range dirs {
		if dir != "" {
			flags = append(flags, attach(r.flag("RUNTIME"), dir)...)
		}
	}
	return flags
}
