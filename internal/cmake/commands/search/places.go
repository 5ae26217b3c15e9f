package search

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// source is a group of places that a call or a variable can switch off.
type source struct{ keyword, variable string }

var (
	packageRoots      = source{"NO_PACKAGE_ROOT_PATH", "CMAKE_FIND_USE_PACKAGE_ROOT_PATH"}
	cmakeVariables    = source{"NO_CMAKE_PATH", "CMAKE_FIND_USE_CMAKE_PATH"}
	cmakeEnvironment  = source{"NO_CMAKE_ENVIRONMENT_PATH", "CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH"}
	systemEnvironment = source{"NO_SYSTEM_ENVIRONMENT_PATH", "CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH"}
	systemVariables   = source{"NO_CMAKE_SYSTEM_PATH", "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH"}
	installPrefix     = source{"NO_CMAKE_INSTALL_PREFIX", "CMAKE_FIND_USE_INSTALL_PREFIX"}
	userRegistry      = source{"NO_CMAKE_PACKAGE_REGISTRY", "CMAKE_FIND_USE_PACKAGE_REGISTRY"}
)

// placeFlags are the keywords without values that all five commands share.
const placeFlags = "NO_DEFAULT_PATH NO_PACKAGE_ROOT_PATH NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH " +
	"NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH NO_CMAKE_INSTALL_PREFIX " +
	"CMAKE_FIND_ROOT_PATH_BOTH ONLY_CMAKE_FIND_ROOT_PATH NO_CMAKE_FIND_ROOT_PATH"

// places works out where one call looks.
type places struct {
	*interp.Interp
	args interp.Parsed
}

// searchState is what searches leave for later ones and for error messages.
type searchState struct {
	// debugged counts the open calls of find_package that --debug-find-pkg names.
	debugged int
	roots    [][]string          // the <Package>_ROOT folders of each running find_package, outermost first
	missed   map[string][]string // by result variable: where its last, failed search looked
}

// Looked returns the folders in which the last search for a variable found nothing.
func Looked(in *interp.Interp, variable string) []string {
	return interp.State[searchState](in).missed[variable]
}

func recordMiss(in *interp.Interp, variable string, folders []string) {
	state := interp.State[searchState](in)
	if state.missed == nil {
		state.missed = map[string][]string{}
	}
	state.missed[variable] = folders
}

func (p places) uses(s source) bool {
	if p.args.Has("NO_DEFAULT_PATH") || p.args.Has(s.keyword) {
		return false
	}
	setting, defined := p.Lookup(s.variable)
	return !defined || value.IsOn(setting)
}

// rootPrefixes returns the <Package>_ROOT folders, innermost package first.
func (p places) rootPrefixes() []string {
	var prefixes []string
	for _, roots := range slices.Backward(interp.State[searchState](p.Interp).roots) {
		prefixes = append(prefixes, roots...)
	}
	return prefixes
}

// variable returns the folders that a list variable names.
func (p places) variable(name string) []string { return p.absolute(p.List(name)) }

// environment returns the folders that an environment variable names.
func (p places) environment(name string) []string {
	text, _ := p.Host.LookupEnv(name)
	return p.absolute(filepath.SplitList(text))
}

// given returns the folders after HINTS or PATHS, where "ENV name" stands for that variable's.
func (p places) given(words []string) []string {
	var folders []string
	for i := 0; i < len(words); i++ {
		switch {
		case words[i] == "ENV" && i+1 < len(words):
			i++
			folders = append(folders, p.environment(words[i])...)
		case strings.Contains(words[i], "[HK"): // a query of the Windows registry
		case strings.Contains(words[i], "/*"):
			folders = append(folders, Glob(p.Interp, p.SourcePath(words[i]))...)
		default:
			folders = append(folders, p.absolute(words[i:i+1])...)
		}
	}
	return folders
}

func (p places) absolute(folders []string) []string {
	var result []string
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		result = append(result, p.InputPath(filepath.ToSlash(folder)))
	}
	return result
}

