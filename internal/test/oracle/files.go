package oracle

import (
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

// addOptions records the cached value of whatever the project declares with option() or a command named like it.
func addOptions(facts Facts, source, build string) error {
	declaration := regexp.MustCompile(`(?im)^\s*\w*option\s*\(\s*(\w+)`)
	declared := map[string]bool{}
	isCode := func(name string) bool { return name == "CMakeLists.txt" || filepath.Ext(name) == ".cmake" }
	if err := readFiles(source, isCode, func(_, text string) {
		for _, match := range declaration.FindAllStringSubmatch(text, -1) {
			declared[match[1]] = true
		}
	}); err != nil {
		return err
	}
	cache, err := os.ReadFile(filepath.Join(build, "CMakeCache.txt"))
	for _, match := range regexp.MustCompile(`(?m)^(\w+):\w+=(.*)$`).FindAllStringSubmatch(string(cache), -1) {
		if declared[match[1]] {
			facts.add("option "+match[1], match[2])
		}
	}
	return err
}

// addHeaders records the lines of each header.
//
// Headers must be equal byte for byte, except those of generate_export_header:
// each tool words their comments itself, so only their code is compared.
func addHeaders(facts Facts, build string) error {
	comment := regexp.MustCompile(`[ \t]*/\*.*?\*/`)
	isHeader := func(name string) bool { return slices.Contains([]string{".h", ".hh", ".hpp"}, filepath.Ext(name)) }
	return readFiles(build, isHeader, func(path, text string) {
		lines := strings.Split(text, "\n")
		if strings.Contains(text, "/* DEFINE_NO_DEPRECATED */") {
			lines = slices.DeleteFunc(strings.Split(comment.ReplaceAllString(text, ""), "\n"), func(line string) bool { return line == "" })
		}
		facts["header "+path] = lines
	})
}
