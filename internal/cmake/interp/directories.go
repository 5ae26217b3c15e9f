package interp

import (
	"maps"
	"path"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// openDirectory is a directory whose CMakeLists.txt has not ended.
type openDirectory struct {
	*model.Directory
	depth    int // of its outermost variable scope
	deferred []*Deferred
	hooks    []func() error
	ending   bool // its deferred calls are running
}

// Configure runs the top CMakeLists.txt and finishes the top directory.
func (in *Interp) Configure() error {
	file, err := in.parseListFile(in.Dir())
	if err != nil {
		return err
	}
	return in.ConfigureWith(func() error {
		if !syntax.Calls(file.Body, "project") {
			if err := in.implyProject(file.Path); err != nil {
				return err
			}
		}
		return in.runToReturn(file.Body, nil, goOn)
	})
}

func (in *Interp) implyProject(file string) error {
	in.pushStep(&syntax.Statement{Pos: diag.Pos{File: file, Line: 1}, Name: "project"}, nil)
	defer in.popStep()
	in.AuthorWarnf("the top CMakeLists.txt has no project() command, so project(Project) is assumed")
	return in.Invoke("project", "Project")
}

// ConfigureWith is Configure with body in place of the top CMakeLists.txt.
func (in *Interp) ConfigureWith(body func() error) error {
	in.seedCache("CMAKE_HOME_DIRECTORY", in.Project.SourceDir, "INTERNAL", "The top source folder.")
	in.seedCache("CMAKE_FIND_PACKAGE_REDIRECTS_DIR", in.Project.BinaryDir+"/CMakeFiles/pkgRedirects", "STATIC",
		"Where find_package looks before anywhere else.")
	err := in.runDirectory(body)
	maps.DeleteFunc(in.Project.Cache, func(_ string, entry *model.CacheEntry) bool { return !entry.HasValue() })
	return in.outcome(err)
}

func (in *Interp) seedCache(name, text, entryType, help string) {
	in.Project.Cache[name] = &model.CacheEntry{Name: name, Value: text, Type: entryType, Help: help}
}

// EnterDirectory runs the CMakeLists.txt of a directory that Dir().AddChild made, and finishes it.
func (in *Interp) EnterDirectory(dir *model.Directory) error {
	if in.InDeferredCall() {
		return in.Errorf("a deferred call cannot add a directory")
	}
	file, err := in.parseListFile(dir)
	if err != nil {
		return err
	}
	if err := in.enterCall(); err != nil {
		return err
	}
	in.scopes.push()
	in.running = append(in.running, &openDirectory{Directory: dir, depth: in.scopes.depth()})
	in.bind("CMAKE_CURRENT_SOURCE_DIR", dir.SourceDir)
	in.bind("CMAKE_CURRENT_BINARY_DIR", dir.BinaryDir)
	err = in.InPolicyScope(func() error {
		return in.runDirectory(func() error { return in.runToReturn(file.Body, nil, goOn) })
	})
	in.running = in.running[:len(in.running)-1]
	in.scopes.pop()
	in.calls--
	return err
}

func (in *Interp) parseListFile(dir *model.Directory) (*syntax.File, error) {
	name := path.Join(dir.SourceDir, "CMakeLists.txt")
	if _, exists := in.Host.Stat(name); !exists {
		return nil, in.Errorf("there is no CMakeLists.txt in %s", dir.SourceDir)
	}
	return in.Host.Parse(name)
}

// runDirectory runs body as the current directory's CMakeLists.txt, then all that waited for its end.
func (in *Interp) runDirectory(body func() error) error {
	open := in.running[len(in.running)-1]
	name, outerFiles := path.Join(open.SourceDir, "CMakeLists.txt"), in.listFiles
	defer in.fileEnds.leave(in.fileEnds.enter())
	in.listFiles = []string{name}
	in.bind("CMAKE_PARENT_LIST_FILE", name)
	in.setListFile(name)
	mark := in.enterPolicies(nil, false)
	err := body()
	if err == nil {
		err = in.runDeferred(open)
	}
	for i := 0; err == nil && i < len(open.hooks); i++ {
		err = open.hooks[i]()
	}
	open.Vars, open.Policies = in.scopes.snapshot(), *in.Policies()
	in.listFiles = outerFiles
	return in.leavePolicies(mark, err)
}
