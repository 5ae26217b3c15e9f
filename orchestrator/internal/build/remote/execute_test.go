//go:build unix

package remote

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/test/testenv"
	"ortbuild/toolchain/inputs"
)

type runner = func() *repb.ActionResult

// withWorkers builds the small project on a fake whose executions go through running.
func withWorkers(t *testing.T, running func(*fake, operations, runner) (*repb.ActionResult, error), env ...string) (*fake, *machine) {
	testenv.Need(t, "sha256sum")
	f := newFake(t, func(f *fake) {
		f.running = func(stream operations, run runner) (*repb.ActionResult, error) { return running(f, stream, run) }
	})
	m := newMachine(t, smallProject())
	m.env = env
	return f, m.build("--remote-exec", f.url()).prints("42")
}

func TestWorkersMakeWhatThisMachineWould(t *testing.T) {
	t.Parallel()
	for _, compiler := range []string{"cc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			f, outside := newFake(t, nil), t.TempDir()
			must(t, os.WriteFile(outside+"/library.h", []byte("#define LIBRARY 2\n"), 0o666))
			m := newMachine(t, smallProject().with(files{
				"CMakeLists.txt": smallProject()["CMakeLists.txt"] + "target_include_directories(value SYSTEM PRIVATE " + outside + ")\n",
				"src/value.c": `#include <stddef.h>
#include <library.h>
#include "../odd, 'name'/part.h"
#if __has_include("present.h")
int value(void) { return PART + LIBRARY; }
#endif
const char *file = __FILE__;
#warning take care
`,
				"odd, 'name'/part.h": "#define PART 40\n", "src/present.h": "",
			}))
			m.env = []string{"CC=" + testenv.Need(t, compiler), "CFLAGS=-g", "SECRET=hunter2"}
			local := m.build().artifacts()
			m.forget().build("--remote-exec", f.url(), "--remote-property", "pool=big", "--remote-property", "OSFamily=linux")
			m.counted(2, 2, 0).warned("").sameArtifacts(local).prints("42")
			m.require(strings.Contains(m.output, "\n"+m.dir+"/src/src/value.c:8"), "the warning does not name the local file")

			tree := slices.MaxFunc(f.trees, func(a, b []string) int { return len(a) - len(b) })
			want := []string{
				scriptFolder + "/compile", scriptFolder + "/installed", outside + "/library.h",
				m.dir + "/src/odd, 'name'/part.h", m.dir + "/src/src/present.h", m.dir + "/src/src/value.c",
			}
			slices.Sort(want)
			m.require(slices.Equal(slices.Sorted(slices.Values(tree)), want), "the input tree is %q", tree)
			properties := f.actions[0].Platform.Properties
			m.require(len(properties) == 2 && properties[0].Name == "OSFamily" && properties[1].Value == "big", "the properties are %v", properties)
			for _, blob := range f.blobs {
				m.require(!strings.Contains(string(blob), "hunter2"), "the environment was sent")
			}
		})
	}
}

func TestWorkersKeepThePrefixMaps(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "sha256sum")
	for _, compiler := range []string{"cc", "clang"} {
		for name, flags := range map[string]string{"default": "-g", "dwarf 4": "-gdwarf-4", "own map": "-g -fdebug-prefix-map=/elsewhere=/x"} {
			t.Run(compiler+" "+name, func(t *testing.T) {
				m := newMachine(t, smallProject().with(files{"src/value.c": "int value(void) { return 42; }\nconst char *file = __FILE__;\n"}))
				m.env = []string{"CC=" + testenv.Need(t, compiler), "CFLAGS=" + flags}
				local := m.build("--relocatable").artifacts()
				m.forget().build("--relocatable", "--remote-exec", newFake(t, nil).url()).counted(2, 2, 0).sameArtifacts(local)
			})
		}
	}
}

func TestWorkerFolderThatNoMapCanSpell(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "sha256sum")
	t.Run("a=b", func(t *testing.T) { // the name reaches the worker's folder
		m := newMachine(t, smallProject())
		m.env = []string{"CFLAGS=-g"}
		local := m.build().artifacts()
		m.forget().build("--remote-exec", newFake(t, nil).url()).counted(4, 0, 0).sameArtifacts(local)
	})
}

func TestObjectThatCannotBeRewrittenIsCompiledHere(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only ELF objects are rewritten")
	}
	t.Parallel()
	testenv.Need(t, "sha256sum")
	m := newMachine(t, smallProject().with(files{"src/value.c": "int value(void) { return 42; }\nconst char *text = \"" + inputs.BuildPlaceholder + "\";\n"}))
	m.env = []string{"CFLAGS=-g"}
	local := m.build().artifacts()
	m.forget().build("--remote-exec", newFake(t, nil).url()).counted(3, 1, 0).sameArtifacts(local)
}

func TestWhatCannotMoveStaysHere(t *testing.T) {
	t.Parallel()
	f, m := newFake(t, nil), newMachine(t, smallProject())
	m.write(files{"main.c": "#include \"" + m.dir + "/src/include/value.h\"\n" + smallProject()["main.c"]})
	m.write(files{"include/value.h": "#define VALUE 42\n", "src/value.c": "const char *when = __TIME__;\n" + smallProject()["src/value.c"]})
	kept := m.build("--remote-exec", f.url()).counted(4, 0, 0).warned("").prints("42").report.Actions.KeptLocal
	m.require(kept["includes a file by its absolute path"] == 1 && kept["uses the date or the time"] == 1 && f.count("Execute") == 0, "kept %v", kept)

	m.write(files{"src/value.c": "int value(void) { return undeclared; }\n"})
	err := m.try("-B", "../build", "--remote-exec", f.url())
	m.require(err != nil && f.count("Execute") == 1 && strings.Contains(m.output, m.dir+"/src/src/value.c:1"), "an error in the source is not shown")
}

