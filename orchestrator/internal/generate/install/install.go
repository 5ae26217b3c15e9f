// Package install turns a project's install() and export() rules into files:
// a cmake_install.cmake in each binary folder, and the export files.
//
// Both are plain CMake code that follows CMake's conventions, since projects
// run the former themselves and other builds, under either tool, load the latter.
package install

import (
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/plan"
	"ortbuild/orchestrator/internal/generate/targets"
)

// ScriptName is the file that installs a directory and those below it.
const ScriptName = "cmake_install.cmake"

// generator records its errors in the planner, and writes nothing once there is one.
type generator struct {
	project *model.Project
	planner *plan.Planner
	files   interp.Files
}

// Generate writes the install scripts and the export files of a project, given a planner for
// each of its configurations. It records its errors in the planners.
func Generate(planners []*plan.Planner) {
	var all []*generator
	for _, planner := range planners {
		all = append(all, &generator{project: planner.Model, planner: planner, files: planner.Disk})
	}
	g := all[0]
	g.writeBuildExports(all)
	for _, dir := range g.project.Directories {
		if value.IsOn(dir.Get("CMAKE_SKIP_INSTALL_RULES")) {
			continue
		}
		if script := g.directoryScript(dir, all); !slices.ContainsFunc(planners, (*plan.Planner).Failed) {
			g.write(dir.Origin, dir.BinaryDir+"/"+ScriptName, script)
		}
	}
}

func (g *generator) fail(err error) { g.planner.Fail(err) }

func (g *generator) write(origin *diag.Origin, path string, text *code) {
	if g.planner.Failed() {
		return
	}
	if err := g.files.WriteFile(path, []byte(text.String()), 0); err != nil {
		g.fail(diag.Errorf(origin, "cannot write %s: %w", path, err))
	}
}

// eval evaluates text for a script, in which the prefix is a variable.
func (g *generator) eval(dir *model.Directory, origin *diag.Origin, text string) string {
	ctx := g.planner.Context(dir)
	ctx.Origin, ctx.InstallPrefix = origin, prefixVariable
	return g.planner.Eval(ctx, text)
}

func (g *generator) layout(target *model.Target) *targets.Layout {
	return g.planner.Target(target).Output.Files()
}

func (g *generator) runPaths(target *model.Target) plan.RunPaths { return g.planner.RunPaths(target) }

func (g *generator) config() string { return g.planner.Directory(g.project.Top()).Config }

// code is CMake code being written.
type code struct {
	strings.Builder
	depth int
}

func (c *code) line(format string, args ...any) {
	c.WriteString(strings.Repeat("  ", c.depth))
	fmt.Fprintf(c, format, args...)
	c.WriteByte('\n')
}

// when writes body under a condition; under "", bare.
func (c *code) when(condition string, body func()) {
	if condition == "" {
		body()
		return
	}
	c.line("if(%s)", condition)
	c.depth++
	body()
	c.depth--
	c.line("endif()")
}

// expanding quotes a path but leaves its variable references, which projects use to defer a choice to install time.
func expanding(text string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
}

func quoteAll(texts []string, quote func(string) string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return strings.Join(quoted, " ")
}
