package orchestrator

import (
	"context"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
)

// inspect evaluates a configuration to answer a question about it: quietly, and
// leaving its build folder alone. Every assignment to the followed variables is kept.
func (s *Session) inspect(ctx context.Context, config request.Configuration, followed ...string) (*evaluation, error) {
	f, err := s.locate(ctx, config, s.quietly)
	if err != nil {
		return nil, err
	}
	if err := f.checkSource(); err != nil {
		return nil, err
	}
	f.state, _ = loadState(f.Dir()) // without it, the answer is that for a new folder
	return f.evaluate(ctx, true, followed...)
}

// quietly passes on all but the project's own chatter and warnings.
func (s *Session) quietly(e event.Event) {
	switch e := e.(type) {
	case event.Message:
		if e.Level != event.Info {
			return
		}
	case event.Diagnostic:
		if e.Severity != diag.Error {
			return
		}
	}
	s.events(e)
}

// Options returns the options of a configuration, by name.
func (s *Session) Options(ctx context.Context, config request.Configuration) (report.Options, error) {
	e, err := s.inspect(ctx, config)
	if err != nil {
		return report.Options{}, err
	}
	return report.Options{Version: report.Version, Options: e.history.Options()}, nil
}
