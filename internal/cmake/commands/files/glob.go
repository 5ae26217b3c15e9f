package files

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// glob is GLOB and GLOB_RECURSE. An option applies to the patterns after it.
// Every glob is an input of the configuration, with or without CONFIGURE_DEPENDS.
func glob(call *interp.Call, args []string) error {
	recurse := call.Args[0] == "GLOB_RECURSE"
	search := interp.Glob{Recurse: recurse, Directories: !recurse, FollowSymlinks: recurse && !call.Policies().IsNew(9)}
	relative, watched := "", false
	var found []string
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "":
		case (arg == "CONFIGURE_DEPENDS" || arg == "FOLLOW_SYMLINKS" && recurse) && i+1 == len(args):
			return failure(call, "needs a pattern after %s", arg)
		case arg == "CONFIGURE_DEPENDS":
			if call.ScriptMode() {
				return failure(call, "cannot take CONFIGURE_DEPENDS in a script")
			}
			watched = true
		case arg == "FOLLOW_SYMLINKS":
			search.FollowSymlinks = recurse
		case (arg == "RELATIVE" || arg == "LIST_DIRECTORIES") && i+1 == len(args):
			return failure(call, "needs a value after %s", arg)
		case arg == "RELATIVE":
			i++
			if i+1 == len(args) {
				return failure(call, "needs a pattern after RELATIVE %s", args[i])
			}
			relative = args[i]
		case arg == "LIST_DIRECTORIES":
			i++
			search.Directories = value.IsOn(args[i])
			if !search.Directories && !value.IsOff(args[i]) {
				return failure(call, "needs true or false after LIST_DIRECTORIES, not \"%s\"", args[i])
			}
		default:
			search.Pattern = strings.TrimRight(inSource(call, arg), "/")
			before := len(found)
			for _, name := range call.Host.Glob(search) {
				if relative != "" {
					name = relativeIfFull(relative, name)
				}
				found = append(found, name)
			}
			if watched {
				watch(call, model.WatchedGlob{
					Pattern: search.Pattern, RelativeTo: relative, Matches: slices.Sorted(slices.Values(found[before:])),
					Recurse: recurse, Directories: search.Directories, FollowSymlinks: search.FollowSymlinks,
				})
			}
		}
	}
	slices.Sort(found)
	call.Set(args[0], value.Join(slices.Compact(found)))
	return nil
}

// watch keeps a glob that has CONFIGURE_DEPENDS. CMake holds one result for each search, and so refuses a second that differs.
func watch(call *interp.Call, found model.WatchedGlob) {
	if slices.ContainsFunc(call.Project.WatchedGlobs, func(earlier model.WatchedGlob) bool {
		return earlier.SameSearch(found) && !slices.Equal(earlier.Matches, found.Matches)
	}) {
		call.SendError(failure(call, "with CONFIGURE_DEPENDS finds other files for %s than it did earlier in this run", found.Pattern).
			WithHint("make the files before the first such glob, or leave out CONFIGURE_DEPENDS"))
	}
	call.Project.WatchedGlobs = append(call.Project.WatchedGlobs, found)
}

func relativeIfFull(dir, name string) string {
	if !cmpath.IsFull(dir) {
		return ""
	}
	return cmpath.Between(dir, name)
}
