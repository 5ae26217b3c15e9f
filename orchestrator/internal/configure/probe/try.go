package probe

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/generate/targets"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/orchestrator/internal/generate/plan"
)

// Try builds a small project and, if asked, runs its program. Only the build is
// cached: what a program finds out when it runs can depend on anything.
func (p *Prober) Try(trial interp.Trial) (*interp.TrialResult, error) {
	t, err := p.newAttempt(trial)
	if err != nil {
		return nil, err
	}
	if trial.Sources == nil {
		return t.buildInPlace()
	}
	q := t.question(t.words()...)
	found, err := p.remember(q, t.at, func() (*answer, error) { return t.find(q) })
	if err != nil {
		return nil, err
	}
	result := t.resultOf(found)
	if found.Built && trial.Run != nil {
		err = t.runProgram(result)
	}
	return result, err
}

// attempt is one trial on its way.
type attempt struct {
	*Prober
	interp.Trial
	at      actor.Roots
	graph   *action.Graph
	actions []*action.Action // each after those that it needs
	product string
	// guess is nil unless nobody has asked for the trial yet.
	guess *guess
	// held are the files of a folder that is only in memory, by their paths.
	held map[string]string
}

func (p *Prober) newAttempt(trial interp.Trial) (*attempt, error) {
	t := &attempt{Prober: p, Trial: trial, at: actor.Roots{Source: trial.SourceDir, Build: trial.BinaryDir}}
	return t, t.plan()
}

func (t *attempt) resultOf(found *answer) *interp.TrialResult {
	return &interp.TrialResult{Built: found.Built, Output: t.transcript(found.Printed), Product: found.Product}
}

// memoryFolder shows the planner a folder that exists only in memory.
type memoryFolder struct {
	targets.Files
	root string
	held map[string]string
	// realPaths is shared by a configuration's trials, which all ask about the compiler's own folders.
	realPaths map[string]string
}

func (f memoryFolder) RealPath(name string) string {
	resolved, known := f.realPaths[name]
	if !known {
		resolved = f.Files.RealPath(name)
		f.realPaths[name] = resolved
	}
	return resolved
}

func (f memoryFolder) Stat(name string) (interp.FileInfo, bool) {
	if !paths.Within(name, f.root) {
		return f.Files.Stat(name)
	}
	_, exists := f.held[name]
	return interp.FileInfo{Mode: 0o644}, exists
}

func (f memoryFolder) Exists(name string) bool {
	_, exists := f.Stat(name)
	return exists
}

func (f memoryFolder) WriteFile(name string, data []byte, _ fs.FileMode) error {
	f.held[name] = string(data)
	return nil
}

func (t *attempt) plan() error {
	var files targets.Files = t.host
	if t.Sources != nil {
		t.held = map[string]string{}
		for name, text := range t.Sources {
			t.held[t.Project.BinaryDir+"/"+name] = text
		}
		files = memoryFolder{files, t.Project.BinaryDir, t.held, t.realPaths}
	}
	graph, err := plan.New(t.Project, files, event.Discard).Graph()
	if err != nil {
		return err
	}
	name := cmp.Or(t.Target, "all")
	at := slices.IndexFunc(graph.Targets, func(target action.Target) bool { return target.Name == name })
	if at < 0 {
		return fmt.Errorf("the test project has no target %s", name)
	}
	if artifacts := graph.Targets[at].Artifacts; len(artifacts) > 0 {
		t.product = artifacts[0]
	}
	t.graph = graph
	t.actions, err = engine.Needed(graph, []string{name})
	return err
}

func (t *attempt) wantsProduct() bool { return t.KeepProduct || t.Run != nil }

// words are the commands and the sources. Headers and libraries are known only afterwards.
func (t *attempt) words() []string {
	words := []string{"try", fmt.Sprint(t.wantsProduct())}
	for _, a := range t.actions {
		for _, command := range a.Commands {
			words = append(words, "\n")
			for _, arg := range command.Args {
				words = append(words, t.at.Abstract(arg))
			}
		}
		if a.Kind == action.Compile && !paths.Within(a.Source, t.Project.BinaryDir) {
			words = append(words, t.content(a.Source))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.held)) {
		words = append(words, path.Base(name), t.held[name])
	}
	return words
}

// buildAside makes a folder that is only in memory real for as long as the build takes.
func (t *attempt) buildAside() (*answer, error) {
	defer t.span("try the compiler", time.Now())
	var found *answer
	err := inScratch(func(root string) (err error) {
		for name, text := range t.held {
			if err := writeFile(root+name[len(t.Project.BinaryDir):], []byte(text)); err != nil {
				return err
			}
		}
		found, err = (&builder{t, root}).build()
		return err
	})
	if err != nil {
		return nil, err
	}
	t.recordInputs(found, t.at)
	if bytes.Contains(found.Product, []byte(t.at.Source)) || bytes.Contains(found.Product, []byte(t.at.Build)) {
		found.Home = t.at
	}
	return found, nil
}
