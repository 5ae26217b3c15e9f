package interp_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/commands/core"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/syntax"
)

// memoryHost serves files from a map, and an empty environment.
type memoryHost struct {
	interp.Host
	files map[string]string
}

func (h memoryHost) LookupEnv(string) (string, bool) { return "", false }

func (h memoryHost) Stat(path string) (interp.FileInfo, bool) {
	_, exists := h.files[path]
	return interp.FileInfo{}, exists
}

func (h memoryHost) Parse(path string) (*syntax.File, error) {
	text, exists := h.files[path]
	if !exists {
		return nil, fs.ErrNotExist
	}
	return syntax.Parse(path, []byte(text))
}

// fixture is a project in /src whose library has the core commands and a bare add_subdirectory.
type fixture struct {
	interp.Config
	files    map[string]string
	messages []string
}

func newFixture(code string) *fixture {
	f := &fixture{files: map[string]string{"/src/CMakeLists.txt": "cmake_minimum_required(VERSION 3.31)\nproject(p)\n" + code}}
	library := &interp.Library{Modules: map[string]interp.Module{}, Commands: map[string]interp.Command{
		"project":  func(*interp.Call) error { return nil },
		"oversize": func(call *interp.Call) error { call.Set("o", strings.Repeat("x", interp.MaxValueSize+1)); return nil },
		"add_subdirectory": func(call *interp.Call) error {
			return call.EnterDirectory(call.Dir().AddChild(call.SourcePath(call.Args[0]), call.BinaryPath(call.Args[0]), call.Origin()))
		},
	}}
	core.Register(library)
	f.Config = interp.Config{Library: library, Host: memoryHost{files: f.files}, SourceDir: "/src", BinaryDir: "/build"}
	f.Events = func(e event.Event) {
		if message, ok := e.(event.Message); ok {
			f.messages = append(f.messages, message.Text)
		}
	}
	return f
}

