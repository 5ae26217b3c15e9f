package orchestrator

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

func targetsFile(buildDir string) string { return path.Join(buildDir, ".ortbuild", "targets.json") }

func (e *evaluation) generateTargetList() error {
	artifacts := map[string][]string{}
	for _, target := range e.planned.Targets {
		artifacts[target.Name] = target.Artifacts
	}
	listed := report.Targets{Version: report.Version, Targets: []report.Target{}}
	for _, t := range e.planner.Resolve() {
		target := report.Target{Name: t.Name, Kind: strings.ToLower(string(t.Type)), Artifacts: append([]string{}, artifacts[t.Name]...)}
		if t.Type == model.Executable && t.Scope.On("CMAKE_CROSSCOMPILING") {
			target.Emulator = value.Split(t.Eval("CROSSCOMPILING_EMULATOR"))
		}
		listed.Targets = append(listed.Targets, target)
	}
	slices.SortStableFunc(listed.Targets, func(a, b report.Target) int { return strings.Compare(a.Name, b.Name) })
	data, err := exactjson.Marshal(listed)
	if err != nil {
		return err
	}
	return e.world.WriteFile(targetsFile(e.Dir()), data, 0)
}

// Targets returns the project's targets, by name.
func (f *Folder) Targets() (listed report.Targets, err error) {
	data, err := os.ReadFile(targetsFile(f.Dir()))
	if err != nil {
		return listed, err
	}
	return listed, exactjson.Unmarshal(data, &listed)
}

// Program returns the command that runs an executable target, and the environment for it.
func (f *Folder) Program(name string) (command, env []string, err error) {
	listed, err := f.Targets()
	if err != nil {
		return nil, nil, err
	}
	var programs []string
	for _, target := range listed.Targets {
		switch isProgram := target.Kind == "executable"; {
		case target.Name == name && isProgram:
			return append(target.Emulator, target.Artifacts[0]), f.buildEnv, nil
		case target.Name == name:
			return nil, nil, request.Usagef("%s is a %s, not a program", name, strings.ReplaceAll(target.Kind, "_", " "))
		case isProgram:
			programs = append(programs, target.Name)
		}
	}
	if len(programs) == 0 {
		return nil, nil, request.Usagef("this configuration builds no program")
	}
	return nil, nil, request.Unknown("program", name, programs)
}

// withObjects returns targets with each source among them replaced by all that it is compiled to.
// A source is named by its path from the working folder or, if no source lies there, by the end of its path.
func (f *Folder) withObjects(ctx context.Context, targets []string) ([]string, error) {
	if err := f.loadGraph(ctx); err != nil {
		return nil, err
	}
	var replaced []string
	for _, name := range targets {
		end := path.Clean(filepath.ToSlash(name))
		whole := cmpath.Collapse(end, f.session.settings.WorkDir)
		objects := f.objectsOf(func(source string) bool { return source == whole })
		if objects == nil {
			objects = f.objectsOf(func(source string) bool { return strings.HasSuffix(source, "/"+end) })
		}
		if objects == nil || slices.ContainsFunc(f.graph.Targets, func(t action.Target) bool { return t.Name == name }) {
			objects = []string{name}
		}
		replaced = append(replaced, objects...)
	}
	return replaced, nil
}

func (f *Folder) objectsOf(matches func(source string) bool) (objects []string) {
	others := f.otherConfigurations()
	for _, a := range f.graph.Actions {
		if a.Kind == action.Compile && matches(a.Source) && !others[a.Outputs[0]] {
			objects = append(objects, a.Outputs[0])
		}
	}
	return objects
}
