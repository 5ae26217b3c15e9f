package content

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

const stepTargetsPolicy = 114

// externalProjects holds what ExternalProject_Add declared, by name.
type externalProjects map[string]*project

// project is an external project. Its steps can be added to and linked until
// its directory ends; then they become custom commands.
type project struct {
	name    string
	options options
	target  *model.Target
	origin  *diag.Origin
	// dirs maps SOURCE_DIR and its kin to absolute paths.
	dirs  map[string]string
	steps []*step
	// dependency is nil unless ortbuild fetches the sources.
	dependency     *interp.Dependency
	downloadedFile string
	finished       bool
}

func includeExternalProject(in *interp.Interp) error {
	in.Define("externalproject_add", addProject)
	in.Define("externalproject_get_property", getProjectProperty)
	in.Define("externalproject_add_step", onProject(addStep))
	in.Define("externalproject_add_steptargets", onProject(addStepTargets))
	in.Define("externalproject_add_stepdependencies", onProject(addStepDependencies))
	in.Define(populateStepCommand, populateStep)
	in.Define(loggedStepCommand, loggedStep)
	return nil
}

// onProject makes a command whose arguments start with a project and a step.
func onProject(command func(in *interp.Interp, p *project, args []string) error) interp.Command {
	return func(call *interp.Call) error {
		if len(call.Args) < 2 {
			return errors.New("needs the name of an external project and of a step")
		}
		projects := interp.MapState[externalProjects](call.Interp)
		if p := projects[call.Args[0]]; p != nil {
			return command(call.Interp, p, call.Args[1:])
		}
		problem := call.Errorf("%s is not an external project", call.Args[0])
		if near := diag.Nearest(call.Args[0], slices.Collect(maps.Keys(projects))); near != "" {
			problem = problem.WithHint("did you mean %s?", near)
		}
		return problem
	}
}

func addProject(call *interp.Call) error {
	if len(call.Args) == 0 || call.Args[0] == "" {
		return errors.New("needs the name of the project")
	}
	in := call.Interp
	p := &project{name: call.Args[0], options: parseOptions(call.Args[1:], projectKeywords), origin: in.Origin()}
	o := p.options
	if len(o[""]) > 0 {
		in.AuthorWarnf("ExternalProject_Add(%s): %s follows no keyword and is ignored", p.name, source.Stray(o.first("")))
	}
	if err := p.placeFolders(in); err != nil {
		return err
	}
	declaration := []string{p.name, "ALL"}
	if o.on("EXCLUDE_FROM_ALL") {
		declaration = declaration[:1]
	}
	if err := in.Invoke("add_custom_target", append(declaration, "DEPENDS", p.completeStamp(in.Dir()))...); err != nil {
		return err
	}
	p.target = in.Dir().FindTarget(p.name)
	state := interp.MapState[externalProjects](in)
	state[p.name] = p
	if err := p.addStandardSteps(in); err != nil {
		return err
	}
	p.publishProperties()
	if err := p.dependOn(in, p.name, o["DEPENDS"]); err != nil {
		return err
	}
	in.AtDirectoryEnd(in.Dir(), func() error { return p.finish(in) })
	for _, s := range p.steps {
		if err := p.addRequestedTarget(in, s.name); err != nil {
			return err
		}
	}
	return nil
}

