package content

import (
	"errors"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// This file holds what CMake does not document, but what projects that have a
// FetchContent_MakeAvailable of their own rely on.

// publish defines and sets the global properties of a declaration.
func (d *declaration) publish(in *interp.Interp, name string) error {
	properties := map[string]string{"savedDetails": value.Join(d.args)}
	if d.findArgs != nil {
		properties["find_package_args"] = value.Join(d.findArgs)
	}
	if d.override {
		properties["override_find_package"] = "TRUE"
	}
	for what, text := range properties {
		if err := in.Invoke("define_property", "GLOBAL", "PROPERTY", property(name, what)); err != nil {
			return err
		}
		in.Project.Props.Set(property(name, what), text, in.Origin())
	}
	if command := provider(in); command != "" {
		in.Project.Props.Set("__"+providerMethod+"_PROVIDER", command, in.Origin())
	}
	return nil
}

func savedDetailsCommand(call *interp.Call) error {
	if len(call.Args) != 2 {
		return errors.New("needs the name of a dependency and of a variable")
	}
	d, err := findDeclaration(call.Interp, call.Args[0])
	if err == nil {
		call.Set(call.Args[1], value.Join(d.args))
	}
	return err
}

func redirectCommand(call *interp.Call) error {
	d, err := findDeclaration(call.Interp, call.Args[0])
	if err != nil {
		return err
	}
	return d.redirect(call.Interp, call.Args[0])
}
