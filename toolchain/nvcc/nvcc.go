// Package nvcc runs a CUDA compile as the steps that nvcc's dry run lists. The dear
// ones, cudafe++, cicc and ptxas, read only files that earlier steps made, so each
// is keyed on those and serves every command line that leads to the same text.
//
// The steps run with nvcc's own arguments and file names, so they make what nvcc
// would. The one thing chosen here is the module id (moduleid.go). Whatever is
// not understood is left to one call of nvcc.
package nvcc

import (
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
)

// Compile is one call of nvcc.
type Compile struct {
	Args []string
	// Flags are the arguments with those of response files and of the environment.
	Flags []string
	Dir   string
	Env   []string
	// Outputs and Depfile are what the action declares.
	Outputs []string
	Depfile string
	Roots   actor.Roots
	// Scratch takes the intermediate files that nvcc would put in the system's temporary folder.
	Scratch string
	// Observed says that any other folder is watched, so that all intermediate files must go to Scratch.
	Observed bool
	// Relocatable asks for device code that is the same in every checkout.
	Relocatable bool
	// Program returns the digest of one of the toolkit's files, or zero if it is absent.
	Program func(file string) digest.Digest
}

// Outcome is what Run found.
type Outcome struct {
	// NotUnderstood says why nothing was done, so that the caller must run nvcc; "" otherwise.
	NotUnderstood string
	// Relocated says that the device code does not depend on the roots' paths, except through the preprocessor's macros.
	Relocated bool
}

// Compiles reports whether nvcc's arguments ask it to compile and not to link.
func Compiles(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return isOneOf(arg, objectModes+" "+deviceModes) })
}

const (
	objectModes = "-c --compile -dc --device-c -dw --device-w"
	deviceModes = "-ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir -ltoir --ltoir"
	// ownWork are the flags for what nvcc does itself, which a dry run does not list.
	ownWork = "-v --verbose -dryrun --dryrun -time --time -keep --keep -keep-dir --keep-dir -save-temps --save-temps " +
		"-clean --clean-targets -run --run -fdevice-time-trace --fdevice-time-trace"
	// passOn are the flags whose value is for another program.
	passOn = "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcicc -Xcudafe -Xfatbin -Xarchive --archive-options"
)

func isOneOf(word, list string) bool {
	for candidate := range strings.FieldsSeq(list) {
		if candidate == word {
			return true
		}
	}
	return false
}

// given returns the first of nvcc's own flags that is in a list, or "".
func (c *Compile) given(list string) string {
	for i, flag := range c.Flags {
		name, _, _ := strings.Cut(flag, "=")
		if isOneOf(name, list) && (i == 0 || !isOneOf(c.Flags[i-1], passOn)) {
			return name
		}
	}
	return ""
}

func (c *Compile) absolute(file string) string {
	if paths.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(c.Dir, file)
}

// Run does what nvcc would, and adds what that prints to the runner's output.
func Run(r actor.Runner, c *Compile) (Outcome, error) {
	if flag := c.given(ownWork); flag != "" {
		return Outcome{NotUnderstood: "it is given " + flag}, nil
	}
	args := slices.Clip(c.Args)
	if c.Observed {
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return isOneOf(arg, besideObject) })
	}
	if c.Observed || c.given(besideObject) == "" || c.given(objectModes) == "" {
		dir := c.Scratch + "/nvcc-" + digest.Strings(c.Roots.Abstract(c.Outputs[0])).String()[:16]
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return Outcome{}, err
		}
		defer os.RemoveAll(dir)
		args = append(args, "--keep", "--keep-dir", dir)
	}
	printed, err := c.dryRun(r, args)
	if err != nil {
		return Outcome{}, err
	}
	if printed.Failed {
		return Outcome{NotUnderstood: "its dry run failed"}, nil
	}
	l, reason := parseListing(c, printed.Printed)
	if reason != "" {
		return Outcome{NotUnderstood: reason}, nil
	}
	defer l.removeIntermediates()
	return l.run(r)
}

const besideObject = "--objdir-as-tempdir -objtemp"

// dryRun asks with a seed first, since only nvcc knows whether its steps take one.
func (c *Compile) dryRun(r actor.Runner, args []string) (actor.StepResult, error) {
	ask := func(more ...string) (actor.StepResult, error) {
		return r.Step(&actor.Step{Kind: "dry run", Args: slices.Concat(args, more), Dir: c.Dir, Memory: 50 << 20, MayFail: true})
	}
	if c.choosesSeed() {
		result, err := ask("-frandom-seed="+standInSeed, "--dryrun")
		if err != nil || !result.Failed {
			return result, err
		}
	}
	return ask("--dryrun")
}
