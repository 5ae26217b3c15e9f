package presets

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
)

// Package returns one package preset. Relative paths in its flags start from its BinaryDir.
func (f *File) Package(name string) (*Step, error) {
	return f.step(packageKind, name, func(step *Step, fields object, macros *expander) {
		step.Args = macros.flags(fields, [][2]string{
			{"configFile", "--config"}, {"packageName", "-P"}, {"packageVersion", "-R"}, {"packageDirectory", "-B"}, {"vendorName", "--vendor"},
		})
		for _, pair := range [][2]string{{"generators", "-G"}, {"configurations", "-C"}} {
			if list := fields.strings(pair[0]); len(list) > 0 {
				step.Args = append(step.Args, pair[1], strings.Join(list, ";"))
			}
		}
		variables := fields.child("variables")
		for _, variable := range slices.Sorted(maps.Keys(variables)) {
			step.Args = append(step.Args, "-D", variable+"="+macros.expand(variables.text(variable)))
		}
	})
}

// WorkflowStep names a preset, and which of Kinds it is.
type WorkflowStep struct{ Kind, Name string }

// Workflow returns the steps of a workflow preset: a configure preset, then others that work in its folder.
func (f *File) Workflow(name string) (steps []WorkflowStep, err error) {
	fields, _, err := f.choose(workflowKind, name)
	if err != nil {
		return nil, err
	}
	at := diag.At(f.presets[workflowKind][name].file, 0)
	for i, listed := range fields.objects("steps") {
		step := WorkflowStep{listed.text("type"), listed.text("name")}
		if f.presets[step.Kind] == nil || step.Kind == workflowKind || (step.Kind == configureKind) != (i == 0) {
			return nil, diag.Errorf(at, "step %d of workflow %q has the type %q", i+1, name, step.Kind).
				WithHint("start with one configure step, and go on with build, test and package steps")
		}
		own, _, err := f.choose(step.Kind, step.Name)
		if err != nil {
			return nil, diag.Errorf(at, "in workflow %q: %v", name, err)
		}
		if i > 0 && own.text("configurePreset") != steps[0].Name {
			return nil, diag.Errorf(at, "workflow %q configures %q, but its %s preset %q is for %q", name, steps[0].Name, step.Kind, step.Name, own.text("configurePreset"))
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return nil, diag.Errorf(at, "workflow %q has no steps", name)
	}
	return steps, nil
}
