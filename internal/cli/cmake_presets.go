package cli

import (
	"fmt"
	"slices"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/presets"
	"ortbuild/orchestrator"
)

// readPresets reads the presets of a source folder, or of the working folder for "".
func readPresets(a *app, sourceDir string) (file *presets.File, err error) {
	err = a.withPlainSession(nil, func(session *orchestrator.Session) (err error) {
		file, err = session.Presets(a.ctx, sourceDir)
		return err
	})
	return file, err
}

// stepPreset returns a build, test or package preset of the working folder.
func stepPreset(a *app, find func(*presets.File, string) (*presets.Step, error), name string) (*presets.Step, error) {
	file, err := readPresets(a, "")
	if err != nil {
		return nil, err
	}
	return find(file, name)
}

// listPresets answers --list-presets for one kind of preset, or for "all".
func listPresets(a *app, sourceDir, wanted string) error {
	if known := append(presets.Kinds(), "all"); !slices.Contains(known, wanted) {
		return request.Unknown("kind of preset", wanted, known)
	}
	file, err := readPresets(a, sourceDir)
	if err != nil {
		return err
	}
	separator := ""
	for _, kind := range presets.Kinds() {
		names := file.Names(kind)
		if kind != wanted && (wanted != "all" || len(names) == 0) {
			continue
		}
		fmt.Fprintf(a.stdout, "%sAvailable %s presets:\n\n", separator, kind)
		for _, name := range names {
			fmt.Fprintf(a.stdout, "  %q\n", name)
		}
		separator = "\n"
	}
	return nil
}

// runCMakeWorkflow is cmake --workflow. It ends at the first step that fails.
func runCMakeWorkflow(a *app, args []string) error {
	var name string
	var configureFlags []string
	words := &wordReader{rest: args}
	for words.more() {
		switch {
		case words.flag("--list-presets"):
			return listPresets(a, "", "workflow")
		case words.flag("--fresh"):
			configureFlags = []string{"--fresh"}
		case words.option("--preset"):
			name = words.value
		case name == "" && len(words.rest[0]) > 0 && words.rest[0][0] != '-':
			name = words.next()
		default:
			return request.Usagef("cmake --workflow takes a preset's name, --fresh and --list-presets, not %s", words.rest[0])
		}
	}
	if name == "" {
		return request.Usagef("cmake --workflow needs the name of a preset; --list-presets shows them")
	}
	file, err := readPresets(a, "")
	if err != nil {
		return err
	}
	steps, err := file.Workflow(name)
	if err != nil {
		return err
	}
	runners := map[string]func([]string) error{
		"configure": func(args []string) error { return a.runCMake(append(args, configureFlags...)) },
		"build":     a.runCMakeBuild, "test": a.runCTest, "package": a.runCPack,
	}
	for i, step := range steps {
		fmt.Fprintf(a.stdout, "Executing workflow step %d of %d: %s preset %q\n\n", i+1, len(steps), step.Kind, step.Name)
		if err := runners[step.Kind]([]string{"--preset", step.Name}); err != nil {
			return err
		}
	}
	return nil
}
