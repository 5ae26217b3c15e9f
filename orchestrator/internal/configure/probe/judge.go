package probe

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/proc"
	"ortbuild/toolchain/verdict"
)

func (b *builder) run(args []string, dir string) verdict.Run {
	var output bytes.Buffer
	exit, err := b.watcher.run(proc.Spec{Args: args, Dir: dir, Env: b.env, Stdout: &output, Stderr: &output}, b.root, b.unmodelled)
	if err != nil {
		output.WriteString(err.Error() + "\n")
	}
	return verdict.Run{Args: args, Exit: exit, Err: err, Printed: output.String()}
}

// persist runs a command until it ends without a fault.
func (b *builder) persist(args []string, dir string) (verdict.Run, error) {
	return verdict.Persist(b.ctx, func() verdict.Run { return b.run(args, dir) }, func(run verdict.Run) string {
		if !run.OK() && !exists(b.root) {
			return "the folder " + b.root + " was removed"
		}
		return run.Fault()
	})
}

// ask runs one of an action's commands for its answer. A failure is an answer if the tool says what
// it refuses, or if it fails the same way again and yet builds an empty program. One that is neither
// an answer nor certain to be none leaves the builder in doubt.
func (b *builder) ask(a *action.Action, args []string, dir string) (verdict.Run, error) {
	first, err := b.persist(args, dir)
	temporary := b.Getenv("TMPDIR")
	switch {
	case err != nil || first.OK() || a.Kind == action.Custom: // the project's own commands may fail as they like
		return first, err
	case first.Refused() && (temporary == "" || exists(temporary)):
		return first, nil
	}
	second, err := b.persist(args, dir)
	if err != nil || second.OK() {
		return second, err
	}
	control, controlled := verdict.Run{}, a.Tool != nil && !a.Tool.MSVCStyle && a.Kind != action.Archive && second.Err == nil
	if controlled {
		if control, controlled, err = b.buildEmptyProgram(a, args); err != nil {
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
		b.doubtful = true
	}
	return second, nil
}

// buildEmptyProgram takes a compile's or a link's step with the same tool and none of the question's own flags.
func (b *builder) buildEmptyProgram(a *action.Action, asked []string) (control verdict.Run, possible bool, err error) {
	extension := map[string]string{"C": ".c", "CXX": ".cxx", "CUDA": ".cu", "OBJC": ".m", "OBJCXX": ".mm"}[a.Tool.Language]
	end := slices.IndexFunc(asked, func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.HasSuffix(arg, ".o") || strings.HasSuffix(arg, ".obj")
	})
	if extension == "" || end < 1 {
		return control, false, nil
	}
	args := slices.Clone(asked[:end])
	for _, arg := range asked[end:] {
		if name, _, _ := strings.Cut(arg, "="); name != arg && slices.Contains([]string{"--target", "--sysroot", "--gcc-toolchain", "-ccbin"}, name) {
			args = append(args, arg)
		}
	}
	if a.Kind == action.Compile {
		args = append(args, "-c")
	}
	err = inScratch(func(root string) error {
		if err := writeFile(root+"/empty"+extension, []byte("int main(void) { return 0; }\n")); err != nil {
			return err
		}
		control, err = b.persist(append(args, "empty"+extension, "-o", "empty.out"), root)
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
