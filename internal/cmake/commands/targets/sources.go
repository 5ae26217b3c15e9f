package targets

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/value"
)

func targetSources(call *interp.Call) error {
	target, err := subject(call)
	if err != nil {
		return err
	}
	sections, err := splitSections(call, call.Args[1:])
	if err != nil {
		return err
	}
	for _, s := range sections {
		switch {
		case len(s.items) == 0:
		case target.Imported && s.scope != "INTERFACE":
			return interfaceOnlyError(call, target)
		case target.Type == model.Utility && s.scope != "PRIVATE":
			return call.Errorf("custom target %q can have only PRIVATE sources", target.Name)
		case s.items[0] == "FILE_SET" && target.Type == model.Utility:
			return call.Errorf("custom target %q cannot have a FILE_SET", target.Name)
		case s.items[0] == "FILE_SET":
			if err := addFileSets(call, target, s); err != nil {
				return err
			}
		default:
			addSources(call.Interp, target, s)
		}
	}
	return nil
}

func addSources(in *interp.Interp, target *model.Target, s section) {
	written := joinNonEmpty(s.items)
	absolute := written
	if in.Policies().IsNew(76) {
		absolute = convertAll(in, rejoinExpressions(s.items), InSourceDir)
	}
	if s.scope != "PRIVATE" {
		target.Props.Append("INTERFACE_SOURCES", entry(in, absolute))
	}
	if target.Dir.SourceDir == in.Dir().SourceDir {
		absolute = written
	}
	if s.scope != "INTERFACE" {
		target.Props.Append("SOURCES", entry(in, absolute))
	}
}

func addFileSets(call *interp.Call, target *model.Target, s section) error {
	for items := s.items; len(items) > 0; {
		end := 1 + slices.Index(append(slices.Clone(items[1:]), "FILE_SET"), "FILE_SET")
		args := interp.Keywords{Single: "FILE_SET TYPE", Multi: "BASE_DIRS FILES"}.Parse(items[:end])
		if len(args.Rest) > 0 || args.Value("FILE_SET") == "" {
			return UsageError(call, "<target> <scope> FILE_SET <set> [TYPE <type>] [BASE_DIRS <dirs>...] [FILES <files>...]")
		}
		if err := addFileSet(call, target, s.scope, args); err != nil {
			return err
		}
		items = items[end:]
	}
	return nil
}

func addFileSet(call *interp.Call, target *model.Target, scope string, args interp.Parsed) error {
	name, setType, dirs := args.Value("FILE_SET"), args.Value("TYPE"), args.Values("BASE_DIRS")
	set := target.FileSet(name)
	if set == nil {
		if name != model.Headers && name != model.CXXModules && (name[0] == '_' || name[0] >= 'A' && name[0] <= 'Z' || strings.ContainsAny(name, ".:+-") || !model.IsTargetName(name)) {
			return call.Errorf("the file set name %q must have only letters, digits and underscores, and start with a small letter or a digit", name)
		}
		set = &model.FileSet{Name: name, Type: cmp.Or(setType, name), Visibility: scope}
		switch {
		case set.Type != model.Headers && set.Type != model.CXXModules:
			return call.Errorf("the new file set %q needs TYPE HEADERS or CXX_MODULES", name)
		case set.Type == model.CXXModules && scope == "INTERFACE" && !target.Imported:
			return call.Errorf("the file set %q of C++ modules cannot be INTERFACE, since they must be compiled", name).WithHint("make it PUBLIC")
		}
		target.FileSets = append(target.FileSets, set)
		if len(dirs) == 0 {
			dirs = []string{call.Dir().SourceDir}
		}
	}
	if setType != "" && setType != set.Type {
		return call.Errorf("file set %q is of type %s, not %s", name, set.Type, setType)
	}
	if set.Visibility != scope {
		return call.Errorf("file set %q was created as %s, so it cannot be extended as %s", name, set.Visibility, scope)
	}
	if files := rejoinExpressions(args.Values("FILES")); len(files) > 0 {
		set.Files = append(set.Files, entry(call.Interp, convertAll(call.Interp, files, InSourceDir)))
	}
	for _, dir := range rejoinExpressions(dirs) {
		dir = InSourceDir(call.Interp, dir)
		set.BaseDirs = append(set.BaseDirs, entry(call.Interp, dir))
		if set.Type != model.Headers {
			continue
		}
		include := entry(call.Interp, "$<BUILD_INTERFACE:"+dir+">")
		if scope != "INTERFACE" {
			target.Props.Append("INCLUDE_DIRECTORIES", include)
		}
		if scope != "PRIVATE" {
			target.Props.Append("INTERFACE_INCLUDE_DIRECTORIES", include)
		}
	}
	return nil
}

