package targets

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

func addSubdirectory(call *interp.Call) error {
	args := interp.Keywords{Flags: "EXCLUDE_FROM_ALL SYSTEM"}.Parse(call.Args)
	if len(args.Rest) == 0 || len(args.Rest) > 2 {
		return UsageError(call, "<source_dir> [<binary_dir>] [EXCLUDE_FROM_ALL] [SYSTEM]")
	}
	source := call.SourcePath(args.Rest[0])
	if info, found := call.Host.Stat(source); !found || !info.Mode.IsDir() {
		return call.Errorf("add_subdirectory given source %q which is not an existing directory", args.Rest[0])
	}
	if !exists(call.Interp, source+"/CMakeLists.txt") {
		if !call.Policies().IsNew(14) {
			return nil
		}
		return call.Errorf("the source directory %s does not contain a CMakeLists.txt file", source).
			WithHint("if it is a git submodule, run: git submodule update --init --recursive")
	}
	binary, err := subdirectoryBinary(call, source, args.Rest[1:])
	if err != nil {
		return err
	}
	if err := call.Host.MkdirAll(binary); err != nil {
		return err
	}
	parent := call.Dir()
	child := parent.AddChild(source, binary, call.Origin())
	parent.Installs[len(parent.Installs)-1].Policies = *call.Policies()
	for _, flag := range []string{"EXCLUDE_FROM_ALL", "SYSTEM"} {
		if args.Has(flag) {
			child.Props.Set(flag, "TRUE", call.Origin())
		}
	}
	for _, config := range model.Configurations(call.Get) {
		if name := "COMPILE_DEFINITIONS_" + strings.ToUpper(config); parent.Props.Has(name) {
			child.Props.SetEntries(name, parent.Props.Entries(name))
		}
	}
	return call.EnterDirectory(child)
}

func subdirectoryBinary(call *interp.Call, source string, given []string) (string, error) {
	var binary string
	if len(given) > 0 && given[0] != "" {
		binary = call.BinaryPath(given[0])
	} else if relative, below := strings.CutPrefix(source+"/", strings.TrimSuffix(call.Dir().SourceDir, "/")+"/"); below {
		binary = path.Join(call.Dir().BinaryDir, relative)
	} else {
		return "", call.Errorf("add_subdirectory not given a binary directory, but %s is not below %s", source, call.Dir().SourceDir).
			WithHint("name a binary directory as the second argument")
	}
	if other := call.Project.DirectoryBuiltIn(binary); other != nil {
		return "", call.Errorf("the binary directory %s is already used to build %s", binary, other.SourceDir).
			WithHint("name another binary directory as the second argument")
	}
	return binary, nil
}

// subdirs adds directories once the current one's commands have run.
func subdirs(call *interp.Call) error {
	var flags []string
	for _, arg := range call.Args {
		switch arg {
		case "EXCLUDE_FROM_ALL":
			flags = []string{arg}
		case "PREORDER":
		default:
			binary := arg
			if genex.IsAnchored(arg) {
				binary = path.Base(arg)
			}
			in, args := call.Interp, append([]string{arg, binary}, flags...)
			in.AtDirectoryEnd(in.Dir(), func() error { return in.Invoke("add_subdirectory", args...) })
		}
	}
	return nil
}

func includeDirectories(call *interp.Call) error {
	args, before := takeOrder(call, "CMAKE_INCLUDE_DIRECTORIES_BEFORE")
	var dirs, system []string
	isSystem := false
	for _, arg := range args {
		if arg == "SYSTEM" {
			isSystem = true
			continue
		}
		if arg == "" {
			return call.Errorf("include_directories given an empty string as a directory")
		}
		for line := range strings.SplitSeq(arg, "\n") {
			dir := strings.Trim(line, " \r")
			if dir == "" {
				continue
			}
			if !value.IsOff(dir) {
				dir = tidyInSourceDir(call.Interp, dir)
			}
			dirs = append(dirs, dir)
			if isSystem {
				system = append(system, dir)
			}
		}
	}
	if before {
		slices.Reverse(dirs)
	}
	all, ofSystem := entry(call.Interp, value.Join(dirs)), entry(call.Interp, value.Join(system))
	insert(&call.Dir().Props, "INCLUDE_DIRECTORIES", all, before)
	call.Dir().Props.Append("SYSTEM_INCLUDE_DIRECTORIES", ofSystem)
	for _, target := range call.Dir().Targets {
		insertInTarget(&target.Props, "INCLUDE_DIRECTORIES", all, before)
		target.Props.Append("SYSTEM_INCLUDE_DIRECTORIES", ofSystem)
	}
	return nil
}

