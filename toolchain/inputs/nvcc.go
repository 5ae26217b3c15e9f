package inputs

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/toolchain/nvcc"
)

// customNvcc returns the compiler of a custom command that is one compile by nvcc, as those of FindCUDA are; else nil.
func customNvcc(a *action.Action) *action.Tool {
	if a.Kind != action.Custom || a.AlwaysRun || len(a.Commands) != 1 {
		return nil
	}
	args := a.Commands[0].Args
	if len(args) == 0 || programName(args[0]) != "nvcc" || !nvcc.Compiles(args) {
		return nil
	}
	tool := &action.Tool{Language: "CUDA", ID: "NVIDIA", Path: args[0]}
	if path.Base(tool.Path) != tool.Path {
		tool.Path = Absolute(a.DirOf(a.Commands[0]), tool.Path)
	}
	return tool
}

func (c *call) compilesCUDA() bool {
	return c.action.Kind == action.Compile && isNvcc(c.action.Tool) || customNvcc(c.action) != nil
}

// runNvcc runs a CUDA compile in steps if it can, and else as it is.
func (c *call) runNvcc(r actor.Runner, command action.Command) error {
	a := *c.action
	if a.Kind == action.Custom {
		a.Tool = customNvcc(&a)
	}
	dir, world := a.DirOf(command), &recorder{tools: c.tools}
	reason := c.whyWhole(&a, command, world)
	if reason == "" {
		added := splitWords(proc.Getenv(c.View.Env(), "NVCC_PREPEND_FLAGS")+" "+proc.Getenv(c.View.Env(), "NVCC_APPEND_FLAGS"), true)
		flags := (&describer{action: &a, world: world, dir: dir}).expand(slices.Concat(command.Args[1:], added), 0)
		outcome, err := nvcc.Run(r, &nvcc.Compile{
			Args: command.Args, Flags: flags, Dir: dir, Env: c.View.Env(),
			Outputs: a.Outputs, Depfile: a.Depfile, Roots: c.Roots, Scratch: c.Scratch,
			Observed:    a.Kind == action.Custom,
			Relocatable: slices.Contains(flags, "-fmacro-prefix-map="+c.Roots.Build+"=."),
			Program: func(file string) (sum digest.Digest) {
				if f := c.View.Observe(c.View.Resolve(Absolute(dir, file))); f.Kind.IsFile() {
					sum = f.Bytes()
				}
				return sum
			},
		})
		if outcome.NotUnderstood == "" {
			c.relocated = outcome.Relocated
			return err
		}
		reason = outcome.NotUnderstood
	}
	r.RunsWhole(reason)
	return r.Run(command)
}

// shipsSteps reports whether a movable compile had better start here, since its steps may be in the store.
func (c *call) shipsSteps() bool {
	command := c.action.Commands[0]
	return c.compilesCUDA() && nvcc.ShipsSteps(command.Args) && c.whyWhole(c.action, command, &recorder{tools: c.tools}) == ""
}

// whyWhole returns what speaks against steps before nvcc has been asked, or "".
func (c *call) whyWhole(a *action.Action, command action.Command, world World) string {
	switch {
	case runtime.GOOS == "windows" || !mapsPrefixes(a.Tool):
		return "its steps are not known on Windows"
	case c.needs.Unmodelled != "":
		return c.needs.Unmodelled
	case a.Kind != action.Custom && command.Args[0] != a.Tool.Path:
		return "it runs through " + programName(command.Args[0])
	}
	driver := findProgram(world, command.Args[0], a.DirOf(command))
	if driver == "" || strings.HasPrefix(string(world.Read(driver, 2)), "#!") || a.Kind == action.Custom && !c.isDriver(c.View.Observe(c.View.Resolve(driver))) {
		return "it runs through a program that is not nvcc itself"
	}
	return ""
}
