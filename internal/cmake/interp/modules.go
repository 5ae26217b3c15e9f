package interp

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
)

// Root is CMAKE_ROOT. Nothing is there on disk: a path under its Modules folder
// stands for a module of the Library or, failing that, for a fallback module.
const Root = "/ortbuild/share/cmake-3.31"

const modulesDir = Root + "/Modules"

// FindModule returns the path of a module for IncludeFile, or "". It looks in
// CMAKE_MODULE_PATH, in the Library (whose modules have paths under CMAKE_ROOT
// that exist only for IncludeFile and if(EXISTS)), then among the fallback modules.
func (in *Interp) FindModule(name string) string {
	// A standard module gets the standard modules that it was written for.
	if current, _ := in.peek("CMAKE_CURRENT_LIST_FILE"); in.Policies().IsNew(17) && (in.announced[current] || strings.HasPrefix(current, modulesDir)) {
		if found := in.standardModule(name); found != "" {
			return found
		}
	}
	for _, dir := range in.List("CMAKE_MODULE_PATH") {
		candidate := absolute(in.Project.BinaryDir, dir+"/"+name+".cmake")
		if _, exists := in.stat(candidate); exists {
			return candidate
		}
	}
	return in.standardModule(name)
}

func (in *Interp) standardModule(name string) string {
	module, file := in.resolveModule(modulesDir + "/" + name + ".cmake")
	if module != nil {
		return file
	}
	if _, exists := in.stat(file); exists {
		return file
	}
	return ""
}

// resolveModule returns the Library's module that a path stands for, if any, and the path to use.
func (in *Interp) resolveModule(file string) (Module, string) {
	relative, standard := strings.CutPrefix(file, modulesDir+"/")
	if !standard && len(in.announced) > 0 {
		// Fallback modules include their neighbours by path, and ours are to be preferred there too.
		relative, standard = strings.CutPrefix(file, in.fallbackDir()+"/")
	}
	if !standard {
		return nil, file
	}
	if name, ok := strings.CutSuffix(relative, ".cmake"); ok && in.config.Library.Modules[name] != nil {
		return in.config.Library.Modules[name], modulesDir + "/" + relative
	}
	if dir := in.fallbackDir(); dir != "" {
		return nil, dir + "/" + relative
	}
	return nil, file
}

func (in *Interp) fallbackDir() string {
	if in.config.FallbackModules == nil {
		return ""
	}
	dir := State[fallback](in)
	if !dir.asked {
		dir.asked = true
		if found := in.config.FallbackModules(); found != "" {
			dir.path = in.CommandLinePath(found)
		}
	}
	return dir.path
}

// fallback is the answer of Config.FallbackModules, which is asked only once a module is missing.
type fallback struct {
	asked bool
	path  string
}

// announceFallback tells the user, once, that a file of an installed CMake is about to run.
func (in *Interp) announceFallback(file string) {
	dir := State[fallback](in).path
	if dir == "" || in.announced[file] || !strings.HasPrefix(file, dir+"/") {
		return
	}
	in.announced[file] = true
	if current, _ := in.peek("CMAKE_CURRENT_LIST_FILE"); !in.announced[current] {
		name := strings.TrimSuffix(path.Base(file), ".cmake")
		in.Emit(event.Message{Level: event.Info, Text: "ortbuild has no module " + name + " of its own; using " + file})
	}
}

// Exists is if(EXISTS) for an absolute path: the standard modules under CMAKE_ROOT exist too.
func (in *Interp) Exists(path string) bool {
	_, exists := in.stat(path)
	return exists
}

func (in *Interp) stat(file string) (FileInfo, bool) {
	if !strings.HasPrefix(file, Root) {
		return in.Host.Stat(file)
	}
	if file = path.Clean(file); file == Root || file == modulesDir {
		return FileInfo{Mode: fs.ModeDir | 0o555}, true
	}
	module, file := in.resolveModule(file)
	if module != nil {
		return FileInfo{Mode: 0o444}, true
	}
	if strings.HasPrefix(file, Root) {
		return FileInfo{}, false
	}
	return in.Host.Stat(file)
}

// MissingModule returns the error for a module that FindModule did not find.
func (in *Interp) MissingModule(name string) *diag.Diagnostic {
	problem := in.Errorf("there is no module named %s", name)
	if near := diag.Nearest(name, slices.Collect(maps.Keys(in.config.Library.Modules))); near != "" {
		problem = problem.WithNote("did you mean %s?", near)
	}
	return problem.WithHint("add its folder to CMAKE_MODULE_PATH or, if it comes with CMake, " +
		"set ORTBUILD_CMAKE_MODULES to the Modules folder of an installed CMake")
}