// takeOrder removes a leading BEFORE or AFTER; without one, the variable decides.
func takeOrder(call *interp.Call, variable string) (args []string, before bool) {
	if len(call.Args) > 0 && (call.Args[0] == "BEFORE" || call.Args[0] == "AFTER") {
		return call.Args[1:], call.Args[0] == "BEFORE"
	}
	return call.Args, value.IsOn(call.Get(variable))
}

func linkDirectories(call *interp.Call) error {
	args, before := takeOrder(call, "CMAKE_LINK_DIRECTORIES_BEFORE")
	convert := tidyInSourceDir
	if !call.Policies().IsNew(15) {
		convert = nil
	}
	insert(&call.Dir().Props, "LINK_DIRECTORIES", entry(call.Interp, convertAll(call.Interp, args, convert)), before)
	return nil
}

func appendToDirectory(property string) interp.Command {
	return func(call *interp.Call) error {
		call.Dir().Props.Append(property, entry(call.Interp, joinNonEmpty(call.Args)))
		return nil
	}
}

func addCompileDefinitions(call *interp.Call) error {
	call.Dir().Props.Append("COMPILE_DEFINITIONS", entry(call.Interp, convertAll(call.Interp, call.Args, withoutDefineFlag)))
	return nil
}

func addDefinitions(call *interp.Call) error {
	dir := call.Dir()
	for _, flag := range call.Args {
		if definition, ok := plainDefinition(call.Interp, flag); ok {
			dir.Props.Append("COMPILE_DEFINITIONS", entry(call.Interp, definition))
		} else if flag != "" {
			dir.Definitions = append(dir.Definitions, entry(call.Interp, strings.NewReplacer("\n", " ", "\r", " ").Replace(flag)))
		}
	}
	return nil
}

// plainDefinition returns NAME[=VALUE] for a flag that only defines a macro.
func plainDefinition(in *interp.Interp, flag string) (string, bool) {
	if !strings.HasPrefix(flag, "-D") && !strings.HasPrefix(flag, "/D") {
		return "", false
	}
	name, text, _ := strings.Cut(flag[2:], "=")
	if name == "" || name[0] >= '0' && name[0] <= '9' || !isWord(name) {
		return "", false
	}
	// Before CMP0005, projects escaped values for the shell themselves.
	return flag[2:], in.Policies().IsNew(5) || isWord(strings.ReplaceAll(text, ".", ""))
}

func isWord(text string) bool {
	return text == "" || model.IsTargetName(text) && !strings.ContainsAny(text, ".:+-")
}

func removeDefinitions(call *interp.Call) error {
	dir := call.Dir()
	for _, flag := range call.Args {
		if definition, ok := plainDefinition(call.Interp, flag); ok {
			dir.Props.SetEntries("COMPILE_DEFINITIONS", editEntries(dir.Props.Entries("COMPILE_DEFINITIONS"), func(list string) string {
				return value.Join(slices.DeleteFunc(strings.Split(list, ";"), func(item string) bool { return item == definition }))
			}))
			continue
		}
		dir.Definitions = editEntries(dir.Definitions, func(flags string) string {
			flags = " " + flags + " "
			for flag != "" && strings.Contains(flags, " "+flag+" ") {
				flags = strings.ReplaceAll(flags, " "+flag+" ", " ")
			}
			return strings.TrimSpace(flags)
		})
	}
	return nil
}

// editEntries returns copies of the entries with their text edited, less those left empty.
func editEntries(entries []model.Entry, edit func(string) string) []model.Entry {
	var kept []model.Entry
	for _, e := range entries {
		e.Text = edit(e.Text)
		if e.Text != "" {
			kept = append(kept, e)
		}
	}
	return kept
}

// includeRegularExpression only records its pattern: compilers report the headers that a source depends on.
func includeRegularExpression(call *interp.Call) error {
	if len(call.Args) == 0 || len(call.Args) > 2 {
		return UsageError(call, "<regex_match> [<regex_complain>]")
	}
	call.Dir().Props.Set("INCLUDE_REGULAR_EXPRESSION", call.Args[0], call.Origin())
	return nil
}
