package plan_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/plan"
)

// everyFile is a disk that has every file. It notes which were asked about.
type everyFile struct {
	interp.Files
	asked map[string]bool
}

func (f everyFile) Stat(path string) (interp.FileInfo, bool) {
	return interp.FileInfo{}, f.Exists(path)
}
func (f everyFile) Exists(path string) bool {
	f.asked[path] = true
	return true
}
func (everyFile) RealPath(path string) string                 { return path }
func (everyFile) LookupEnv(string) (string, bool)             { return "", false }
func (everyFile) WriteFile(string, []byte, fs.FileMode) error { return nil }

type project struct {
	*model.Project
	files everyFile
	line  int
}

func newProject() *project {
	p := &project{Project: model.NewProject("/src", "/out", model.Cache{}), files: everyFile{asked: map[string]bool{}}}
	p.AddLanguage("C", []string{"c"})
	p.Top().Vars = map[string]string{
		"CMAKE_C_COMPILER": "/bin/cc", "CMAKE_C_OUTPUT_EXTENSION": ".o", "CMAKE_INCLUDE_FLAG_C": "-I",
		"CMAKE_C_COMPILE_OBJECT":  "<CMAKE_C_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>",
		"CMAKE_DEPFILE_FLAGS_C":   "-MD -MT <DEP_TARGET> -MF <DEP_FILE>",
		"CMAKE_C_LINK_EXECUTABLE": "<CMAKE_C_COMPILER> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>",
		"CMAKE_C_ARCHIVE_CREATE":  "ar qc <TARGET> <OBJECTS>", "CMAKE_STATIC_LIBRARY_SUFFIX": ".a",
	}
	return p
}

// add declares a target. Each property, given as a name and a value, is set on a line of its own.
func (p *project) add(name string, kind model.TargetType, properties ...string) *model.Target {
	target := &model.Target{Name: name, Type: kind}
	for id := range 200 {
		target.Policies.Set(model.Policy(id), model.PolicyNew)
	}
	for pair := range slices.Chunk(properties, 2) {
		p.line++
		target.Props.Append(pair[0], model.Entry{Text: pair[1], Origin: diag.At("CMakeLists.txt", p.line)})
	}
	p.Top().AddTarget(target)
	return target
}

func (p *project) generate(output string, depends ...string) {
	p.GeneratedSources[output] = true
	p.Top().CustomCommands = append(p.Top().CustomCommands,
		&model.CustomCommand{Dir: p.Top(), Outputs: []string{output}, Depends: depends, Commands: [][]string{{"touch", output}}})
}

func (p *project) planner() *plan.Planner { return plan.New(p.Project, p.files, event.Discard) }

func (p *project) graph(t testing.TB) *action.Graph {
	t.Helper()
	graph, err := p.planner().Graph()
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

// predecessors returns everything that is made before a file is.
func predecessors(graph *action.Graph, file string) map[string]bool {
	found := map[string]bool{}
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		for _, a := range graph.Actions {
			for _, input := range slices.Concat(a.Inputs, a.OrderOnly) {
				if slices.Contains(a.Outputs, queue[0]) && !found[input] {
					found[input], queue = true, append(queue, input)
				}
			}
		}
	}
	return found
}

func TestCompilesWaitForGeneratedFilesButNotForLibraries(t *testing.T) {
	p := newProject()
	p.generate("/out/low.h", "tool")
	p.generate("/out/app.c")
	p.add("tool", model.Executable, "SOURCES", "tool.c")
	p.add("low", model.StaticLibrary, "SOURCES", "low.c;low.h")
	p.add("mid", model.InterfaceLibrary, "INTERFACE_LINK_LIBRARIES", "low")
	p.add("lib", model.StaticLibrary, "SOURCES", "lib.c", "LINK_LIBRARIES", "mid")
	p.add("app", model.Executable, "SOURCES", "app.c", "LINK_LIBRARIES", "lib")
	graph := p.graph(t)

	before := predecessors(graph, "/out/CMakeFiles/lib.dir/lib.c.o")
	if !before["/out/low.h"] || !before["/out/tool"] || before["/out/low.a"] {
		t.Errorf("a compile waits for %v", before)
	}
	before = predecessors(graph, "/out/app.c")
	if !before["/out/lib.a"] || !before["/out/low.a"] {
		t.Errorf("a custom command waits for %v, not for all that its target depends on", before)
	}
	if p.files.asked["/out/low.h"] || p.files.asked["/out/app.c"] {
		t.Error("a generated file was looked for, so building it would outdate the plan")
	}
}

func TestSettingsNameTheirLine(t *testing.T) {
	p := newProject()
	lib := p.add("lib", model.InterfaceLibrary, "INTERFACE_COMPILE_DEFINITIONS", "$<1:FAST>", "INTERFACE_LINK_LIBRARIES", "m")
	app := p.add("app", model.Executable, "SOURCES", "app.c", "LINK_LIBRARIES", "lib", "COMPILE_FLAGS", "-g -O1")
	settings, err := p.planner().Settings(app)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct {
		kind  plan.SettingKind
		value string
		from  *model.Target
		line  int
	}{{plan.Definition, "FAST", lib, 1}, {plan.Library, "m", lib, 2}, {plan.Source, "/src/app.c", app, 3}, {plan.CompileOption, "-O1", app, 5}} {
		if !slices.ContainsFunc(settings, func(s plan.Setting) bool {
			return s.Kind == want.kind && s.Value == want.value && s.From == want.from && s.Origin.Line == want.line
		}) {
			t.Errorf("no %s %s from line %d", want.kind, want.value, want.line)
		}
	}
}

func TestCompileCommands(t *testing.T) {
	p := newProject()
	p.add("app", model.Executable, "SOURCES", "a b.c", "COMPILE_DEFINITIONS", `NAME="x"`)
	var entries []map[string]string
	var text bytes.Buffer
	if err := errors.Join(plan.NewCompileDatabase(p.graph(t)).Write(&text), json.Unmarshal(text.Bytes(), &entries)); err != nil {
		t.Fatal(err)
	}
	const want = `/bin/cc '-DNAME="x"' -o CMakeFiles/app.dir/a_b.c.o -c '/src/a b.c'`
	if len(entries) != 1 || entries[0]["command"] != want || entries[0]["directory"] != "/out" || entries[0]["file"] != "/src/a b.c" {
		t.Errorf("got %v", entries)
	}
}

// BenchmarkGraph plans layers of ten libraries, each linking two of the layer below, with two sources apiece.
func BenchmarkGraph(b *testing.B) {
	for _, scope := range []string{"public", "private"} {
		for _, depth := range []int{250, 500, 1000} {
			p := newProject()
			for i := range 10 * depth {
				below, exposed := "", ""
				if i >= 10 {
					below = fmt.Sprintf("l%d;l%d", i-10, i/10*10-10+(i+1)%10)
					exposed = map[string]string{"public": below, "private": "$<LINK_ONLY:" + below + ">"}[scope]
				}
				p.add(fmt.Sprint("l", i), model.StaticLibrary, "SOURCES", fmt.Sprintf("a%d.c;b%[1]d.c", i), "LINK_LIBRARIES", below,
					"INTERFACE_LINK_LIBRARIES", exposed, "INTERFACE_INCLUDE_DIRECTORIES", fmt.Sprint("/src/include", i%20))
			}
			p.add("app", model.Executable, "SOURCES", "app.c", "LINK_LIBRARIES", fmt.Sprint("l", 10*depth-1))
			b.Run(fmt.Sprint(scope, "/targets=", 10*depth), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					p.graph(b)
				}
			})
		}
	}
}
