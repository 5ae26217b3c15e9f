package languages

import (
	"cmp"
	"strconv"

	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
)

func tryRun(call *interp.Call) error {
	if len(call.Args) < 4 {
		return call.Errorf("try_run() needs two result variables and what to build")
	}
	runVariable, compileVariable := call.Args[0], call.Args[1]
	a, err := parseAttempt(call.Interp, call.Args[2:], true)
	if err != nil {
		return err
	}
	if a.projectDir != "" {
		return call.Errorf("try_run() takes source files, not a project")
	}
	emulator := call.List("CMAKE_CROSSCOMPILING_EMULATOR")
	if !call.Truthy("CMAKE_CROSSCOMPILING") {
		emulator = nil
	}
	if !call.Truthy("CMAKE_CROSSCOMPILING") || emulator != nil {
		a.run = &interp.TrialRun{Emulator: emulator, Dir: cmp.Or(a.binaryDir, call.Dir().BinaryDir)}
		a.run.KeepStdout, a.run.KeepStderr = a.options.Has("RUN_OUTPUT_STDOUT_VARIABLE"), a.options.Has("RUN_OUTPUT_STDERR_VARIABLE")
		a.run.KeepCombined = a.options.Has("RUN_OUTPUT_VARIABLE") || a.options.Has("OUTPUT_VARIABLE")
		for _, arg := range a.options.Values("ARGS") {
			a.run.Args = append(a.run.Args, shell.POSIX.Words(arg)...)
		}
		if given := a.options.Value("WORKING_DIRECTORY"); given != "" {
			a.run.Dir = call.BinaryPath(given)
			if err := call.Host.MkdirAll(a.run.Dir); err != nil {
				return err
			}
		}
	}
	result, err := a.build()
	if err != nil {
		return err
	}
	a.setOutput("COMPILE_OUTPUT_VARIABLE", result.Output)
	a.setOutput("OUTPUT_VARIABLE", result.Output)
	if err := a.conclude(compileVariable, result); err != nil || !result.Built {
		return err
	}
	switch {
	case a.run == nil:
		a.takePresetRun(runVariable, result)
	case result.Exited:
		a.setResult(runVariable, strconv.Itoa(result.ExitCode))
	default:
		a.setResult(runVariable, "FAILED_TO_RUN")
	}
	if a.options.Has("OUTPUT_VARIABLE") {
		a.setOutput("OUTPUT_VARIABLE", result.Output+result.Combined)
	}
	a.setOutput("RUN_OUTPUT_VARIABLE", result.Combined)
	a.setOutput("RUN_OUTPUT_STDOUT_VARIABLE", result.Stdout)
	a.setOutput("RUN_OUTPUT_STDERR_VARIABLE", result.Stderr)
	return nil
}

// takePresetRun stands in for a program that cannot run here: the user must have given its results.
func (a *attempt) takePresetRun(variable string, result *interp.TrialResult) {
	missing := ""
	take := func(name string, wanted bool) string {
		text, defined := a.Lookup(name)
		if wanted && !defined {
			missing += " -D" + name + "=..."
		}
		return text
	}
	take(variable, true)
	combined := a.options.Has("RUN_OUTPUT_VARIABLE") || a.options.Has("OUTPUT_VARIABLE")
	apart := a.options.Has("RUN_OUTPUT_STDOUT_VARIABLE") || a.options.Has("RUN_OUTPUT_STDERR_VARIABLE")
	result.Combined = take(variable+"__TRYRUN_OUTPUT", combined)
	result.Stdout, result.Stderr = take(variable+"__TRYRUN_OUTPUT_STDOUT", apart), take(variable+"__TRYRUN_OUTPUT_STDERR", apart)
	if missing != "" {
		a.SendError(a.Errorf("try_run() cannot run a program for %s on this machine", a.Get("CMAKE_SYSTEM_NAME")).
			WithHint("set CMAKE_CROSSCOMPILING_EMULATOR, or give the results that the target would:%s", missing))
	}
}
