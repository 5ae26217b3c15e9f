package checks

import (
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
)

const stateVariables = `CMAKE_EXTRA_INCLUDE_FILES CMAKE_REQUIRED_INCLUDES CMAKE_REQUIRED_DEFINITIONS CMAKE_REQUIRED_LINK_OPTIONS
	CMAKE_REQUIRED_LIBRARIES CMAKE_REQUIRED_LINK_DIRECTORIES CMAKE_REQUIRED_FLAGS CMAKE_REQUIRED_QUIET`

// The stack is kept in variables, so that what a function pushes and never pops ends with it.
const depthVariable = "_ORTBUILD_CHECK_STATE_DEPTH"

func stateDepth(in *interp.Interp) int {
	depth, _ := strconv.Atoi(in.Get(depthVariable)) // 0 before the first push
	return depth
}

func copyVariable(in *interp.Interp, to, from string) {
	if text := in.Get(from); text != "" {
		in.Set(to, text)
	} else {
		in.Unset(to)
	}
}

func pushState(call *interp.Call) error {
	depth := strconv.Itoa(stateDepth(call.Interp) + 1)
	call.Set(depthVariable, depth)
	for name := range strings.FieldsSeq(stateVariables) {
		copyVariable(call.Interp, "_"+name+"_AT_"+depth, name)
	}
	if len(call.Args) > 0 && call.Args[0] == "RESET" {
		return resetState(call)
	}
	return nil
}

func popState(call *interp.Call) error {
	depth := stateDepth(call.Interp)
	if depth == 0 {
		return nil
	}
	for name := range strings.FieldsSeq(stateVariables) {
		copyVariable(call.Interp, name, "_"+name+"_AT_"+strconv.Itoa(depth))
	}
	call.Set(depthVariable, strconv.Itoa(depth-1))
	return nil
}

func resetState(call *interp.Call) error {
	for name := range strings.FieldsSeq(stateVariables) {
		call.Unset(name)
	}
	return nil
}
