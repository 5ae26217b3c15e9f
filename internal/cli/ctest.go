package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/presets"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator"
)

const ctestUsage = `ortbuild, answering to CTest's command line:

  ctest [--test-dir BUILD | --preset NAME] [-C CONFIG] [-j N]
  choosing   -R REGEX  -E REGEX  -L REGEX  -LE REGEX  -I START,END,STRIDE  -U  --rerun-failed
             --tests-from-file FILE  --exclude-from-file FILE  -FA REGEX  -FS REGEX  -FC REGEX
  running    --timeout SECONDS  --repeat MODE:N  --schedule-random  --stop-on-failure  --no-tests=error
             --resource-spec-file FILE  --overwrite TimeOut=SECONDS
  output     --output-on-failure  -V  -Q  -O FILE  --output-junit FILE  --no-label-summary
  listing    -N  --show-only=json-v1  --print-labels

  ctest --build-and-test SOURCE BUILD --build-generator NAME [-C CONFIG] [--build-target NAME]... [--build-noclean]
        [--build-nocmake] [--build-two-config] [--build-run-dir DIR] [--build-exe-dir DIR] [--test-timeout SECONDS]
        [--build-options ARG...] [--test-command PROGRAM [ARG...]]
`

// exitTestsFailed is CTest's status when a test fails.
const exitTestsFailed = 8

// ctestLine is a command line of ctest.
type ctestLine struct {
	request.Tests
	dir, preset string
}

// runCTest answers to CTest's command line.
func (a *app) runCTest(args []string) error {
	switch {
	case slices.Contains(args, "--build-and-test"):
		return a.runBuildAndTest(args)
	case slices.Contains(args, "--list-presets"):
		return listPresets(a, "", "test")
	case slices.Contains(args, "--version"):
		_, err := fmt.Fprintf(a.stdout, "ctest version %s\n\nThis is ortbuild %s in CTest's place.\n", interp.Version, version())
		return err
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		_, err := fmt.Fprint(a.stdout, ctestUsage)
		return err
	}
	line, err := a.parseCTestLine(a.absolute("."), args)
	if err != nil {
		return err
	}
	var env map[string]*string
	if line.preset != "" {
		preset, err := stepPreset(a, (*presets.File).Test, line.preset)
		if err != nil {
			return err
		}
		if line, err = a.parseCTestLine(preset.BinaryDir, slices.Concat(preset.Args, args)); err != nil {
			return err
		}
		env = preset.Env
	}
	if line.JUnitFile != "" {
		line.JUnitFile = cmpath.Collapse(line.JUnitFile, line.dir)
	}
	adjust := func(settings *request.Settings) { settings.Env = request.Overlay(settings.Env, env) }
	return a.withPlainSession(adjust, func(session *orchestrator.Session) error {
		passed, err := session.CTest(a.ctx, line.dir, line.Tests)
		if err == nil && !passed {
			fmt.Fprintln(a.stderr, "Errors while running CTest")
			return exitStatus(exitTestsFailed)
		}
		return err
	})
}

func (a *app) parseCTestLine(dir string, args []string) (*ctestLine, error) {
	line := &ctestLine{dir: dir, Tests: request.Tests{
		Jobs: 1, OutputOnFailure: !value.IsOff(os.Getenv("CTEST_OUTPUT_ON_FAILURE")),
		RequireTests: os.Getenv("CTEST_NO_TESTS_ACTION") == "error",
	}}
	if level, ok := os.LookupEnv("CTEST_PARALLEL_LEVEL"); ok {
		args = append([]string{"-j", cmp.Or(strings.TrimSpace(level), "0")}, args...)
	}
	words := &wordReader{rest: args}
	for words.more() {
		switch {
		case a.readTestChoice(words, &line.Tests), readTestRunning(words, &line.Tests), a.readTestOutput(words, &line.Tests):
		case words.option("--test-dir"):
			line.dir = a.absolute(words.value)
		case words.option("--preset"):
			line.preset = words.value
		case words.option("-C", "--build-config"):
			line.Config = words.value
		case words.option("-S", "-D", "-M", "-T", "--script", "--dashboard", "--test-model", "--test-action"):
			return nil, request.Usagef("ortbuild's ctest runs tests, but no dashboards or scripts")
		case strings.HasPrefix(words.rest[0], "-"):
			return nil, request.Usagef("ortbuild's ctest does not know %s; `ctest --help` lists what it takes", words.rest[0])
		default: // CTest passes over stray words, and scripts have them: "ctest ."
			words.next()
		}
	}
	return line, words.err
}

