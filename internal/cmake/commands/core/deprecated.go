package core

import (
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// removedBy returns a command that exists only while a policy is not NEW.
func removedBy(policy model.Policy, command interp.Command) interp.Command {
	return func(call *interp.Call) error {
		if call.Policies().IsNew(policy) {
			return call.Errorf("%s() may not be called under policy %s", call.Name, interp.PolicyName(policy))
		}
		return command(call)
	}
}

func unsupported(call *interp.Call) error { return call.Unsupported(call.Name + "()") }

func remove(call *interp.Call) error {
	if len(call.Args) == 0 {
		return nil
	}
	if list, defined := call.Lookup(call.Args[0]); defined {
		doomed := value.Split(value.Join(call.Args[1:]))
		kept := slices.DeleteFunc(value.Split(list), func(element string) bool { return slices.Contains(doomed, element) })
		call.Set(call.Args[0], value.Join(kept))
	}
	return nil
}

func buildName(call *interp.Call) error {
	if len(call.Args) == 0 {
		return usage(call, "<variable>")
	}
	name, defined := call.Lookup(call.Args[0])
	if !defined {
		compiler := call.Get("CMAKE_CXX_COMPILER")
		name = choose(runtime.GOOS == "windows", "WinNT", call.Get("CMAKE_HOST_SYSTEM")) + "-" + compiler[strings.LastIndexByte(compiler, '/')+1:]
	}
	call.SetCache(call.Args[0], strings.NewReplacer("/", "_", "(", "_", ")", "_").Replace(name), "STRING", "The name of this build.", true)
	return nil
}

func variableRequires(call *interp.Call) error {
	if len(call.Args) < 3 {
		return usage(call, "<test> <result> <required>...")
	}
	test, result := call.Args[0], call.Args[1]
	if !value.IsOn(call.Get(test)) {
		return nil
	}
	missing := slices.DeleteFunc(call.Args[2:], func(name string) bool { return value.IsOn(call.Get(name)) })
	if old, defined := call.Lookup(result); !defined || len(missing) > 0 && value.IsOn(old) {
		call.Set(result, choose(len(missing) == 0, "ON", "OFF"))
	}
	if len(missing) > 0 {
		call.SendError(call.Errorf("%s requires these variables to be on: %s", test, strings.Join(missing, ", ")))
	}
	return nil
}
