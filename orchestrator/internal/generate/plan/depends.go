package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/plan/digraph"
)

// node is a target's place in the order of the build.
type node struct {
	index    int
	required []*target // named by add_dependencies and by custom commands
	linked   []*target // enough of its libraries to imply all of them
	after    []*target // both together, with cycles of libraries undone
	peers    []*target // the other static libraries of its cycle
	customs  []*custom // those that make its sources
	// ready is what must exist before its sources, or those of targets that link it, are compiled.
	ready      []string
	readyKnown bool
}

func (n *node) require(other *target) { n.required = append(n.required, other) }

// traceCustoms finds the custom commands that the target's files come from, and the targets that those need.
func (t *target) traceCustoms() {
	index, set := t.dir.index(), t.sourceSet()
	seen := map[*custom]bool{nil: true}
	var follow func(file string)
	use := func(c *custom) {
		c.evaluate()
		t.node.required = append(t.node.required, c.targets...)
		for _, input := range c.inputs {
			follow(input)
		}
	}
	attach := func(c *custom) {
		if !seen[c] {
			seen[c] = true
			c.owners, t.node.customs = append(c.owners, t), append(t.node.customs, c)
			use(c)
		}
	}
	follow = func(file string) {
		if maker := index.byproductOf[file]; maker != nil {
			t.node.require(maker)
		} else {
			attach(index.byOutput[file])
		}
	}
	for _, src := range set.all {
		follow(src.text)
		attach(index.byMainDependency[src.text])
		for _, file := range t.objectDepends(src) {
			follow(file)
		}
	}
	for _, m := range ownCommands(t.Target) {
		use(index.ofTargets[m])
	}
	t.node.required = append(t.node.required, set.owners...)
}

// namedDependencies returns the targets that add_dependencies gave.
func (t *target) namedDependencies() []*target {
	var named []*target
	for _, entry := range t.Dependencies {
		found := t.findDependency(entry)
		if found != nil {
			named = append(named, found)
		} else if t.Policies.IsNew(46) {
			problem := diag.Errorf(entry.Origin, "the dependency %q of target %q does not exist", entry.Text, t.Name)
			if near := diag.Nearest(entry.Text, t.Dir.TargetNames()); near != "" {
				problem = problem.WithHint("did you mean %s?", near)
			}
			t.p.fail(problem)
		}
	}
	return named
}

func (t *target) findDependency(entry model.Entry) *target {
	if entry.Dir != nil && entry.Dir.FindTarget(entry.Text) != nil {
		return t.p.target(entry.Dir.FindTarget(entry.Text))
	}
	return t.p.target(t.Dir.FindTarget(entry.Text))
}

// buildable replaces the targets that are not built, such as imported ones, with their own dependencies.
func (t *target) buildable(targets []*target) []*target {
	var result []*target
	seen := map[*target]bool{t: true}
	for i := 0; i < len(targets); i++ {
		if next := targets[i]; seen[next] {
			continue
		} else if seen[next] = true; next.isBuildable() {
			result = append(result, next)
		} else {
			targets = append(targets, next.namedDependencies()...)
		}
	}
	return result
}

// linkedTargets returns the targets that t links. Those that another of them is itself linked with are left out.
func (t *target) linkedTargets() []*target {
	var found []*target
	seen := map[*target]bool{nil: true, t: true}
	var walk func(libraries []linkItem, implied map[*target]bool)
	walk = func(libraries []linkItem, implied map[*target]bool) {
		for _, library := range libraries {
			next := library.target
			if owner := t.p.objectOf[library.text]; owner != nil {
				found = append(found, owner)
			}
			if seen[next] || implied[next] {
				continue
			}
			seen[next], found = true, append(found, next)
			walk(next.interfaceFor(t, linking).libraries, next.impliedTargets())
		}
	}
	if t.compiles() {
		walk(t.libraries(linking), nil)
	}
	return found
}

// impliedTargets returns the libraries that are sure to be built once the target is.
func (t *target) impliedTargets() map[*target]bool {
	if t.implied == nil && t.compiles() && t.HasArtifact() {
		t.implied = map[*target]bool{}
		for _, library := range t.libraries(linking) {
			t.implied[library.target] = true
		}
	}
	return t.implied
}

// orderTargets works out what each target is built after.
func (p *Planner) orderTargets(targets []*target) {
	for i, t := range targets {
		t.node.index = i
		t.traceCustoms()
	}
	edges := make([][]int, len(targets))
	for i, t := range targets {
		t.node.required = t.buildable(append(t.node.required, t.namedDependencies()...))
		t.node.linked = t.buildable(t.linkedTargets())
		edges[i] = indices(slices.Concat(t.node.required, t.node.linked))
	}
	components, componentOf := digraph.Components(edges)
	for number, component := range components {
		var members, outside []*target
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
			t.node.after = outside
		}
		if len(members) > 1 {
			p.orderCycle(members)
		}
	}
}

