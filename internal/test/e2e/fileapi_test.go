package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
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
			compareFields(t, fileAPIFields(t, tools.CMake, args), fileAPIFields(t, tools.Ortbuild, append([]string{"cmake"}, args...)))
		})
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
	hashes = regexp.MustCompile(`::@[0-9a-f]+|Export/[0-9a-f]+`)
	// ownEntries are those of the cache that each program keeps for itself and its search for compilers.
	ownEntries = regexp.MustCompile(`^(_|ORTBUILD_|CMAKE_)`)
)

// flatten leaves out or levels what may differ: ids, hashes, the wording of errors and of project()'s help, the numbering of
// backtraces, quoting, empty fragments, the order of dependencies and files, and the program's own files and values.
func (r *replyReader) flatten(at string, value any, graph map[string]any) {
	member := at[strings.LastIndexByte(at, '.')+1:]
	switch v := value.(type) {
	case map[string]any:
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
		if member != "commandFragments" {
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
		case member == "fragment":
			text = fmt.Sprintf("%q", shell.POSIX.Words(text))
		case strings.HasPrefix(member, "backtrace"):
			text = spellBacktrace(graph, v)
		}
		r.fields[at] = "<" + r.level(text) + ">"
	}
}

func (r *replyReader) level(text string) string {
	return hashes.ReplaceAllString(strings.NewReplacer(r.build, "BUILD", "/./", "/").Replace(text), "")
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
		return text("path"), o["isCMake"] == nil && !strings.HasPrefix(text("path"), "BUILD/CMakeFiles/")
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
		text += fmt.Sprintf("%v:%v %v; ", pick("files", node["file"]), node["line"], pick("commands", node["command"]))
		index = node["parent"]
	}
	return text
}