func (p *project) placeFolders(in *interp.Interp) error {
	o, name := p.options, p.name
	prefix, base := cmp.Or(o.first("PREFIX"), inherited(in, "EP_PREFIX")), inherited(in, "EP_BASE")
	p.dirs = map[string]string{
		"TMP_DIR": base + "/tmp/" + name, "STAMP_DIR": base + "/Stamp/" + name, "DOWNLOAD_DIR": base + "/Download/" + name,
		"SOURCE_DIR": base + "/Source/" + name, "BINARY_DIR": base + "/Build/" + name, "INSTALL_DIR": base + "/Install/" + name,
	}
	if prefix != "" || base == "" {
		prefix = cmp.Or(prefix, name+"-prefix")
		p.dirs = map[string]string{
			"TMP_DIR": prefix + "/tmp", "STAMP_DIR": prefix + "/src/" + name + "-stamp", "DOWNLOAD_DIR": prefix + "/src",
			"SOURCE_DIR": prefix + "/src/" + name, "BINARY_DIR": prefix + "/src/" + name + "-build", "INSTALL_DIR": prefix,
		}
	}
	p.dirs["LOG_DIR"] = cmp.Or(o.first("STAMP_DIR"), p.dirs["STAMP_DIR"])
	for keyword, fallback := range p.dirs {
		p.dirs[keyword] = in.BinaryPath(cmp.Or(o.first(keyword), fallback))
	}
	if local, err := givenSource(in, name); err != nil {
		return err
	} else if local != "" {
		p.dirs["SOURCE_DIR"] = local
	}
	if filepath.IsAbs(o.first("SOURCE_SUBDIR")) {
		return in.Errorf("SOURCE_SUBDIR of %s must be a relative path, not %s", name, o.first("SOURCE_SUBDIR"))
	}
	if o.on("BUILD_IN_SOURCE") {
		if o.first("BINARY_DIR") != "" {
			return in.Errorf("external project %s has both BINARY_DIR and BUILD_IN_SOURCE", name)
		}
		p.dirs["BINARY_DIR"] = p.dirs["SOURCE_DIR"] + subdirSuffix(o)
	}
	return nil
}

// inherited returns a directory property, from the nearest directory that has it or the global one.
func inherited(in *interp.Interp, name string) string {
	for dir := in.Dir(); dir != nil; dir = dir.Parent {
		if text, set := dir.Props.Lookup(name); set {
			return text
		}
	}
	return in.Project.Props.Get(name)
}

// publishProperties gives the target the _EP_ properties, which projects read directly too.
func (p *project) publishProperties() {
	set := func(keyword, text string) { p.target.Props.Set("_EP_"+keyword, text, p.origin) }
	for keyword, words := range p.options {
		if keyword != "" {
			set(keyword, value.Join(words))
		}
	}
	for keyword, dir := range p.dirs {
		set(keyword, dir)
	}
	set("SOURCE_SUBDIR", subdirSuffix(p.options))
	set("IS_EXTERNAL_PROJECT", "1")
	if p.downloadedFile != "" {
		set("DOWNLOADED_FILE", p.downloadedFile)
	}
	p.target.Props.Set("LABELS", p.name, p.origin)
	p.target.Props.Set("FOLDER", "ExternalProjectTargets/"+p.name, p.origin)
}

func getProjectProperty(call *interp.Call) error {
	if len(call.Args) == 0 {
		return errors.New("needs the name of an external project")
	}
	target := call.Dir().FindTarget(call.Args[0])
	if target == nil {
		return call.Errorf("%s is not an external project", call.Args[0])
	}
	for _, variable := range call.Args[1:] {
		text, set := target.Props.Lookup("_EP_" + strings.ToUpper(variable))
		if !set {
			return call.Errorf("external project %s has no %s", call.Args[0], variable)
		}
		call.Set(variable, text)
	}
	return nil
}

// tokens replaces <SOURCE_DIR> and its kin.
func (p *project) tokens() *strings.Replacer {
	pairs := []string{"<SOURCE_SUBDIR>", subdirSuffix(p.options), "<DOWNLOADED_FILE>", p.downloadedFile}
	for keyword, dir := range p.dirs {
		pairs = append(pairs, "<"+keyword+">", dir)
	}
	return strings.NewReplacer(pairs...)
}

// commands returns the command lines that a keyword of o gives, ready for add_custom_command.
func (p *project) commands(o options, keyword string) [][]string {
	return replaceAll(o.commands(keyword, p.options.first("LIST_SEPARATOR"), "$<SEMICOLON>"), p.tokens())
}

func (p *project) stamp(step string) string {
	return path.Join(p.dirs["STAMP_DIR"], p.name+"-"+step)
}

func (p *project) completeStamp(dir *model.Directory) string {
	return dir.BinaryDir + "/CMakeFiles/" + p.name + "-complete"
}

func (p *project) dependOn(in *interp.Interp, target string, others []string) error {
	if len(others) == 0 {
		return nil
	}
	return in.Invoke("add_dependencies", append([]string{target}, others...)...)
}
