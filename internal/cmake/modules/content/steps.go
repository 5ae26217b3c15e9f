package content

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// step is one custom command of an external project. Its output is a stamp file.
type step struct {
	name, comment, dir string
	origin             *diag.Origin
	commands           [][]string
	after, before      []string // steps
	files              []string // or targets
	byproducts         []string

	independent, always, excluded, log, terminal bool
}

func (p *project) step(name string) *step {
	if at := slices.IndexFunc(p.steps, func(s *step) bool { return s.name == name }); at >= 0 {
		return p.steps[at]
	}
	return nil
}

const stepKeywords = `COMMAND COMMENT DEPENDEES DEPENDERS DEPENDS INDEPENDENT BYPRODUCTS ALWAYS JOB_SERVER_AWARE
	EXCLUDE_FROM_MAIN WORKING_DIRECTORY LOG USES_TERMINAL`

func addStep(in *interp.Interp, p *project, args []string) error {
	if p.finished || in.Dir() != p.target.Dir {
		return in.Errorf("steps can be added to %s only in its own directory", p.name)
	}
	if p.step(args[0]) != nil {
		return in.Errorf("external project %s already has a step %s", p.name, args[0])
	}
	o := parseOptions(args[1:], stepKeywords)
	p.steps = append(p.steps, &step{
		name: args[0], origin: in.Origin(), commands: p.commands(o, "COMMAND"),
		comment: p.tokens().Replace(value.Join(o["COMMENT"])), dir: p.tokens().Replace(o.first("WORKING_DIRECTORY")),
		after: o["DEPENDEES"], before: o["DEPENDERS"], files: o["DEPENDS"], byproducts: o["BYPRODUCTS"],
		independent: o.on("INDEPENDENT"), always: o.on("ALWAYS"), excluded: o.on("EXCLUDE_FROM_MAIN"),
		log: o.on("LOG"), terminal: o.on("USES_TERMINAL"),
	})
	return p.addRequestedTarget(in, args[0])
}

// addRequestedTarget gives a step the target that STEP_TARGETS or its kin ask for.
func (p *project) addRequestedTarget(in *interp.Interp, name string) error {
	listed := func(keyword string) bool {
		if p.options.has(keyword) {
			return slices.Contains(p.options[keyword], name)
		}
		return slices.Contains(value.Split(inherited(in, "EP_"+keyword)), name)
	}
	switch {
	case listed("STEP_TARGETS"):
		return addStepTargets(in, p, []string{name})
	case listed("INDEPENDENT_STEP_TARGETS"):
		return addStepTargets(in, p, []string{"NO_DEPENDS", name})
	}
	return nil
}

func addStepTargets(in *interp.Interp, p *project, steps []string) error {
	strict, detached := p.target.Policies.IsNew(stepTargetsPolicy), steps[0] == "NO_DEPENDS"
	if detached && strict {
		return in.Errorf("NO_DEPENDS and INDEPENDENT_STEP_TARGETS are not allowed under policy CMP0114").
			WithHint("use plain step targets: those of independent steps wait for no other target")
	}
	for _, name := range steps {
		target := p.name + "-" + name
		if name == "NO_DEPENDS" || in.Dir().FindTarget(target) != nil {
			continue
		}
		if err := in.Invoke("add_custom_target", target, "DEPENDS", p.stamp(name)); err != nil {
			return err
		}
		if s := p.step(name); detached || strict && s != nil && s.independent {
			continue
		}
		if err := p.dependOn(in, target, p.options["DEPENDS"]); err != nil {
			return err
		}
	}
	return nil
}

func addStepDependencies(in *interp.Interp, p *project, args []string) error {
	s := p.step(args[0])
	if s == nil {
		return in.Errorf("external project %s has no step %s", p.name, args[0])
	}
	s.files = append(s.files, args[1:]...)
	if target := p.name + "-" + s.name; in.Dir().FindTarget(target) != nil {
		if err := p.dependOn(in, target, args[1:]); err != nil {
			return err
		}
	}
	return p.dependOn(in, p.name, args[1:])
}

// finish turns the steps into custom commands.
func (p *project) finish(in *interp.Interp) error {
	p.finished = true
	if err := p.linkSteps(); err != nil {
		return err
	}
	if p.dependency != nil {
		if err := p.planPopulation(in); err != nil {
			return err
		}
	}
	// A project is configured, or at least built, again after one that it depends on.
	rerun := p.step("configure")
	if p.options.on("CONFIGURE_HANDLED_BY_BUILD") {
		rerun = p.step("build")
	}
	for _, name := range p.options["DEPENDS"] {
		if other := interp.MapState[externalProjects](in)[name]; other != nil {
			rerun.files = append(rerun.files, other.stamp("done"))
		}
	}
	complete := &step{name: "done", origin: p.origin, comment: "Completed '" + p.name + "'"}
	for _, s := range p.steps {
		if !s.excluded {
			complete.after = append(complete.after, s.name)
		}
		if err := p.emit(in, s, p.stamp(s.name)); err != nil {
			return err
		}
	}
	return p.emit(in, complete, p.completeStamp(in.Dir()), p.stamp("done"))
}

