package orchestrator

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/deliver/pack"
)

// stepSettings is what a project says about the targets install, package and test.
type stepSettings struct {
	InstallAlone   bool     `json:"install_alone,omitempty"` // without a build before it
	PackageAlone   bool     `json:"package_alone,omitempty"`
	CTestArguments []string `json:"ctest_arguments,omitempty"`
}

// emptyTarget is built in place of the default targets before a step that is to run alone. CMake reserves the name.
const emptyTarget = "preinstall"

func stepsFile(buildDir string) string { return path.Join(buildDir, ".ortbuild", "steps.json") }

func (e *evaluation) generateSteps() error {
	top := e.project.Top()
	settings := stepSettings{
		InstallAlone:   value.IsOn(top.Get("CMAKE_SKIP_INSTALL_ALL_DEPENDENCY")),
		PackageAlone:   value.IsOn(top.Get("CMAKE_SKIP_PACKAGE_ALL_DEPENDENCY")),
		CTestArguments: value.Split(top.Get("CMAKE_CTEST_ARGUMENTS")),
	}
	if (settings.InstallAlone || settings.PackageAlone) && top.FindTarget(emptyTarget) == nil {
		e.planned.Targets = append(e.planned.Targets, action.Target{Name: emptyTarget})
	}
	data, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return e.world.WriteFile(stepsFile(e.Dir()), data, 0)
}

func (f *Folder) stepSettings() (settings stepSettings) {
	data, _ := os.ReadFile(stepsFile(f.Dir())) // configuring has just written it, or found it unchanged
	_ = json.Unmarshal(data, &settings)
	return settings
}

// installGoals are the goals that install. Each is also one for a directory below the top, as FOLDER/install.
func installGoals() []string { return []string{"install", "install/local", "install/strip"} }

// cutInstallGoal parts a goal into one of installGoals and the folder before it, which ends in a slash or is "".
func cutInstallGoal(goal string) (folder, kind string) {
	for _, kind := range installGoals() {
		if strings.HasSuffix("/"+goal, "/"+kind) {
			return strings.TrimSuffix(goal, kind), kind
		}
	}
	return "", ""
}

// InTurns parts goals into builds that keep make's order: clean stands alone, and what follows a final step waits for it.
func InTurns(goals []string) (turns [][]string) {
	isStep := func(goal string) bool {
		_, installs := cutInstallGoal(goal)
		return goal == "test" || goal == "package" || installs != ""
	}
	start := 0
	for i := 1; i < len(goals); i++ {
		if goals[i] == "clean" || goals[i-1] == "clean" || isStep(goals[i-1]) && !isStep(goals[i]) {
			turns, start = append(turns, goals[start:i]), i
		}
	}
	return append(turns, goals[start:])
}

// finalSteps takes install, its variants, test and package out of targets. They are no
// actions: they follow a build of the default targets, which then stands in their place.
func (f *Folder) finalSteps(ctx context.Context, targets []string) (rest []string, steps []func() error) {
	add := func(folder string, alone bool, step func() error) {
		before := folder + "all"
		if alone {
			before = emptyTarget
		}
		if !slices.Contains(rest, before) {
			rest = append(rest, before)
		}
		steps = append(steps, step)
	}
	for _, target := range targets {
		switch folder, installs := cutInstallGoal(target); {
		case installs != "":
			how := request.Install{Config: f.BuildType(), Strip: installs == "install/strip", LocalOnly: installs == "install/local"}
			add(folder, f.stepSettings().InstallAlone, func() error { return f.session.Install(ctx, path.Join(f.Dir(), folder), how) })
		case target == "test" && hasTests(f.Dir()):
			add("", false, func() error { return f.testStep(ctx) })
		case target == "package" && pack.IsConfigured(f.Dir()):
			add("", f.stepSettings().PackageAlone, func() error {
				files, err := f.Package(ctx, request.Package{})
				for _, file := range files {
					inform(f.events, "packaged %s", file)
				}
				return err
			})
		case !slices.Contains(rest, target):
			rest = append(rest, target)
		}
	}
	return rest, steps
}

// testStep is the target test. Arguments from the project, and those in make's ARGS, are in ctest's language, so ctest reads them.
func (f *Folder) testStep(ctx context.Context) error {
	arguments := f.stepSettings().CTestArguments
	if UsesMake(f.savedValues().Value(model.GeneratorVariable)) {
		arguments = append(arguments, shell.POSIX.Words(proc.Getenv(f.buildEnv, "ARGS"))...)
	}
	if len(arguments) == 0 {
		return f.Test(ctx, request.Tests{Jobs: 1, OutputOnFailure: true})
	}
	programs, err := f.session.programs()
	if err != nil {
		return err
	}
	f.release()
	exit, err := proc.Run(ctx, proc.Spec{
		Args: append([]string{executable(programs, "ctest")}, arguments...), Dir: f.Dir(), Env: f.commandEnv(),
		Stdout: relay{f.events, event.Stdout}, Stderr: relay{f.events, event.Stderr},
	})
	if err == nil && exit.Code != 0 {
		return diag.Errorf(nil, "the tests failed: ctest exited with status %d", exit.Code)
	}
	return err
}

// relay shows what a program prints as it comes.
type relay struct {
	events event.Sink
	level  event.Level
}

func (r relay) Write(data []byte) (int, error) {
	r.events(event.Message{Level: r.level, Text: string(data)})
	return len(data), nil
}
