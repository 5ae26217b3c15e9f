package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"ortbuild/internal/api/request"
)

// buildAndTest is a command line of ctest --build-and-test.
type buildAndTest struct {
	source, build, config string
	generator             string
	options               []string // for cmake
	configures            int
	targets               []string
	noClean               bool
	runDir, programDir    string
	command               []string
	timeout               time.Duration
}

func (a *app) parseBuildAndTest(args []string) (*buildAndTest, error) {
	line := &buildAndTest{configures: 1}
	if at := slices.Index(args, "--test-command"); at >= 0 {
		args, line.command = args[:at], args[at+1:]
	}
	if at := slices.Index(args, "--build-options"); at >= 0 {
		args, line.options = args[:at], slices.Clone(args[at+1:])
	}
	words := &wordReader{rest: args}
	passOn := func(flag string) {
		if words.value != "" {
			line.options = slices.Insert(line.options, 0, flag+words.value)
		}
	}
	for words.more() {
		switch {
		case len(words.rest) > 2 && words.flag("--build-and-test"):
			line.source = a.absolute(words.next())
			line.build = a.absolute(words.next())
		case words.option("-C", "--build-config"):
			line.config = words.value
			passOn("-DCMAKE_BUILD_TYPE:STRING=")
		case words.option("--build-generator"):
			line.generator = words.value
			passOn("-G")
		case words.option("--build-generator-platform"):
			passOn("-A")
		case words.option("--build-generator-toolset"):
			passOn("-T")
		case words.option("--build-target"):
			line.targets = append(line.targets, words.value)
		case words.flag("--build-noclean"):
			line.noClean = true
		case words.flag("--build-nocmake"):
			line.configures = 0
		case words.flag("--build-two-config"):
			line.configures *= 2
		case words.option("--build-run-dir"):
			line.runDir = words.value
		case words.option("--build-exe-dir"):
			line.programDir = words.value
		case words.option("--test-timeout"):
			line.timeout, words.err = parseSeconds(words.value)
		case words.option("--build-project", "--build-makeprogram", "--build-config-sample"): // they serve other build tools
		case words.flag("-V", "-VV", "--verbose", "--extra-verbose", "--output-on-failure", "--force-new-ctest-process"):
		default:
			return nil, request.Usagef("ctest --build-and-test does not know %s; `ctest --help` lists what it takes", words.rest[0])
		}
	}
	if words.err == nil && line.generator == "" {
		return nil, request.Usagef("ctest --build-and-test needs --build-generator")
	}
	return line, words.err
}

// runBuildAndTest configures a project, builds it and runs one program, all from its build folder.
func (a *app) runBuildAndTest(args []string) error {
	line, err := a.parseBuildAndTest(args)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(line.build, 0o777); err != nil {
		return err
	}
	a.workDir = line.build
	for range line.configures {
		if err := a.runCMake(append([]string{"-S", line.source, "-B", line.build}, line.options...)); err != nil {
			return err
		}
	}
	if len(line.targets) == 0 {
		line.targets = []string{"all"}
	}
	for _, target := range line.targets {
		build := &nativeBuild{dir: line.build, config: line.config, targets: []string{target}, cleanFirst: !line.noClean}
		if err := a.runNativeBuild(build, nil); err != nil {
			return err
		}
	}
	if len(line.command) == 0 {
		return nil
	}
	return a.runTestCommand(line)
}

func (a *app) runTestCommand(line *buildAndTest) error {
	ctx := a.ctx
	if line.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, line.timeout)
		defer cancel()
	}
	// A program of the build comes before one of that name on PATH.
	program := line.command[0]
	for _, candidate := range []string{program, filepath.Join(line.programDir, program), filepath.Join(line.programDir, line.config, program)} {
		if found, err := exec.LookPath(a.absolute(candidate)); err == nil {
			program = found
			break
		}
	}
	fmt.Fprintf(a.stdout, "Running test command: %s\n", program)
	test := exec.CommandContext(ctx, program, line.command[1:]...)
	test.Dir, test.Stdout, test.Stderr = a.absolute(cmp.Or(line.runDir, ".")), a.stdout, a.stderr
	if err := test.Run(); err != nil {
		return fmt.Errorf("the test command %s failed: %w", program, cmp.Or(ctx.Err(), err))
	}
	return nil
}
