package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"ortbuild/internal/base/shell"
	"ortbuild/internal/observe"
	"ortbuild/internal/test/oracle"
)

const clientQuery = `{"client": {"session": 1}, "requests": [
	{"kind": "cache", "version": [3, {"major": 2}], "client": 5},
	{"kind": "codemodel", "version": {"major": 2, "minor": 99}},
	{"kind": "nonsense", "version": 1}, {"kind": "cache"}, 7]}`

// TestFileAPIEqualsCMakes compares the replies field by field, and holds both to a schema.
// ORTBUILD_TEST_PROJECT names another project to try, and ORTBUILD_TEST_FLAGS its flags.
func TestFileAPIEqualsCMakes(t *testing.T) {
	tools := oracle.Find(t)
	source, err := filepath.Abs(cmp.Or(os.Getenv("ORTBUILD_TEST_PROJECT"), "testdata/fileapi"))
	if err != nil {
		t.Fatal(err)
	}
	for name, flags := range map[string][]string{
		"single": {"-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug"},
		"multi":  {"-G", "Ninja Multi-Config", "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON"}, // their sources lie elsewhere, as differences.md says
	} {
		t.Run(name, func(t *testing.T) {
			args := slices.Concat([]string{"-S", source}, flags, strings.Fields(os.Getenv("ORTBUILD_TEST_FLAGS")))
			want, got := fileAPIFields(t, tools.CMake, args), fileAPIFields(t, tools.Ortbuild, append([]string{"cmake"}, args...))
			if os.Getenv("ORTBUILD_TEST_PROJECT") != "" {
				dropWhatModulesKeep(t, source, want, got)
			}
			compareFields(t, want, got)
		})
	}
}

