package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/orchestrator/internal/configure/preflight"
	"ortbuild/platforms"
	"ortbuild/toolchain"
)

// examine notes what the planned build would stumble over.
func (e *evaluation) examine(ctx context.Context) {
	e.warn(preflight.Warnings(e.project))
	e.warn(preflight.MisspeltBuildType(e.project, e.config.BuildType))
	if slices.Contains(e.config.Features, "java") {
		e.warn(preflight.OldGradle(e.planned, interp.Searcher{Machine: e.world}))
	}
	e.obstacles = preflight.Obstacles(e.project, e.planned, interp.Searcher{Machine: e.world}, platforms.Host())
	e.obstacles = append(e.obstacles, e.unmetNeeds(ctx)...)
}

// checkObstacles refuses a build that is known to fail, before anything is compiled.
func (f *Folder) checkObstacles(ctx context.Context, targets []string) error {
	if len(f.state.Obstacles) == 0 {
		return nil
	}
	actions, err := f.Actions(ctx, targets...)
	if err != nil {
		return err
	}
	return preflight.Blocking(f.state.Obstacles, actions)
}

// Doctor lists the toolchains of this machine, and what is missing for a
// configuration. If its tools are there and it names a project, that is configured too, in memory.
func (s *Session) Doctor(ctx context.Context, config request.Configuration) (report.Doctor, error) {
	f, err := s.locate(ctx, config, s.quietly)
	if err != nil {
		return report.Doctor{}, err
	}
	host := platforms.Host()
	d := &doctor{Folder: f, Doctor: report.Doctor{Version: report.Version, Host: host.System + " " + host.Processor, Problems: []string{}}}
	if reason := observe.Available(); reason != nil {
		d.Unobserved = reason.Error()
	}
	if err := d.checkCompilers(ctx); err != nil {
		return report.Doctor{}, err
	}
	d.checkKits(ctx)
	if len(d.Problems) == 0 && f.checkSource() == nil {
		if err := d.checkProject(ctx); err != nil {
			d.Problems = append(d.Problems, err.Error())
		}
	}
	d.OK = len(d.Problems) == 0
	return d.Doctor, ctx.Err()
}

type doctor struct {
	*Folder
	report.Doctor
}

func (d *doctor) wants(feature string) bool { return slices.Contains(d.config.Features, feature) }

// add records what a search found, or the error that it ended in.
func (d *doctor) add(name string, needed bool, found string, err error) {
	tool := report.Tool{Name: name, Found: err == nil, Needed: needed, Detail: found}
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		tool.Detail, tool.Remedy = problem.Message, problem.Hint
	} else if err != nil {
		tool.Detail = err.Error()
	}
	d.Tools = append(d.Tools, tool)
	if needed && err != nil && !slices.Contains(d.Problems, err.Error()) {
		d.Problems = append(d.Problems, err.Error())
	}
}

// checkCompilers enables each language as a project with these flags would.
func (d *doctor) checkCompilers(ctx context.Context) error {
	// What the features mean to a project is no matter here, and there may be no project.
	config := d.config
	config.Features = slices.DeleteFunc(slices.Clone(config.Features), func(feature string) bool { return feature != "wasm" })
	w := d.newWorld(ctx, true)
	resolved, err := options.Resolve(w, config)
	if _, wrongUsage := errors.AsType[*request.UsageError](err); wrongUsage {
		return err
	} else if err != nil {
		d.Problems = append(d.Problems, err.Error())
		return nil
	}
	for _, language := range []string{"C", "CXX", "CUDA"} {
		found, err := d.describeCompiler(ctx, w, resolved, language)
		d.add(strings.Replace(language, "XX", "++", 1), language != "CUDA" || d.wants("cuda") || config.CUDAArch != "", found, err)
	}
	if d.wants("rocm") || config.ROCmArch != "" {
		found, err := d.describeCompiler(ctx, w, resolved, "HIP")
		d.add("HIP", true, found, err)
	}
	d.checkNeeds(ctx, resolved, func(need options.Need, lacks []preflight.Lack) {
		var err error
		if len(lacks) > 0 {
			err = lacks[0].Diagnostic()
		}
		d.add(need.Name, true, strings.Join(slices.Concat(need.Headers, need.Libraries), ", "), err)
	})
	return nil
}

