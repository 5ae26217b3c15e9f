package files

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/value"
)

// binary is what a program or a library says of the libraries that it needs.
type binary struct {
	needed          []string
	rpath, runpath  []string
	machine         int
	isWindowsBinary bool
}

// dependencyWalk is one file(GET_RUNTIME_DEPENDENCIES).
type dependencyWalk struct {
	call    *interp.Call
	options interp.Parsed
	filters map[string][]*regex.Regexp
	// systemDirs are where the dynamic loader looks by itself; nil until first needed.
	systemDirs []string

	resolved   map[string][]string // paths by library name
	unresolved []string
}

func runtimeDependencies(call *interp.Call, args []string) error {
	const filters = "PRE_INCLUDE_REGEXES PRE_EXCLUDE_REGEXES POST_INCLUDE_REGEXES POST_EXCLUDE_REGEXES"
	options, err := parse(call, interp.Keywords{
		Single: "RESOLVED_DEPENDENCIES_VAR UNRESOLVED_DEPENDENCIES_VAR CONFLICTING_DEPENDENCIES_PREFIX BUNDLE_EXECUTABLE RPATH_PREFIX",
		Multi:  filters + " EXECUTABLES LIBRARIES MODULES DIRECTORIES POST_INCLUDE_FILES POST_EXCLUDE_FILES POST_EXCLUDE_FILES_STRICT",
	}, args)
	if err != nil {
		return err
	}
	w := dependencyWalk{call: call, options: options, filters: map[string][]*regex.Regexp{}, resolved: map[string][]string{}}
	for keyword := range strings.FieldsSeq(filters) {
		for _, text := range options.Values(keyword) {
			pattern, err := call.Regex(text)
			if err != nil {
				return err
			}
			w.filters[keyword] = append(w.filters[keyword], pattern)
		}
	}
	for _, root := range slices.Concat(options.Values("EXECUTABLES"), options.Values("LIBRARIES"), options.Values("MODULES")) {
		root = inWorkDir(call, root)
		file, ok := w.open(root)
		if !ok && runtime.GOOS == "darwin" {
			return call.Unsupported("file(GET_RUNTIME_DEPENDENCIES) for Mach-O files")
		} else if !ok {
			return failure(call, "needs an ELF or PE file, which %s is not", root)
		}
		w.visit(root, file, nil, map[string]bool{})
	}
	return w.conclude()
}

func (w *dependencyWalk) open(name string) (file binary, ok bool) {
	data, err := w.call.Host.ReadFile(name)
	if err != nil {
		return file, false
	}
	if image, err := elf.NewFile(bytes.NewReader(data)); err == nil {
		origin := strings.NewReplacer("$ORIGIN", path.Dir(name), "${ORIGIN}", path.Dir(name))
		dirs := func(tag elf.DynTag) []string {
			found, _ := image.DynString(tag) // a static program has none
			return strings.FieldsFunc(origin.Replace(strings.Join(found, ":")), func(r rune) bool { return r == ':' })
		}
		needed, _ := image.ImportedLibraries()
		return binary{needed: needed, rpath: dirs(elf.DT_RPATH), runpath: dirs(elf.DT_RUNPATH), machine: int(image.Machine)}, true
	}
	image, err := pe.NewFile(bytes.NewReader(data))
	if err != nil {
		return file, false
	}
	file = binary{runpath: []string{path.Dir(name)}, machine: int(image.Machine), isWindowsBinary: true}
	symbols, _ := image.ImportedSymbols()
	for _, symbol := range symbols {
		if _, library, _ := strings.Cut(symbol, ":"); !slices.Contains(file.needed, library) {
			file.needed = append(file.needed, library)
		}
	}
	return file, true
}

func (w *dependencyWalk) matches(keyword, text string) bool {
	return slices.ContainsFunc(w.filters[keyword], func(pattern *regex.Regexp) bool { return pattern.MatchString(text) })
}

func (w *dependencyWalk) lists(keyword, file string) bool {
	host := w.call.Host
	return slices.ContainsFunc(w.options.Values(keyword), func(listed string) bool {
		return host.RealPath(inWorkDir(w.call, listed)) == host.RealPath(file)
	})
}

