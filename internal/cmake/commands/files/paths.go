package files

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func realPath(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{Flags: "EXPAND_TILDE", Single: "BASE_DIRECTORY"}, args[2:])
	if err != nil {
		return err
	}
	name, base := args[0], call.Dir().SourceDir
	if options.Has("EXPAND_TILDE") {
		name = call.ExpandTilde(name)
	}
	if options.Has("BASE_DIRECTORY") {
		base = inWorkDir(call, options.Value("BASE_DIRECTORY"))
	}
	name = cmpath.Absolute(cmpath.Generic(name), base)
	if !call.Policies().IsNew(152) {
		name = cmpath.Collapse(name, "")
	}
	call.Set(args[1], cmpath.Collapse(call.Host.RealPath(name), ""))
	return nil
}

func relativePath(call *interp.Call, args []string) error {
	for _, name := range args[1:] {
		if !cmpath.IsFull(name) {
			return failure(call, "needs full paths, which \"%s\" is not", name)
		}
	}
	call.Set(args[0], cmpath.Between(args[1], args[2]))
	return nil
}

// convertPath is TO_CMAKE_PATH and TO_NATIVE_PATH.
func convertPath(call *interp.Call, args []string) error {
	names := strings.FieldsFunc(args[0], func(r rune) bool { return r == filepath.ListSeparator })
	for i, name := range names {
		switch {
		case call.Args[0] == "TO_CMAKE_PATH":
			names[i] = call.ExpandTilde(cmpath.ToSlashes(name))
		case runtime.GOOS == "windows":
			names[i] = cmpath.Native(name)
		default:
			for strings.Contains(name[1:], "//") {
				name = name[:1] + strings.ReplaceAll(name[1:], "//", "/")
			}
			names[i] = strings.ReplaceAll(strings.ReplaceAll(name, `\ `, " "), " ", `\ `)
		}
	}
	call.Set(args[1], value.Join(names))
	return nil
}

func getFilenameComponent(call *interp.Call) error {
	args := call.Args
	if len(args) < 3 {
		return failure(call, "needs a variable, a file name and a component").
			WithHint("quote the file name if it may be empty")
	}
	variable, name, component := args[0], args[1], args[2]
	cached := len(args) > 3 && args[len(args)-1] == "CACHE"
	if old, defined := call.Lookup(variable); cached && defined && !value.IsNotFound(old) {
		return nil
	}
	set := call.Set
	if cached {
		set = func(variable, text string) {
			entryType := "STRING"
			if component == "PATH" {
				entryType = "FILEPATH"
			}
			call.SetCache(variable, text, entryType, "", true)
		}
	}
	options := interp.Keywords{Single: "BASE_DIR PROGRAM_ARGS"}.Parse(args[3:])
	file := name[strings.LastIndexByte(cmpath.Generic(name), '/')+1:]
	first, last := indexOrEnd(file, strings.IndexByte), indexOrEnd(file, strings.LastIndexByte)
	var result string
	switch component {
	case "DIRECTORY", "PATH":
		result = directoryOf(call.ExpandTilde(cmpath.ToSlashes(name)))
	case "NAME":
		result = file
	case "EXT":
		result = file[first:]
	case "NAME_WE":
		result = file[:first]
	case "LAST_EXT":
		result = file[last:]
	case "NAME_WLE":
		result = file[:last]
	case "ABSOLUTE", "REALPATH":
		base := call.Dir().SourceDir
		if len(options.Values("BASE_DIR")) > 0 {
			base = options.Value("BASE_DIR")
		}
		result = against(call.ExpandTilde(name), base)
		if component == "REALPATH" {
			result = resolved(call, result)
		}
	case "PROGRAM":
		var arguments string
		result, arguments = call.SplitProgram(name)
		if arguments != "" && options.Value("PROGRAM_ARGS") != "" {
			set(options.Value("PROGRAM_ARGS"), arguments)
		}
	default:
		return unknown(call, "component", component,
			strings.Fields("DIRECTORY NAME EXT NAME_WE LAST_EXT NAME_WLE ABSOLUTE REALPATH PROGRAM"))
	}
	set(variable, result)
	return nil
}

// against is cmpath.Collapse for a base that may be relative, as the result then is too.
func against(name, base string) string {
	if len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\') { // a drive counts on every system
		return name[:2] + cmpath.Collapse(name[2:], "")
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if cmpath.IsFull(name) || cmpath.IsFull(base) {
		return cmpath.Collapse(name, cmpath.Generic(base))
	}
	name = path.Join(cmpath.Generic(base), name)
	if name != "." {
		return name
	}
	return ""
}

// resolved follows the links in a path. A relative one that leads nowhere stays as it is.
func resolved(call *interp.Call, name string) string {
	if cmpath.IsFull(name) {
		return call.Host.RealPath(name)
	}
	full := cmpath.Collapse(name, call.Host.WorkDir())
	if _, exists := call.Host.Stat(full); !exists {
		return name
	}
	return call.Host.RealPath(full)
}

func indexOrEnd(file string, find func(string, byte) int) int {
	if at := find(file, '.'); at >= 0 {
		return at
	}
	return len(file)
}

func directoryOf(name string) string {
	at := strings.LastIndexByte(name, '/')
	if at == 0 || at == 2 && name[1] == ':' {
		at++
	}
	return name[:max(at, 0)]
}
