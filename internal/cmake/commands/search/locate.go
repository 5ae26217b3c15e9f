package search

import (
	"cmp"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
)

// plainOrBundled runs the ordinary search and that of Apple's bundles in the order that a variable asks for.
func (s *itemSearch) plainOrBundled(variable string, plain, bundled func(folder, name string) string) string {
	order := []func(folder, name string) string{plain}
	switch s.Get(variable) {
	case "FIRST":
		order = slices.Insert(order, 0, bundled)
	case "LAST":
		order = append(order, bundled)
	case "ONLY":
		order[0] = bundled
	}
	for _, look := range order {
		if found := s.first(look); found != "" {
			return found
		}
	}
	return ""
}

func locateFile(s *itemSearch) string { return s.locateHeader(true) }

func locateFolder(s *itemSearch) string { return s.locateHeader(false) }

func (s *itemSearch) locateHeader(wantFile bool) string {
	present := func(file, folder string) string {
		if _, exists := s.Host.Stat(file); !exists {
			return ""
		}
		if wantFile {
			return file
		}
		return folder
	}
	plain := func(folder, name string) string { return present(path.Join(folder, name), folder) }
	return s.plainOrBundled("CMAKE_FIND_FRAMEWORK", plain, func(folder, name string) string {
		if framework, header, ok := strings.Cut(name, "/"); ok {
			bundle := path.Join(folder, framework+".framework")
			if found := present(path.Join(bundle, "Headers", header), bundle); found != "" {
				return found
			}
		}
		for _, file := range Glob(s.Interp, path.Join(folder, "*.framework/Headers", name)) {
			return present(file, strings.TrimSuffix(file, "/"+name))
		}
		return ""
	})
}

func locateLibrary(s *itemSearch) string {
	affixes := func(variable, fallback string) []string {
		text, defined := s.Lookup(variable)
		if !defined {
			text = fallback
		}
		return strings.Split(text, ";")
	}
	prefixes, suffixes := affixes("CMAKE_FIND_LIBRARY_PREFIXES", "lib"), affixes("CMAKE_FIND_LIBRARY_SUFFIXES", ".so;.a")
	plain := func(folder, name string) string {
		var files []string
		if slices.ContainsFunc(suffixes, func(suffix string) bool {
			return len(name) > len(suffix) && (strings.HasSuffix(name, suffix) || strings.Contains(name, suffix+"."))
		}) {
			files = append(files, name)
		}
		for _, prefix := range prefixes {
			for _, suffix := range suffixes {
				files = append(files, prefix+name+suffix)
			}
		}
		for _, file := range files {
			file = path.Join(folder, file)
			if isFile(s.Interp, file) {
				return file
			}
		}
		return ""
	}
	return s.plainOrBundled("CMAKE_FIND_FRAMEWORK", plain, func(folder, name string) string {
		for _, extension := range []string{".xcframework", ".framework"} {
			if bundle := path.Join(folder, name+extension); isDir(s.Interp, bundle) {
				return bundle
			}
		}
		return ""
	})
}

// wordSizeSuffix returns what follows "lib" in the platform's preferred library folders, or "".
func wordSizeSuffix(in *interp.Interp) string {
	if custom := in.Get("CMAKE_FIND_LIBRARY_CUSTOM_LIB_SUFFIX"); custom != "" {
		return custom
	}
	suffix := map[string]string{"4": "32", "8": "64"}[in.Get("CMAKE_SIZEOF_VOID_P")]
	if in.Get("CMAKE_INTERNAL_PLATFORM_ABI") == "ELF X32" {
		suffix = "x32"
	}
	if in.Project.Props.Bool("FIND_LIBRARY_USE_LIB" + strings.ToUpper(suffix) + "_PATHS") {
		return suffix
	}
	return ""
}

// withWordSizeVariants puts before each folder its lib64 (or lib32) form, unless that is the same folder.
func (s *itemSearch) withWordSizeVariants(folders []string) []string {
	suffix := wordSizeSuffix(s.Interp)
	if suffix == "" {
		return folders
	}
	var result []string
	for _, folder := range folders {
		for _, variant := range []string{path.Clean(strings.ReplaceAll(folder+"/", "lib/", "lib"+suffix+"/")), folder + "/" + suffix} {
			if isDir(s.Interp, variant) && s.Host.RealPath(variant) != s.Host.RealPath(folder) {
				result = append(result, variant)
			}
		}
		result = append(result, folder)
	}
	return distinct.InPlace(result)
}

func locateProgram(s *itemSearch) string {
	extensions := []string{""}
	if runtime.GOOS == "windows" {
		extensions = []string{".com", ".exe", ""}
	}
	runnable := func(file string) string {
		for _, extension := range extensions {
			info, exists := s.Host.Stat(file + extension)
			permitted := info.Mode&0o111 != 0 || runtime.GOOS == "windows" || !s.Policies().IsNew(109)
			if exists && !info.Mode.IsDir() && permitted {
				return file + extension
			}
		}
		return ""
	}
	for _, name := range s.names {
		name = filepath.ToSlash(name)
		if strings.Contains(name, "/") {
			if found := cmp.Or(runnable(s.BinaryPath(name)), runnable(s.SourcePath(name))); found != "" && s.accepts(found) {
				return found
			}
		}
	}
	plain := func(folder, name string) string {
		if paths.IsAbs(name) {
			return ""
		}
		return runnable(path.Join(folder, name))
	}
	return s.plainOrBundled("CMAKE_FIND_APPBUNDLE", plain, func(folder, name string) string {
		return runnable(path.Join(folder, name+".app/Contents/MacOS", name))
	})
}