func (w *dependencyWalk) visit(name string, file binary, inherited []string, seen map[string]bool) {
	dirs := file.runpath
	inherited = slices.Concat(file.rpath, inherited)
	if len(dirs) == 0 {
		dirs = inherited
	}
	dirs = slices.Concat(dirs, w.system(file), w.options.Values("DIRECTORIES"))
	// As the loader does, settle all of a file's own needs before those of its libraries.
	var deeper []func()
	for _, library := range file.needed {
		key := library
		if file.isWindowsBinary {
			key = strings.ToLower(library)
		}
		if seen[key] || !w.matches("PRE_INCLUDE_REGEXES", key) && w.matches("PRE_EXCLUDE_REGEXES", key) {
			continue
		}
		seen[key] = true
		found, next := w.find(library, dirs, file.machine)
		switch {
		case found == "":
			w.unresolved = append(w.unresolved, library)
		case found == name || w.lists("POST_EXCLUDE_FILES_STRICT", found):
		case w.matches("POST_INCLUDE_REGEXES", found) || w.lists("POST_INCLUDE_FILES", found) ||
			!w.matches("POST_EXCLUDE_REGEXES", found) && !w.lists("POST_EXCLUDE_FILES", found):
			sameFile := func(other string) bool { return w.call.Host.RealPath(other) == w.call.Host.RealPath(found) }
			if !slices.ContainsFunc(w.resolved[key], sameFile) {
				w.resolved[key] = append(w.resolved[key], found)
			}
			deeper = append(deeper, func() { w.visit(found, next, inherited, seen) })
		}
	}
	for _, visit := range deeper {
		visit()
	}
}

func (w *dependencyWalk) find(library string, dirs []string, machine int) (string, binary) {
	for _, dir := range dirs {
		candidate := under(inWorkDir(w.call, dir), library)
		if file, ok := w.open(candidate); ok && file.machine == machine {
			return candidate, file
		}
	}
	return "", binary{}
}

func (w *dependencyWalk) system(file binary) []string {
	if file.isWindowsBinary {
		if root, ok := w.call.Host.LookupEnv("SystemRoot"); ok {
			return []string{root + "/System32", root}
		}
		return nil
	}
	if w.systemDirs == nil {
		w.systemDirs = append(w.loaderDirs("/etc/ld.so.conf", 0), "/lib64", "/usr/lib64", "/lib", "/usr/lib")
	}
	return w.systemDirs
}

// loaderDirs returns the folders that a file of ldconfig's settings names.
func (w *dependencyWalk) loaderDirs(file string, depth int) []string {
	const deepest = 8
	data, _ := w.call.Host.ReadFile(file) // not every system has one
	var dirs []string
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) == 1:
			dirs = append(dirs, words[0])
		case len(words) == 2 && words[0] == "include" && depth < deepest:
			for _, included := range w.call.Host.Glob(interp.Glob{Pattern: under(path.Dir(file), words[1])}) {
				dirs = append(dirs, w.loaderDirs(included, depth+1)...)
			}
		}
	}
	return dirs
}

func (w *dependencyWalk) conclude() error {
	call, prefix := w.call, w.options.Value("CONFLICTING_DEPENDENCIES_PREFIX")
	var resolved, conflicting []string
	for _, library := range slices.Sorted(maps.Keys(w.resolved)) {
		switch paths := slices.Sorted(slices.Values(w.resolved[library])); {
		case len(paths) == 1:
			resolved = append(resolved, paths[0])
		case prefix == "":
			return failure(call, "found %s in several places: %s", library, strings.Join(paths, ", "))
		default:
			conflicting = append(conflicting, library)
			call.Set(prefix+"_"+library, value.Join(paths))
		}
	}
	slices.Sort(w.unresolved)
	w.unresolved = slices.Compact(w.unresolved)
	if variable := w.options.Value("UNRESOLVED_DEPENDENCIES_VAR"); variable != "" {
		call.Set(variable, value.Join(w.unresolved))
	} else if len(w.unresolved) > 0 {
		return failure(call, "cannot find %s", strings.Join(w.unresolved, ", ")).WithHint("name their folders with DIRECTORIES")
	}
	if variable := w.options.Value("RESOLVED_DEPENDENCIES_VAR"); variable != "" {
		call.Set(variable, value.Join(resolved))
	}
	if prefix != "" {
		call.Set(prefix+"_FILENAMES", value.Join(conflicting))
	}
	return nil
}
