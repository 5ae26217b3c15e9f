package core

import (
	"errors"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

func include(call *interp.Call) error {
	const shape = "<file or module> [OPTIONAL] [RESULT_VARIABLE <variable>] [NO_POLICY_SCOPE]"
	if len(call.Args) == 0 || len(call.Args) > 5 {
		return usage(call, shape)
	}
	name, result, optional, policyScope := call.Args[0], "", false, true
	for i := 1; i < len(call.Args); i++ {
		switch arg := call.Args[i]; {
		case arg == "OPTIONAL" && !optional:
			optional = true
		case arg == "NO_POLICY_SCOPE":
			policyScope = false
		case arg == "RESULT_VARIABLE" && result == "" && i+1 < len(call.Args):
			i++
			result = call.Args[i]
		case i > 1 || arg == "RESULT_VARIABLE": // CMake overlooks any other word in second place
			return usage(call, shape)
		}
	}
	if name == "" {
		call.AuthorWarnf("include() was given an empty name, and does nothing")
		return nil
	}
	path := locate(call, name)
	found := call.Exists(path)
	switch {
	case found && isFolder(call, path):
		found = false
		if !optional {
			return errors.New(path + " is a folder, not a file")
		}
	case found:
		if err := call.IncludeFile(path, policyScope); err != nil {
			return err
		}
	case optional:
	case !strings.ContainsAny(name, "/."):
		return call.MissingModule(name)
	default:
		return errors.New("there is no file " + path)
	}
	if result != "" {
		call.Set(result, choose(found, path, "NOTFOUND"))
	}
	return nil
}

// locate returns the path that include(name) means: a module's, or else a file's.
func locate(call *interp.Call, name string) string {
	// A module named x.cmake would be the file x.cmake.cmake, which is not worth searching an installed CMake for.
	if !paths.IsAbs(name) && !strings.HasSuffix(name, ".cmake") {
		if path := call.FindModule(name); path != "" {
			return path
		}
	}
	return call.InputPath(name)
}

func isFolder(call *interp.Call, path string) bool {
	if strings.HasPrefix(path, interp.Root) {
		return false
	}
	info, _ := call.Host.Stat(path)
	return info.Mode.IsDir()
}

// guards holds the files that include_guard(DIRECTORY) and, with no directory, include_guard(GLOBAL) have met.
type guards map[guard]bool

type guard struct {
	file string
	dir  *model.Directory
}

func includeGuard(call *interp.Call) error {
	file := call.Get("CMAKE_CURRENT_LIST_FILE")
	var dir *model.Directory
	switch strings.Join(call.Args, " ") {
	case "":
		name := "__INCGUARD_" + hashText("MD5", file) + "__"
		if _, defined := call.LookupNormal(name); defined {
			return call.Invoke("return")
		}
		call.Set(name, "ON")
		return nil
	case "DIRECTORY":
		dir = call.Dir()
	case "GLOBAL":
	default:
		return usage(call, "[DIRECTORY | GLOBAL]")
	}
	met := interp.State[guards](call.Interp)
	for above := dir; ; above = above.Parent {
		if (*met)[guard{file, above}] {
			return call.Invoke("return")
		}
		if above == nil || above.Parent == nil {
			break
		}
	}
	if *met == nil {
		*met = guards{}
	}
	(*met)[guard{file, dir}] = true
	return nil
}
