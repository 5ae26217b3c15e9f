package orchestrator

import (
	"context"

	"ortbuild/internal/api/report"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/engine"
)

// Undeclared builds targets, and lists the files that their commands read and wrote without the project saying so.
func (f *Folder) Undeclared(ctx context.Context, targets ...string) (report.Undeclared, error) {
	list := report.Undeclared{Version: report.Version, Rules: []report.Rule{}}
	if err := observe.Available(); err != nil {
		return list, diag.Errorf(nil, "cannot tell what commands read and write here: %w", err).WithHint("run this check on Linux")
	}
	if _, err := f.Build(ctx, targets...); err != nil {
		return list, err
	}
	omissions, err := engine.Omissions(ctx, f.buildRequest(targets))
	for _, o := range omissions {
		list.Rules = append(list.Rules, report.Rule{
			File: o.Origin.File, Line: o.Origin.Line, Target: o.Action.Target, Description: o.Action.Description,
			Inputs: append([]string{}, o.Inputs...), Outputs: append([]string{}, o.Outputs...), Unordered: append([]string{}, o.Unordered...),
			Unknown: o.Unknown,
		})
	}
	return list, err
}
