package orchestrator

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sync"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/orchestrator/internal/inspect/matrix"
)

// Matrix is a request for many configurations, expanded into its cells.
type Matrix struct {
	session *Session
	request request.Matrix
	cells   []matrixCell
}

type matrixCell struct {
	name    string
	choices matrix.Cell
	config  request.Configuration
}

// Matrix lists the cells of a request. It configures nothing.
func (s *Session) Matrix(ctx context.Context, asked request.Matrix) (*Matrix, error) {
	files := host.New(ctx, host.Options{Env: s.settings.Env, Dry: true})
	profile, err := options.LoadProfile(files, cmp.Or(asked.Base.SourceDir, s.settings.WorkDir))
	if err != nil {
		return nil, err
	}
	m := &Matrix{session: s, request: matrix.WithProfile(asked, profile.Matrix)}
	all, err := matrix.Cells(m.request)
	if err != nil {
		return nil, err
	}
	for _, choices := range all {
		cell, err := m.newCell(choices, cmp.Or(asked.Base.BuildDir, path.Join(s.settings.WorkDir, "out")))
		if err != nil {
			return nil, err
		}
		m.cells = append(m.cells, cell)
	}
	s.cellsAtOnce.Store(int64(m.width()))
	return m, nil
}

// width is the most cells that are open at once. More would only hold memory and open files while they wait for jobs.
func (m *Matrix) width() int { return min(len(m.cells), 2*m.session.pool.Jobs()) }

// newCell gives a cell a folder in parent. One that only chooses flags gets the
// folder that those flags get outside a matrix.
func (m *Matrix) newCell(choices matrix.Cell, parent string) (matrixCell, error) {
	config, err := choices.Apply(m.request.Base, m.session.settings.WorkDir)
	config.SourceDir = cmp.Or(config.SourceDir, m.session.settings.WorkDir)
	config.BuildDir = path.Join(parent, options.FolderName(config, choices.Unnamed()...))
	return matrixCell{name: choices.Name(), choices: choices, config: config}, err
}

// Configurations returns what each cell asks for.
func (m *Matrix) Configurations() []request.Configuration {
	configs := make([]request.Configuration, len(m.cells))
	for i, cell := range m.cells {
		configs[i] = cell.config
	}
	return configs
}

// List returns each cell's name and the flags that build it alone.
func (m *Matrix) List() report.Matrix {
	listing := report.Matrix{Version: report.Version, Cells: make([]report.Cell, len(m.cells))}
	for i, cell := range m.cells {
		listing.Cells[i] = report.Cell{Name: cell.name, Args: append([]string{}, cell.config.ArgsFrom(m.session.settings.WorkDir)...)}
	}
	return listing
}

// Build builds every cell, whatever becomes of the others, and then runs test in it if that is not nil.
//
// Cells are configured one after another and built side by side. A configure
// that is about to change the source tree first waits for the builds under way,
// since they read the tree as their own configure left it.
func (m *Matrix) Build(ctx context.Context, targets []string, test func(*Folder) error) (report.Matrix, error) {
	outcome := m.List()
	var building sync.WaitGroup
	slots := make(chan struct{}, m.width())
	for i, cell := range m.cells {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		run := &cellRun{Cell: &outcome.Cells[i], start: time.Now(), events: labelled(m.session.quietly, cell.name)}
		folder, err := m.session.locate(ctx, cell.config, run.events)
		if err == nil {
			folder.beforeSourceChange = building.Wait
			err = folder.open(ctx)
		}
		if err != nil {
			run.end(report.CellConfigureFailed, err)
			<-slots
			continue
		}
		folder.beforeSourceChange = nil // a build that must configure again cannot wait for itself
		building.Go(func() {
			defer func() { <-slots }()
			defer folder.Close()
			run.end(run.build(ctx, folder, targets, test))
		})
	}
	building.Wait()
	return outcome, ctx.Err()
}

// cellRun fills in one cell's row.
type cellRun struct {
	*report.Cell
	start  time.Time
	events event.Sink
}

func (r *cellRun) build(ctx context.Context, folder *Folder, targets []string, test func(*Folder) error) (failure string, err error) {
	defer diag.Recover(&err)
	built, err := folder.Build(ctx, targets...)
	r.Actions, r.Artifacts = &built.Actions, built.Artifacts
	if err != nil || test == nil {
		return report.CellBuildFailed, err
	}
	return report.CellTestsFailed, test(folder)
}

// end records the cell as ok, or with an error as failure.
func (r *cellRun) end(failure string, err error) {
	r.Result, r.Seconds = report.CellOK, time.Since(r.start).Seconds()
	if err != nil {
		r.Result, r.Error = cmp.Or(failure, report.CellBuildFailed), err.Error()
		r.events(event.Diagnostic{Diagnostic: diag.From(err)})
	}
}

// labelled names the cell in everything that it reports.
func labelled(events event.Sink, name string) event.Sink {
	label := "[" + name + "] "
	relabel := func(a *action.Action) *action.Action {
		copied := *a
		copied.Description = label + a.Description
		return &copied
	}
	return func(e event.Event) {
		switch original := e.(type) {
		case event.Message:
			original.Text = label + original.Text
			e = original
		case event.Diagnostic:
			copied := *original.Diagnostic
			copied.Message, copied.Notes = label+copied.Message, slices.Clip(copied.Notes)
			e = event.Diagnostic{Diagnostic: &copied}
		case event.ActionStarted:
			original.Action = relabel(original.Action)
			e = original
		case event.ActionFinished:
			original.Action = relabel(original.Action)
			e = original
		}
		events(e)
	}
}
