package support

import (
	"cmp"
	"debug/elf"
	"path"
	"regexp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// prerequisitesModule is GetPrerequisites, which asks ldd. Other systems, and CMake's BundleUtilities,
// which relies on the module's private parts, get an installed CMake's module if there is one.
func prerequisitesModule(s *kit.Script) {
	if s.Get("CMAKE_HOST_SYSTEM_NAME") != "Linux" || path.Base(s.Get("CMAKE_PARENT_LIST_FILE")) == "BundleUtilities.cmake" {
		borrowed, err := s.IncludeFallback("GetPrerequisites")
		s.Fail(err)
		if borrowed {
			return
		}
	}
	s.Function("gp_append_unique", 2, func(s *kit.Script, args []string) {
		s.SetList(args[0], distinct.Of(append(s.List(args[0]), args[1])))
	})
	s.Function("is_file_executable", 2, func(s *kit.Script, args []string) { s.Set(args[1], value.Bit(isProgram(s, args[0]))) })
	s.Function("gp_item_default_embedded_path", 2, func(s *kit.Script, args []string) {
		s.Set(args[1], overridden(s, "gp_item_default_embedded_path", "@executable_path", args[0], kit.Answer))
	})
	s.Function("gp_resolve_item", 5, func(s *kit.Script, args []string) {
		s.Set(args[4], resolveItem(s, args[0], args[1], args[2], args[3], args[5:]))
	})
	s.Function("gp_resolved_file_type", 5, func(s *kit.Script, args []string) {
		s.Set(args[4], prerequisiteType(s, args[0], resolveItem(s, args[0], args[1], args[2], args[3], args[5:])))
	})
	s.Function("gp_file_type", 3, func(s *kit.Script, args []string) { s.Set(args[2], prerequisiteType(s, args[0], args[1])) })
	s.Function("get_prerequisites", 6, func(s *kit.Script, args []string) {
		found := prerequisites(s, args[0], value.IsOn(args[2]), kit.Expand(args[4:]))
		s.SetList(args[1], slices.Compact(slices.Sorted(slices.Values(append(s.List(args[1]), found...)))))
	})
	s.Function("list_prerequisites", 1, func(s *kit.Script, args []string) { listPrerequisites(s, args[0], args[1:]) })
	s.Function("list_prerequisites_by_glob", 2, func(s *kit.Script, args []string) {
		for _, file := range value.Split(s.Query("file", args[0], kit.Answer, args[1])) {
			if isProgram(s, file) {
				listPrerequisites(s, file, args[2:])
			}
		}
	})
}

// overridden lets a project's <function>_override change a result, which args name as kit.Answer.
func overridden(s *kit.Script, function, result string, args ...string) string {
	if !s.HasCommand(function + "_override") {
		return result
	}
	s.Scoped(func() {
		s.Set(kit.Answer, result)
		s.Run(function+"_override", args)
		result = s.Get(kit.Answer)
	})
	return result
}

// isProgram reports whether a file is ELF, and has a fixed address or names a loader.
func isProgram(s *kit.Script, file string) bool {
	binary, err := elf.NewFile(strings.NewReader(s.Read(s.SourcePath(file))))
	return err == nil && (binary.Type == elf.ET_EXEC || binary.Section(".interp") != nil)
}

func resolveItem(s *kit.Script, context, item, programFolder, folders string, runPaths []string) string {
	resolved := cmp.Or(s.Locate("find_file", []string{item}, "PATHS", programFolder, folders, runPaths, "NO_DEFAULT_PATH"),
		s.Locate("find_file", []string{item}, "PATHS", "/usr/lib"), item)
	if path.IsAbs(item) {
		resolved = item
	}
	resolved = overridden(s, "gp_resolve_item", resolved, context, item, programFolder, folders, kit.Answer, kit.Answer+"_resolved")
	if !s.Exists(resolved) {
		s.Warnf("cannot find %s, which %s needs: add its folder to those that are searched", item, context)
	}
	return resolved
}

func prerequisiteType(s *kit.Script, user, file string) string {
	kind, home := "other", path.Dir(user)
	switch {
	case regexp.MustCompile(`^(/usr)?/lib(32|x32|64)?/|^/usr/(X11R6|bin)/`).MatchString(file):
		kind = "system"
	case path.Dir(file) == home:
		kind = "local"
	case strings.HasPrefix(file, home+"/") || strings.HasPrefix(file, "@"):
		kind = "embedded"
	}
	return overridden(s, "gp_resolved_file_type", kind, file, kit.Answer)
}

// prerequisites returns the shared libraries that a file needs, directly or not: ldd does not tell which.
func prerequisites(s *kit.Script, file string, withoutSystem bool, folders []string) (found []string) {
	if s.Get("CMAKE_HOST_SYSTEM_NAME") != "Linux" {
		s.Fail(s.Errorf("GetPrerequisites is supported on Linux only").WithHint("use file(GET_RUNTIME_DEPENDENCIES)"))
	}
	searched := strings.Join(kit.Expand(append(folders, s.Env("LD_LIBRARY_PATH"))), ":")
	answer := s.ExecWith([]string{"LD_LIBRARY_PATH=" + searched, "LC_ALL=C"}, "ldd", file)
	if !answer.OK && !strings.Contains(answer.Stdout+answer.Stderr, "not a dynamic executable") {
		s.Failf("ldd cannot list what %s needs: %s", file, answer.Stderr)
	}
	for _, line := range regexp.MustCompile(`(\S+) => (?:not found|(.+) \(0x)`).FindAllStringSubmatch(answer.Stdout, -1) {
		library := cmp.Or(line[2], line[1])
		if !withoutSystem || prerequisiteType(s, file, library) != "system" {
			found = append(found, library)
		}
	}
	return found
}

// listPrerequisites prints them. The options say whether to recurse, to leave the system's out, and to add each one's type.
func listPrerequisites(s *kit.Script, file string, options []string) {
	option := func(i int) bool { return i < len(options) && value.IsOn(options[i]) }
	for i, library := range slices.Sorted(slices.Values(prerequisites(s, file, option(1), nil))) {
		if option(2) {
			s.Status("%d. %s (%s)", i+1, library, prerequisiteType(s, file, library))
		} else {
			s.Status("%s", library)
		}
	}
}
