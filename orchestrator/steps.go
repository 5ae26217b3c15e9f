package orchestrator

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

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

func stepsFile(buildDir string) string { return path.Join(buildDir, ".ortbuild", "steps.json") }

func (e *evaluation) generateSteps() error {
	top := e.project.Top()
	settings := stepSettings{
		InstallAlone:   value.IsOn(top.Get("CMAKE_SKIP_INSTALL_ALL_DEPENDENCY")),
		PackageAlone:   value.IsOn(top.Get("CMAKE_SKIP_PACKAGE_ALL_DEPENDENCY")),
		CTestArguments: value.Split(top.Get("CMAKE_CTEST_ARGUMENTS")),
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

// folderSteps are the final steps that a directory below the top has too, as FOLDER/install.
func folderSteps() []string { return []string{"install", "install/local", "install/strip", "test"} }

// packageSteps are those that the whole project has once.
func packageSteps() []string { return []string{"package", "package_source"} }

// cutStep parts a goal into a final step and the folder before it, which ends in a slash or is "". step is "" for other goals.
func cutStep(goal string) (folder, step string) {
	if slices.Contains(packageSteps(), goal) {
		return "", goal
	}
	for _, step := range folderSteps() {
		if strings.HasSuffix("/"+goal, "/"+step) {
			return strings.TrimSuffix(goal, step), step
		}
	}
	return "", ""
}

// InTurns parts goals into builds that keep make's order: clean stands alone, and what follows a final step waits for it.
func InTurns(goals []string) (turns [][]string) {
	isStep := func(goal string) bool {
		_, step := cutStep(goal)
		return step != ""
	}
	start := 0
	for i := 1; i < len(goals); i++ {
		if goals[i] == "clean" || goals[i-1] == "clean" || isStep(goals[i-1]) && !isStep(goals[i]) {
			turns, start = append(turns, goals[start:i]), i
		}
	}
	return append(turns, goals[start:])
}

// finalSteps takes install, test, package and their variants out of targets. They are no
// actions: they follow a build of the default targets, which then stands in their place, unless they run alone.
func (f *Folder) finalSteps(ctx context.Context, targets []string) (rest []string, steps []func() error) {
	add := func(folder string, alone bool, step func() error) {
		if !alone && !slices.Contains(rest, folder+"all") {
			rest = append(rest, folder+"all")
		}
		steps = append(steps, step)
	}
	for _, target := range targets {
		folder, step := cutStep(target)
		switch dir := path.Join(f.Dir(), folder); {
		case strings.HasPrefix(step, "install"):
			how := request.Install{Config: f.BuildType(), Strip: step == "install/strip", LocalOnly: step == "install/local"}
			add(folder, f.stepSettings().InstallAlone, func() error { return f.session.Install(ctx, dir, how) })
		case step == "test" && hasTests(dir):
			add(folder, false, func() error { return f.testStep(ctx, dir) })
		case step == "package" && pack.IsConfigured(dir):
			add("", f.stepSettings().PackageAlone, func() error { return f.packageStep(ctx, "") })
		case step == "package_source" && exists(sourceSettings(dir)):
			add("", true, func() error { return f.packageStep(ctx, sourceSettings(dir)) })
		case !slices.Contains(rest, target):
			rest = append(rest, target)
		}
	}
	return rest, steps
}

func sourceSettings(buildDir string) string { return path.Join(buildDir, "CPackSourceConfig.cmake") }

func (f *Folder) packageStep(ctx context.Context, settingsFile string) error {
	files, err := f.Package(ctx, request.Package{SettingsFile: settingsFile})
	for _, file := range files {
		inform(f.events, "packaged %s", file)
	}
	return err
}

// testStep is the target test of a directory. Arguments from the project, and those in make's ARGS, are in ctest's language, so ctest reads them.
func (f *Folder) testStep(ctx context.Context, dir string) error {
	arguments := f.stepSettings().CTestArguments
	if UsesMake(f.savedValues().Value(model.GeneratorVariable)) {
		arguments = append(arguments, shell.POSIX.Words(proc.Getenv(f.buildEnv, "ARGS"))...)
	}
	if len(arguments) == 0 {
		return f.testIn(ctx, dir, request.Tests{Jobs: 1, OutputOnFailure: true})
	}
	programs, err := f.session.programs()
	if err != nil {
		return err
	}
	f.release()
	exit, err := proc.Run(ctx, proc.Spec{
		Args: append([]string{executable(programs, "ctest")}, arguments...), Dir: dir, Env: f.commandEnv(),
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
