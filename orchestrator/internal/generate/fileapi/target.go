package fileapi

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// target describes one target that can be built.
type target struct {
	*codemodel
	t      *targets.Target
	traces *backtraces
	// bringers holds, for each library that the target reaches, its own call that brings that in.
	bringers map[*targets.Target]*diag.Origin
}

func (c *codemodel) target(t *targets.Target) object {
	d := &target{codemodel: c, t: t, traces: &backtraces{shorten: c.inSource}, bringers: map[*targets.Target]*diag.Origin{}}
	if t.Compiles() {
		d.findBringers()
	}
	o := object{"name": t.Name, "id": c.id(t.Target), "type": t.Type, "paths": c.pathsOf(t.Dir)}.with("backtrace", d.traces.of(t.Origin))
	if t.HasArtifact() {
		o["nameOnDisk"] = path.Base(t.Output.Files().NameLink)
		d.addLink(o)
	}
	if folder := t.Props.Get("FOLDER"); folder != "" && usesFolders(c.project) {
		o["folder"] = object{"name": folder}
	}
	var destinations []object
	for _, installed := range c.installs[t.Target] {
		destinations = append(destinations, object{"path": installed.destination}.with("backtrace", d.traces.of(installed.origin)))
	}
	if destinations != nil {
		o["install"] = object{"prefix": object{"path": t.Dir.Get("CMAKE_INSTALL_PREFIX")}, "destinations": destinations}
	}
	o.with("artifacts", d.artifacts()).with("launchers", d.launchers()).with("dependencies", d.dependencies())
	d.addSources(o)
	return o.with("backtraceGraph", d.traces.graph())
}

func usesFolders(project *model.Project) bool {
	if text, set := project.Props.Lookup("USE_FOLDERS"); set {
		return value.IsOn(text)
	}
	return project.Top().Policies.IsNew(143)
}

func (d *target) findBringers() {
	for _, why := range []targets.Purpose{targets.Compiling, targets.Linking} {
		seen := map[*targets.Target]bool{nil: true, d.t: true}
		var visit func(library *targets.Target, origin *diag.Origin)
		visit = func(library *targets.Target, origin *diag.Origin) {
			if seen[library] {
				return
			}
			seen[library], d.bringers[library] = true, cmp.Or(d.bringers[library], origin)
			for _, next := range library.Links.InterfaceFor(d.t, why).Libraries {
				visit(next.Target, origin)
			}
		}
		for _, library := range d.t.Links.Libraries(why) {
			visit(library.Target, library.Origin)
		}
	}
}

// traced adds an item's backtrace to o. What a library passes on is traced to the call that links it.
func (d *target) traced(o object, item targets.Item) object {
	return o.with("backtrace", d.traces.of(cmp.Or(d.bringers[item.From], item.Origin)))
}

func (d *target) addLink(o object) {
	var fragments []object
	for _, part := range d.planner.LinkParts(d.t) {
		fragments = append(fragments, d.traced(object{"fragment": part.Text, "role": part.Role}, part.Item))
	}
	link := object{}.with("commandFragments", fragments).with("lto", d.t.Props.Bool(d.t.Specific("INTERPROCEDURAL_OPTIMIZATION")))
	if d.t.IsLinked() {
		o["link"] = link.with("language", d.t.Links.LinkerLanguage()).with("sysroot", d.sysroot("LINK"))
	} else {
		o["archive"] = link
	}
}

func (d *target) sysroot(step string) object {
	if root := cmp.Or(d.t.Dir.Get("CMAKE_SYSROOT_"+step), d.t.Dir.Get("CMAKE_SYSROOT")); root != "" {
		return object{"path": root}
	}
	return nil
}

func (d *target) artifacts() (artifacts []object) {
	var files []string
	switch t := d.t; {
	case t.Type == model.ObjectLibrary:
		files = t.Sources.Set().Objects()
	case t.HasArtifact():
		files = []string{t.Output.Files().NameLink, t.Output.Files().ImportLibrary}
		if t.IsLinked() && t.Scope.DLLs {
			files = append(files, t.Output.Files().PDB)
		}
	}
	for _, file := range files {
		if file != "" {
			artifacts = append(artifacts, object{"path": d.inBuild(file)})
		}
	}
	return artifacts
}

func (d *target) launchers() (launchers []object) {
	add := func(kind, property string) {
		if words := value.Split(d.t.Eval(property)); len(words) > 0 && d.t.Type == model.Executable {
			launchers = append(launchers, object{"type": kind, "command": d.inSource(words[0])}.with("arguments", words[1:]))
		}
	}
	add("test", "TEST_LAUNCHER")
	if d.t.Scope.On("CMAKE_CROSSCOMPILING") {
		add("emulator", "CROSSCOMPILING_EMULATOR")
	}
	return launchers
}

// dependencies lists all that the target links, directly or not, and what else must be built before it.
func (d *target) dependencies() (dependencies []object) {
	origins := map[*model.Target]*diag.Origin{}
	for _, required := range d.t.Order.Required {
		origins[required.Target] = nil
	}
	if d.t.Compiles() {
		d.t.Links.EachLinked(func(linked *targets.Target) { origins[linked.Target] = d.bringers[linked] })
	}
	commands := d.customs()
	for _, event := range slices.Concat(d.t.PreBuild, d.t.PreLink, []*model.CustomCommand{d.t.Command}, d.t.PostBuild) {
		if event != nil {
			commands = append(commands, d.t.Scope.Event(event))
		}
	}
	for _, command := range slices.Backward(commands) { // the first that needs a target is named
		for _, needed := range command.Needs {
			origins[needed.Target] = command.Origin
		}
	}
	for _, entry := range d.t.Dependencies {
		origins[d.t.Dir.FindTarget(entry.Text)] = entry.Origin
	}
	// A library that is not built, such as an interface library, passes on what it waits for.
	for _, library := range slices.Collect(maps.Keys(origins)) {
		if _, isBuilt := d.targetIndex[library]; library != nil && !isBuilt {
			for _, entry := range library.Dependencies {
				origins[library.Dir.FindTarget(entry.Text)] = entry.Origin
			}
		}
	}
	var needed []*model.Target
	for other := range origins {
		if _, isBuilt := d.targetIndex[other]; isBuilt && other != d.t.Target {
			needed = append(needed, other)
		}
	}
	slices.SortFunc(needed, func(a, b *model.Target) int { return d.targetIndex[a] - d.targetIndex[b] })
	for _, other := range needed {
		dependencies = append(dependencies, object{"id": d.id(other)}.with("backtrace", d.traces.of(origins[other])))
	}
	return dependencies
}
