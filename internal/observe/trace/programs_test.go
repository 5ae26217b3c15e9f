//go:build linux && (amd64 || arm64)

package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/test/testenv"
)

func TestThreads(t *testing.T) {
	s := newSandbox(t, "touch 0 1 2 3")
	s.compile("threads", `#include <fcntl.h>
		#include <pthread.h>
		void *run(void *name) { for (int i = 0; i < 100; i++) open((char *)name, O_RDONLY); return 0; }
		int main() {
			char names[][2] = {"0", "1", "2", "3"};
			pthread_t threads[4];
			for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, run, names[i]);
			for (pthread_t t : threads) pthread_join(t, 0);
		}`, "-pthread")
	log, _ := s.observe(0, nil, "./threads")
	s.expect(log, "0: read; 1: read; 2: read; 3: read; threads: executed")
}

func TestPipelineHasOneLog(t *testing.T) {
	s := newSandbox(t, "echo 1 >a; echo 2 >b")
	var output bytes.Buffer
	specs := []proc.Spec{s.spec("cat", "a"), s.spec("sh", "-c", "cat - b | tee c; exit 3")}
	specs[1].Stdout = &output
	exits, log, err := Pipeline(t.Context(), specs, nil)
	if err != nil || exits[0].Code != 0 || exits[1].Code != 3 || output.String() != "1\n2\n" {
		t.Fatal(exits, err, &output)
	}
	s.expect(log, "a: read; b: read; c: wrote created")
}

func TestCommandsThatDoNotStart(t *testing.T) {
	s := newSandbox(t, "touch plain; printf '#!/no/shell\n' >orphan; chmod +x orphan")
	elsewhere := s.spec("true")
	elsewhere.Dir = s.path("missing")
	for _, specs := range [][]proc.Spec{
		{s.spec("no-such-program")}, {s.spec("./missing")}, {s.spec("./plain")}, {s.spec("./orphan")}, {s.spec()}, {elsewhere},
		{s.spec("sleep", "600"), s.spec("./missing")},
	} {
		_, want := proc.Pipeline(t.Context(), specs)
		_, log, err := Pipeline(t.Context(), specs, nil)
		if err == nil || err.Error() != want.Error() || log == nil {
			t.Errorf("%q: %v, want %v", specs[0].Args, err, want)
		}
	}
}