// systemPrefixes returns CMAKE_SYSTEM_PREFIX_PATH, with or without the install prefixes as asked.
func (p places) systemPrefixes() []string {
	prefixes := p.variable("CMAKE_SYSTEM_PREFIX_PATH")
	own := slices.Concat(p.variable("CMAKE_INSTALL_PREFIX"), p.variable("CMAKE_STAGING_PREFIX"))
	listed := !p.Truthy("CMAKE_FIND_NO_INSTALL_PREFIX")
	_, decided := p.Lookup(installPrefix.variable)
	switch wanted := p.uses(installPrefix); {
	case listed && !wanted:
		// The last mention is the one that stands for the install prefix: /usr/local is also a system prefix.
		for _, prefix := range own {
			for i, candidate := range slices.Backward(prefixes) {
				if candidate == prefix {
					prefixes = slices.Delete(prefixes, i, i+1)
					break
				}
			}
		}
	case !listed && wanted && decided:
		prefixes = append(prefixes, own...)
	}
	return prefixes
}

// withoutIgnored drops the folders that the given variables list.
func (p places) withoutIgnored(folders []string, variables ...string) []string {
	for _, name := range variables {
		ignored := p.variable(name)
		folders = slices.DeleteFunc(folders, func(folder string) bool { return slices.Contains(ignored, folder) })
	}
	return folders
}

func (p places) withoutIgnoredPrefixes(prefixes []string) []string {
	return p.withoutIgnored(prefixes, "CMAKE_IGNORE_PREFIX_PATH", "CMAKE_SYSTEM_IGNORE_PREFIX_PATH")
}

func (p places) withoutIgnoredFolders(folders []string) []string {
	return p.withoutIgnored(folders, "CMAKE_IGNORE_PATH", "CMAKE_SYSTEM_IGNORE_PATH")
}

// rerooted puts folders under CMAKE_FIND_ROOT_PATH and the sysroots, as the mode of a category says.
func (p places) rerooted(folders []string, category string) []string {
	mode := p.Get("CMAKE_FIND_ROOT_PATH_MODE_" + category)
	switch {
	case p.args.Has("NO_CMAKE_FIND_ROOT_PATH"):
		mode = "NEVER"
	case p.args.Has("ONLY_CMAKE_FIND_ROOT_PATH"):
		mode = "ONLY"
	case p.args.Has("CMAKE_FIND_ROOT_PATH_BOTH"):
		mode = "BOTH"
	}
	roots := slices.Concat(p.variable("CMAKE_FIND_ROOT_PATH"), p.variable("CMAKE_SYSROOT_COMPILE"),
		p.variable("CMAKE_SYSROOT_LINK"), p.variable("CMAKE_SYSROOT"))
	if mode == "NEVER" || len(roots) == 0 {
		return distinct.InPlace(folders)
	}
	staging := p.Get("CMAKE_STAGING_PREFIX")
	var result []string
	for _, root := range roots {
		for _, folder := range folders {
			if !paths.Within(folder, root) && (staging == "" || !paths.Within(folder, staging)) {
				folder = path.Join(root, folder[len(filepath.VolumeName(folder)):])
			}
			result = append(result, folder)
		}
	}
	if mode != "ONLY" {
		result = append(result, folders...)
	}
	return distinct.InPlace(result)
}

// withSuffixes puts each folder's PATH_SUFFIXES before it.
func withSuffixes(folders, suffixes []string) []string {
	var result []string
	for _, folder := range folders {
		for _, suffix := range suffixes {
			result = append(result, path.Join(folder, filepath.ToSlash(suffix)))
		}
		result = append(result, folder)
	}
	return result
}

func isDir(in *interp.Interp, name string) bool {
	info, exists := in.Host.Stat(name)
	return exists && info.Mode.IsDir()
}

func isFile(in *interp.Interp, name string) bool {
	info, exists := in.Host.Stat(name)
	return exists && !info.Mode.IsDir()
}

// Glob returns the existing paths that an absolute pattern matches, sorted.
func Glob(in *interp.Interp, pattern string) []string {
	return in.Host.Glob(interp.Glob{Pattern: pattern, Directories: true})
}

// Summary names the first few of the folders that a search looked in, for a message.
func Summary(folders []string) string {
	const shown = 24
	switch {
	case len(folders) == 0:
		return "no folder (none of the candidates exists)"
	case len(folders) > shown:
		return strings.Join(folders[:shown], ", ") + ", ..."
	}
	return strings.Join(folders, ", ")
}

// checkRegistryView refuses a wrong REGISTRY_VIEW on every system, although only Windows has a registry.
func checkRegistryView(args interp.Parsed) error {
	if !args.Has("REGISTRY_VIEW") {
		return nil
	}
	return form.RegistryView(args.Value("REGISTRY_VIEW"))
}
