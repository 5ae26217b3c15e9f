package interp

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
)

// Root is CMAKE_ROOT. Nothing is there on disk: a path under its Modules folder
// stands for a module of the Library or, failing that, for a fallback module.
const Root = "/ortbuild/share/cmake-3.31"

const modulesDir = Root + "/Modules"

// moduleFinder decides which file or built-in module a module's name stands for.
type moduleFinder struct {
	host     Files
	project  *model.Project
	library  *Library
	vars     *variables
	scopes   *scopes
	policies *policyStack
	dirs     *directories
	stack    *callStack
	log      *reporter

	findFallback func() string   // Config.FallbackModules, until it has been asked
	fallback     string          // its answer
	announced    map[string]bool // the fallback modules that the user was told of
}

// FindModule returns the path of a module for IncludeFile, or "". It looks in
// CMAKE_MODULE_PATH, in the Library (whose modules have paths under CMAKE_ROOT
// that exist only for IncludeFile and if(EXISTS)), then among the fallback modules.
func (m *moduleFinder) FindModule(name string) string {
	// A standard module gets the standard modules that it was written for.
	if current, _ := m.scopes.peek("CMAKE_CURRENT_LIST_FILE"); m.policies.Policies().IsNew(17) && (m.announced[current] || strings.HasPrefix(current, modulesDir)) {
		if found := m.standardModule(name); found != "" {
			return found
		}
	}
	for _, dir := range m.vars.List("CMAKE_MODULE_PATH") {
		candidate := absolute(m.project.BinaryDir, m.dirs.ExpandTilde(dir)+"/"+name+".cmake")
		if _, exists := m.stat(candidate); exists {
			return candidate
		}
	}
	return m.standardModule(name)
}

func (m *moduleFinder) standardModule(name string) string {
	if m.checkRetired(modulesDir+"/"+name+".cmake") != nil {
		return ""
	}
	module, file := m.resolveModule(modulesDir + "/" + name + ".cmake")
	if module != nil {
		return file
	}
	if _, exists := m.stat(file); exists {
		return file
	}
	return ""
}

// checkRetired returns an error if file is a standard module that a policy has removed.
func (m *moduleFinder) checkRetired(file string) error {
	name := strings.TrimSuffix(path.Base(file), ".cmake")
	policy, retired := m.library.Retired[name]
	standard := path.Dir(file) == modulesDir || path.Dir(file) == m.fallback
	if !retired || !standard || !m.policies.Policies().IsNew(policy) {
		return nil
	}
	return m.stack.Fatalf("the module %s does not exist under policy %s", name, PolicyName(policy)).
		WithHint("do without it, or call cmake_policy(SET %s OLD) first", PolicyName(policy))
}

// StandardFile returns the text of one of the Library's Files, if that is what an absolute path names.
func (m *moduleFinder) StandardFile(file string) (text string, ok bool) {
	name, standard := strings.CutPrefix(file, modulesDir+"/")
	text, ok = m.library.Files[name]
	return text, ok && standard
}

// resolveModule returns the Library's module that a path stands for, if any, and the path to use.
func (m *moduleFinder) resolveModule(file string) (Module, string) {
	relative, standard := strings.CutPrefix(file, modulesDir+"/")
	if !standard && len(m.announced) > 0 {
		// Fallback modules include their neighbours by path, and ours are to be preferred there too.
		relative, standard = strings.CutPrefix(file, m.fallbackDir()+"/")
	}
	if !standard {
		return nil, file
	}
	name, isCode := strings.CutSuffix(relative, ".cmake")
	for _, table := range []map[string]Module{m.library.Modules, m.library.Parts} {
		if isCode && table[name] != nil {
			return table[name], modulesDir + "/" + relative
		}
	}
	if dir := m.fallbackDir(); dir != "" {
		return nil, dir + "/" + relative
	}
	return nil, file
}

// fallbackDir returns an installed CMake's Modules folder, or "". It is looked for only once a module is missing.
func (m *moduleFinder) fallbackDir() string {
	if m.findFallback != nil {
		if found := m.findFallback(); found != "" {
			m.fallback = m.dirs.CommandLinePath(found)
		}
		m.findFallback = nil
	}
	return m.fallback
}

// announceFallback tells the user, once, that a file of an installed CMake is about to run.
func (m *moduleFinder) announceFallback(file string) {
	dir := m.fallback
	if dir == "" || m.announced[file] || !strings.HasPrefix(file, dir+"/") {
		return
	}
	m.announced[file] = true
	if current, _ := m.scopes.peek("CMAKE_CURRENT_LIST_FILE"); !m.announced[current] {
		name := strings.TrimSuffix(path.Base(file), ".cmake")
		m.log.Emit(event.Message{Level: event.Info, Text: "ortbuild has no module " + name + " of its own; using " + file})
	}
}

// Exists is if(EXISTS) for an absolute path: the standard modules under CMAKE_ROOT exist too.
func (m *moduleFinder) Exists(path string) bool {
	_, exists := m.stat(path)
	return exists
}

func (m *moduleFinder) stat(file string) (FileInfo, bool) {
	if !strings.HasPrefix(file, Root) {
		return m.host.Stat(file)
	}
	file = path.Clean(file)
	if file == Root || file == modulesDir {
		return FileInfo{Mode: fs.ModeDir | 0o555}, true
	}
	_, isData := m.StandardFile(file)
	module, file := m.resolveModule(file)
	if module != nil || isData {
		return FileInfo{Mode: 0o444}, true
	}
	if strings.HasPrefix(file, Root) {
		return FileInfo{}, false
	}
	return m.host.Stat(file)
}

// MissingModule returns the error for a module that FindModule did not find.
func (m *moduleFinder) MissingModule(name string) *diag.Diagnostic {
	if retired, ok := errors.AsType[*diag.Diagnostic](m.checkRetired(modulesDir + "/" + name + ".cmake")); ok {
		return retired
	}
	problem := m.stack.Fatalf("there is no module named %s", name)
	if near := diag.Nearest(name, slices.Collect(maps.Keys(m.library.Modules))); near != "" {
		problem = problem.WithNote("did you mean %s?", near)
	}
	return problem.WithHint("add its folder to CMAKE_MODULE_PATH or, if it comes with CMake, " +
		"set ORTBUILD_CMAKE_MODULES to the Modules folder of an installed CMake")
}
