//go:build unix

package engine

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
	"ortbuild/internal/store"
	"ortbuild/internal/test/testenv"
	"ortbuild/orchestrator/internal/build/graphfile"
	"ortbuild/toolchain/inputs"
)

// project is a hand-made graph in a folder of its own.
type project struct {
	*testing.T
	Request
	src, out string
	actions  []*action.Action
	pools    map[string]int
	options  inputs.Options

	mu     sync.Mutex
	events []event.Event
}

func newProject(t *testing.T) *project {
	t.Parallel()
	return checkout(t, store.Open(t.TempDir()))
}

func checkout(t *testing.T, cache *store.Store) *project {
	p := &project{T: t, src: t.TempDir()}
	p.out = p.src + "/out"
	p.Request = Request{BuildDir: p.out, Env: os.Environ(), Tools: inputs.NewTools, Store: cache, Pool: NewPool(2, 0), Events: func(e event.Event) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.events = append(p.events, e)
	}}
	t.Cleanup(func() { p.Pool.Close() })
	return p
}

func (p *project) path(name string) string { return p.src + "/" + name }

func (p *project) paths(names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, p.path(name))
	}
	return paths
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, text string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	defer filetree.HoldForks(0o777)()
	p.must(os.WriteFile(p.path(name), []byte(text), 0o777))
}

func (p *project) read(name string) string {
	p.Helper()
	data, err := os.ReadFile(p.path(name))
	p.must(err)
	return string(data)
}

func (p *project) add(a *action.Action) *action.Action {
	a.Description, a.Target = filepath.Base(a.Outputs[0]), "t"
	p.actions = append(p.actions, a)
	return a
}

// shell adds a custom command that runs in the source folder.
func (p *project) shell(outputs, from, script string) *action.Action {
	return p.add(&action.Action{
		Kind: action.Custom, Dir: p.src, Inputs: p.paths(from), Outputs: p.paths(outputs),
		Commands: []action.Command{{Args: []string{"sh", "-c", script}}},
	})
}

func (p *project) tool() *action.Tool {
	return &action.Tool{Language: "C", ID: "GNU", Path: testenv.Need(p, "cc")}
}

// expand splits flags, in which @ stands for the source folder.
func (p *project) expand(flags string) []string {
	return strings.Fields(strings.ReplaceAll(flags, "@/", p.src+"/"))
}

func (p *project) compile(source, flags string) *action.Action {
	tool, object := p.tool(), filepath.Base(source)+".o"
	args := slices.Concat([]string{tool.Path}, p.expand(flags), []string{"-MD", "-MF", object + ".d", "-o", object, "-c", p.path(source)})
	return p.add(&action.Action{
		Kind: action.Compile, Tool: tool, Dir: p.out, Commands: []action.Command{{Args: args}},
		Source: p.path(source), Inputs: p.paths(source), Outputs: []string{p.out + "/" + object}, Depfile: p.out + "/" + object + ".d",
	})
}

func (p *project) link(name, objects, flags string) *action.Action {
	tool := p.tool()
	return p.add(&action.Action{
		Kind: action.Link, Tool: tool, Dir: p.out, Inputs: p.paths(objects), Outputs: []string{p.out + "/" + name},
		Commands: []action.Command{{Args: slices.Concat([]string{tool.Path, "-o", name}, p.paths(objects), p.expand(flags))}},
	})
}

func (p *project) save() {
	graph := &action.Graph{SourceDir: p.src, BuildDir: p.out, Targets: []action.Target{{Name: "all"}}, Pools: p.pools}
	for _, a := range p.actions {
		copied := *a
		copied.Commands = slices.Clone(a.Commands)
		graph.Actions, graph.Targets[0].Outputs = append(graph.Actions, &copied), append(graph.Targets[0].Outputs, a.Outputs[0])
	}
	inputs.Annotate(graph, p.options)
	p.must(owned.MakeFolder(p.out))
	p.must(graphfile.Save(graph))
}

func (p *project) try() (*Result, error) {
	p.save()
	p.events = nil
	return Build(context.Background(), p.Request)
}

// build requires success, and that just the named outputs were made: "a.o" by running, "(a.o)" from the store.
func (p *project) build(want string) *Result {
	p.Helper()
	result, err := p.try()
	var made []string
	for _, f := range p.finished() {
		switch f.Outcome {
		case event.Ran:
			made = append(made, f.Action.Description)
		case event.Cached:
			made = append(made, "("+f.Action.Description+")")
		case event.Failed:
			p.Log(f.Err, f.Output)
		}
	}
	p.must(err)
	slices.Sort(made)
	if !slices.Equal(made, slices.Sorted(strings.FieldsSeq(want))) {
		for _, name := range made {
			why, _ := Why(p.out, strings.Trim(name, "()"))
			p.Log(strings.Join(why, "\n"))
		}
		p.Fatalf("made %q, want %q", made, want)
	}
	return result
}

// fail requires a failure, and returns the error of the first action that failed.
func (p *project) fail() string {
	p.Helper()
	_, err := p.try()
	if err == nil {
		p.Fatal("the build succeeded")
	}
	for _, f := range p.finished() {
		if f.Err != nil {
			return f.Err.Error()
		}
	}
	return err.Error()
}

func (p *project) finished() (all []event.ActionFinished) {
	for _, e := range p.events {
		if f, ok := e.(event.ActionFinished); ok {
			all = append(all, f)
		}
	}
	return all
}

// mostAtOnce returns how many actions ran together at most.
func (p *project) mostAtOnce() (most int) {
	for _, a := range p.finished() {
		together := 0
		for _, b := range p.finished() {
			if !b.Start.After(a.Start) && b.End.After(a.Start) {
				together++
			}
		}
		most = max(most, together)
	}
	return most
}

func (p *project) contains(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Fatalf("no %q in %q", part, text)
		}
	}
}

func (p *project) why(file string, parts ...string) {
	p.Helper()
	lines, err := Why(p.out, file)
	p.must(err)
	p.contains(strings.Join(lines, "\n"), parts...)
}

func (p *project) exits(program string, want int) {
	p.Helper()
	command := exec.Command(p.path(program))
	_ = command.Run()
	if command.ProcessState.ExitCode() != want {
		p.Fatalf("%s exits with %d, want %d", program, command.ProcessState.ExitCode(), want)
	}
}

func (p *project) run(args ...string) {
	p.Helper()
	command := exec.Command(args[0], args[1:]...)
	command.Dir = p.src
	if output, err := command.CombinedOutput(); err != nil {
		p.Fatalf("%v: %v\n%s", args, err, output)
	}
}

// needObservation skips a test where commands cannot be observed.
func needObservation(t *testing.T) {
	if err := observe.Available(); err != nil {
		testenv.Missing(t, "to observe commands, but "+err.Error())
	}
}
