package installs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/commands/targets"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
)

// oldDestination turns "/lib", as the commands before install() spell it, into a folder below the prefix.
func oldDestination(dir string) string { return cmp.Or(strings.TrimPrefix(dir, "/"), ".") }

func oldInstallFiles(call *interp.Call) error {
	if len(call.Args) < 2 {
		return targets.UsageError(call, "<dir> FILES <file>... | <dir> <extension> <file>... | <dir> <regex>")
	}
	names := slices.Clone(call.Args[2:])
	if call.Args[1] != "FILES" {
		for i, name := range names {
			names[i] = strings.TrimSuffix(name, path.Ext(name)) + call.Args[1]
		}
	}
	return oldInstall(call, "FILES", names)
}

func oldInstallPrograms(call *interp.Call) error {
	if len(call.Args) < 2 {
		return targets.UsageError(call, "<dir> [FILES] <file>... | <dir> <regex>")
	}
	if len(call.Args) == 2 || call.Args[1] == "FILES" {
		return oldInstall(call, "PROGRAMS", call.Args[2:])
	}
	return oldInstall(call, "PROGRAMS", call.Args[1:])
}

// oldInstall installs names or, without any, the files that match the call's second argument.
func oldInstall(call *interp.Call, mode string, names []string) error {
	if len(names) == 0 && call.Args[1] != "FILES" {
		pattern, err := call.Regex(call.Args[1])
		if err != nil {
			return err
		}
		entries, err := call.Host.ReadDir(call.Dir().SourceDir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if pattern.MatchString(entry.Name) && !entry.Type.IsDir() {
				names = append(names, entry.Name)
			}
		}
	}
	args := []string{mode}
	for _, name := range names {
		if !genex.IsAnchored(name) && (call.Exists(call.BinaryPath(name)) || !call.Exists(call.SourcePath(name))) {
			name = call.BinaryPath(name)
		}
		args = append(args, name)
	}
	return call.Invoke("install", append(args, "DESTINATION", oldDestination(call.Args[0]))...)
}

func oldInstallTargets(call *interp.Call) error {
	args := interp.Keywords{Single: "RUNTIME_DIRECTORY"}.Parse(call.Args)
	if len(args.Rest) < 2 {
		return targets.UsageError(call, "<dir> [RUNTIME_DIRECTORY <dir>] <target>...")
	}
	options := []string{"DESTINATION", oldDestination(args.Rest[0])}
	if call.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != "" {
		options = append(options, "RUNTIME", "DESTINATION", oldDestination(cmp.Or(args.Value("RUNTIME_DIRECTORY"), "/bin")))
	}
	return call.Invoke("install", slices.Concat([]string{"TARGETS"}, args.Rest[1:], options)...)
}
