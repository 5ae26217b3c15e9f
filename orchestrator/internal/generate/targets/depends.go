package targets

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/targets/digraph"
)

// Order is a target's place in the order of the build.
type Order struct {
	t        *Target
	index    int
	cycle    int       // from 1, the same for targets that depend on each other
	Required []*Target // named by add_dependencies and by custom commands
	Linked   []*Target // enough of its libraries to imply all of them
	After    []*Target // both together, with cycles of libraries undone
	Peers    []*Target // the other static libraries of its cycle
	Customs  []*Custom // those that make its sources
	implied  map[*Target]bool
}

func (o *Order) require(other *Target) { o.Required = append(o.Required, other) }

// traceCustoms finds the custom commands that the target's files come from, and the targets that those need.
func (o *Order) traceCustoms() {
	t := o.t
	index, set := t.Scope.index(), t.Sources.Set()
	seen := map[*Custom]bool{nil: true}
	var follow func(file string)
	use := func(c *Custom) {
		c.evaluate()
		o.Required = append(o.Required, c.Needs...)
		for _, input := range c.InputFiles {
			follow(input)
		}
	}
	attach := func(c *Custom) {
		if !seen[c] {
			seen[c] = true
			c.Owners, o.Customs = append(c.Owners, t), append(o.Customs, c)
			use(c)
		}
	}
	follow = func(file string) {
		if maker := index.byproductOf[file]; maker != nil {
			o.require(maker)
		} else {
			attach(index.byOutput[file])
		}
	}
	for _, src := range set.All {
		follow(src.Text)
		attach(index.byMainDependency[src.Text])
		for _, file := range t.Sources.ObjectDepends(src) {
			follow(file)
		}
	}
	for _, m := range ownCommands(t.Target) {
		use(index.ofTargets[m])
	}
	o.Required = append(o.Required, set.owners...)
}

// namedDependencies returns the targets that add_dependencies gave.
func (o *Order) namedDependencies() []*Target {
	t := o.t
	var named []*Target
	for _, entry := range t.Dependencies {
		found := o.findDependency(entry)
		if found != nil {
			named = append(named, found)
		} else if t.Policies.IsNew(46) {
			problem := diag.Errorf(entry.Origin, "the dependency %q of target %q does not exist", entry.Text, t.Name)
			if near := diag.Nearest(entry.Text, t.Dir.TargetNames()); near != "" {
				problem = problem.WithHint("did you mean %s?", near)
			}
			t.p.Fail(problem)
		}
	}
	return named
}

func (o *Order) findDependency(entry model.Entry) *Target {
	t := o.t
	if entry.Dir != nil && entry.Dir.FindTarget(entry.Text) != nil {
		return t.p.Target(entry.Dir.FindTarget(entry.Text))
	}
	return t.p.Target(t.Dir.FindTarget(entry.Text))
}

// buildable replaces the targets that are not built, such as imported ones, with their own dependencies.
func (o *Order) buildable(targets []*Target) []*Target {
	var result []*Target
	seen := map[*Target]bool{o.t: true}
	for i := 0; i < len(targets); i++ {
		if next := targets[i]; seen[next] {
			continue
		} else if seen[next] = true; next.isBuildable() {
			result = append(result, next)
		} else {
			targets = append(targets, next.Order.namedDependencies()...)
		}
	}
	return result
}

// linkedTargets returns the targets that the target links. Those that another of them is itself linked with are left out.
func (o *Order) linkedTargets() []*Target {
	t := o.t
	var found []*Target
	seen := map[*Target]bool{nil: true, t: true}
	var walk func(libraries []LinkItem, implied map[*Target]bool)
	walk = func(libraries []LinkItem, implied map[*Target]bool) {
		for _, library := range libraries {
			next := library.Target
			if owner := t.p.objectOf[library.Text]; owner != nil {
				found = append(found, owner)
			}
			if seen[next] || implied[next] {
				continue
			}
			seen[next], found = true, append(found, next)
			walk(next.Links.InterfaceFor(t, Linking).Libraries, next.Order.impliedTargets())
		}
	}
	if t.Compiles() {
		walk(t.Links.Libraries(Linking), nil)
	}
	return found
}

// impliedTargets returns the libraries that are sure to be built once the target is.
func (o *Order) impliedTargets() map[*Target]bool {
	t := o.t
	if o.implied == nil && t.Compiles() && t.HasArtifact() {
		o.implied = map[*Target]bool{}
		for _, library := range t.Links.Libraries(Linking) {
			o.implied[library.Target] = true
		}
	}
	return o.implied
}