func (f *fixture) configure(t testing.TB) *model.Project {
	t.Helper()
	in := interp.New(t.Context(), f.Config)
	if err := in.Configure(); err != nil {
		t.Fatal(err)
	}
	return in.Project
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestWatchSeesOriginsAndIgnoredDefaults(t *testing.T) {
	f := newFixture(`function(choose)
  if(NOT FAST)
  else()
    set(MODE quick PARENT_SCOPE)
  endif()
endfunction()
option(FAST "Go fast" OFF)
choose()`)
	f.Cache = model.Cache{"FAST": {Name: "FAST", Value: "ON", Type: "UNINITIALIZED"}}
	var (
		seen  []string
		reads []string
		last  *diag.Origin
	)
	f.WatchReads = func(name string) { reads = append(reads, name) }
	f.Watch = func(a interp.Assignment) {
		seen, last = append(seen, fmt.Sprintf("%d %s=%s option=%t ignored=%t", a.Origin.Line, a.Name, a.Value, a.Option, a.Ignored)), a.Origin
	}
	f.configure(t)
	expect(t, seen[1:], "9 FAST=OFF option=true ignored=true", "6 MODE=quick option=false ignored=false")
	expect(t, reads, "FAST")
	expect(t, []string{last.Conditions()[0].Condition, last.Callers()[0].Command}, "else() of if(NOT FAST)", "choose")
}

func TestInterceptSeesOverriddenBuiltinsByTheirOwnName(t *testing.T) {
	f := newFixture("macro(message)\n_message(${ARGV})\nendmacro()\nmessage(hidden)\nmessage(shown)")
	f.Intercept = func(call *interp.Call) bool { return call.Name == "message" && call.Args[0] == "hidden" }
	f.configure(t)
	expect(t, f.messages, "shown")
}

func TestDirectoriesKeepTheirLastState(t *testing.T) {
	f := newFixture("set(x top)\nadd_subdirectory(sub)\nset(x later)")
	f.files["/src/sub/CMakeLists.txt"] = "hook()\ncmake_language(DEFER CALL list APPEND x deferred)\ncmake_policy(SET CMP0140 OLD)"
	f.Library.Commands["hook"] = func(call *interp.Call) error {
		for _, dir := range call.Project.Directories {
			call.AtDirectoryEnd(dir, func() error { return call.Append("x", ";", "hook") })
		}
		return nil
	}
	dirs := f.configure(t).Directories
	expect(t, []string{dirs[0].Get("x"), dirs[1].Get("x")}, "later;hook", "top;deferred;hook")
	if !dirs[0].Policies.IsNew(140) || dirs[1].Policies.IsNew(140) {
		t.Error("a subdirectory's policy belongs to it alone")
	}
}

func TestCleanupsRunAfterAnError(t *testing.T) {
	f := newFixture("function(f)\nhold()\nmessage(FATAL_ERROR stop)\nendfunction()\nhold()\nf()")
	f.Library.Commands["hold"] = func(call *interp.Call) error {
		if call.InFunction() {
			call.AtFunctionEnd(func() { call.Status("function") })
		} else {
			call.AtFileEnd(func() { call.Status("file") })
		}
		return nil
	}
	if interp.New(t.Context(), f.Config).Configure() == nil {
		t.Error("the error is lost")
	}
	expect(t, f.messages, "function", "file")
}

func TestFallbackModulesAreAnnouncedOnceAndUseOurNeighbours(t *testing.T) {
	f := newFixture("include(Ours)\ninclude(Theirs)\ninclude(${CMAKE_ROOT}/Modules/Theirs.cmake)")
	f.files["/cmake/Theirs.cmake"] = "include(${CMAKE_CURRENT_LIST_DIR}/Ours.cmake)"
	f.files["/cmake/Ours.cmake"] = "message(FATAL_ERROR shadowed)"
	f.Library.Modules["Ours"] = func(in *interp.Interp) error { in.Status("ours"); return nil }
	f.FallbackModules = func() string { f.messages = append(f.messages, "asked"); return "/cmake" }
	f.configure(t)
	expect(t, f.messages, "ours", "asked", "ortbuild has no module Theirs of its own; using /cmake/Theirs.cmake", "ours", "ours")
}

func TestErrorsAndLimits(t *testing.T) {
	const big = "string(REPEAT x 100000 big)\n"
	for code, want := range map[string]string{
		"function(f)\nf()\nendfunction()\nf()":                                                                        ":4: error: calls and includes are nested more than 1000 deep",
		"set(CMAKE_MAXIMUM_RECURSION_DEPTH 5)\nadd_subdirectory(.)":                                                   ":4: error: calls and includes are nested more than 5 deep",
		big + "string(REPEAT ${big} 100000 o)":                                                                        ":4: error: a value is larger than the limit",
		big + "string(REPLACE x ${big} o ${big})":                                                                     ":4: error: a value is larger than the limit",
		big + "set(o \"" + strings.Repeat("${big}", 3000) + "\")":                                                     ":4: error: a value is larger than the limit",
		"string(REPEAT \";\" 10000001 many)\nset(o ${many})":                                                          ":4: error: a list has more than the limit",
		"string(REPEAT \"(\" 5000 deep)\nmath(EXPR o ${deep})":                                                        "nested more than 1000 deep",
		"function(f)\nbreak()\nendfunction()\nwhile(1)\nf()\nendwhile()":                                              ":4: error: break: there is no foreach() or while()",
		"function(f a)\nendfunction()\nf()":                                                                           ":5: error: f() needs 1 argument (a)",
		"macro(m)\ncmake_policy(PUSH)\nendmacro()\nm()":                                                               ":6: error: a cmake_policy(PUSH) has no",
		"string(REPEAT \";\" 10000001 many)\nlist(SORT many)":                                                         ":4: error: a list has more than the limit",
		big + "foreach(i RANGE 20000)\nset(v${i} ${big})\nendforeach()":                                               ":5: error: the variables and properties together are larger",
		"string(REPEAT \"CALL cmake_language \" 60000 chain)\ncmake_language(EVAL CODE \"cmake_language(${chain})\")": ":4:EVAL:1: error: calls and blocks are nested",
		"string(REPEAT [ 2000 deep)\nstring(JSON o TYPE \"${deep}\")":                                                 "nested more than 1000 deep",
		big + "foreach(i RANGE 20000)\nset(v${i} ${big} CACHE STRING \"\")\nendforeach()":                             ":5: error: the variables and properties together are larger",
		"string(REPEAT \";\" 100000 more)\nwhile(1)\nlist(APPEND l \"${more}\")\nendwhile()":                          ":5: error: a list has more than the limit",
		"oversize()":        ":3: error: a value is larger than the limit",
		"cmake_policy(POP)": "POP has no PUSH",
		"while(1)\ncmake_policy(PUSH)\nendwhile()":                          ":4: error: cmake_policy: PUSH: it is nested more than 50000 deep",
		"cmake_policy(VERSION 3.2)\nif(a IN_LIST b)\nendif()":               "IN_LIST needs policy CMP0057",
		"cmake_minimum_required(VERSION 4.1)\nmessage(SEND_ERROR accepted)": "reported an error",
		"cmake_minimum_required(VERSION 9.0)":                               "CMake 9.0 or higher is required",
		`set(x "C:\dir")`:                                                   `\d is not an escape sequence`,
	} {
		err := interp.New(t.Context(), newFixture(code).Config).Configure()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %.300v, want %s", code, err, want)
		}
	}
}

func TestOnlyMemoryThatIsKeptMeetsTheLimitOnTheHeap(t *testing.T) {
	const loop = "string(REPEAT x 1000000 big)\nforeach(i RANGE 300)\n%s\nendforeach()"
	run := func(name string) error {
		f := newFixture(fmt.Sprintf(loop, `cmake_language(EVAL CODE "function(`+name+`)\nset(a ${big})\nendfunction()")`))
		f.MaxHeap = 64 << 20
		return interp.New(t.Context(), f.Config).Configure()
	}
	if err := run("f${i}"); err == nil || !strings.Contains(err.Error(), "CMakeLists.txt:5") || !strings.Contains(err.Error(), "limit of 64 MiB of memory") {
		t.Errorf("300 large functions give %v", err)
	}
	if err := run("f"); err != nil {
		t.Errorf("one function, defined 300 times, gives %v", err)
	}
}