func indices(targets []*target) []int {
	list := make([]int, len(targets))
	for i, t := range targets {
		list[i] = t.node.index
	}
	return list
}

// orderCycle orders targets that depend on each other, which only static libraries that link each other may.
func (p *Planner) orderCycle(members []*target) {
	edges, free := make([][]int, len(members)), true
	for i, t := range members {
		for _, next := range t.node.required {
			if j := slices.Index(members, next); j >= 0 {
				edges[i], t.node.after, free = append(edges[i], j), append(t.node.after, next), false
			}
		}
	}
	components, _ := digraph.Components(edges)
	if p.project.Props.Bool("GLOBAL_DEPENDS_NO_CYCLES") {
		p.fail(cycleError(members).WithHint("the global property GLOBAL_DEPENDS_NO_CYCLES forbids that"))
	}
	if len(components) < len(members) || slices.ContainsFunc(members, func(t *target) bool { return t.Type != model.StaticLibrary }) {
		p.fail(cycleError(members))
	}
	for _, t := range members {
		if free {
			t.node.peers = members
		}
	}
}

func cycleError(members []*target) *diag.Diagnostic {
	problem := diag.Errorf(members[0].Origin, "%d targets depend on each other in a cycle", len(members)).
		WithHint("only static libraries may do that, and only by linking each other")
	for _, t := range members {
		var names []string
		for _, next := range distinct.InPlace(slices.Concat(t.node.required, t.node.linked)) {
			if slices.Contains(members, next) {
				names = append(names, next.Name)
			}
		}
		problem = problem.WithNote("%s (%s) depends on %s", t.Name, t.Type, strings.Join(names, ", "))
	}
	return problem
}

// product returns the file, or the name, whose making completes the target.
func (t *target) product() string {
	if t.HasArtifact() {
		return t.files().File
	}
	if len(t.node.customs) > 0 {
		return t.workDir() + "/done"
	}
	return t.commandName()
}

// commandName returns the name under which a custom target's commands run.
func (t *target) commandName() string { return t.Dir.BinaryDir + "/CMakeFiles/" + t.Name }

// finished returns the products that stand for everything the target is built after.
func (t *target) finished() []string {
	var products []string
	seen := map[*target]bool{}
	var add func(targets []*target)
	add = func(targets []*target) {
		for _, next := range targets {
			if seen[next] {
				continue
			}
			seen[next], products = true, append(products, next.product())
			if next.Type == model.ObjectLibrary {
				add(next.node.after) // objects do not wait for the libraries that they will be linked with
			}
		}
	}
	add(t.node.after)
	return products
}

// generated returns the files that the target's custom commands make.
func (t *target) generated() []string {
	var files []string
	for _, c := range t.node.customs {
		files = append(files, c.outputs...)
	}
	return files
}

// ready returns what the target's compiles wait for: its generated files and those
// of its libraries, and the whole of any other dependency. They do not wait for libraries to be linked.
func (t *target) ready() []string {
	if t.node.readyKnown {
		return t.node.ready
	}
	t.node.readyKnown = true
	files := t.generated()
	for _, peer := range t.node.peers {
		files = append(files, peer.generated()...)
	}
	for _, next := range t.node.after {
		if next.compiles() && next.Type != model.Executable {
			files = append(files, next.ready()...)
		} else {
			files = append(files, next.product())
		}
	}
	if t.node.ready = distinct.InPlace(files); len(t.node.ready) > 1 {
		t.node.ready = []string{t.phony(t.workDir()+"/ready", t.node.ready)}
	}
	return t.node.ready
}

// waitsFor returns what a custom command waits for: whatever all of the targets that have it are built after.
func (c *custom) waitsFor() []string {
	if c.ExplicitOnly {
		var products []string
		for _, needed := range c.owners[0].buildable(slices.Clone(c.targets)) {
			products = append(products, needed.product())
		}
		return products
	}
	if len(c.owners) == 1 {
		return c.owners[0].finished()
	}
	count := map[*target]int{}
	var common []string
	for round, owner := range c.owners {
		seen := map[*target]bool{}
		for queue := slices.Clone(owner.node.after); len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if seen[next] {
				continue
			}
			seen[next], queue = true, append(queue, next.node.after...)
			if count[next]++; round == len(c.owners)-1 && count[next] == len(c.owners) {
				common = append(common, next.product())
			}
		}
	}
	return common
}