// enable returns the top directory of a project that only enables a language.
func (f *Folder) enable(ctx context.Context, w *world, resolved *options.Resolved, language string) (*model.Directory, error) {
	cache := model.Cache{}
	for _, setting := range resolved.Settings {
		cache[setting.Name] = options.NewEntry(setting, w)
	}
	config, err := f.session.interpreterConfig(w, event.Discard, cache)
	if err != nil {
		return nil, err
	}
	config.SourceDir, config.BinaryDir = f.config.SourceDir, f.Dir()
	in := interp.New(ctx, config)
	err = in.ConfigureWith(func() error {
		if err := in.SetPolicyVersion(interp.Version); err != nil {
			return err
		}
		return languages.Enable(in, language)
	})
	return in.Project.Top(), err
}

func (d *doctor) describeCompiler(ctx context.Context, w *world, resolved *options.Resolved, language string) (string, error) {
	top, err := d.enable(ctx, w, resolved, language)
	if err != nil {
		return "", err
	}
	get := func(name string) string { return top.Get("CMAKE_" + language + "_" + name) }
	found := cmp.Or(get("COMPILER_ID"), "unknown") + " " + get("COMPILER_VERSION") + ", " + get("COMPILER")
	if language == "CUDA" {
		found += ", over " + get("HOST_COMPILER_ID") + " " + get("HOST_COMPILER_VERSION") +
			"; architectures " + strings.ReplaceAll(get("ARCHITECTURES_ALL"), "-real;", " ")
	}
	return found, nil
}

// checkKits looks for the tools of bindings and of other platforms.
func (d *doctor) checkKits(ctx context.Context) {
	searcher := interp.Searcher{Machine: d.newWorld(ctx, true)}
	javac, err := toolchain.FindJavaCompiler(searcher)
	d.add("Java", d.wants("java"), javac, err)
	for _, program := range []struct {
		name, debianPackage string
		needed              bool
		names               []string
	}{
		{"Python", "python3-dev", d.wants("python"), []string{"python3", "python"}},
		{"git", "git", false, []string{"git"}},
	} {
		found := searcher.FindProgram(program.names)
		if err = nil; found == "" {
			err = diag.Errorf(nil, "%s is not on PATH", program.names[0]).WithHint("install it (Debian: apt install %s)", program.debianPackage)
		}
		d.add(program.name, program.needed, found, err)
	}
	chosen, _ := platforms.FindTarget(d.config.Platform)
	for _, target := range platforms.Targets() {
		needed := target == chosen || target.Family == "wasm" && d.wants("wasm")
		if !needed && !slices.Contains([]string{"linux-arm64", "windows-x64", "android-arm64-v8a", "ios-arm64", "wasm"}, target.Name) {
			continue
		}
		kit, err := toolchain.FindKit(searcher, target, func(name string) string {
			if !needed {
				return ""
			}
			return options.Given(d.config, name)
		})
		d.add(target.Name, needed, cmp.Or(strings.TrimPrefix(kit.Summary, "building for "+target.Name+" with "), "the compilers above"), err)
	}
}

func (d *doctor) checkProject(ctx context.Context) error {
	d.state, _ = loadState(d.Dir()) // without it, the answer is that for a new folder
	e, err := d.evaluate(ctx, true)
	if err != nil {
		return err
	}
	for _, warning := range preflight.Warnings(e.project) {
		d.Problems = append(d.Problems, warning.Error())
	}
	actions, err := engine.Needed(e.planned, nil)
	if err != nil {
		return err
	}
	return preflight.Blocking(e.obstacles, actions)
}
