package orchestrator

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/parallel"
	"ortbuild/orchestrator/internal/inspect/matrix"
)

// verdict is what configuring and planning one set of choices came to.
type verdict struct {
	cause   cause // the zero value when it passed
	problem string
	plan    digest.Digest
	seconds float64
}

// cause identifies a failure apart from the cell that met it.
type cause struct {
	diag.Pos
	message string
}

// checker evaluates sets of choices, each only once.
type checker struct {
	*Matrix
	ctx      context.Context
	scratch  string // holds the build folders, which stay empty unless a project runs a process there
	folders  atomic.Int64
	verdicts sync.Map // by matrix.Cell.Key
	// generating is held while a cell has the project's generator write into the source tree.
	generating sync.Mutex
}

// Check configures and plans every cell in memory. It groups the failures by
// cause, reduces each to the choices that matter, and finds cells with one plan.
func (m *Matrix) Check(ctx context.Context) (report.Matrix, error) {
	outcome := m.List()
	if err := (&Folder{config: m.cells[0].config}).checkSource(); err != nil {
		return outcome, err
	}
	scratch, err := os.MkdirTemp("", "ortbuild-check-")
	if err != nil {
		return outcome, err
	}
	defer os.RemoveAll(scratch)
	c := &checker{Matrix: m, ctx: ctx, scratch: filepath.ToSlash(scratch)}
	verdicts := make([]verdict, len(m.cells))
	c.each(len(m.cells), func(i int) { verdicts[i] = c.judge(m.cells[i].choices) })

	var causes []cause
	var plans []digest.Digest
	failing, planned := map[cause][]matrixCell{}, map[digest.Digest][]string{}
	for i, v := range verdicts {
		row := &outcome.Cells[i]
		row.Result, row.Seconds, row.Error = report.CellOK, v.seconds, v.problem
		if v.problem != "" {
			row.Result = report.CellConfigureFailed
			causes = group(failing, causes, v.cause, m.cells[i])
		} else {
			plans = group(planned, plans, v.plan, row.Name)
		}
	}
	for _, plan := range plans {
		if len(planned[plan]) > 1 {
			outcome.Identical = append(outcome.Identical, planned[plan])
		}
	}
	outcome.Causes = make([]report.Cause, len(causes))
	c.each(len(causes), func(i int) { outcome.Causes[i] = c.explain(causes[i], failing[causes[i]]) })
	return outcome, ctx.Err()
}

// group adds member to the group of key, and returns the keys in the order first seen.
func group[K comparable, V any](groups map[K][]V, order []K, key K, member V) []K {
	groups[key] = append(groups[key], member)
	if len(groups[key]) == 1 {
		return append(order, key)
	}
	return order
}

func (c *checker) each(count int, work func(i int)) {
	parallel.For(count, c.session.pool.Jobs(), func(i int) bool {
		if c.ctx.Err() != nil {
			return false
		}
		work(i)
		return true
	})
}

func (c *checker) explain(why cause, cells []matrixCell) report.Cause {
	explained := report.Cause{Message: why.message, File: why.File, Line: why.Line}
	var failing []matrix.Cell
	for _, cell := range cells {
		explained.Cells, failing = append(explained.Cells, cell.name), append(failing, cell.choices)
	}
	for _, trigger := range matrix.Reduce(failing, c.request.Axes, func(choices matrix.Cell) bool { return c.judge(choices).cause == why }) {
		explained.Triggers = append(explained.Triggers, report.Trigger{Options: trigger.Given.Strings(), Defaults: trigger.Defaults.Strings()})
	}
	return explained
}

func (c *checker) judge(choices matrix.Cell) verdict {
	if known, ok := c.verdicts.Load(choices.Key()); ok {
		return known.(verdict)
	}
	start := time.Now()
	buildDir := path.Join(c.scratch, strconv.FormatInt(c.folders.Add(1), 10), "build")
	defer os.RemoveAll(path.Dir(buildDir))
	var v verdict
	var err error
	if v.plan, err = c.evaluate(choices, buildDir); err != nil {
		anonymous := strings.NewReplacer(buildDir, "<build>")
		problem := diag.From(err)
		v.problem, v.cause.message = anonymous.Replace(err.Error()), anonymous.Replace(problem.Message)
		if problem.Origin != nil {
			v.cause.Pos = diag.Pos{File: anonymous.Replace(problem.Origin.File), Line: problem.Origin.Line}
		}
	}
	v.seconds = time.Since(start).Seconds()
	c.verdicts.Store(choices.Key(), v)
	return v
}

// evaluate returns the digest of a cell's plan, or the first error that it met.
func (c *checker) evaluate(choices matrix.Cell, buildDir string) (plan digest.Digest, err error) {
	defer diag.Recover(&err)
	cell, err := c.newCell(choices, c.scratch)
	if err != nil {
		return plan, err
	}
	cell.config.BuildDir = buildDir
	if cell.config.OpsConfig != "" {
		c.generating.Lock()
		defer c.generating.Unlock()
	}
	var first atomic.Pointer[diag.Diagnostic]
	folder, err := c.session.locate(c.ctx, cell.config, func(e event.Event) {
		if problem, ok := e.(event.Diagnostic); ok && problem.Severity == diag.Error {
			first.CompareAndSwap(nil, problem.Diagnostic)
		}
	})
	if err != nil {
		return plan, err
	}
	e, err := folder.evaluate(c.ctx, true)
	switch {
	case err == nil:
		return e.planDigest(), nil
	case first.Load() != nil:
		return plan, first.Load()
	default:
		return plan, err
	}
}

// planDigest is equal for dry runs that would run the same commands on the same files, wherever their folders lie.
func (e *evaluation) planDigest() digest.Digest {
	var parts []string
	for _, a := range e.planned.Actions {
		parts = append(append(parts, "\x00action"), a.Outputs...)
		for _, command := range a.Commands {
			parts = append(append(parts, "\x00command", command.Dir), command.Args...)
		}
	}
	for _, target := range e.planned.Targets {
		parts = append(append(parts, "\x00target", target.Name), target.Outputs...)
	}
	held := e.world.Held()
	for _, name := range slices.Sorted(maps.Keys(held)) {
		parts = append(parts, "\x00file", name, held[name])
	}
	for _, dir := range e.project.Directories {
		for _, test := range dir.Tests {
			parts = append(append(parts, "\x00test", test.Name), test.Command...)
		}
	}
	return digest.Bytes([]byte(strings.ReplaceAll(strings.Join(parts, "\x01"), e.Dir(), "")))
}
