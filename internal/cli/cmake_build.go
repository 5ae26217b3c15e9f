package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/cli/ui"
	"ortbuild/internal/cmake/presets"
	"ortbuild/orchestrator"
)

// nativeBuild is what cmake --build and ninja can ask of a configured folder.
type nativeBuild struct {
	dir, preset, config            string
	targets                        []string
	variables                      []string // make's NAME=VALUE, which it passes on in the environment
	jobs                           int
	keepGoing, verbose, cleanFirst bool
	dryRun                         bool
}

func (a *app) runCMakeBuild(args []string) error {
	if slices.Contains(args, "--list-presets") {
		return listPresets(a, "", "build")
	}
	build := &nativeBuild{}
	var err error
	if build.jobs, err = parseJobs(os.Getenv("CMAKE_BUILD_PARALLEL_LEVEL")); err != nil {
		return err
	}
	if err := a.readCMakeBuild(build, args); err != nil {
		return err
	}
	if build.preset == "" {
		if build.dir == "" {
			return request.Usagef("cmake --build needs a build folder or --preset")
		}
		return a.runNativeBuild(build, nil)
	}
	preset, err := stepPreset(a, (*presets.File).Build, build.preset)
	if err != nil {
		return err
	}
	build = &nativeBuild{dir: preset.BinaryDir, jobs: build.jobs}
	if err := cmp.Or(a.readCMakeBuild(build, preset.Args), a.readNinja(build, preset.ToolArgs), a.readCMakeBuild(build, args)); err != nil {
		return err
	}
	if len(build.targets) == 0 { // those of the command line replace the preset's
		build.targets = preset.Targets
	}
	return a.runNativeBuild(build, preset.Env)
}

func (a *app) readCMakeBuild(build *nativeBuild, args []string) error {
	words := &wordReader{rest: args}
	for words.more() {
		switch {
		case words.flag("--"):
			return a.readNinja(build, words.rest)
		case words.option("--target", "-t"):
			build.targets = append(append(build.targets, words.value), words.operands()...)
		case words.option("--preset"):
			build.preset = words.value
		case words.option("--config"):
			build.config = words.value
		case words.jobs(&build.jobs), words.flag("--use-stderr", ""):
		case words.flag("--clean-first"):
			build.cleanFirst = true
		case words.flag("--verbose", "-v"):
			build.verbose = true
		case strings.HasPrefix(words.rest[0], "-"):
			return request.Usagef("cmake --build does not know %s", words.rest[0])
		default:
			build.dir = a.absolute(words.next())
		}
	}
	return words.err
}

// readNinja reads the flags that Ninja and make have in common.
func (a *app) readNinja(build *nativeBuild, args []string) error {
	words := &wordReader{rest: args}
	for words.more() {
		switch {
		case words.option("-C"):
			build.dir = a.absolute(words.value)
		case words.option("-f"):
			config, known := orchestrator.ConfigurationOfNinjaFile(words.value)
			if !known {
				return request.Usagef("ortbuild stands in for the build tool, and cannot read %s", words.value)
			}
			build.config = config
		case words.jobs(&build.jobs), words.option("-l"):
		case !words.numberFollows() && words.flag("-k"), words.flag("--keep-going"): // make's takes no number
			build.keepGoing = true
		case words.option("-k"):
			build.keepGoing = words.value != "1"
		case words.flag("-n", "--dry-run", "--just-print"):
			build.dryRun = true
		case words.flag("-v", "--verbose", "VERBOSE=1"):
			build.verbose = true
		case strings.HasPrefix(words.rest[0], "-"):
			return request.Usagef("ortbuild stands in for the build tool, and takes only -C, -f, -j, -k, -l, -n and -v, not %s", words.rest[0])
		case isAssignment(words.rest[0]):
			build.variables = append(build.variables, words.next())
		default:
			build.targets = append(build.targets, words.next())
		}
	}
	return words.err
}

func isAssignment(word string) bool {
	name, _, assigns := strings.Cut(word, "=")
	return assigns && name != "" && !strings.ContainsAny(name, `/\.+:?`)
}

func (a *app) runNativeBuild(build *nativeBuild, env map[string]*string) error {
	a.openConsole(build.verbose, false)
	adjust := func(settings *request.Settings) {
		settings.Jobs, settings.KeepGoing = cmp.Or(build.jobs, settings.Jobs), build.keepGoing || settings.KeepGoing
		settings.Env = request.Overlay(settings.Env, env)
		for _, assignment := range build.variables {
			name, text, _ := strings.Cut(assignment, "=")
			settings.Env = request.Overlay(settings.Env, map[string]*string{name: &text})
		}
	}
	turns := orchestrator.InTurns(build.targets)
	if build.cleanFirst && !slices.Equal(turns[0], []string{"clean"}) {
		turns = slices.Insert(turns, 0, []string{"clean"})
	}
	return a.withPlainSession(adjust, func(session *orchestrator.Session) error {
		for _, targets := range turns {
			if slices.Equal(targets, []string{"clean"}) && build.dryRun { // what follows would depend on it
				_, err := fmt.Fprintf(a.stdout, "Dry run: a build would clean %s.\n", build.dir)
				return err
			}
			if err := build.runTurn(a, session, targets); err != nil {
				return err
			}
		}
		return nil
	})
}

func (build *nativeBuild) runTurn(a *app, session *orchestrator.Session, targets []string) error {
	isHelp := slices.Equal(targets, []string{"help"})
	switch {
	case slices.Equal(targets, []string{"clean"}):
		return session.CleanConfiguration(a.ctx, build.dir, build.config)
	case build.dryRun && !isHelp:
		return a.showPending(session.OutdatedIn(a.ctx, build.dir, build.config, targets))
	}
	folder, err := session.Reopen(a.ctx, build.dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if isHelp {
		listed, err := folder.Targets()
		if err != nil || build.dryRun || !slices.ContainsFunc(listed.Targets, func(t report.Target) bool { return t.Name == "help" }) {
			return cmp.Or(err, ui.WriteTargets(a.stdout, listed, a.workDir))
		}
	}
	if err := folder.Choose(a.ctx, build.config); err != nil {
		return err
	}
	return a.build(folder, targets...)
}
