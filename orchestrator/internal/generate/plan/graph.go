package plan

import (
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// Graph plans every target, and writes the files that are made at planning time.
func (p *Planner) Graph() (*action.Graph, error) {
	if p.graph == nil {
		p.graph = &action.Graph{SourceDir: p.project.SourceDir, BuildDir: p.project.BinaryDir}
		p.plan()
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.graph, nil
}

func (p *Planner) plan() {
	p.readPools()
	p.generateFiles()
	var targets []*target
	for _, m := range p.project.Targets {
		if t := p.target(m); t.isBuildable() {
			targets = append(targets, t)
			if t.compiles() {
				t.linkerLanguage() // before anything that $<LINK_LANGUAGE> may change
			}
		}
	}
	p.orderTargets(targets)
	for _, t := range targets {
		if p.err != nil {
			return
		}
		t.plan()
	}
	p.nameTargets(targets)
	p.checkOutputs()
}

func (p *Planner) add(a *action.Action) { p.graph.Actions = append(p.graph.Actions, a) }

// phony adds a name for inputs, and returns it.
func (t *target) phony(name string, inputs []string) string {
	t.p.add(&action.Action{
		Kind: action.Phony, Target: t.Name, Origin: place(t.Origin), Dir: t.p.project.BinaryDir, Inputs: inputs, Outputs: []string{name},
	})
	return name
}

func (t *target) plan() {
	for _, c := range t.node.customs {
		if c.owners[0] == t && len(c.outputs) > 0 {
			a := c.action(t, c.outputs)
			a.OrderOnly = c.waitsFor()
			t.p.add(a)
		}
	}
	t.addCleanFiles()
	if !t.compiles() {
		t.planUtility()
		return
	}
	t.checkSupport()
	set := t.sourceSet()
	for _, file := range set.pending {
		t.p.write(t.Origin, file[0], file[1])
	}
	compilers := map[string]*compiler{}
	for _, src := range set.compiled {
		if compilers[src.language] == nil {
			compilers[src.language] = t.compiler(src.language)
		}
		compile := compilers[src.language].compile(src, t.ready())
		compilers[src.language].lint(src, compile)
		t.p.add(compile)
	}
	if t.Type == model.ObjectLibrary {
		if len(set.all) == 0 {
			t.p.failf(t.Origin, "no SOURCES given to target %q", t.Name)
		}
		t.phony(t.product(), slices.Concat(set.objects(), t.ready()))
		return
	}
	objects := slices.Concat(set.external, set.objects())
	if t.needsDeviceLink() {
		device := t.deviceLink(objects)
		device.OrderOnly, objects = t.finished(), append(objects, device.Outputs[0])
		t.p.add(device)
	}
	link := t.link(objects)
	link.OrderOnly = distinct.InPlace(slices.Concat(t.finished(), t.ready()))
	if t.files().Bundle != "" {
		link.OrderOnly = append(link.OrderOnly, t.fillBundle(link)...)
	}
	t.p.add(link)
}

// planUtility plans a custom target, or an interface library that has sources.
func (t *target) planUtility() {
	outputs := []string{t.commandName()}
	a := &action.Action{Kind: action.Custom, Target: t.Name, Origin: place(t.Origin), Dir: t.Dir.BinaryDir, Outputs: outputs}
	if t.Command != nil {
		a = t.dir.index().ofTargets[t.Command].action(t, outputs)
	}
	if t.Command == nil || t.Command.Comment == "" {
		a.Description = "Running " + t.Name
	}
	t.addEvents(a)
	a.OrderOnly, a.AlwaysRun = t.finished(), true
	if len(a.Commands) == 0 && len(a.Byproducts) == 0 {
		t.phony(outputs[0], distinct.InPlace(slices.Concat(a.Inputs, a.OrderOnly)))
	} else {
		t.p.add(a)
	}
	// The commands wait for the files that they depend on, not for every generated source.
	if t.product() != outputs[0] {
		t.phony(t.product(), append(t.generated(), outputs[0]))
	}
}

// checkSupport speaks up about the properties that CMake would act on and the planner does not.
func (t *target) checkSupport() {
	for _, property := range []string{"AUTOMOC", "AUTOUIC", "AUTORCC"} {
		if t.Props.Bool(property) && (t.Dir.FindTarget("Qt5::Core") != nil || t.Dir.FindTarget("Qt6::Core") != nil) {
			t.p.fail(diag.Errorf(t.originOf(property), "target %q uses %s, which ortbuild does not support", t.Name, property).
				WithHint("run Qt's generators from custom commands, as qt_wrap_cpp() does"))
		}
	}
	if t.Props.Has("COMMON_LANGUAGE_RUNTIME") && t.dir.on("MSVC") {
		t.p.fail(diag.Errorf(t.originOf("COMMON_LANGUAGE_RUNTIME"), "target %q uses COMMON_LANGUAGE_RUNTIME, which ortbuild does not support", t.Name).
			WithHint("give the compiler /clr with target_compile_options()"))
	}
	if t.Props.Bool("GNUtoMS") && t.dir.on("MINGW") && t.Type == model.SharedLibrary {
		t.p.fail(diag.Errorf(t.originOf("GNUtoMS"), "target %q uses GNUtoMS, which ortbuild does not support", t.Name).
			WithHint("make the .lib file in a POST_BUILD command"))
	}
}

func (t *target) addCleanFiles() {
	for _, file := range value.Split(t.eval("ADDITIONAL_CLEAN_FILES")) {
		t.p.graph.CleanFiles = append(t.p.graph.CleanFiles, absolute(t.Dir.BinaryDir, file))
	}
}

// nameTargets lists what can be built: "all", each target, and "FOLDER/all" for each directory below the top.
func (p *Planner) nameTargets(targets []*target) {
	defaults := map[*model.Directory]*action.Target{}
	for _, dir := range p.project.Directories {
		defaults[dir] = &action.Target{Name: strings.TrimPrefix(p.spell(dir.BinaryDir)+"/all", "./")}
		for _, file := range value.Split(p.eval(p.Context(dir), dir.Props.Get("ADDITIONAL_CLEAN_FILES"))) {
			p.graph.CleanFiles = append(p.graph.CleanFiles, absolute(dir.BinaryDir, file))
		}
	}
	named := make([]action.Target, len(targets))
	for i, t := range targets {
		named[i] = action.Target{Name: t.Name, Outputs: []string{t.product()}}
		if t.HasArtifact() {
			named[i].Artifacts = []string{t.files().File}
			if stem, isLoader := strings.CutSuffix(t.files().File, ".js"); isLoader && t.dir.on("EMSCRIPTEN") {
				named[i].Artifacts = append(named[i].Artifacts, stem+".wasm")
			}
		} else if jar := t.Props.Get("JAR_FILE"); jar != "" {
			named[i].Artifacts = []string{absolute(t.Dir.BinaryDir, jar)}
		}
		// A target that says for itself that it is not excluded overrules its directories.
		decided := t.Props.Has("EXCLUDE_FROM_ALL")
		if decided && value.IsOn(t.eval("EXCLUDE_FROM_ALL")) {
			continue
		}
		for dir := t.Dir; dir != nil; dir = dir.Parent {
			all := defaults[dir]
			all.Outputs, all.Artifacts = append(all.Outputs, named[i].Outputs...), append(all.Artifacts, named[i].Artifacts...)
			if !decided && dir.Props.Bool("EXCLUDE_FROM_ALL") {
				break
			}
		}
	}
	p.graph.Targets = append([]action.Target{*defaults[p.project.Top()]}, named...)
	for _, dir := range p.project.Directories[1:] {
		p.graph.Targets = append(p.graph.Targets, *defaults[dir])
	}
}

// checkOutputs refuses a plan in which two actions make one file.
func (p *Planner) checkOutputs() {
	makers := make(map[string]*action.Action, len(p.graph.Actions))
	for _, a := range p.graph.Actions {
		for _, output := range a.Outputs {
			if other := makers[output]; other != nil {
				p.fail(diag.Errorf(p.project.Top().FindTarget(a.Target).Origin, "two commands make %s", output).
					WithNote("one of target %q, from %s", other.Target, other.Origin).WithNote("one of target %q, from %s", a.Target, a.Origin))
			}
			makers[output] = a
		}
	}
}

func (p *Planner) readPools() {
	pools, set := p.project.Props.Lookup("JOB_POOLS")
	if !set {
		pools = p.project.Top().Get("CMAKE_JOB_POOLS")
	}
	for _, pool := range value.Split(pools) {
		name, text, _ := strings.Cut(pool, "=")
		size, err := strconv.Atoi(text)
		if err != nil || size < 0 {
			p.failf(nil, "the job pool %q is not of the form NAME=NUMBER", pool)
		}
		if p.graph.Pools == nil {
			p.graph.Pools = map[string]int{}
		}
		p.graph.Pools[name] = size
	}
}

func (t *target) pool(property string) string {
	return t.p.checkPool(t.originOf(property), t.Props.Get(property))
}

func (p *Planner) checkPool(origin *diag.Origin, name string) string {
	size, known := p.graph.Pools[name]
	if !known && name != "" && name != "console" {
		p.fail(diag.Errorf(origin, "there is no job pool %q", name).WithHint("declare it in the global property JOB_POOLS"))
	} else if known && size == 0 {
		return "" // a pool of no size has no limit
	}
	return name
}
