package nvcc

import (
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

// ShipsSteps reports whether a compile with these flags names its intermediate
// files from its working folder, so that its steps can run on other machines.
func ShipsSteps(flags []string) bool {
	c := &Compile{Flags: flags}
	return c.given(ownWork) == "" && c.given(besideObject) != "" && c.given(objectModes) != ""
}

// movable reports whether the step makes the same in a copy of its working folder that has only its inputs.
func (k *keyMaker) movable() bool {
	return !k.holdsFolder && !k.has("-generate-line-info --generate-line-info -lineinfo") &&
		!slices.ContainsFunc(k.form.files, func(file string) bool { return !filepath.IsLocal(file) })
}

// shipment describes the step for another machine, which must have the same toolkit.
func (k *keyMaker) shipment(request *actor.Step) (*actor.Shipment, error) {
	args := slices.Concat([]string{k.installed[0]}, request.Args[1:])
	s := &actor.Shipment{
		Action:    &action.Action{Description: k.kind, Dir: k.Dir, Commands: []action.Command{{Args: args}}, Outputs: request.Outputs},
		SourceDir: k.Roots.Source, BuildDir: k.Roots.Build, Verbatim: true, Env: map[string]string{},
	}
	for _, variable := range slices.Concat(k.userVariables(), k.variables) {
		name, value, _ := strings.Cut(variable, "=")
		s.Env[name] = value
	}
	s.Env["PATH"] += ":/usr/bin:/bin" // the last resort, for the worker's own check
	for _, file := range k.installed {
		if sum := k.Program(file); sum != (digest.Digest{}) {
			s.Installed = append(s.Installed, actor.ShippedFile{Path: file, Blob: store.Blob{Digest: sum}})
		}
	}
	for _, file := range k.files(input, textInput) {
		sum, size, err := digest.File(k.absolute(file))
		if err != nil {
			return nil, err
		}
		s.Sent = append(s.Sent, actor.ShippedFile{Path: k.absolute(file), Blob: store.Blob{Digest: sum, Size: size}})
	}
	return s, nil
}