// dropWhatModulesKeep leaves out what differences.md lists for a project that uses standard modules: the cache
// entries and help texts that the project's own files do not have, and what only ortbuild tells of a backtrace or a compiler.
func dropWhatModulesKeep(t *testing.T, source string, want, got map[string]string) {
	var code strings.Builder
	if err := filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && (entry.Name() == "CMakeLists.txt" || filepath.Ext(file) == ".cmake") {
			var text []byte
			text, err = os.ReadFile(file)
			code.Write(text)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	entryField := regexp.MustCompile(`\.entries\[([^]]*)\]\.(properties)?`)
	all := maps.Clone(want)
	maps.Copy(all, got)
	for field := range all {
		entry := entryField.FindStringSubmatch(field)
		drop := (strings.HasSuffix(field, ".backtrace") || strings.Contains(field, ".toolchains[")) && want[field] == ""
		if entry != nil {
			drop = !observe.Mentions([]byte(code.String()), entry[1]) ||
				entry[2] != "" && strings.HasSuffix(field, ".value") && !strings.Contains(code.String(), strings.Trim(want[field], "<>"))
		}
		if drop {
			delete(want, field)
			delete(got, field)
		}
	}
}

func compareFields(t *testing.T, want, got map[string]string) {
	t.Logf("%d fields", len(want))
	if len(want) < 100 {
		t.Fatalf("CMake's reply has only %d fields", len(want))
	}
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, field := range slices.Sorted(maps.Keys(all)) {
		if got[field] != want[field] {
			t.Errorf("%s is %s, and CMake's is %s", field, cmp.Or(got[field], "absent"), cmp.Or(want[field], "absent"))
		}
	}
}

// fileAPIFields configures a project, and returns every value of the reply under its path.
func fileAPIFields(t *testing.T, cmake string, args []string) map[string]string {
	build := t.TempDir()
	queries := filepath.Join(build, ".cmake/api/v1/query")
	if err := os.CopyFS(queries, fstest.MapFS{
		"codemodel-v2": {}, "cmakeFiles-v1": {}, "toolchains-v1": {}, "codemodel-v1": {},
		"client-one/cache-v2": {}, "client-one/query.json": {Data: []byte(clientQuery)}, "client-two/query.json": {Data: []byte("{")},
	}); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(cmake, append(slices.Clip(args), "-B", build)...)
	command.Env = append(os.Environ(), "ORTBUILD_CACHE_DIR="+t.TempDir())
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	r := &replyReader{t: t, build: build, dir: filepath.Join(build, ".cmake/api/v1/reply"), fields: map[string]string{}, schemas: jsonschema.NewCompiler()}
	indexes, _ := filepath.Glob(filepath.Join(r.dir, "index-*.json"))
	if len(indexes) != 1 {
		t.Fatalf("the indexes are %q", indexes)
	}
	r.follow("", filepath.Base(indexes[0]))
	return r.fields
}

type replyReader struct {
	t          *testing.T
	build, dir string
	fields     map[string]string
	targets    []any // of the configuration that is being read
	sources    []any // of the target that is being read
	schemas    *jsonschema.Compiler
}

func (r *replyReader) follow(at, name string) {
	var content map[string]any
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	if err == nil {
		err = json.Unmarshal(data, &content)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	kind, _, _ := strings.Cut(name, "-")
	schema, err := r.schemas.Compile("testdata/fileapi.schema.json#/$defs/" + kind + "File")
	if err == nil {
		err = schema.Validate(content)
	}
	if err != nil {
		r.t.Errorf("%s: %v", filepath.Join(r.dir, name), err)
	}
	graph, _ := content["backtraceGraph"].(map[string]any)
	r.flatten(at, content, graph)
}

var (
	hashes    = regexp.MustCompile(`::@[0-9a-f]+|Export/[0-9a-f]+`)
	idleSteps = regexp.MustCompile(`/(\.?/)+`)
	// ownEntries are those of the cache that each program keeps for itself and its search for compilers.
	ownEntries = regexp.MustCompile(`^(_|ORTBUILD_|CMAKE_)`)
	// ownFiles are CMake's standard modules and templates.
	ownFiles = regexp.MustCompile(`/share/cmake-[0-9.]+/`)
	// privateFiles serve only CMake's way of working: the rules of add_jar's inner steps, the script that makes
	// an external project's folders, and a toolchain's copy of the module that loads the system's description.
	privateFiles     = regexp.MustCompile(`\.dir/java_(class_filelist|compiled_[^/]+)\.rule$|^BUILD/.*-mkdirs\.cmake$|/CMakeSystemSpecificInformation\.cmake$`)
	dashboardTargets = regexp.MustCompile(`^(Nightly|Experimental|Continuous)(Start|Update|Configure|Build|Test|Coverage|MemCheck|MemoryCheck|Submit)?$`)
)

// flatten leaves out or levels what may differ: ids, hashes, the wording of errors and of project()'s help, the numbering of
// backtraces and targets, the case of commands, quoting, empty fragments, the order of dependencies and files, the program's
// own files and values, and what ortbuild lacks: dashboard targets and the installers of C++ modules.
func (r *replyReader) flatten(at string, value any, graph map[string]any) {
	member := at[strings.LastIndexByte(at, '.')+1:]
	switch v := value.(type) {
	case map[string]any:
		if targets, isConfiguration := v["targets"].([]any); isConfiguration {
			r.targets = targets
		}
		if sources, isTarget := v["sources"].([]any); isTarget {
			r.sources = sources
		}
		for name, inner := range v {
			switch {
			case name == "backtraceGraph" || at == ".cmake" && name == "paths" || name == "properties" && v["type"] == "STATIC":
			case name == "jsonFile" && strings.HasPrefix(at, ".reply"):
				r.fields[at+".jsonFile"] = "present"
			case name == "jsonFile":
				r.follow(at, inner.(string))
			default:
				r.flatten(at+"."+name, inner, graph)
			}
		}
	case []any:
		if member != "commandFragments" && member != "targetIndexes" {
			r.fields[at] = "a list"
		}
		place := 0
		for _, element := range v {
			if key, compared := r.keyOf(member, element); compared {
				r.flatten(fmt.Sprintf("%s[%s]", at, cmp.Or(key, strconv.Itoa(place))), element, graph)
				place++
			}
		}
	default:
		text := fmt.Sprint(v)
		switch {
		case member == "error":
			text = "present"
		case member == "targetIndex" || member == "index" || strings.HasPrefix(member, "targetIndexes"):
			text = r.targetName(v)
		case member == "fragment":
			text = fmt.Sprintf("%q", shell.POSIX.Words(strings.ReplaceAll(text, "$$", "$"))) // CMake leaves Ninja's escape in some
		case strings.HasPrefix(member, "backtrace"):
			text = spellBacktrace(graph, v)
		}
		r.fields[at] = "<" + r.level(text) + ">"
	}
}

func (r *replyReader) targetName(index any) string {
	return r.targets[int(index.(float64))].(map[string]any)["name"].(string)
}

func (r *replyReader) level(text string) string {
	return hashes.ReplaceAllString(idleSteps.ReplaceAllString(strings.ReplaceAll(text, r.build, "BUILD"), "/"), "")
}

// keyOf returns the name of an element of a list whose order means nothing, and whether it is compared at all.
func (r *replyReader) keyOf(list string, element any) (key string, compared bool) {
	o, _ := element.(map[string]any)
	text := func(name string) string {
		text, _ := o[name].(string)
		return r.level(text)
	}
	switch list {
	case "entries":
		return text("name"), !ownEntries.MatchString(text("name"))
	case "inputs":
		return text("path"), !ownFiles.MatchString(text("path")) && !strings.HasPrefix(text("path"), "BUILD/CMakeFiles/") && !privateFiles.MatchString(text("path"))
	case "sources":
		return "", !privateFiles.MatchString(text("path"))
	case "sourceIndexes":
		return "", !privateFiles.MatchString(r.sources[int(element.(float64))].(map[string]any)["path"].(string))
	case "targets":
		return "", !dashboardTargets.MatchString(text("name"))
	case "targetIndexes":
		return "", !dashboardTargets.MatchString(r.targetName(element))
	case "installers":
		return "", text("type") != "cxxModuleBmi"
	case "dependencies":
		return text("id"), true
	case "commandFragments":
		return "", strings.TrimSpace(text("fragment")) != ""
	}
	return "", true
}

func spellBacktrace(graph map[string]any, index any) (text string) {
	pick := func(list string, index any) any {
		if index == nil {
			return ""
		}
		return graph[list].([]any)[int(index.(float64))]
	}
	for index != nil {
		node := pick("nodes", index).(map[string]any)
		if file := pick("files", node["file"]).(string); !ownFiles.MatchString(file) {
			text += fmt.Sprintf("%v:%v %v; ", file, node["line"], strings.ToLower(pick("commands", node["command"]).(string)))
		}
		index = node["parent"]
	}
	return text
}
