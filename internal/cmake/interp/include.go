package interp

import (
	"errors"
	"path"
	"slices"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// RunScript runs a file as cmake -P does.
func (in *Interp) RunScript(path string) error {
	in.script = true
	path = in.SourcePath(path)
	file, err := in.parse(path)
	if err != nil {
		return err
	}
	in.bind("CMAKE_SCRIPT_MODE_FILE", path)
	defer in.fileEnds.leave(in.fileEnds.enter())
	in.listFiles = []string{path}
	in.setListFile(path)
	mark := in.enterPolicies(nil, false)
	err = in.leavePolicies(mark, in.runToReturn(file.Body, nil, goOn))
	if exit, ok := errors.AsType[*Exit](err); ok {
		if exit.Code != 0 {
			return exit
		}
		return nil
	}
	return in.outcome(err)
}

// Exit is the error with which cmake_language(EXIT) ends a script. The process
// is to exit with Code and print nothing.
type Exit struct{ Code int }

func (e *Exit) Error() string { return "the script asked to exit" }

// Eval runs CMake code in the current scope. name is its file in diagnostics.
func (in *Interp) Eval(name, code string) error {
	file, err := syntax.Parse(name, []byte(code))
	if err != nil {
		return in.withCallers(err)
	}
	if err := in.enterCall(); err != nil {
		return err
	}
	mark := in.enterPolicies(nil, false)
	err = in.runToReturn(file.Body, nil, goOn)
	in.calls--
	return in.leavePolicies(mark, err)
}

func (in *Interp) parse(path string) (*syntax.File, error) {
	file, err := in.Host.Parse(path)
	if err != nil {
		return nil, in.withCallers(err)
	}
	return file, nil
}

// IncludeFile runs a file as include() does, in a policy scope of its own if policyScope is set.
func (in *Interp) IncludeFile(path string, policyScope bool) error {
	module, path := in.resolveModule(in.SourcePath(path))
	if err := in.checkRetired(path); err != nil {
		return err
	}
	if module != nil {
		// A module is Go code that reads the policies of the file that includes it.
		return in.inListFile(path, nil, func() error { return in.fatal("include", module(in)) })
	}
	return in.includeText(path, policyScope)
}

// IncludeFallback runs an installed CMake's module of that name, for a case that the Library's does not cover.
func (in *Interp) IncludeFallback(name string) (found bool, err error) {
	dir := in.fallbackDir()
	if dir == "" || !in.Exists(dir+"/"+name+".cmake") {
		return false, nil
	}
	return true, in.includeText(dir+"/"+name+".cmake", true)
}

func (in *Interp) includeText(path string, policyScope bool) error {
	in.announceFallback(path)
	file, err := in.parse(path)
	if err != nil {
		return err
	}
	var scope *model.Policies
	if policyScope && in.Policies().State(11) != model.PolicyOld {
		scope = in.Policies()
	}
	return in.inListFile(path, scope, func() error { return in.runToReturn(file.Body, nil, goOn) })
}

// inListFile runs body as the file name, with a policy scope that starts from scope unless that is nil.
func (in *Interp) inListFile(name string, scope *model.Policies, body func() error) error {
	if err := in.enterCall(); err != nil {
		return err
	}
	defer in.fileEnds.leave(in.fileEnds.enter())
	current, _ := in.scopes.peek("CMAKE_CURRENT_LIST_FILE")
	in.bind("CMAKE_PARENT_LIST_FILE", current)
	in.setListFile(name)
	in.listFiles = append(in.listFiles, name)

	mark := in.enterPolicies(scope, !in.Policies().IsNew(11))
	err := in.leavePolicies(mark, body())

	in.listFiles = in.listFiles[:len(in.listFiles)-1]
	in.bind("CMAKE_PARENT_LIST_FILE", current) // as in CMake, it does not get its old value back
	in.setListFile(current)
	in.calls--
	return err
}

func (in *Interp) setListFile(name string) {
	in.bind("CMAKE_CURRENT_LIST_FILE", name)
	in.bind("CMAKE_CURRENT_LIST_DIR", path.Dir(name))
}

// ListFiles returns the files that are being read in the current directory, outermost first.
func (in *Interp) ListFiles() []string { return slices.Clone(in.listFiles) }
