package probe

import (
	"slices"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/toolchain/inputs"
)

// model is the toolchain's model of the compilers in one environment. It reads each header once for all trials.
type model struct {
	view  *observe.View
	tools actor.Tools
}

// commandEnv is the environment of test builds. Projects match what compilers say against English patterns.
func (p *Prober) commandEnv() []string { return append(p.host.Environ(), "LC_ALL=C") }

func (p *Prober) newTrial() *engine.Trial {
	return &engine.Trial{Context: p.ctx, Baseline: p.view, NewObserver: p.host.NewObserver, Provide: p.host.Expose}
}

// currentModel returns the model for the present environment.
func (p *Prober) currentModel() model {
	env := p.commandEnv()
	if p.model.view == nil || !slices.Equal(p.model.view.Env(), env) {
		view := observe.NewView(observe.Options{Env: env, LargeByStamp: true})
		p.model = model{view, inputs.NewTools(actor.Build{
			Context: p.ctx, View: view, Store: p.shared.store, Maker: func(*observe.Subject) *action.Action { return nil },
		})}
	}
	return p.model
}

// newBuildTrial is newTrial for actions.
func (p *Prober) newBuildTrial(j *judge) *engine.Trial {
	trial, m := p.newTrial(), p.currentModel()
	trial.View, trial.Tools, trial.Judge = m.view, m.tools, j.ask
	return trial
}

// runCompiler is proc.Run for a command that identifies a compiler. A wrapper may read anything, so it is observed.
func (p *Prober) runCompiler(trial *engine.Trial, spec proc.Spec) (proc.Exit, error) {
	program, _ := proc.LookPath(spec.Args[0], spec.Dir, spec.Env)
	if !p.shared.isWrapper(program) {
		return proc.Run(p.ctx, spec)
	}
	spec.Env = append(slices.Clip(spec.Env), inputs.WithoutCompilerCache)
	return trial.Observe(spec, spec.Dir)
}

// isWrapper is inputs.IsWrapper, which reads each version of a program once.
func (s *Shared) isWrapper(program string) bool {
	type version struct {
		file  string
		stamp observe.Stamp
	}
	known, _ := s.wrappers.LoadOrStore(version{program, observe.Stat(program)}, sync.OnceValue(func() bool { return inputs.IsWrapper(program) }))
	return known.(func() bool)()
}
