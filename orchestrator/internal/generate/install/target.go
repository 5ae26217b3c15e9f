package install

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/plan"
	"ortbuild/orchestrator/internal/generate/targets"
)

func (s *script) target(rule *model.Install) {
	target, destination := rule.Target, s.destination(rule)
	layout := s.layout(target)
	if rule.ImportLibrary {
		s.copy(rule, destination, "STATIC_LIBRARY", []string{layout.ImportLibrary})
		return
	}
	if target.Type == model.ObjectLibrary {
		for _, object := range s.objects(target) {
			s.copy(rule, path.Join(destination, path.Dir(object.relative)), "FILE", []string{object.path})
		}
		return
	}
	kind := strings.Replace(string(target.Type), "MODULE_LIBRARY", "MODULE", 1)
	if rule.Namelink == model.NamelinkOnly {
		if layout.NameLink != layout.SonameFile && layout.NameLink != layout.File {
			s.copy(rule, destination, kind, []string{layout.NameLink})
		}
		return
	}
	installed := installedPath(destination, installedName(layout))
	present := "EXISTS " + installed + " AND NOT IS_SYMLINK " + installed
	before, after := s.adjustments(target, installed)
	s.lines(present, before)
	s.hook(target, "PRE_INSTALL_SCRIPT")
	if layout.Bundle != "" {
		s.copy(rule, destination, "DIRECTORY", []string{layout.Bundle}, "USE_SOURCE_PERMISSIONS")
	} else {
		files := []string{layout.File, layout.SonameFile}
		if rule.Namelink == model.NamelinkToo && !target.Imported {
			files = append(files, layout.NameLink)
		}
		s.copy(rule, destination, kind, slices.Compact(slices.DeleteFunc(files, func(file string) bool { return file == "" })))
	}
	s.lines(present, after)
	s.hook(target, "POST_INSTALL_SCRIPT")
}

func (s *script) hook(target *model.Target, property string) {
	if file := target.Props.Get(property); file != "" {
		s.line("include(%s)", expanding(file))
	}
}

func (s *script) lines(condition string, lines []string) {
	if len(lines) == 0 {
		return
	}
	s.when(condition, func() {
		for _, line := range lines {
			s.line("%s", line)
		}
	})
}

// installedName returns where a target's main file lies below its destination.
func installedName(layout *targets.Layout) string {
	if layout.Bundle != "" {
		return strings.TrimPrefix(layout.File, path.Dir(layout.Bundle)+"/")
	}
	return path.Base(layout.File)
}

// placedFile is a file and its place below a destination.
type placedFile struct{ path, relative string }

// objects returns an object library's files, each with its place below the destination.
func (g *generator) objects(target *model.Target) []placedFile {
	folder := strings.TrimSuffix("objects-"+g.config(), "-") + "/" + target.Name
	var files []placedFile
	for _, object := range value.Split(g.eval(target.Dir, target.Origin, "$<TARGET_OBJECTS:"+target.Name+">")) {
		_, name, found := strings.Cut(object, path.Join("/CMakeFiles", target.Name+".dir", g.planner.Config)+"/")
		if !found {
			name = path.Base(object)
		}
		files = append(files, placedFile{object, path.Join(folder, name)})
	}
	return files
}