// readTestChoice consumes the next word if it chooses tests. Longer names come before those that they start with.
func (a *app) readTestChoice(words *wordReader, tests *request.Tests) bool {
	switch {
	case words.option("-R", "--tests-regex"):
		tests.Include = words.value
	case words.option("-E", "--exclude-regex"):
		tests.Exclude = words.value
	case words.option("-LE", "--label-exclude"):
		tests.ExcludeLabels = append(tests.ExcludeLabels, words.value)
	case words.option("-L", "--label-regex"):
		tests.Labels = append(tests.Labels, words.value)
	case words.option("-I", "--tests-information"):
		tests.Numbers = words.value
	case words.flag("-U", "--union"):
		tests.Union = true
	case words.flag("--rerun-failed"):
		tests.RerunFailed = true
	case words.option("--tests-from-file"):
		tests.NamesFile = a.absolute(words.value)
	case words.option("--exclude-from-file"):
		tests.ExcludeNamesFile = a.absolute(words.value)
	case words.option("-FA", "--fixture-exclude-any"):
		tests.NoSetup, tests.NoCleanup = append(tests.NoSetup, words.value), append(tests.NoCleanup, words.value)
	case words.option("-FS", "--fixture-exclude-setup"):
		tests.NoSetup = append(tests.NoSetup, words.value)
	case words.option("-FC", "--fixture-exclude-cleanup"):
		tests.NoCleanup = append(tests.NoCleanup, words.value)
	default:
		return false
	}
	return true
}

func readTestRunning(words *wordReader, tests *request.Tests) bool {
	jobs := 0
	switch {
	case len(words.rest) > 1 && words.rest[1] == "0" && words.flag("-j", "--parallel"):
		words.next()
		fallthrough
	case words.jobs(&jobs):
		tests.Jobs = cmp.Or(jobs, max(runtime.GOMAXPROCS(0), 2))
	case words.option("--timeout"):
		if words.err == nil {
			tests.Timeout, words.err = parseSeconds(words.value)
		}
	case words.option("--repeat-until-fail"):
		words.value = "until-fail:" + words.value
		fallthrough
	case words.option("--repeat"):
		tests.Repeat, tests.Runs, words.err = parseRepeat(words.value)
	case words.option("--resource-spec-file"):
		tests.ResourceSpecFile = words.value
	case words.option("--overwrite"): // the other settings are those of dashboards
		if seconds, isTimeout := strings.CutPrefix(words.value, "TimeOut="); isTimeout {
			tests.FolderTimeout = seconds
		}
	case words.flag("--schedule-random"):
		tests.Shuffle = true
	case words.flag("--stop-on-failure"):
		tests.StopOnFailure = true
	case words.option("--no-tests"):
		tests.RequireTests = words.value == "error"
		if !tests.RequireTests && words.value != "ignore" {
			words.err = request.Usagef("--no-tests takes error or ignore, not %q", words.value)
		}
	case words.flag("--force-new-ctest-process"), words.option("--interactive-debug-mode", "--test-load"):
	default:
		return false
	}
	return true
}

func (a *app) readTestOutput(words *wordReader, tests *request.Tests) bool {
	switch {
	case words.flag("-N", "--show-only"):
		tests.List = "human"
	case words.option("--show-only"):
		tests.List = words.value
	case words.flag("--print-labels"):
		tests.List = "labels"
	case words.flag("-V", "-VV", "--verbose", "--extra-verbose", "--debug"):
		tests.Verbose = true
	case words.flag("-Q", "--quiet"):
		tests.Quiet = true
	case words.flag("--output-on-failure"):
		tests.OutputOnFailure = true
	case words.flag("--no-label-summary"):
		tests.NoLabelSummary = true
	case words.option("--output-junit"):
		tests.JUnitFile = words.value
	case words.option("-O", "--output-log"):
		tests.LogFile = a.absolute(words.value)
	case words.flag("--progress", "--no-compress-output", "--no-subproject-summary"),
		words.option("--max-width", "--test-output-size-passed", "--test-output-size-failed", "--test-output-truncation"):
	default:
		return false
	}
	return true
}

func parseSeconds(text string) (time.Duration, error) {
	timeout, err := time.ParseDuration(text + "s")
	if err != nil || timeout < 0 {
		return 0, request.Usagef("--timeout takes a number of seconds, not %q", text)
	}
	return timeout, nil
}

func parseRepeat(text string) (mode string, runs int, err error) {
	mode, count, _ := strings.Cut(strings.ToLower(text), ":")
	if runs, err = strconv.Atoi(count); err != nil || runs < 1 || !slices.Contains([]string{"until-fail", "until-pass", "after-timeout"}, mode) {
		return "", 0, request.Usagef("--repeat takes until-fail:N, until-pass:N or after-timeout:N, not %q", text)
	}
	return mode, runs, nil
}
