package files

import (
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
)

// doneByHost carries out a plain `cmake -E remove`, `rm` or `make_directory`
// through the Host. A process would need the real files, and so a copy of each
// dependency that it touches. Anything that might print or fail is left to the process.
func doneByHost(call *interp.Call, pipeline []proc.Spec) bool {
	args := pipeline[0].Args
	if len(pipeline) > 1 || len(args) < 4 || args[0] != call.Get("CMAKE_COMMAND") || args[1] != "-E" {
		return false
	}
	operands := args[3:]
	act, wantsFolder := call.Host.RemoveAll, false
	switch args[2] {
	case "make_directory":
		act, wantsFolder = call.Host.MkdirAll, true
	case "remove", "rm":
		if operands[0] == "-f" {
			operands = operands[1:]
		}
	default:
		return false
	}
	unusual := func(name string) bool {
		info, exists := call.Host.Peek(under(pipeline[0].Dir, name), false)
		return name == "" || strings.HasPrefix(name, "-") || exists && info.Mode.IsDir() != wantsFolder || !exists && !wantsFolder
	}
	if folder, exists := call.Host.Stat(pipeline[0].Dir); !exists || !folder.Mode.IsDir() || len(operands) == 0 || slices.ContainsFunc(operands, unusual) {
		return false
	}
	return !slices.ContainsFunc(operands, func(name string) bool { return act(under(pipeline[0].Dir, name)) != nil })
}