func TestEndedScopesGiveTheirRoomBack(t *testing.T) {
	f := newFixture(`string(REPEAT x 1000000 big)
function(copy)
  set(local "${big}")
  set(outer "${big}" PARENT_SCOPE)
endfunction()
foreach(i RANGE 3000)
  block()
    copy()
  endblock()
endforeach()`)
	f.configure(t)
}

func TestAShortValueDoesNotKeepItsSourceInMemory(t *testing.T) {
	for _, keep := range []string{
		`string(SUBSTRING "${big}" 0 3 v${i})`,
		`string(SUBSTRING "${big}" 0 1000 v${i})`,
		`string(STRIP "a${i}${pad}" v${i})`,
		`string(REGEX MATCH "^a[0-9]+" v${i} "${big}")`,
		"if(big MATCHES \"^(a[0-9]+)\")\nset(v${i} ${CMAKE_MATCH_1})\nendif()",
		`list(GET big 0 v${i})`,
		`list(POP_FRONT big v${i})`,
		"foreach(item IN LISTS big)\nset(v${i} ${item})\nbreak()\nendforeach()",
		"function(f first)\nset(v${i} ${first} PARENT_SCOPE)\nendfunction()\nf(${big})",
		"macro(m first)\nset(v${i} \"${first}\" CACHE STRING \"${first}\")\nendmacro()\nm(${big})",
		"set(${big})\nset(a${i} short)",
		"foreach(n RANGE 9)\nstring(LENGTH \"${big}\" n)\nmath(EXPR n ${n}*6/10)\nstring(SUBSTRING \"${big}\" 0 ${n} big)\nendforeach()\nset(v${i} \"${big}\")",
	} {
		f := newFixture("string(REPEAT \" \" 200000 pad)\nforeach(i RANGE 49)\nset(big \"a${i};${pad}\")\n" + keep + "\nendforeach()")
		before := liveBytes()
		project := f.configure(t)
		if grown := liveBytes() - before; grown > 3<<20 {
			t.Errorf("%q keeps %d bytes", keep, grown)
		}
		runtime.KeepAlive(project)
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAnEndlessLoopCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := interp.New(ctx, newFixture("while(1)\nendwhile()").Config).Configure(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAppendingLeavesCopiesAlone(t *testing.T) {
	f := newFixture(`function(extend)
  string(APPEND s inner)
  set(inner ${s} PARENT_SCOPE)
endfunction()
foreach(i RANGE 3)
  string(APPEND s ${i})
endforeach()
set(copy ${s})
extend()
string(APPEND copy c)
string(APPEND s outer)
message("${s} ${copy} ${inner}")`)
	f.configure(t)
	expect(t, f.messages, "0123outer 0123c 0123inner")
}

func BenchmarkConfigure(b *testing.B) {
	for name, code := range map[string]string{
		"empty":   "",
		"appends": "foreach(i RANGE 100000)\nlist(APPEND l item${i})\nstring(APPEND s ${i})\nendforeach()",
		"indexing": `foreach(i RANGE 10000)
  list(APPEND l item${i})
endforeach()
foreach(i RANGE 10000)
  list(GET l ${i} item)
endforeach()`,
		"sets": "foreach(i RANGE 100000)\nset(a word)\nset(b ${a})\nset(c \"${a}/${i}\")\nendforeach()",
		"copies": `string(REPEAT "element;" 10000 l)
foreach(i RANGE 10000)
  set(copy "${l}")
endforeach()`,
		"regrowing": "foreach(i RANGE 2000)\nset(l ${l} item${i})\nset(s \"${s} item${i}\")\nendforeach()",
		"consuming": `string(REPEAT "element;" 5000 l)
set(s "${l}")
foreach(i RANGE 4999)
  list(POP_FRONT l first)
  string(SUBSTRING "${s}" 8 -1 s)
endforeach()`,
		"calls": `macro(flag name)
  if(NOT DEFINED ${name}_SEEN AND "${name}" MATCHES "^(.*)_[0-9]+$")
    set(${name}_SEEN "${CMAKE_MATCH_1}")
  endif()
endmacro()
function(declare name)
  cmake_parse_arguments(ARG "PUBLIC;TESTONLY" "NAME" "SRCS;DEPS" ${ARGN})
  flag(${name})
  string(TOUPPER "${ARG_NAME}" upper)
  set(last ${upper} PARENT_SCOPE)
endfunction()
foreach(i RANGE 1000)
  declare(lib_${i} NAME lib SRCS a.c b.c DEPS x y PUBLIC)
endforeach()`,
	} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(code)
			b.ReportAllocs()
			for b.Loop() {
				f.configure(b)
			}
		})
	}
}
