//go:build unix

package engine

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/observe"
	"ortbuild/toolchain/inputs"
)

// steppedTools runs each line of a custom command's script as a step, all at once. A
// line is its own key, and its output is the file that $OUT names.
type steppedTools struct{ actor.Tools }

type steppedCall struct {
	actor.Call
	action *action.Action
}

type sameForm struct{}

func (sameForm) Portable(_ int, data []byte) ([]byte, bool) { return data, true }
func (sameForm) Place(_ int, data []byte) ([]byte, bool)    { return data, true }

func (t steppedTools) Describe(a *action.Action, declared []*observe.Subject) actor.Call {
	return steppedCall{t.Tools.Describe(a, declared), a}
}

func (c steppedCall) Run(r actor.Runner) error {
	lines := strings.Split(c.action.Commands[0].Args[2], "\n")
	errs := make([]error, len(lines))
	parallel.For(len(lines), len(lines), func(i int) bool {
		output := fmt.Sprint(c.action.Outputs[0], ".", i)
		_, errs[i] = r.Step(&actor.Step{
			Kind: "line", Variant: fmt.Sprint(i), Args: []string{"sh", "-c", lines[i]}, Dir: c.action.Dir, Env: []string{"OUT=" + output}, Memory: 1 << 20,
			Parts: []actor.Part{{Name: lines[i]}}, Outputs: []string{output}, Form: sameForm{},
		})
		return true
	})
	return errors.Join(append(errs, os.WriteFile(c.action.Outputs[0], nil, 0o666))...)
}

func newSteppedProject(t *testing.T, jobs int, memory int64) *project {
	p := newProject(t)
	p.usePool(jobs, memory)
	p.Tools = func(b actor.Build) actor.Tools { return steppedTools{inputs.NewTools(b)} }
	return p
}

const (
	stepsThatClash = "mkdir busy && sleep 0.03 && rmdir busy && echo 1 >$OUT\nmkdir busy && sleep 0.03 && rmdir busy && echo 2 >$OUT"
	countedStep    = "echo ran >>count; sleep 0.05; echo made >$OUT"
)

func TestStepsRunSideBySide(t *testing.T) {
	p := newSteppedProject(t, 2, 0)
	p.shell("out/a", "", "touch $OUT; "+waitFor("out/a.1")+"\ntouch $OUT; "+waitFor("out/a.0"))
	p.build("a")
}

func TestStepsKeepToSlotsMemoryAndPools(t *testing.T) {
	for name, limit := range map[string]func(*project, *action.Action){
		"slots":  func(p *project, _ *action.Action) { p.usePool(1, 0) },
		"memory": func(p *project, _ *action.Action) { p.usePool(8, 1<<20) },
		"pool":   func(p *project, a *action.Action) { p.pools, a.Pool = map[string]int{"narrow": 1}, "narrow" },
	} {
		t.Run(name, func(t *testing.T) {
			p := newSteppedProject(t, 8, 0)
			limit(p, p.shell("out/a", "", stepsThatClash))
			p.build("a")
		})
	}
}

func TestStepOfTwoActionsRunsOnce(t *testing.T) {
	p := newSteppedProject(t, 4, 0)
	p.shell("out/a", "", countedStep)
	p.shell("out/b", "", countedStep)
	counts := p.build("a b").Steps["line"]
	if counts != (StepCounts{Ran: 1, Cached: 1}) || p.read("count") != "ran\n" || p.read("out/a.0")+p.read("out/b.0") != "made\nmade\n" {
		t.Fatalf("%+v, %q", counts, p.read("count"))
	}
}

func TestFailedStepIsNotStored(t *testing.T) {
	p := newSteppedProject(t, 2, 0)
	p.shell("out/a", "", "echo half >$OUT; test -e mended && echo whole >$OUT")
	p.contains(p.fail(), "sh exited with status 1")
	p.write("mended", "")
	p.build("a")
	p.contains(p.read("out/a.0"), "whole")
}

func TestKilledStepIsRetriedAlone(t *testing.T) {
	p := newSteppedProject(t, 2, 0)
	p.shell("out/a", "", countedStep+"\ntest -e killed || { touch killed; kill -9 $$; }; touch $OUT")
	p.build("a")
	p.contains(fmt.Sprint(p.events), "a: line was killed, probably for lack of memory; retrying it alone")

	p.shell("out/hopeless", "", "echo try >>tries; kill -9 $$")
	p.contains(p.fail(), "run out of memory even when run alone")
	if tries := p.read("tries"); tries != "try\ntry\n" {
		t.Fatal(tries)
	}
}

func TestVerifyingComparesSteps(t *testing.T) {
	p := newSteppedProject(t, 2, 0)
	p.shell("out/a", "", "echo $$ >$OUT")
	p.build("a")
	p.VerifyHits = true
	p.shell("out/b", "", "echo $$ >$OUT")
	p.contains(p.fail(), "what line made differs from the cached copy")
}
