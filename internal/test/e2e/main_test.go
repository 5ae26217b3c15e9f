// Package e2e tests the real binary, and the rules of the code as a whole.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"ortbuild/internal/observe"
	"ortbuild/internal/test/testenv"
)

// TestMain moves to the top of the repository, where the tests' paths start.
func TestMain(m *testing.M) {
	if err := os.Chdir("../../.."); err != nil {
		panic(err)
	}
	m.Run()
}

// TestScript runs testdata/script/AREA/*.txtar against the real binary, which is
// also on PATH as cmake and ctest.
//
// ORTBUILD_TEST_ORACLE=/path/to/cmake checks what the scripts expect instead: it gives
// those two names to CMake itself, and leaves out the scripts that call ortbuild. A line
// that holds ortbuild's own wording, or a documented difference, starts with [!oracle].
func TestScript(t *testing.T) {
	areas, err := filepath.Glob("testdata/script/*")
	if err != nil {
		t.Fatal(err)
	}
	programs := testenv.Programs(t)
	oracle := os.Getenv("ORTBUILD_TEST_ORACLE")
	if oracle != "" {
		testenv.Need(t, oracle)
		programs = filepath.Dir(oracle) + string(os.PathListSeparator) + programs
	}
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		scripts, err := filepath.Glob(filepath.Join(area, "*.txtar"))
		if err != nil {
			t.Fatal(err)
		}
		if oracle != "" {
			scripts = slices.DeleteFunc(scripts, func(script string) bool { return callsOrtbuild(t, script) })
		}
		if len(scripts) == 0 {
			continue
		}
		t.Run(filepath.Base(area), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Files: scripts,
				Cmds:  scriptCommands(),
				Condition: func(name string) (bool, error) {
					if name != "oracle" {
						return false, fmt.Errorf("unknown condition %q", name)
					}
					return oracle != "", nil
				},
				Setup: func(env *testscript.Env) error {
					env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
					env.Setenv("ORTBUILD_CACHE_DIR", filepath.Join(env.WorkDir, ".store"))
					env.Setenv("CMAKE_GENERATOR", "Ninja")
					env.Setenv("TESTDATA", testdata)
					env.Setenv("ORTBUILD_OBSERVE", os.Getenv("ORTBUILD_OBSERVE"))
					env.Values[testingKey{}] = env.T()
					return nil
				},
			})
		})
	}
}

// ortbuildCall matches a command that has ortbuild as a word of its own, as in
// "status 2 ortbuild build" or "exec sh -c 'ortbuild build'". Comments do not count.
var ortbuildCall = regexp.MustCompile(`(?m)^([^#\n]*[ '/])?ortbuild([ ']|$)`)

func callsOrtbuild(t *testing.T, script string) bool {
	archive, err := txtar.ParseFile(script)
	if err != nil {
		t.Fatal(err)
	}
	return ortbuildCall.Match(archive.Comment)
}

type testingKey struct{}

// scriptCommands returns what scripts have besides testscript's own commands:
//
//	ortbuild, cmake, ctest   short for exec with that name
//	needs PROGRAM...         skip without them, or fail under CI=true
//	observed                 the same, where commands cannot be observed
//	status N PROGRAM ARGS    run a program and require its exit status
//	crossbuild GOOS FILE     build ortbuild itself for another system
//	copytree FROM TO         copy a folder, such as $TESTDATA/demo
func scriptCommands() map[string]func(*testscript.TestScript, bool, []string) {
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"needs": func(ts *testscript.TestScript, _ bool, programs []string) {
			for _, program := range programs {
				testenv.Need(ts.Value(testingKey{}).(testscript.T), program)
			}
		},
		"observed": func(ts *testscript.TestScript, _ bool, _ []string) {
			if err := observe.Available(); err != nil {
				testenv.Missing(ts.Value(testingKey{}).(testscript.T), "to observe commands, but "+err.Error())
			}
		},
		"status": func(ts *testscript.TestScript, _ bool, args []string) {
			if got := exitStatus(ts, args[1], args[2:]); strconv.Itoa(got) != args[0] {
				ts.Fatalf("exit status %d, want %s", got, args[0])
			}
		},
		"crossbuild": func(ts *testscript.TestScript, _ bool, args []string) {
			build := exec.Command("go", "build", "-ldflags=-w", "-o", ts.MkAbs(args[1]), ".")
			build.Env = append(os.Environ(), "GOOS="+args[0], "CGO_ENABLED=0")
			if output, err := build.CombinedOutput(); err != nil {
				ts.Fatalf("%v\n%s", err, output)
			}
		},
		"copytree": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
		},
	}
	for _, name := range []string{"ortbuild", "cmake", "ctest"} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if status := exitStatus(ts, name, args); (status != 0) != negated {
				ts.Fatalf("unexpected exit status %d", status)
			}
		}
	}
	return commands
}

func exitStatus(ts *testscript.TestScript, program string, args []string) int {
	err := ts.Exec(program, args...)
	if os.Getenv("ORTBUILD_TEST_ORACLE") != "" {
		observe.AwaitStampsAfter(time.Now()) // Ninja misses an edit that has the same time as the output
	}
	if strings.Contains(ts.ReadFile("stderr"), "internal error: ") {
		ts.Fatalf("%s panicked", program)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}
