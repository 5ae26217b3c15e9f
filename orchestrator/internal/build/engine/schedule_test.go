//go:build unix

package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/observe"
	"ortbuild/internal/test/testenv"
)

func (p *project) usePool(jobs int, memory int64) {
	p.Pool.Close()
	p.Pool = NewPool(jobs, memory)
}

// waitsForAnother is why some tests observe nothing: a command that saw a file both absent and present would run again.
const waitsForAnother = "it waits for another command"

// waitFor is shell text that waits until a file exists.
func waitFor(file string) string {
	return "n=0; until test -e " + file + "; do n=$((n+1)); test $n -lt 2000 || exit 9; sleep 0.01; done; "
}

// startOrder holds the only slot until the ready jobs are all queued, and returns the order in which they then start.
func (p *project) startOrder(ready int) (order []string) {
	p.usePool(1, 0)
	release, err := p.Pool.Acquire(p.Context(), 0)
	p.must(err)
	go func() {
		for queued := 0; queued < ready; time.Sleep(time.Millisecond) {
			p.Pool.mu.Lock()
			queued = p.Pool.queue.Len()
			p.Pool.mu.Unlock()
		}
		release()
	}()
	_, _ = p.try()
	for _, e := range p.events {
		if started, ok := e.(event.ActionStarted); ok {
			order = append(order, started.Action.Description)
		}
	}
	return order
}

func TestLongestPathAndLastFailureGoFirst(t *testing.T) {
	p := newProject(t)
	p.KeepGoing = true
	p.write("in", "1")
	p.shell("out/short", "in", "cp in out/short; test ! -e fail")
	p.shell("out/head", "in", "cp in out/head")
	p.shell("out/tail", "out/head", "cp in out/tail")
	p.write("fail", "")
	if order := p.startOrder(2); order[0] != "head" || len(order) != 3 {
		t.Fatalf("order %v", order)
	}
	p.write("in", "2")
	if order := p.startOrder(2); order[0] != "short" {
		t.Fatalf("order %v", order)
	}
}

func TestFailureStopsTheBuildUnlessKeepGoing(t *testing.T) {
	p := newProject(t)
	p.shell("out/bad", "", "false")
	p.shell("out/after", "out/bad", "touch out/after")
	p.shell("out/other", "", "touch out/other")
	if order := p.startOrder(2); !slices.Equal(order, []string{"bad"}) {
		t.Fatalf("order %v", order)
	}
	p.KeepGoing = true
	if result, err := p.try(); !errors.Is(err, ErrFailed) || result.Failed != 1 || result.Ran != 1 {
		t.Fatalf("%+v, %v", result.Counts, err)
	}
}

func TestJobsRunTogetherWithinTheirPools(t *testing.T) {
	p := newProject(t)
	p.usePool(8, 0)
	p.Unobserved = waitsForAnother
	p.shell("out/a", "", "touch out/a; "+waitFor("out/b"))
	p.shell("out/b", "", "touch out/b; "+waitFor("out/a"))
	p.build("a b")

	p.actions, p.pools = nil, map[string]int{"narrow": 1}
	for _, name := range []string{"c", "d", "e"} {
		p.shell("out/"+name, "", "mkdir busy && sleep 0.03 && rmdir busy && touch out/"+name).Pool = "narrow"
	}
	p.build("c d e")
}

func TestMemoryAdmission(t *testing.T) {
	p := newProject(t)
	p.usePool(8, 1<<20)
	for _, name := range []string{"a", "b", "c"} {
		p.shell("out/"+name, "", "mkdir busy && sleep 0.03 && rmdir busy && touch out/"+name)
	}
	p.build("a b c")
	if p.mostAtOnce() != 1 {
		t.Fatalf("%d at once", p.mostAtOnce())
	}
}

func TestKilledJobIsRetriedAlone(t *testing.T) {
	p := newProject(t)
	p.Unobserved = waitsForAnother
	p.shell("out/other", "", "touch busy; "+waitFor("killed")+"sleep 0.1; rm busy; touch out/other")
	p.shell("out/heavy", "", "if test ! -e killed; then "+waitFor("busy")+"touch killed; kill -9 $$; fi; test ! -e busy && touch out/heavy")
	p.build("other heavy")
	p.contains(fmt.Sprint(p.events), "heavy was killed, probably for lack of memory; retrying it alone")

	p.shell("out/hopeless", "", "kill -9 $$")
	p.contains(p.fail(), "run out of memory even when run alone")
}

