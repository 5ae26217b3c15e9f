package content

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// addStandardSteps adds the chain from mkdir to install and test.
func (p *project) addStandardSteps(in *interp.Interp) error {
	o, cmake := p.options, in.Get("CMAKE_COMMAND")
	add := func(name, dir string, commands [][]string) *step {
		s := &step{
			name: name, origin: p.origin, dir: dir, commands: commands, independent: len(p.steps) < 4,
			log: o.on("LOG_" + strings.ToUpper(name)), terminal: o.on("USES_TERMINAL_" + strings.ToUpper(name)),
		}
		if len(p.steps) > 0 {
			s.after = []string{p.steps[len(p.steps)-1].name}
		}
		p.steps = append(p.steps, s)
		return s
	}
	folders := slices.Compact(slices.Sorted(maps.Values(p.dirs)))
	add("mkdir", "", [][]string{append([]string{cmake, "-E", "make_directory"}, folders...)}).comment = "Creating directories for '" + p.name + "'"
	download := add("download", p.dirs["DOWNLOAD_DIR"], nil)
	update, patch := add("update", p.dirs["SOURCE_DIR"], nil), add("patch", p.dirs["SOURCE_DIR"], nil)
	if err := p.planSources(in, download, update, patch); err != nil {
		return err
	}
	for _, dir := range folders {
		if err := in.Host.MkdirAll(dir); err != nil {
			return err
		}
	}

	configure := add("configure", p.dirs["BINARY_DIR"], p.commands(o, "CONFIGURE_COMMAND"))
	if !o.has("CONFIGURE_COMMAND") {
		if err := p.configureWithCMake(in, configure); err != nil {
			return err
		}
	}
	if len(configure.commands) == 1 && configures(configure.commands[0], cmake) {
		configure.commands[0] = slices.Insert(configure.commands[0], 1, "-D"+model.AllGivenVariable+":INTERNAL=ON")
	}
	usesCMake := p.usesCMake()
	cmake = cmp.Or(o.first("CMAKE_COMMAND"), cmake)
	addBuildStep := func(name string, withCMake, withMake []string) *step {
		keyword := strings.ToUpper(name)
		s := add(name, p.dirs["BINARY_DIR"], p.commands(o, keyword+"_COMMAND"))
		if given := o.has(keyword + "_COMMAND"); !given && usesCMake {
			if several := model.IsMultiConfig(in.Get); several && name == "test" {
				withCMake = append(withCMake, "-C", "$<CONFIG>")
			} else if several {
				withCMake = append(withCMake, "--config", "$<CONFIG>")
			}
			s.commands = [][]string{withCMake}
		} else if !given {
			s.commands = [][]string{withMake}
		}
		s.byproducts = o[keyword+"_BYPRODUCTS"]
		return s
	}
	addTest := func() {
		ctest := []string{path.Join(path.Dir(cmake), "ctest"+path.Ext(cmake))}
		addBuildStep("test", ctest, []string{"make", "test"}).excluded = o.on("TEST_EXCLUDE_FROM_MAIN")
	}
	tested := o.has("TEST_COMMAND") || o.on("TEST_BEFORE_INSTALL") || o.on("TEST_AFTER_INSTALL") || o.on("TEST_EXCLUDE_FROM_MAIN")
	addBuildStep("build", []string{cmake, "--build", "."}, []string{"make"}).always = o.on("BUILD_ALWAYS")
	if o.on("TEST_BEFORE_INSTALL") {
		addTest()
	}
	install := addBuildStep("install", []string{cmake, "--build", ".", "--target", "install"}, []string{"make", "install"})
	if o.on("TEST_EXCLUDE_FROM_MAIN") {
		install.after = []string{"build"}
	}
	if tested && !o.on("TEST_BEFORE_INSTALL") {
		addTest()
	}
	return nil
}

func (p *project) usesCMake() bool {
	return !p.options.has("CONFIGURE_COMMAND") || strings.TrimSuffix(path.Base(p.options.first("CONFIGURE_COMMAND")), ".exe") == "cmake"
}