func TestRemoteJobsAreNotLimitedByLocalOnes(t *testing.T) {
	t.Parallel()
	var arrived atomic.Int32
	both := make(chan struct{})
	_, m := withWorkers(t, func(_ *fake, _ operations, run runner) (*repb.ActionResult, error) {
		if arrived.Add(1) == 2 {
			close(both)
		}
		<-both
		return run(), nil
	}, "ORTBUILD_JOBS=1")
	m.counted(2, 2, 0)
}

func TestOtherCompilerIsNotTrusted(t *testing.T) {
	t.Parallel()
	compiler := t.TempDir() + "/cc"
	install := func(flags string) {
		_ = os.WriteFile(compiler, []byte("#!/bin/sh\nexec cc"+flags+" \"$@\"\n"), 0o777)
	}
	install("")
	// The worker shares this machine's disk, so the file is its own only while it runs, one compile at a time.
	f, m := withWorkers(t, func(_ *fake, _ operations, run runner) (*repb.ActionResult, error) {
		install(" -Dvalue=other")
		defer install("")
		return run(), nil
	}, "CC="+compiler, "ORTBUILD_REMOTE_JOBS=1")
	m.counted(4, 0, 0).warned(compiler+" differs from ours").require(f.count("Execute") == 1, "it was tried again")
}

func TestBadResultsAreNotUsed(t *testing.T) {
	t.Parallel()
	victim := t.TempDir() + "/victim"
	for name, c := range map[string]struct {
		spoil         func(*fake, *repb.ActionResult)
		warning, kept string
	}{
		"an undeclared output": {func(_ *fake, r *repb.ActionResult) {
			r.OutputFiles = append(r.OutputFiles, &repb.OutputFile{Path: strings.Repeat("../", 20) + victim[1:], Digest: r.OutputFiles[0].Digest})
		}, "did not declare", "the server failed"},
		"wrong bytes": {func(f *fake, r *repb.ActionResult) {
			f.locked(func() { f.blobs[r.OutputFiles[0].Digest.Hash][100]++ })
		}, "damaged copy", "the server failed"},
		"other headers": {func(f *fake, r *repb.ActionResult) {
			r.OutputFiles[1].Digest = f.put([]byte("a.o: /elsewhere/value.h\n"))
		}, "", "a worker read other headers"},
	} {
		t.Run(name, func(t *testing.T) {
			_, m := withWorkers(t, func(f *fake, _ operations, run runner) (*repb.ActionResult, error) {
				result := run()
				c.spoil(f, result)
				return result, nil
			})
			_, err := os.Stat(victim)
			m.counted(4, 0, 0).warned(c.warning).require(err != nil && m.report.Actions.KeptLocal[c.kept] > 0, "kept %v", m.report.Actions.KeptLocal)
		})
	}
}

func TestBrokenStreamsAreTakenUpAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault        func(*fake, runner) error
		waits, tries int
	}{
		"cut": {func(f *fake, run runner) error {
			result := run()
			f.locked(func() { f.pending = func() *repb.ActionResult { return result } })
			return status.Error(codes.Unavailable, "cut")
		}, 1, 2},
		"forgotten": {func(*fake, runner) error { return status.Error(codes.Unavailable, "restarted") }, 1, 3},
		"inputs dropped": {func(f *fake, _ runner) error {
			f.locked(func() { clear(f.blobs) })
			return status.Error(codes.FailedPrecondition, "missing")
		}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var once sync.Once
			f, m := withWorkers(t, func(f *fake, _ operations, run runner) (_ *repb.ActionResult, err error) {
				once.Do(func() { err = c.fault(f, run) })
				if err != nil {
					return nil, err
				}
				return run(), nil
			}, "ORTBUILD_REMOTE_JOBS=1")
			m.counted(2, 2, 0).warned("").require(f.count("WaitExecution") == c.waits && f.count("Execute") >= c.tries, "the calls were %v", f.calls)
		})
	}
}

func TestStalledWorkersAreGivenUp(t *testing.T) {
	t.Parallel()
	for warning, frozen := range map[string]bool{"did not answer": true, "no worker has taken a compile": false} {
		t.Run(warning, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, func(f *fake) {
				f.intercept = func(ctx context.Context, method string) error {
					if frozen && method == "GetCapabilities" && f.count("Execute") > 0 {
						<-ctx.Done()
					}
					return nil
				}
				f.running = func(stream operations, _ runner) (*repb.ActionResult, error) {
					if !frozen {
						_ = announce(stream, repb.ExecutionStage_QUEUED)
					}
					<-stream.Context().Done()
					return nil, stream.Context().Err()
				}
			})
			m := newMachine(t, smallProject())
			m.env = []string{"ORTBUILD_REMOTE_TIMEOUT=2s"}
			m.build("--remote-exec", f.url()).counted(4, 0, 0).warned(warning).prints("42")
		})
	}
}
