// Package cachefile reads and writes CMakeCache.txt.
package cachefile

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
)

const title = "# The cache variables of this build folder, written by ortbuild."

// cacheProperties are kept in the file as internal entries named ENTRY-PROPERTY.
func cacheProperties() []string { return []string{"ADVANCED", "STRINGS"} }

// Format returns a cache in the format of CMakeCache.txt.
func Format(cache model.Cache) []byte {
	var public, internal bytes.Buffer
	public.WriteString(title + "\n" +
		"# `ortbuild cmake` reads them back. Plain `ortbuild` takes its values from its flags alone.\n\n")
	for _, name := range cache.Names() {
		entry := cache[name]
		section := &public
		if entry.Type == "INTERNAL" {
			section = &internal
		}
		for line := range strings.Lines(entry.Help) {
			fmt.Fprintf(section, "//%s\n", strings.TrimSuffix(line, "\n"))
		}
		writeCacheLine(section, name, entry.Type, entry.Value)
		section.WriteByte('\n')
		for _, property := range cacheProperties() {
			if text, ok := entry.Props.Lookup(property); ok {
				writeCacheLine(&internal, name+"-"+property, "INTERNAL", text)
			}
		}
	}
	return append(public.Bytes(), internal.Bytes()...)
}

func writeCacheLine(to *bytes.Buffer, name, entryType, text string) {
	if strings.ContainsAny(name, ":=") || strings.HasPrefix(name, "//") || strings.HasPrefix(name, "#") {
		name = `"` + name + `"`
	}
	text, _, _ = strings.Cut(text, "\n") // the format has no room for a second line
	if strings.HasSuffix(text, " ") || strings.HasSuffix(text, "\t") || strings.HasPrefix(text, "'") && strings.HasSuffix(text, "'") {
		text = "'" + text + "'"
	}
	fmt.Fprintf(to, "%s:%s=%s\n", name, entryType, text)
}

// Parse reads a CMakeCache.txt.
func Parse(file string, data []byte) (model.Cache, error) {
	cache := model.Cache{}
	var help []string
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		line = strings.TrimLeft(strings.TrimSuffix(line, "\r"), " \t")
		if text, ok := strings.CutPrefix(line, "//"); ok {
			help = append(help, text)
			continue
		}
		if line == "" || line[0] == '#' {
			continue
		}
		define, err := parseCacheLine(line)
		if err != nil {
			return nil, diag.Errorf(diag.At(file, i+1), "this line is no NAME:TYPE=VALUE").WithHint("correct it, or start again with --fresh")
		}
		cache[define.Name] = &model.CacheEntry{
			Name: define.Name, Value: define.Value, Type: cmp.Or(define.Type, "UNINITIALIZED"),
			Help: strings.Join(help, "\n"), Origin: diag.At(file, i+1),
		}
		help = nil
	}
	for name, entry := range cache {
		for _, property := range cacheProperties() {
			if owner, ok := strings.CutSuffix(name, "-"+property); ok && cache[owner] != nil {
				cache[owner].Props.Set(property, entry.Value, entry.Origin)
				delete(cache, name)
			}
		}
	}
	return cache, nil
}

func parseCacheLine(line string) (request.Define, error) {
	if !strings.HasPrefix(line, `"`) {
		return request.ParseDefine(line)
	}
	name, rest, _ := strings.Cut(line[1:], `"`)
	define, err := request.ParseDefine("quoted" + rest)
	define.Name = name
	return define, err
}

// IsCMakes reports whether CMake itself wrote a cache file, and not ortbuild or a person who only seeds some values.
func IsCMakes(data []byte) bool {
	return !bytes.Contains(data, []byte(title)) && bytes.Contains(data, []byte("\nCMAKE_CACHEFILE_DIR:INTERNAL="))
}