// planSources fills in the steps that bring the sources.
func (p *project) planSources(in *interp.Interp, download, update, patch *step) error {
	o, sourceDir := p.options, p.dirs["SOURCE_DIR"]
	spec, err := readSource(in, o, path.Dir(sourceDir))
	if err != nil {
		return err
	}
	disconnected := o.on("UPDATE_DISCONNECTED") || !o.has("UPDATE_DISCONNECTED") && !value.IsOff(inherited(in, "EP_UPDATE_DISCONNECTED"))
	if git := spec.Git; git != nil {
		git.NoUpdate = git.NoUpdate || disconnected
		git.NoSubmodules = git.NoSubmodules && in.Policies().IsNew(emptySubmodulesPolicy)
		download.always = !git.NoUpdate && namesBranch(git)
	}
	dep := &interp.Dependency{
		Name: p.name, Origin: p.origin, Source: spec, Dir: sourceDir, External: true, Optional: o.on("EXCLUDE_FROM_ALL"),
	}
	if p.usesCMake() {
		dep.BinaryDir, dep.ConfigureStamp = p.dirs["BINARY_DIR"], p.stamp("configure")
	}
	if spec.FileName != "" {
		p.downloadedFile = p.dirs["DOWNLOAD_DIR"] + "/" + spec.FileName
		if local, isLocal := source.LocalPath(spec.URLs[0]); isLocal {
			p.downloadedFile = local
		}
		dep.Dir = p.dirs["TMP_DIR"] + "/" + p.name + "-file"
	}
	dep.Patch = replaceAll(o.commands("PATCH_COMMAND", o.first("LIST_SEPARATOR"), ";"), p.tokens())
	if _, local := in.Host.LocalSource(p.name); local {
		download.always = false
		in.Host.Substituted(dep, interp.LocalFolder, sourceDir)
		return nil
	}
	in.Host.Declare(dep)
	patch.commands = p.commands(o, "PATCH_COMMAND")
	update.commands = p.commands(o, "UPDATE_COMMAND")
	update.always = len(update.commands) > 0 && !disconnected
	switch checkout := checkoutCommands(o, in.Get("CMAKE_COMMAND"), sourceDir); {
	case !spec.IsZero():
		p.dependency = dep
	case o.has("DOWNLOAD_COMMAND"):
		download.commands = p.commands(o, "DOWNLOAD_COMMAND")
	case checkout != nil:
		download.commands, download.dir = checkout, path.Dir(sourceDir)
	default:
		return requireContent(in, p.name, sourceDir)
	}
	return nil
}

// namesBranch reports whether a ref is plainly a branch. Asking the server
// would make every configure wait for it.
func namesBranch(git *source.Git) bool {
	return strings.HasPrefix(git.Ref, cmp.Or(git.Remote, "origin")+"/") || strings.HasPrefix(git.Ref, "refs/heads/") ||
		slices.Contains([]string{"master", "main", "develop", "trunk", "HEAD"}, git.Ref)
}

// configureWithCMake gives the configure step its default command.
func (p *project) configureWithCMake(in *interp.Interp, configure *step) error {
	o := p.options
	command := slices.Concat([]string{cmp.Or(o.first("CMAKE_COMMAND"), in.Get("CMAKE_COMMAND"))}, slices.Concat(p.commands(o, "CMAKE_ARGS")...))
	generator := cmp.Or(in.Get("CMAKE_GENERATOR"), "Ninja")
	config := in.Get("CMAKE_BUILD_TYPE")
	if model.IsMultiConfig(in.Get) {
		generator, config = in.Get(model.GeneratorVariable), "$<CONFIG>"
	}
	command = append(command, "-G"+cmp.Or(o.first("CMAKE_GENERATOR"), generator))
	for _, option := range [][2]string{{"PLATFORM", "-A"}, {"TOOLSET", "-T"}, {"INSTANCE", "-DCMAKE_GENERATOR_INSTANCE:INTERNAL="}} {
		text := o.first("CMAKE_GENERATOR_" + option[0])
		if text != "" && o.first("CMAKE_GENERATOR") == "" {
			return in.Errorf("CMAKE_GENERATOR_%s needs CMAKE_GENERATOR", option[0])
		} else if text != "" {
			command = append(command, option[1]+text)
		}
	}
	if script := p.cacheScript(in, "CMAKE_CACHE_ARGS", " FORCE") + p.cacheScript(in, "CMAKE_CACHE_DEFAULT_ARGS", ""); script != "" {
		file := p.dirs["TMP_DIR"] + "/" + p.name + "-cache-" + config + ".cmake"
		if err := in.Invoke("file", "GENERATE", "OUTPUT", file, "CONTENT", script); err != nil {
			return err
		}
		command, configure.files = append(command, "-C"+file), append(configure.files, file)
	}
	configure.commands = [][]string{append(command, "-S", p.dirs["SOURCE_DIR"]+subdirSuffix(o), "-B", p.dirs["BINARY_DIR"])}
	return nil
}

// configures reports whether a command has cmake configure a project, and does nothing else.
func configures(command []string, cmake string) bool {
	return len(command) > 1 && command[0] == cmake && !slices.ContainsFunc(command, func(word string) bool {
		return slices.Contains([]string{"-E", "-P", "--build", "--install", "--workflow", "--version", "&&", "||", ";"}, word)
	})
}

// cacheScript turns -DNAME:TYPE=VALUE words into set() commands. A word that is
// no such definition is one more element of the list before it.
func (p *project) cacheScript(in *interp.Interp, keyword, force string) string {
	type entry struct{ name, kind, text string }
	var entries []*entry
	var open *entry
	for _, word := range slices.Concat(replaceAll(p.options.commands(keyword, p.options.first("LIST_SEPARATOR"), ";"), p.tokens())...) {
		definition, isDefinition := strings.CutPrefix(word, "-D")
		left, text, assigned := strings.Cut(definition, "=")
		name, kind, typed := strings.Cut(left, ":")
		switch {
		case isDefinition && assigned && typed:
			open = &entry{name, kind, text}
			entries = append(entries, open)
		case isDefinition || open == nil:
			open = nil
			in.Warnf("%s of %s: %q is not -DNAME:TYPE=VALUE and is ignored", keyword, p.name, word)
		default:
			open.text += ";" + word
		}
	}
	var script strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&script, "set(%s \"%s\" CACHE %s \"Initial cache\"%s)\n", e.name, e.text, e.kind, force)
	}
	return script.String()
}