// linkSteps turns each "before" into an "after", and checks both.
func (p *project) linkSteps() error {
	for _, s := range p.steps {
		for _, name := range slices.Concat(s.after, s.before) {
			if p.step(name) == nil {
				return diag.Errorf(s.origin, "step %s of %s refers to the step %s, which does not exist", s.name, p.name, name)
			}
		}
		for _, name := range s.before {
			p.step(name).after = append(slices.Clip(p.step(name).after), s.name)
		}
	}
	for _, s := range p.steps {
		for _, name := range s.after {
			if earlier := p.step(name); s.independent && !earlier.independent && p.target.Policies.IsNew(stepTargetsPolicy) {
				return diag.Errorf(earlier.origin, "the INDEPENDENT step %s of %s cannot follow %s, which is not INDEPENDENT", s.name, p.name, name)
			}
		}
	}
	return nil
}

func (p *project) emit(in *interp.Interp, s *step, stamps ...string) error {
	cmake, commands := in.Get("CMAKE_COMMAND"), s.commands
	comment := cmp.Or(s.comment, "Performing "+s.name+" step for '"+p.name+"'")
	if len(commands) == 0 {
		comment = cmp.Or(s.comment, "No "+s.name+" step for '"+p.name+"'")
	} else if s.log {
		logged, err := p.logged(in, s)
		if err != nil {
			return err
		}
		commands = [][]string{logged}
	}
	if s.always {
		commands = append(slices.Clip(commands), []string{cmake, "-E", "rm", "-f", stamps[0]})
		if err := in.Invoke("set_property", "SOURCE", stamps[0], "PROPERTY", "SYMBOLIC", "1"); err != nil {
			return err
		}
	} else {
		commands = append(slices.Clip(commands), append([]string{cmake, "-E", "touch"}, stamps...))
	}
	args := slices.Concat([]string{"OUTPUT"}, stamps, []string{"COMMAND", cmake, "VERBATIM", "COMMENT", comment, "DEPENDS"}, s.files)
	for _, name := range s.after {
		args = append(args, p.stamp(name))
	}
	args = append(args, "BYPRODUCTS")
	for _, file := range s.byproducts {
		args = append(args, p.tokens().Replace(file))
	}
	if s.dir != "" && len(s.commands) > 0 {
		args = append(args, "WORKING_DIRECTORY", s.dir)
	}
	if s.terminal {
		args = append(args, "USES_TERMINAL")
	}
	if err := in.Invoke("add_custom_command", args...); err != nil {
		return diag.Errorf(s.origin, "step %s of %s: %w", s.name, p.name, err)
	}
	// The words of the commands are put in directly, since they may look like keywords.
	added := in.Dir().CustomCommands[len(in.Dir().CustomCommands)-1]
	added.Commands, added.Origin, added.Incremental = commands, s.origin, true
	// Until it is configured, a project's steps work on its sources. Only ortbuild's own download starts from a pristine copy.
	isOwnDownload := s.name == "download" && p.dependency != nil && len(p.step("patch").commands) == 0
	added.Unrepeatable = len(s.commands) > 0 && !isOwnDownload && p.precedes(s.name, "configure")
	// CMake updates a repository in every build, and so builds it too.
	added.AlwaysUnlessObserved = s.name == "build" && len(s.commands) > 0 && p.dependency != nil && p.dependency.Source.Git != nil && !p.dependency.Source.Git.NoUpdate
	return nil
}

// precedes reports whether a step is among those that another waits for, directly or not.
func (p *project) precedes(name, other string) bool {
	waiting, seen := slices.Clone(p.step(other).after), map[string]bool{}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		if next := waiting[0]; !seen[next] {
			seen[next], waiting = true, append(waiting, p.step(next).after...)
		}
	}
	return seen[name]
}

// logged returns a command that runs a step's commands with their output in the log files.
func (p *project) logged(in *interp.Interp, s *step) ([]string, error) {
	script := path.Join(p.dirs["TMP_DIR"], p.name+"-log.cmake")
	if err := in.Host.WriteFile(script, []byte("include(ExternalProject)\n"+loggedStepCommand+"()\n"), 0); err != nil {
		return nil, err
	}
	stem := path.Join(p.dirs["LOG_DIR"], p.name+"-"+s.name)
	output, errors := stem+"-out.log", stem+"-err.log"
	if p.options.on("LOG_MERGED_STDOUTERR") {
		output, errors = stem+".log", stem+".log"
	}
	command := []string{
		in.Get("CMAKE_COMMAND"), "-DOUTPUT=" + output, "-DERRORS=" + errors,
		"-DSHOW=" + p.options.first("LOG_OUTPUT_ON_FAILURE"), "-P", script, "--",
	}
	for _, words := range s.commands {
		for _, word := range append([]string{"COMMAND"}, words...) {
			if word == "&&" {
				word = "COMMAND"
			}
			command = append(command, word)
		}
	}
	return command, nil
}

func hasGeneratorExpression(commands [][]string) bool {
	return slices.ContainsFunc(slices.Concat(commands...), func(word string) bool { return strings.Contains(word, "$<") })
}