func TestCancelling(t *testing.T) {
	s := newSandbox(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, log, err := Run(ctx, s.spec("sh", "-c", "exec 3>a 4>b; while :; do cat /dev/null; done"), func(f File) {
		if f.Path == s.path("b") {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || !slices.ContainsFunc(log.Files, func(f File) bool { return f.Path == s.path("a") }) {
		t.Errorf("%v, %+v", err, log)
	}
	ctx, cancel = context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _, err = Run(ctx, s.spec("sleep", "600"), nil)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestManyAtOnceUnderGarbageCollection(t *testing.T) {
	s := newSandbox(t, "touch in")
	s.observe(0, nil, "true")
	before, _ := os.ReadDir("/proc/self/fd")
	var commands, collector sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	collector.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	})
	for worker := range 16 {
		commands.Go(func() {
			for round := range 10 {
				name := fmt.Sprintf("out-%d-%d", worker, round)
				exit, log, err := Run(ctx, s.spec("sh", "-c", "cat in >"+name), nil)
				if err != nil || exit.Code != 0 {
					t.Error(exit, err)
				}
				s.expect(log, "in: read; "+name+": wrote created")
			}
		})
	}
	commands.Wait()
	stop()
	collector.Wait()
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) > len(before) {
		t.Errorf("%d descriptors have become %d", len(before), len(after))
	}
}

// A shell's handler for SIGCHLD may interrupt calls, and a held call is open to that for a moment.
func TestEndingChildrenFailNoCall(t *testing.T) {
	s := newSandbox(t, "touch a")
	log, _ := s.observe(0, nil, "sh", "-ec", "for i in $(seq 200); do : & for j in 1 2 3 4 5; do test -e a; : <a; done; done; wait")
	s.expect(log, "a: read")
}

func TestATimerThatFailsACallIsReported(t *testing.T) {
	s := newSandbox(t, "")
	s.compile("timer", `#include <signal.h>
		#include <sys/time.h>
		#include <unistd.h>
		int main() {
			struct sigaction action = {};
			action.sa_handler = [](int) {};
			sigaction(SIGALRM, &action, 0);
			itimerval often = {{0, 100}, {0, 100}};
			setitimer(ITIMER_REAL, &often, 0);
			for (int i = 0; i < 20000; i++) if (access("/", F_OK)) return 1;
		}`)
	exit, log, err := Run(t.Context(), s.spec("./timer"), nil)
	if err != nil || exit.Code != 0 && !log.Disturbed() {
		t.Errorf("%+v, %v, disturbed %v", exit, err, log.Disturbed())
	}
}

func TestSanitizersStillFindLeaks(t *testing.T) {
	s := newSandbox(t, "touch a")
	s.compile("leak", `#include <stdio.h>
		int main(int argc, char **) { fclose(fopen("a", "r")); for (int i = 1; i < argc; i++) new int[9]; }`, "-fsanitize=address")
	log, _ := s.observe(0, nil, "./leak")
	if usesOf(log, s.path("a")) != Read || len(log.Gaps) > 0 {
		t.Errorf("uses %b, gaps %v", usesOf(log, s.path("a")), log.Gaps)
	}
	if _, output := s.observe(1, nil, "./leak", "1", "2", "3"); !strings.Contains(output, "detected memory leaks") {
		t.Error(output)
	}
}

func TestDebugger(t *testing.T) {
	gdb := testenv.Need(t, "gdb")
	s := newSandbox(t, "touch a")
	s.compile("program", "#include <fcntl.h>\nint answer = 42; int main() { return open(\"a\", O_RDONLY) < 0; }", "-g")
	log, output := s.observe(0, nil, gdb, "-nx", "-batch", "-ex", "break main", "-ex", "run", "-ex", "print answer", "-ex", "continue", "program")
	if !strings.Contains(output, "= 42") || !strings.Contains(output, "exited normally") || usesOf(log, s.path("a")) != Read || len(log.Gaps) > 0 {
		t.Errorf("gaps %v\n%s", log.Gaps, output)
	}
}

func TestSockets(t *testing.T) {
	s := newSandbox(t, "")
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": s.path("socket")} {
		server, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		address = server.Addr().String()
		log, _ := s.observe(0, nil, role("dial", network, address)...)
		server.Close()
		got := map[string][]string{"tcp": log.Network, "unix": log.Daemons}[network]
		if !slices.Equal(got, []string{address}) || len(log.Network)+len(log.Daemons) != 1 {
			t.Errorf("%s: network %v, daemons %v", address, log.Network, log.Daemons)
		}
	}
}

func BenchmarkCommands(b *testing.B) {
	s := newSandbox(b, `printf '#include <stdio.h>\n#include <stdlib.h>\nint main() { return puts(getenv("A")); }' >a.c`)
	const script = `import argparse, json, pathlib, subprocess
pathlib.Path("out.json").write_text(json.dumps(sum(i * i for i in range(20_000_000))))`
	for _, args := range [][]string{{"true"}, {"gcc", "-O2", "-c", "a.c"}, {"python3", "-c", script}} {
		b.Run(args[0], func(b *testing.B) {
			testenv.Need(b, args[0])
			var plain, observed []time.Duration
			timed := func(run func() (proc.Exit, error)) time.Duration {
				start := time.Now()
				exit, err := run()
				if err != nil || exit.Code != 0 {
					b.Fatal(exit, err)
				}
				return time.Since(start)
			}
			for b.Loop() { // by turns, so that other load falls on both alike
				plain = append(plain, timed(func() (proc.Exit, error) { return proc.Run(b.Context(), s.spec(args...)) }))
				observed = append(observed, timed(func() (proc.Exit, error) {
					exit, _, err := Run(b.Context(), s.spec(args...), nil)
					return exit, err
				}))
			}
			b.ReportMetric(0, "ns/op")
			for unit, times := range map[string][]time.Duration{"plain": plain, "observed": observed} {
				slices.Sort(times)
				b.ReportMetric(times[0].Seconds()*1000, unit+"-least-ms")
				b.ReportMetric(times[len(times)/2].Seconds()*1000, unit+"-median-ms")
			}
		})
	}
}
