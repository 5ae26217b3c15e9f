package inputs

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
)

// immovable says why a compile would not give the same object on another
// machine and in another folder, or returns "" if its command shows no reason.
func immovable(a *action.Action, needs *Needs) string {
	tool := a.Tool
	switch {
	case needs.Uncacheable != "":
		return needs.Uncacheable
	case isPrecompiledHeader(a.Outputs[0]):
		return "precompiled header"
	case runtime.GOOS == "windows" || tool == nil || tool.MSVCStyle || isEmscripten(tool) || !mapsPrefixes(tool):
		return "its compiler cannot be moved"
	case !slices.Contains([]string{"C", "CXX", "CUDA"}, tool.Language):
		return "not C, C++ or CUDA"
	case len(a.Commands) != 1 || a.Commands[0].Args[0] != tool.Path || a.Commands[0].Dir != "" && a.Commands[0].Dir != a.Dir:
		return "runs through a launcher"
	case needs.Unmodelled != "":
		return needs.Unmodelled
	case needs.HidesPaths:
		return "its flags put paths where they cannot be mapped"
	}
	for _, arg := range a.Commands[0].Args {
		switch {
		case strings.Contains(arg, "=native"):
			return "built for this machine's processors"
		case strings.HasPrefix(arg, "@"), strings.HasPrefix(arg, "--options-file"), strings.HasPrefix(arg, "-optf"):
			return "reads flags from a file"
		}
	}
	return ""
}

// ListHeaders returns a command that writes a movable compile's depfile and nothing else.
func ListHeaders(a *action.Action) []string {
	var args []string
	for r := (flagReader{args: a.Commands[0].Args}); r.next(); {
		if !r.is("-c", "-MD", "--objdir-as-tempdir") && !r.option("-o") {
			args = append(args, r.arg)
		}
	}
	return append(args, "-M", "-w")
}

// toolchainFolders returns the folders whose headers a compiler finds without a flag.
// They cannot move with a command, so another machine must have its own copy.
func toolchainFolders(tool *action.Tool, getenv func(string) string) []string {
	dirs := slices.Clone(tool.IncludeDirs)
	for _, name := range []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"} {
		dirs = append(dirs, filepath.SplitList(getenv(name))...)
	}
	if isNvcc(tool) {
		dirs = append(dirs, path.Dir(path.Dir(tool.Path)))
	}
	for _, dir := range dirs { // a compiler may list a system header by its real path
		if real, err := filepath.EvalSymlinks(dir); err == nil && real != dir {
			dirs = append(dirs, real)
		}
	}
	return dirs
}

// Relocate returns a movable compile's command for a machine on which the
// paths that moved accepts lie below root. The object will not show the move.
func Relocate(a *action.Action, root string, moved func(path string) bool) []string {
	args := a.Commands[0].Args
	// These come first because of two maps that match, compilers take the later.
	// GCC would rank a -ffile-prefix-map above every -fmacro-prefix-map.
	unmove := []string{"-fdebug-prefix-map=" + root + "/=/", "-fmacro-prefix-map=" + root + "/=/"}
	relocated := append([]string{args[0]}, forHostCompiler(a.Tool, unmove)...)
	for i := 1; i < len(args); i++ {
		arg := args[i]
		if !literal(args, i) {
			arg = relocateArgument(arg, root, moved)
		}
		relocated = append(relocated, arg)
	}
	return relocated
}

// relocateArgument takes a path to start at a slash that follows only a flag's name, "=" or ",".
func relocateArgument(arg, root string, moved func(string) bool) string {
	joinedFlags := []string{"", "-I", "-F", "-isystem", "-iquote", "-idirafter", "-iframework", "-cxx-isystem", "-include", "-imacros", "-o", "-MF", "-MT", "-MQ"}
	var relocated strings.Builder
	start := 0 // of the piece between separators
	for i := range len(arg) {
		if c := arg[i]; c == '=' || c == ',' {
			start = i + 1
		} else if before := arg[start:i]; c == '/' && slices.Contains(joinedFlags, before) {
			whole := arg[i:]
			piece := whole[:strings.IndexAny(whole+",", "=,")]
			// What a map puts in place of a prefix is text for the object.
			_, mapping, isMap := strings.Cut(arg[:i], "-prefix-map=")
			replacement := isMap && strings.Contains(mapping[strings.LastIndexByte(mapping, ',')+1:], "=")
			if !replacement && (moved(whole) || moved(piece)) {
				relocated.WriteString(root)
			}
		}
		relocated.WriteByte(arg[i])
	}
	return relocated.String()
}