func TestNestedMakeSharesTheSlots(t *testing.T) {
	testenv.Need(t, "make")
	p := newProject(t)
	p.usePool(2, 0)
	recipe := "touch $@.began $@.busy; " + strings.ReplaceAll(waitFor("a.began")+waitFor("b.began"), "$", "$$") +
		"sleep 0.05; test $$(ls *.busy | wc -l) -le 2 && rm $@.busy"
	p.write("Makefile", "all: a b c d\na b c d:\n\t"+recipe+"\n")
	p.shell("out/nested", "", "make && touch out/nested")
	p.build("nested")
}

func TestJobserverClient(t *testing.T) {
	fifo := t.TempDir() + "/jobs"
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("MAKEFLAGS", "k -j8 --jobserver-auth=fifo:"+fifo)
	p := checkout(t, nil)
	tokens, err := os.OpenFile(fifo, os.O_RDWR, 0)
	p.must(err)
	defer tokens.Close()
	_, err = tokens.WriteString("x")
	p.must(err)
	p.usePool(0, 0)
	for i := range 4 {
		p.shell(fmt.Sprint("out/", i), "", fmt.Sprintf("touch out/%d; until test $(ls out | wc -l) -gt 1; do sleep 0.01; done; sleep 0.03", i))
	}
	p.build("0 1 2 3")
	if p.mostAtOnce() != 2 {
		t.Fatalf("%d at once", p.mostAtOnce())
	}
	returned := make([]byte, 8)
	if n, _ := tokens.Read(returned); string(returned[:n]) != "x" {
		t.Fatalf("returned %q", returned[:n])
	}
}

func TestInterruptLeavesNoProcessAndNoOutput(t *testing.T) {
	p := newProject(t)
	p.shell("out/half", "", "echo half > out/half; test -e pid && exit; sh -c 'echo $$ > pid.new; mv pid.new pid; exec sleep 60' & wait")
	p.save()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		for observe.Stat(p.path("pid")).Kind == observe.Absent {
			time.Sleep(time.Millisecond)
		}
		interrupt()
	}()
	if _, err := Build(ctx, p.Request); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	pid, _ := strconv.Atoi(strings.TrimSpace(p.read("pid")))
	if status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); syscall.Kill(pid, 0) == nil && !strings.Contains(string(status), ") Z") {
		t.Fatal("the grandchild lives")
	}
	if observe.Stat(p.path("out/half")).Kind != observe.Absent {
		t.Fatal("the half-made output is still there")
	}
	p.build("half")
	p.why("half", "interrupted")
}

func TestSecondBuildWaitsAndSaysSo(t *testing.T) {
	p := newProject(t)
	unlock, err := Lock(t.Context(), p.out, event.Discard)
	p.must(err)
	said := ""
	second, err := Lock(t.Context(), p.out, func(e event.Event) {
		said = fmt.Sprint(e)
		unlock()
	})
	p.must(err)
	second()
	p.contains(said, "waiting for another build")
}

func TestPlanErrors(t *testing.T) {
	p := newProject(t)
	p.shell("out/a", "missing.txt", "true").Origin = diag.Pos{File: "CMakeLists.txt", Line: 7}
	p.contains(p.fail(), "CMakeLists.txt:7", "missing.txt is needed by out/a")
	p.Targets = []string{"al"}
	p.contains(p.fail(), `did you mean "all"?`)
	p.Targets, p.actions = nil, nil
	p.shell("out/a", "out/b", "true")
	p.shell("out/b", "out/a", "true")
	p.contains(p.fail(), "out/a -> out/b -> out/a")
	p.actions = nil
	p.shell("out/a", "", "").Commands[0].Args = []string{"PATCH-NOTFOUND"}
	p.contains(p.fail(), "set PATCH to its path")
}
