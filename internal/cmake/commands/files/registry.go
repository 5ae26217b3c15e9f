package files

import (
	"runtime"

	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
)

// queryRegistry answers for a system that has no Windows registry.
func queryRegistry(call *interp.Call, variable string, args []string) error {
	if len(args) == 0 {
		return failure(call, "needs a key after WINDOWS_REGISTRY")
	}
	options, err := parse(call, interp.Keywords{Flags: "VALUE_NAMES SUBKEYS", Single: "VALUE VIEW SEPARATOR ERROR_VARIABLE"}, args[1:])
	if err == nil && options.Has("VIEW") {
		err = form.RegistryView(options.Value("VIEW"))
	}
	switch {
	case err != nil:
		return err
	case options.Has("VALUE_NAMES") && options.Has("SUBKEYS"), options.Has("VALUE") && (options.Has("VALUE_NAMES") || options.Has("SUBKEYS")):
		return failure(call, "takes only one of VALUE, VALUE_NAMES and SUBKEYS")
	case runtime.GOOS == "windows":
		return call.Unsupported("reading the Windows registry")
	}
	if options.Has("ERROR_VARIABLE") {
		call.Set(options.Value("ERROR_VARIABLE"), "")
	}
	call.Set(variable, "")
	return nil
}
