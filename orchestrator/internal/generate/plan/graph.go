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
	"ortbuild/orchestrator/internal/generate/targets"
)

// Graph plans every target, and writes the files that are made at planning time.
func (p *Planner) Graph() (*action.Graph, error) {
	if p.graph == nil {
		p.graph = &action.Graph{SourceDir: p.Model.SourceDir, BuildDir: p.Model.BinaryDir}
		p.plan()
	}
	if p.Err() != nil {
		return nil, p.Err()
	}
	return p.graph, nil
}

func (p *Planner) plan() {
	p.readPools()
	built := p.Resolve()
	for _, t := range built {
		p.target(t).plan()
	}
	p.nameTargets(built)
	if !p.Failed() { // else names may be missing parts
		p.checkOutputs()
	}
}

func (p *Planner) add(a *action.Action) { p.graph.Actions = append(p.graph.Actions, a) }

// phony adds a name for inputs, and returns it.
func (t *target) phony(name string, inputs []string) string {
	t.p.add(&action.Action{
		Kind: action.Phony, Target: t.Name, Origin: place(t.Origin), Dir: t.p.Model.BinaryDir, Inputs: inputs, Outputs: []string{name},
	})
	return name
}

// plan adds the target's actions, once.
func (t *target) plan() {
	if t.isPlanned {
		return
	}
	t.isPlanned = true
	for _, c := range t.Order.Customs {
		if c.Owners[0] == t.Target && len(c.OutputFiles) > 0 {
			a := t.customAction(c, c.OutputFiles)
			a.OrderOnly = c.WaitsFor()
			t.p.add(a)
		}
	}
	t.addCleanFiles()
	if !t.Compiles() {
		t.planUtility()
		return
	}
	t.checkSupport()
	set := t.Sources.Set()
	for _, file := range set.Pending {
		t.p.Write(t.Origin, file.Path, file.Content)
	}
	compilers := map[string]*compiler{}
	for _, src := range set.Compiled {
		if compilers[src.Language] == nil {
			compilers[src.Language] = t.compiler(src.Language)
		}
		compile := compilers[src.Language].compile(src, t.ready())
		compilers[src.Language].lint(src, compile)
		t.p.add(compile)
	}
	for _, language := range set.Languages {
		if compilers[language] != nil {
			compilers[language].collate()
		}
	}
	if t.Type == model.ObjectLibrary {
		t.phony(t.Order.Product(), slices.Concat(set.Objects(), t.ready()))
		return
	}
	if t.linker().Name == "" {
		return
	}
	objects := slices.Concat(set.External, set.Objects())
	if t.needsDeviceLink() {
		device := t.deviceLink(objects)
		device.OrderOnly, objects = t.Order.Finished(), append(objects, device.Outputs[0])
		t.p.add(device)
	}
	link := t.link(objects)
	link.OrderOnly = distinct.InPlace(slices.Concat(t.Order.Finished(), t.ready()))
	if t.Output.Files().Bundle != "" {
		link.OrderOnly = append(link.OrderOnly, t.fillBundle(link)...)
	}
	t.p.add(link)
}

// planUtility plans a custom target, or an interface library that has sources.
func (t *target) planUtility() {
	outputs := []string{t.Order.CommandName()}
	a := &action.Action{Kind: action.Custom, Target: t.Name, Origin: place(t.Origin), Dir: t.Dir.BinaryDir, Outputs: outputs}
	if t.Command != nil {
		a = t.customAction(t.Scope.Event(t.Command), outputs)
	}
	if t.Command == nil || t.Command.Comment == "" {
		a.Description = "Running " + t.Name
	}
	t.addEvents(a)
	a.OrderOnly, a.AlwaysRun = t.Order.Finished(), true
	if len(a.Commands) == 0 && len(a.Byproducts) == 0 {
		t.phony(outputs[0], distinct.InPlace(slices.Concat(a.Inputs, a.OrderOnly)))
	} else {
		t.p.add(a)
	}
	// The commands wait for the files that they depend on, not for every generated source.
	if t.Order.Product() != outputs[0] {
		t.phony(t.Order.Product(), append(t.Order.Generated(), outputs[0]))
	}
}

// checkSupport speaks up about the properties that CMake would act on and the planner does not.
func (t *target) checkSupport() {
	for _, property := range []string{"AUTOMOC", "AUTOUIC", "AUTORCC"} {
		if t.Props.Bool(property) && (t.Dir.FindTarget("Qt5::Core") != nil || t.Dir.FindTarget("Qt6::Core") != nil) {
			t.p.Fail(diag.Errorf(t.OriginOf(property), "target %q uses %s, which ortbuild does not support", t.Name, property).
				WithHint("run Qt's generators from custom commands, as qt_wrap_cpp() does"))
		}
	}
	if t.Props.Has("COMMON_LANGUAGE_RUNTIME") && t.Scope.On("MSVC") {
		t.p.Fail(diag.Errorf(t.OriginOf("COMMON_LANGUAGE_RUNTIME"), "target %q uses COMMON_LANGUAGE_RUNTIME, which ortbuild does not support", t.Name).
			WithHint("give the compiler /clr with target_compile_options()"))
	}
	if t.Props.Bool("GNUtoMS") && t.Scope.On("MINGW") && t.Type == model.SharedLibrary {
		t.p.Fail(diag.Errorf(t.OriginOf("GNUtoMS"), "target %q uses GNUtoMS, which ortbuild does not support", t.Name).
			WithHint("make the .lib file in a POST_BUILD command"))
	}
}

