package oracle

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// readFiles calls visit with the text of each wanted file below root, outside the tools' own folders and fetched sources.
func readFiles(root string, wanted func(name string) bool, visit func(path, text string)) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && (name == "CMakeFiles" || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "-src")) {
			return filepath.SkipDir
		}
		if !entry.Type().IsRegular() || !wanted(name) {
			return nil
		}
		text, err := os.ReadFile(path)
		visit(path, string(text))
		return err
	})
}

// privateEntry starts the subjects of the cache entries that a tool or its modules may keep for themselves.
const privateEntry = "private cache entry "

// addCache records the value of each cache entry.
func addCache(facts Facts, build string) error {
	cache, err := os.ReadFile(filepath.Join(build, "CMakeCache.txt"))
	// These describe the tool itself, or are the bookkeeping of its modules. CMake fails to find the archiver of Objective-C's Clang.
	ofTheTool := regexp.MustCompile(`^(CMAKE_(ROOT|\w*COMMAND|MAKE_PROGRAM|CACHE_\w+_VERSION|NUMBER_OF_MAKEFILES|RC_COMPILER|OBJC(XX)?_COMPILER_(AR|RANLIB))|` +
		`FIND_PACKAGE_MESSAGE_DETAILS_.*|.*-(ADVANCED|STRINGS|MODIFIED))$`)
	// ortbuild has no dashboards, so include(CTest) and include(Dart) set none of these.
	ofDashboards := regexp.MustCompile(`^((COVERAGE|MEMORYCHECK|CTEST_SUBMIT)_\w+|(GIT|MAKE|COMPRESSION|GUNZIP|JAVA|TCL_TCLSH|CVS|SVN|SCP)?COMMAND|` +
		`SITE|BUILDNAME|DART_(ROOT|VERBOSE_BUILD|BUILD_\w+)|DELIVER_CONTINUOUS_EMAIL)$`)
	for _, match := range regexp.MustCompile(`(?m)^([^#/:\n][^:\n]*):(\w+)=(.*)$`).FindAllStringSubmatch(string(cache), -1) {
		switch name, kind, text := match[1], match[2], withoutToolFolder(match[3]); {
		case ofTheTool.MatchString(name) || ofDashboards.MatchString(name):
		case text == "" && (name == "EXECUTABLE_OUTPUT_PATH" || name == "LIBRARY_OUTPUT_PATH"): // CMake offers them to projects for CMake 2.4
		case strings.HasPrefix(name, "CMAKE_") && filepath.IsAbs(text): // two links to one program are the same tool
			program, _ := filepath.EvalSymlinks(text)
			facts.add(privateEntry+name, cmp.Or(program, text))
		case kind == "INTERNAL" || kind == "STATIC" || strings.HasPrefix(name, "CMAKE_") || strings.HasPrefix(name, "CPACK_"):
			facts.add(privateEntry+name, text)
		default:
			facts.add("cache entry "+name, text)
		}
	}
	return err
}

// addHeaders records the lines of each header.
//
// Headers must be equal byte for byte, except those of generate_export_header and FortranCInterface_HEADER:
// each tool words their comments itself, so only their code is compared.
func addHeaders(facts Facts, build string) error {
	comment := regexp.MustCompile(`[ \t]*/\*.*?\*/`)
	ofAModule := regexp.MustCompile(`/\* DEFINE_NO_DEPRECATED \*/|\A#ifndef \w*HEADER_INCLUDED\n(?s:.*)#define \w*GLOBAL\(name,NAME\)`)
	isHeader := func(name string) bool { return slices.Contains([]string{".h", ".hh", ".hpp"}, filepath.Ext(name)) }
	return readFiles(build, isHeader, func(path, text string) {
		text = withoutToolFolder(text)
		lines := strings.Split(text, "\n")
		if ofAModule.MatchString(text) {
			lines = slices.DeleteFunc(strings.Split(comment.ReplaceAllString(text, ""), "\n"), func(line string) bool { return line == "" })
		}
		facts["header "+path] = lines
	})
}