// sourcePath returns the absolute path that the name of a source file means in a directory.
func sourcePath(in *interp.Interp, dir *model.Directory, name string, generated bool) string {
	if genex.IsAnchored(name) {
		return path.Clean(cmpath.ToSlashes(name))
	}
	inSource, inBinary := path.Join(dir.SourceDir, name), path.Join(dir.BinaryDir, name)
	switch {
	case in.Project.GeneratedSources[inBinary] || dir.Sources[inBinary] != nil:
		return inBinary
	case exists(in, inSource):
		return inSource
	case generated || exists(in, inBinary):
		return inBinary
	case path.Ext(name) == "" && !in.Policies().IsNew(115):
		for _, extension := range model.OmittedExtensions() {
			for _, completed := range []string{inSource + "." + extension, inBinary + "." + extension} {
				if dir.Sources[completed] != nil || exists(in, completed) {
					return completed
				}
			}
		}
	}
	return inSource
}

func exists(in *interp.Interp, file string) bool {
	_, found := in.Host.Stat(file)
	return found
}

// markGenerated records that the build makes a file. Properties that it was
// given under a relative name, before anything said where it lies, follow it.
func markGenerated(in *interp.Interp, dir *model.Directory, file string) {
	if genex.Has(file) {
		return
	}
	in.Project.GeneratedSources[file], dir.Generated[file] = true, true
	relative, inBinary := strings.CutPrefix(file, dir.BinaryDir+"/")
	guess := dir.Sources[dir.SourceDir+"/"+relative]
	if inBinary && guess != nil && dir.Sources[file] == nil && !exists(in, guess.Path) {
		delete(dir.Sources, guess.Path)
		guess.Path, dir.Sources[file] = file, guess
	}
}

// sourceGroup notes a group for editors. It does not change a build.
func sourceGroup(call *interp.Call) error {
	if len(call.Args) == 0 {
		return UsageError(call, "<name> [FILES <file>...] [REGULAR_EXPRESSION <regex>]")
	}
	args := interp.Keywords{Single: "TREE PREFIX REGULAR_EXPRESSION", Multi: "FILES"}.Parse(call.Args)
	dir, levels := call.Dir(), func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' }), `\`)
	}
	var files []string
	for _, file := range args.Values("FILES") {
		if file != "" {
			files = append(files, call.SourcePath(file))
		}
	}
	if !args.Has("TREE") {
		group, pattern := model.SourceGroup{Name: levels(call.Args[0]), Files: files}, args.Value("REGULAR_EXPRESSION")
		if len(args.Rest) == 2 { // the old form
			pattern = args.Rest[1]
		}
		if pattern != "" {
			group.Pattern, _ = regex.Compile(pattern) // as under CMake, a malformed one matches nothing
		}
		dir.SourceGroups = append(dir.SourceGroups, group)
		return nil
	}
	root := call.SourcePath(args.Value("TREE"))
	for _, file := range files {
		below, ok := strings.CutPrefix(file, root)
		if !ok {
			return call.Errorf("source_group: the root %s is not a prefix of the file %s", root, file)
		}
		folder, _ := path.Split(below)
		dir.SourceGroups = append(dir.SourceGroups, model.SourceGroup{Name: levels(args.Value("PREFIX") + "/" + folder), Files: []string{file}})
	}
	return nil
}

func auxSourceDirectory(call *interp.Call) error {
	if len(call.Args) != 2 {
		return UsageError(call, "<dir> <variable>")
	}
	// A folder that cannot be listed has no sources, as under CMake.
	entries, _ := call.Host.ReadDir(call.SourcePath(call.Args[0]))
	found := call.List(call.Args[1])
	extensions := strings.Fields(".c .C .c++ .cc .cpp .cxx .cu .mpp .m .M .mm .ixx .cppm .ccm .cxxm .c++m")
	for _, file := range entries {
		if extension := path.Ext(file.Name); extension != file.Name && slices.Contains(extensions, extension) {
			found = append(found, call.Args[0]+"/"+file.Name)
		}
	}
	call.Set(call.Args[1], value.Join(found))
	return nil
}
