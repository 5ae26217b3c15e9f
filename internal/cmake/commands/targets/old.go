package targets

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

// registerRetired adds the commands that CMake has withdrawn or that serve GUI
// toolkits, so that a call says why it fails rather than that the name is unknown.
func registerRetired(lib *interp.Library) {
	unsupported := func(call *interp.Call) error { return call.Unsupported(call.Name + "()") }
	for _, name := range []string{"fltk_wrap_ui", "qt_wrap_cpp", "qt_wrap_ui"} {
		lib.Commands[name] = unsupported
	}
	for name, policy := range map[string]model.Policy{
		"use_mangled_mesa": 30, "load_command": 31, "output_required_files": 32, "export_library_dependencies": 33, "utility_source": 34,
	} {
		lib.Commands[name] = withdrawn(policy, unsupported)
	}
	// This one never had an effect.
	lib.Commands["subdir_depends"] = withdrawn(29, func(*interp.Call) error { return nil })
}

// withdrawn returns command, refused once the policy that removed it is NEW.
func withdrawn(policy model.Policy, command interp.Command) interp.Command {
	return func(call *interp.Call) error {
		if call.Policies().IsNew(policy) {
			return call.Errorf("%s should not be called: policy %s removed it", call.Name, interp.PolicyName(policy))
		}
		return command(call)
	}
}