func (t *target) addCleanFiles() {
	for _, file := range value.Split(t.Eval("ADDITIONAL_CLEAN_FILES")) {
		t.p.graph.CleanFiles = append(t.p.graph.CleanFiles, t.p.Absolute(t.Dir.BinaryDir, file))
	}
}

// nameTargets lists what can be built: "all", each target, and "FOLDER/all" for each directory below the top.
func (p *Planner) nameTargets(built []*targets.Target) {
	defaults := map[*model.Directory]*action.Target{}
	for _, dir := range p.Model.Directories {
		defaults[dir] = &action.Target{Name: strings.TrimPrefix(p.spell(dir.BinaryDir)+"/all", "./")}
		for _, file := range value.Split(p.Eval(p.Context(dir), dir.Props.Get("ADDITIONAL_CLEAN_FILES"))) {
			p.graph.CleanFiles = append(p.graph.CleanFiles, p.Absolute(dir.BinaryDir, file))
		}
	}
	named := make([]action.Target, len(built))
	for i, t := range built {
		named[i] = action.Target{Name: t.Name, Outputs: []string{t.Order.Product()}}
		if t.HasArtifact() {
			named[i].Artifacts = []string{t.Output.Files().File}
			if stem, isLoader := strings.CutSuffix(t.Output.Files().File, ".js"); isLoader && t.Scope.On("EMSCRIPTEN") {
				named[i].Artifacts = append(named[i].Artifacts, stem+".wasm")
			}
		} else if jar := t.Props.Get("JAR_FILE"); jar != "" {
			named[i].Artifacts = []string{p.Absolute(t.Dir.BinaryDir, jar)}
		}
		// A target that says for itself that it is not excluded overrules its directories.
		decided := t.Props.Has("EXCLUDE_FROM_ALL")
		if decided && value.IsOn(t.Eval("EXCLUDE_FROM_ALL")) {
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
	p.graph.Targets = append([]action.Target{*defaults[p.Model.Top()]}, named...)
	for _, dir := range p.Model.Directories[1:] {
		p.graph.Targets = append(p.graph.Targets, *defaults[dir])
	}
}

// checkOutputs refuses a plan in which two actions make one file.
func (p *Planner) checkOutputs() {
	makers := make(map[string]*action.Action, len(p.graph.Actions))
	for _, a := range p.graph.Actions {
		for _, output := range a.Outputs {
			if other := makers[output]; other != nil {
				p.Fail(diag.Errorf(p.Model.Top().FindTarget(a.Target).Origin, "two commands make %s", output).
					WithNote("one of target %q, from %s", other.Target, other.Origin).WithNote("one of target %q, from %s", a.Target, a.Origin))
			}
			makers[output] = a
		}
	}
}

func (p *Planner) readPools() {
	pools, set := p.Model.Props.Lookup("JOB_POOLS")
	if !set {
		pools = p.Model.Top().Get("CMAKE_JOB_POOLS")
	}
	for _, pool := range value.Split(pools) {
		name, text, _ := strings.Cut(pool, "=")
		size, err := strconv.Atoi(text)
		if err != nil || size < 0 {
			p.Failf(nil, "the job pool %q is not of the form NAME=NUMBER", pool)
		}
		if p.graph.Pools == nil {
			p.graph.Pools = map[string]int{}
		}
		p.graph.Pools[name] = size
	}
}

func (t *target) pool(property string) string {
	return t.p.checkPool(t.OriginOf(property), t.Props.Get(property))
}

func (p *Planner) checkPool(origin *diag.Origin, name string) string {
	size, known := p.graph.Pools[name]
	if !known && name != "" && name != "console" {
		p.Fail(diag.Errorf(origin, "there is no job pool %q", name).WithHint("declare it in the global property JOB_POOLS"))
	} else if known && size == 0 {
		return "" // a pool of no size has no limit
	}
	return name
}

// ready returns what the target's compiles wait for: its generated files and those
// of its libraries, and the whole of any other dependency. They do not wait for libraries to be linked.
func (t *target) ready() []string {
	if t.readyKnown {
		return t.readyFiles
	}
	t.readyKnown = true
	files := t.Order.Generated()
	for _, peer := range t.Order.Peers {
		files = append(files, peer.Order.Generated()...)
	}
	for _, next := range t.Order.After {
		if next.Compiles() && next.Type != model.Executable {
			files = append(files, t.p.target(next).ready()...)
		} else {
			files = append(files, next.Order.Product())
		}
	}
	t.readyFiles = distinct.InPlace(files)
	if len(t.readyFiles) > 1 {
		t.readyFiles = []string{t.phony(t.WorkDir()+"/ready", t.readyFiles)}
	}
	return t.readyFiles
}
