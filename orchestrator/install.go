package orchestrator

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/deliver/pack"
	"ortbuild/orchestrator/internal/deliver/testrun"
	"ortbuild/orchestrator/internal/generate/install"
	"ortbuild/orchestrator/internal/generate/targets"
)

// Install copies what was built in a folder to its prefix. It builds nothing and
// takes no lock, since a project's own commands may call for it during a build.
func (s *Session) Install(ctx context.Context, buildDir string, how request.Install) error {
	script := path.Join(buildDir, install.ScriptName)
	if _, err := os.Stat(script); err != nil {
		return diag.Errorf(nil, "%s has no %s", buildDir, install.ScriptName).
			WithHint("name a configured build folder whose project does not set CMAKE_SKIP_INSTALL_RULES")
	}
	if err := s.checkScriptsAreOwn(buildDir); err != nil {
		return err
	}
	s.noteBorrowed(buildDir)
	variables := map[string]string{
		"CMAKE_INSTALL_PREFIX": how.Prefix, "COMPONENT": how.Component, "BUILD_TYPE": how.Config,
		"CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS": strings.Join(how.DirectoryPermissions, ";"),
	}
	maps.DeleteFunc(variables, func(_, text string) bool { return text == "" })
	for name, on := range map[string]bool{"CMAKE_INSTALL_DO_STRIP": how.Strip, "CMAKE_INSTALL_LOCAL_ONLY": how.LocalOnly} {
		if on {
			variables[name] = "1"
		}
	}
	_, err := s.runGenerated(ctx, script, variables, s.settings.Env)
	return err
}

// runGenerated runs a script of a build folder, and returns the variables that it leaves.
func (s *Session) runGenerated(ctx context.Context, script string, variables map[string]string, env []string) (map[string]string, error) {
	config, err := s.interpreterConfig(s.scriptWorld(ctx, env), s.events, model.Cache{})
	if err != nil {
		return nil, err
	}
	maps.Copy(config.Variables, variables)
	in := interp.New(ctx, config)
	if err := in.RunScript(script); err != nil {
		return nil, err
	}
	left := map[string]string{}
	for _, name := range in.VariableNames() {
		left[name] = in.Get(name)
	}
	return left, nil
}

// PackageFormats returns the formats that Package knows.
func PackageFormats() []string { return pack.FormatNames() }

// Package packs what Install would install, and returns the packages' paths. It builds nothing.
func (f *Folder) Package(ctx context.Context, how request.Package) ([]string, error) {
	s := f.session
	job := pack.Request{
		Package: how, BuildDir: f.Dir(),
		Warn: func(warning *diag.Diagnostic) { f.events(event.Diagnostic{Diagnostic: warning}) },
		Run: func(script string, variables map[string]string, destDir string) (map[string]string, error) {
			return s.runGenerated(ctx, script, variables, request.Overlay(s.settings.Env, map[string]*string{"DESTDIR": &destDir}))
		},
	}
	for _, entry := range s.settings.Env {
		if text, ok := strings.CutPrefix(entry, "SOURCE_DATE_EPOCH="); ok && text != "" {
			seconds, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return nil, request.Usagef("SOURCE_DATE_EPOCH must be a number of seconds, not %q", text)
			}
			job.Time = time.Unix(seconds, 0).UTC()
		}
	}
	return pack.Make(ctx, job)
}

// generateRules writes what installing and packaging will need.
func (e *evaluation) generateRules() error {
	if err := e.generateSteps(); err != nil {
		return err
	}
	if err := e.generateScripts(); err != nil {
		return err
	}
	return cmp.Or(pack.Generate(e.project, e.world), e.generateTargetList())
}

// generateScripts writes the install and test files, unless planning has failed, and returns the errors of all three.
func (e *evaluation) generateScripts() error {
	var projects []*targets.Project
	for _, planner := range e.planners {
		projects = append(projects, planner.Project)
	}
	install.Generate(e.planners)
	testrun.Generate(projects)
	err := e.planner.Err()
	for _, project := range projects {
		err = cmp.Or(err, project.Err())
	}
	return cmp.Or(err, targets.CheckGenerated(projects))
}