// orderTargets works out what each target is built after.
func (p *Project) orderTargets(targets []*Target) {
	for i, t := range targets {
		t.Order.index = i
		t.Order.traceCustoms()
	}
	edges := make([][]int, len(targets))
	for i, t := range targets {
		t.Order.Required = t.Order.buildable(append(t.Order.Required, t.Order.namedDependencies()...))
		t.Order.Linked = t.Order.buildable(t.Order.linkedTargets())
		edges[i] = indices(slices.Concat(t.Order.Required, t.Order.Linked))
	}
	components, componentOf := digraph.Components(edges)
	for number, component := range components {
		var members, outside []*Target
		for _, i := range component {
			members = append(members, targets[i])
			for _, next := range edges[i] {
				if componentOf[next] == number {
					continue
				}
				for _, j := range components[componentOf[next]] {
					outside = append(outside, targets[j])
				}
			}
		}
		outside = slices.Clip(distinct.InPlace(outside))
		for _, t := range members {
			t.Order.After, t.Order.cycle = outside, number+1
		}
		if len(members) > 1 {
			p.orderCycle(members)
		}
	}
}

// follows reports whether the target is taken to come after one that it depends on. In a cycle, one of two must come first.
func (o *Order) follows(other *Target) bool {
	return o.cycle == 0 || o.cycle != other.Order.cycle || other.Order.index < o.index
}

func indices(targets []*Target) []int {
	list := make([]int, len(targets))
	for i, t := range targets {
		list[i] = t.Order.index
	}
	return list
}

// orderCycle orders targets that depend on each other, which only static libraries that link each other may.
func (p *Project) orderCycle(members []*Target) {
	edges, free := make([][]int, len(members)), true
	for i, t := range members {
		for _, next := range t.Order.Required {
			if j := slices.Index(members, next); j >= 0 {
				edges[i], t.Order.After, free = append(edges[i], j), append(t.Order.After, next), false
			}
		}
	}
	components, _ := digraph.Components(edges)
	if p.Model.Props.Bool("GLOBAL_DEPENDS_NO_CYCLES") {
		p.Fail(cycleError(members).WithHint("the global property GLOBAL_DEPENDS_NO_CYCLES forbids that"))
	}
	if len(components) < len(members) || slices.ContainsFunc(members, func(t *Target) bool { return t.Type != model.StaticLibrary }) {
		p.Fail(cycleError(members))
	}
	for _, t := range members {
		if free {
			t.Order.Peers = members
		}
	}
}

func cycleError(members []*Target) *diag.Diagnostic {
	problem := diag.Errorf(members[0].Origin, "%d targets depend on each other in a cycle", len(members)).
		WithHint("only static libraries may do that, and only by linking each other")
	for _, t := range members {
		var names []string
		for _, next := range distinct.InPlace(slices.Concat(t.Order.Required, t.Order.Linked)) {
			if slices.Contains(members, next) {
				names = append(names, next.Name)
			}
		}
		problem = problem.WithNote("%s (%s) depends on %s", t.Name, t.Type, strings.Join(names, ", "))
	}
	return problem
}

// Product returns the file, or the name, whose making completes the target.
func (o *Order) Product() string {
	t := o.t
	if t.HasArtifact() {
		return t.Output.Files().File
	}
	if len(o.Customs) > 0 {
		return t.WorkDir() + "/done"
	}
	return o.CommandName()
}

// CommandName returns the name under which a custom target's commands run.
func (o *Order) CommandName() string {
	name := o.t.Dir.BinaryDir + "/CMakeFiles/" + o.t.Name
	if config := o.t.p.Config; config != "" {
		return name + "-" + config
	}
	return name
}

// Finished returns the products that stand for everything the target is built after.
func (o *Order) Finished() []string {
	var products []string
	seen := map[*Target]bool{}
	var add func(targets []*Target)
	add = func(targets []*Target) {
		for _, next := range targets {
			if seen[next] {
				continue
			}
			seen[next], products = true, append(products, next.Order.Product())
			if next.Type == model.ObjectLibrary {
				add(next.Order.After) // objects do not wait for the libraries that they will be linked with
			}
		}
	}
	add(o.After)
	return products
}

// Generated returns the files that the target's custom commands make.
func (o *Order) Generated() []string {
	var files []string
	for _, c := range o.Customs {
		files = append(files, c.OutputFiles...)
	}
	return files
}

// WaitsFor returns what a custom command waits for: whatever all of the targets that have it are built after.
func (c *Custom) WaitsFor() []string {
	if c.ExplicitOnly {
		var products []string
		for _, needed := range c.Owners[0].Order.buildable(slices.Clone(c.Needs)) {
			products = append(products, needed.Order.Product())
		}
		return products
	}
	if len(c.Owners) == 1 {
		return c.Owners[0].Order.Finished()
	}
	count := map[*Target]int{}
	var common []string
	for round, owner := range c.Owners {
		seen := map[*Target]bool{}
		for queue := slices.Clone(owner.Order.After); len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if seen[next] {
				continue
			}
			seen[next], queue = true, append(queue, next.Order.After...)
			count[next]++
			if round == len(c.Owners)-1 && count[next] == len(c.Owners) {
				common = append(common, next.Order.Product())
			}
		}
	}
	return common
}
