package inputs

import (
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/observe"
)

// IsPlain reports whether an action's command lines start only compilers, linkers and archivers from outside
// a project's folders, and have them write only the action's outputs. It runs nothing to find that out.
func IsPlain(a *action.Action, env []string, project actor.Roots) bool {
	world := &glance{env: env}
	if a.Kind == action.Custom || Describe(a, world).Unmodelled != "" || world.Getenv("COMPILER_PATH")+world.Getenv("GCC_EXEC_PREFIX") != "" {
		return false
	}
	chosen := slices.Clone(world.programs)
	for _, command := range a.Commands {
		chosen = append(chosen, sampleFlags(a.Kind, a.DirOf(command), command.Args)...)
	}
	text := strings.Join(chosen, "\n")
	return project.Abstract(text) == text && !slices.ContainsFunc(world.programs, IsWrapper)
}

// glance is a World that runs nothing, and notes only the programs.
type glance struct{ env, programs []string }

func (g *glance) Getenv(name string) string { return proc.Getenv(g.env, name) }
func (g *glance) File(name string) bool     { return observe.Stat(name).Kind.IsFile() }
func (g *glance) Ask([]string)              {}

func (g *glance) Tool(_ *action.Tool, _ action.Kind, describe func(World)) { describe(g) }

func (g *glance) Program(name, dir string) string {
	found, _ := proc.LookPath(name, dir, g.env) // one that is missing does not run
	g.programs = append(g.programs, filepath.ToSlash(found))
	return filepath.ToSlash(found)
}

func (g *glance) Read(name string, limit int) []byte {
	stamp := observe.Stat(name)
	if stamp.Kind != observe.Regular && stamp.Kind != observe.Executable {
		return nil
	}
	text, _ := quickio.Head(name, min(stamp.Size, int64(limit))) // what cannot be read is as good as absent
	return text
}