// adjustments returns the commands to run on an installed binary before it is replaced, and after.
func (s *script) adjustments(target *model.Target, file string) (before, after []string) {
	apple := value.IsOn(target.Dir.Get("APPLE"))
	run := func(tool string, args ...string) string {
		words := strings.TrimSpace(syntax.Quote(target.Dir.Get(tool)) + " " + quoteAll(args, keepingPrefix))
		return "execute_process(COMMAND " + words + " " + file + " COMMAND_ERROR_IS_FATAL ANY)"
	}
	if target.Imported || target.Type == model.StaticLibrary {
		if apple && !target.Imported && target.Dir.Get("CMAKE_RANLIB") != "" {
			after = append(after, run("CMAKE_RANLIB"))
		}
		return nil, after
	}
	paths := s.runPaths(target)
	if apple {
		if args := s.machOEdits(target, paths); len(args) > 0 {
			// The tool refuses to repeat an edit, so it always gets a fresh copy.
			before, after = []string{"file(REMOVE " + file + ")"}, []string{run("CMAKE_INSTALL_NAME_TOOL", args...)}
		}
	} else if paths.Build != paths.Install {
		change := "file(RPATH_CHANGE FILE " + file + " OLD_RPATH " + syntax.Quote(paths.Build) + " NEW_RPATH " + keepingPrefix(paths.Install)
		if target.Props.Bool("INSTALL_REMOVE_ENVIRONMENT_RPATH") {
			change += " INSTALL_REMOVE_ENVIRONMENT_RPATH"
		}
		before, after = []string{"file(RPATH_CHECK FILE " + file + " RPATH " + keepingPrefix(paths.Install) + ")"}, []string{change + ")"}
	}
	if !value.IsOff(target.Dir.Get("CMAKE_STRIP")) && !value.IsOn(target.Dir.Get("EMSCRIPTEN")) && !value.IsOn(target.Dir.Get("MSVC")) {
		var flags []string
		if apple && target.Type == model.Executable {
			flags = []string{"-u", "-r"}
		} else if apple {
			flags = []string{"-x"}
		}
		after = append(after, "if(CMAKE_INSTALL_DO_STRIP)", "  "+run("CMAKE_STRIP", flags...), "endif()")
	}
	return before, after
}

// keepingPrefix is syntax.Quote, except that a reference to the prefix is expanded when installing.
func keepingPrefix(text string) string {
	return strings.ReplaceAll(syntax.Quote(text), `\`+prefixVariable, prefixVariable)
}

// machOEdits returns the arguments of install_name_tool that fit a binary for its installed place.
func (s *script) machOEdits(target *model.Target, paths plan.RunPaths) []string {
	var args []string
	for _, library := range s.project.Targets {
		if library.Type != model.SharedLibrary {
			continue
		}
		// Changing a name that the binary does not mention does nothing.
		switch names := s.runPaths(library); {
		case names.BuildName == names.InstallName:
		case library == target:
			args = append(args, "-id", names.InstallName)
		default:
			args = append(args, "-change", names.BuildName, names.InstallName)
		}
	}
	if paths.Build == paths.Install {
		return args
	}
	split := func(joined string) []string { return strings.FieldsFunc(joined, func(r rune) bool { return r == ':' }) }
	old, wanted := split(paths.Build), split(paths.Install)
	for _, dir := range old {
		if !slices.Contains(wanted, dir) {
			args = append(args, "-delete_rpath", dir)
		}
	}
	for _, dir := range wanted {
		if !slices.Contains(old, dir) {
			args = append(args, "-add_rpath", dir)
		}
	}
	return args
}

// runtimeDependencies installs the shared libraries that a set of targets needs and the project does not build.
func (s *script) runtimeDependencies(rule *model.Install) {
	words := []string{"RESOLVED_DEPENDENCIES_VAR _ortbuild_needed"}
	var own []string
	for _, target := range rule.Dependencies.Targets {
		keyword := map[model.TargetType]string{model.Executable: "EXECUTABLES", model.SharedLibrary: "LIBRARIES", model.ModuleLibrary: "MODULES"}[target.Type]
		words = append(words, keyword, syntax.Quote(s.layout(target).File))
	}
	for _, target := range s.project.Targets {
		if target.Type == model.SharedLibrary {
			layout := s.layout(target)
			own = append(own, layout.File, layout.SonameFile)
		}
	}
	for _, option := range rule.Options {
		words = append(words, syntax.Quote(value.Split(s.eval(s.dir, rule.Origin, option))...))
	}
	s.line("file(GET_RUNTIME_DEPENDENCIES %s)", strings.Join(words, " "))
	if len(own) > 0 {
		s.line("list(REMOVE_ITEM _ortbuild_needed %s)", syntax.Quote(slices.Compact(own)...))
	}
	s.line("foreach(_ortbuild_library IN LISTS _ortbuild_needed)")
	s.depth++
	s.copy(rule, s.destination(rule), "SHARED_LIBRARY", []string{"${_ortbuild_library}"}, "FOLLOW_SYMLINK_CHAIN")
	s.depth--
	s.line("endforeach()")
}
