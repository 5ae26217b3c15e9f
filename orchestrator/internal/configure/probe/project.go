package probe

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/toolchain/inputs"
	"ortbuild/toolchain/verdict"
)

// buildInPlace builds a whole project in a folder of its own, as any build is made. The
// results and the engine's journal stay there, so that another trial makes only what is out of date.
func (t *attempt) buildInPlace() (*interp.TrialResult, error) {
	defer t.span("build "+t.Project.SourceDir, time.Now())
	root := t.Project.BinaryDir
	j := &judge{Prober: t.Prober, root: root}
	trial := t.newBuildTrial(j)
	if err := t.exposeProject(trial); err != nil {
		return nil, err
	}
	inputs.Annotate(t.graph, inputs.Options{})
	t.graph.Written = t.host.Written()
	request := engine.Request{
		BuildDir: root, Graph: t.graph, Targets: []string{cmp.Or(t.Target, "all")}, Env: t.commandEnv(),
		Tools: inputs.NewTools, Pool: t.shared.Pool, Store: t.shared.store, AsDeclared: t.built,
	}
	result, err := t.buildForVerdict(request, trial)
	if err != nil {
		return nil, err
	}
	if j.doubtful {
		t.doubt("a test build", result.Output)
	}
	if err := trial.Recall(request); err != nil {
		return nil, err
	}
	t.recordProject(trial.Grounds())
	if result.Built {
		t.noteBuilt()
	}
	if result.Built && t.KeepProduct {
		result.Product, err = os.ReadFile(t.product)
	}
	return result, err
}

// noteBuilt leaves out the links against shared libraries of the project, which go by those libraries' interfaces as in any build.
func (t *attempt) noteBuilt() {
	linked := map[string]bool{}
	for _, a := range t.actions {
		t.built[a.Outputs[0]] = a.Kind != action.Link || !slices.ContainsFunc(a.Inputs, func(file string) bool { return linked[file] })
		for _, file := range a.Made() {
			linked[file] = a.Kind == action.Link
		}
	}
}

// exposeProject puts on disk what the project's commands may need.
func (t *attempt) exposeProject(trial *engine.Trial) error {
	needed := []string{t.Project.SourceDir, t.Project.BinaryDir}
	for _, a := range t.actions {
		needed = append(needed, trial.Tools.Try(a).Places()...)
	}
	slices.Sort(needed)
	return t.host.Expose(slices.Compact(needed)...)
}

// buildForVerdict has the trial repeat a compile or a link that failed, which tells whether that is the tool's verdict and what it rests on.
func (t *attempt) buildForVerdict(request engine.Request, trial *engine.Trial) (*interp.TrialResult, error) {
	const attempts = 3
	log := &buildLog{}
	request.Events = log.listen
	for range attempts {
		log.failed = nil
		_, err := engine.Build(t.ctx, request)
		result := &interp.TrialResult{Built: err == nil, Output: log.text.String()}
		if !errors.Is(err, engine.ErrFailed) {
			return result, err
		}
		// The project's own commands may fail as they like, and may not bear repeating.
		if log.failed.Kind == action.Custom || log.failed.HasSteps() || slices.ContainsFunc(log.failed.Inputs, func(file string) bool { return !exists(file) }) {
			return result, nil
		}
		_, passes, err := trial.Perform([]*action.Action{log.failed}, request.BuildDir)
		if !passes {
			return result, err
		}
	}
	return nil, &verdict.None{Reason: "the test project fails only now and then", Transcript: log.text.String()}
}

// recordProject makes what the project's build read the configuration's inputs, and what it wrote its outputs.
func (t *attempt) recordProject(grounds engine.Grounds) {
	root := t.Project.BinaryDir
	if !paths.Within(t.Project.SourceDir, root) && !paths.Within(t.BinaryDir, root) && !paths.Within(t.SourceDir, root) {
		t.host.Adopt(root)
	}
	for _, a := range t.actions {
		t.host.Adopt(a.Outputs...)
	}
	t.host.Observe(t.inputsAmong(grounds.Files, root)...)
	t.host.Include(&observe.Record{Programs: grounds.Programs})
}

// buildLog puts each command of a build before what its action printed.
type buildLog struct {
	mu     sync.Mutex
	text   strings.Builder
	failed *action.Action // the first that did
}

func (l *buildLog) listen(e event.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e := e.(type) {
	case event.Message:
		if e.Level == event.Stdout {
			l.text.WriteString(e.Text)
		}
	case event.ActionFinished:
		if e.Outcome == event.UpToDate {
			return
		}
		for _, command := range e.Action.Commands {
			l.text.WriteString(strings.Join(command.Args, " ") + "\n")
		}
		l.text.WriteString(e.Output)
		if e.Err != nil {
			l.failed = cmp.Or(l.failed, e.Action)
			l.text.WriteString(e.Err.Error() + "\n")
		}
	}
}
