package probe

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/proc"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/toolchain"
	"ortbuild/toolchain/verdict"
)

// judge tells the verdict of a test build's commands from a fault of the machine.
type judge struct {
	*Prober
	root string // the folder that they work in
	// doubtful says that a failure may not be the tool's verdict.
	doubtful bool
}

// persist runs a command until it ends without a fault.
func (j *judge) persist(run engine.RunFunc, args []string, dir string) (verdict.Run, error) {
	return verdict.Persist(j.ctx, func() verdict.Run { return verdict.Run(run(args, dir)) }, func(last verdict.Run) string {
		if !last.OK() && !exists(j.root) {
			return "the folder " + j.root + " was removed"
		}
		return last.Fault()
	})
}

func (j *judge) ask(a *action.Action, command action.Command, run engine.RunFunc) (engine.Ending, error) {
	last, err := j.answer(a, run, command.Args, a.DirOf(command))
	return engine.Ending(last), err
}

// answer runs one of an action's commands for its answer. A failure is an answer if the tool says what
// it refuses, or if it fails the same way again and yet builds an empty program. One that is neither
// an answer nor certain to be none leaves the judge in doubt.
func (j *judge) answer(a *action.Action, run engine.RunFunc, args []string, dir string) (verdict.Run, error) {
	first, err := j.persist(run, args, dir)
	temporary := proc.Getenv(j.host.Environ(), "TMPDIR")
	switch {
	case err != nil || first.OK() || a.Kind == action.Custom: // the project's own commands may fail as they like
		return first, err
	case first.Refused() && (temporary == "" || exists(temporary)):
		return first, nil
	}
	second, err := j.persist(run, args, dir)
	if err != nil || second.OK() {
		return second, err
	}
	control, controlled := verdict.Run{}, a.Tool != nil && !a.Tool.MSVCStyle && a.Kind != action.Archive && second.Err == nil
	if controlled {
		if control, controlled, err = j.buildEmptyProgram(a, run, args); err != nil {
			return second, err
		}
	}
	healthy := controlled && (control.OK() || control.Refused())
	switch {
	case strings.TrimSpace(second.Printed) == "":
		return second, &verdict.None{Reason: args[0] + " failed without a word", Transcript: second.Transcript(), Broken: !healthy}
	case controlled && !healthy && control.Alike(second):
		return second, &verdict.None{Reason: args[0] + " fails on an empty program too", Transcript: second.Transcript(), Broken: true}
	case !second.Alike(first) && !second.Refused():
		return second, &verdict.None{Reason: args[0] + " fails in a different way each time", Transcript: second.Transcript()}
	case !healthy || second.Denied():
		j.doubtful = true
	}
	return second, nil
}

// buildEmptyProgram takes a compile's or a link's step with the same tool and none of the question's own flags.
func (j *judge) buildEmptyProgram(a *action.Action, run engine.RunFunc, asked []string) (control verdict.Run, possible bool, err error) {
	spec := toolchain.Describe(a.Tool.Language)
	extension := spec.Extension
	end := slices.IndexFunc(asked, func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.HasSuffix(arg, ".o") || strings.HasSuffix(arg, ".obj")
	})
	if !toolchain.Compiles(spec.Name) || extension == "" || end < 1 {
		return control, false, nil
	}
	args := slices.Clone(asked[:end])
	for _, arg := range asked[end:] {
		if name, _, _ := strings.Cut(arg, "="); name != arg && slices.Contains([]string{"--target", "--sysroot", "--gcc-toolchain", "-ccbin", "--rocm-path", "--rocm-device-lib-path"}, name) {
			args = append(args, arg)
		}
	}
	if a.Kind == action.Compile {
		args = append(args, "-c")
	}
	err = inScratch(func(root string) error {
		if err := writeFile(root+"/empty"+extension, []byte(spec.EmptyProgram)); err != nil {
			return err
		}
		control, err = j.persist(run, append(args, "empty"+extension, "-o", "empty.out"), root)
		return err
	})
	return control, true, err
}

// programFault says what ended a test program from outside, or kept it from starting; else "".
// A crash is the program's own answer, as when it tries an instruction that the processor lacks.
func (t *attempt) programFault(run verdict.Run) string {
	signal := cmp.Or(run.Exit.Signal, signalOfStatus(run.Exit.Code, len(t.Run.Emulator) > 0))
	switch {
	case askedToEnd(signal) || signal == proc.Killed || strings.HasSuffix(strings.ToLower(signal), "limit exceeded"):
		return "the test program was ended by a signal (" + signal + ")"
	case errors.Is(run.Err, fs.ErrPermission) && len(t.Run.Emulator) == 0:
		return "the test program may not be run from the temporary folder; name another in TMPDIR"
	case run.Err != nil || run.Exit.Code == 127: // the loader's status
		return run.Fault()
	}
	return ""
}

// signalOfStatus returns the signal that an emulator's script passes on as its status, or "".
func signalOfStatus(code int, emulated bool) string {
	if !emulated || code <= 128 {
		return ""
	}
	return syscall.Signal(code - 128).String()
}

// askedToEnd reports whether a signal is one of those that ask a process to end.
func askedToEnd(signal string) bool {
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT},
		func(s syscall.Signal) bool { return s.String() == signal })
}
