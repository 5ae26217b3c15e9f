//go:build corpus

package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/cmake/stdlib"
	"ortbuild/internal/test/testenv"
)

// finder is an entry of testdata/finders.toml, which explains the fields.
type finder struct {
	Arguments, Languages, Unpackaged string
	Needs                            []string
	CUDA                             bool
	KnownFailing                     excuse `toml:"known_failing"`
	KnownHidden                      excuse `toml:"known_failing_hidden"`
	Variants                         map[string]variant
}

// variant is another way to call a module, which need not find its package.
type variant struct {
	Arguments, Languages string
	Flags                []string
	KnownFailing         excuse `toml:"known_failing"`
}

// TestFinders compares each Find module with CMake's: with its package installed, called twice, in its variants,
// and hidden from every search.
func TestFinders(t *testing.T) {
	tools, finders := Find(t), readTable[finder](t, "finders.toml")
	for module := range stdlib.New().Modules {
		name, isFinder := strings.CutPrefix(module, "Find")
		if _, listed := finders[name]; isFinder && !listed && !strings.HasPrefix(name, "Package") {
			t.Errorf("%s is not in testdata/finders.toml", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(finders)) {
		f := finders[name]
		ways := map[string]variant{"installed": {Flags: []string{"-Doracle_required=ON"}}, "twice": {Flags: []string{"-Doracle_twice=ON"}}}
		maps.Copy(ways, f.Variants)
		for _, way := range slices.Sorted(maps.Keys(ways)) {
			t.Run(name+"/"+way, func(t *testing.T) {
				t.Parallel()
				f.compare(t, tools, name, ways[way])
			})
		}
		t.Run(name+"/hidden", func(t *testing.T) {
			t.Parallel()
			judge(t, tools.Compare(t, f.project(t, tools, name, t.TempDir()), "-Doracle_hidden=ON"), f.KnownHidden)
		})
	}
}

func (f finder) compare(t *testing.T, tools Tools, name string, way variant) {
	if f.Unpackaged != "" {
		t.Skip(f.Unpackaged)
	}
	needInstalled(t, f.Needs)
	if f.CUDA {
		testenv.Need(t, "nvcc")
	}
	if way.Arguments+way.Languages != "" { // another question, with differences of its own
		f.Arguments, f.Languages, f.KnownFailing = cmp.Or(way.Arguments, f.Arguments), cmp.Or(way.Languages, f.Languages), way.KnownFailing
	}
	judge(t, tools.Compare(t, f.project(t, tools, name, t.TempDir()), way.Flags...), f.KnownFailing)
}

// project writes a project that calls the module into source, and returns that.
func (f finder) project(t *testing.T, tools Tools, name, source string) string {
	body, err := filepath.Abs("testdata/finder.cmake")
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf(`cmake_minimum_required(VERSION 3.25)
project(finder %s)
set(oracle_module %s)
set(oracle_arguments %s)
set(oracle_documented %s)
include("%s")
`, cmp.Or(f.Languages, "C"), name, f.Arguments, strings.Join(documentedVariables(t, tools, name), " "), body)
	if err := os.WriteFile(filepath.Join(source, "CMakeLists.txt"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return source
}

// documentedVariables returns a pattern for each word of a module's page in CMake's manual that could name a variable.
func documentedVariables(t *testing.T, tools Tools, name string) []string {
	page := run(t, "", tools.CMake, "--help-module", "Find"+name)
	placeholder := regexp.MustCompile(`<\w+>|\$\{\w+\}`)
	patterns := []string{name + "_FOUND", strings.ToUpper(name) + "_FOUND"}
	for _, word := range regexp.MustCompile(`(::)?\b[A-Za-z]\w*_(\w|<\w+>|\$\{\w+\})+`).FindAllString(page, -1) {
		// A name after :: is a target's. Of CMake's own variables, only FindThreads sets any.
		if !strings.HasPrefix(word, "::") && (!strings.HasPrefix(word, "CMAKE_") || name == "Threads") {
			patterns = append(patterns, placeholder.ReplaceAllString(word, "[A-Za-z0-9]+"))
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
