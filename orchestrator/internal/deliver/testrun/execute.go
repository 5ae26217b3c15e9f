package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"time"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/tool"
	"ortbuild/internal/observe"
)

type status int

const (
	passed     status = iota
	unaffected        // it was not run, since it would pass again
	skipped
	disabled
	failed
	timedOut
	crashed
	unstarted
)

// result is how one run of a test ended.
type result struct {
	status  status
	reason  string // for a crash, the signal's description
	output  string
	elapsed time.Duration
}

func (r *result) failed() bool { return r.status >= failed }

func notRun(reason, output string) *result {
	return &result{status: unstarted, reason: reason, output: output}
}

// runner runs single tests. It is safe for concurrent use.
type runner struct {
	env     []string
	timeout time.Duration
	out     *printer
	passes  passes
	// affected observes tests, and skips those whose last pass holds.
	affected bool
}

func newRunner(options Options, out *printer) *runner {
	affected := options.Affected && options.Repeat != "until-fail" // which asks for the runs, whatever the last one gave
	return &runner{env: options.Env, timeout: cmp.Or(options.Timeout, folderTimeout(options)), out: out, passes: newPasses(options), affected: affected}
}

// program returns the file that a test runs, or "". It may lie in a folder named after the configuration.
// The test's own PATH plays no part.
func (t *test) program(env []string) string {
	for _, dir := range []string{t.workingDir(), t.dir} {
		named := cmpath.Absolute(t.command[0], dir)
		for _, name := range []string{named, path.Join(path.Dir(named), t.config, path.Base(named))} {
			for _, ending := range []string{"", ".exe"} {
				if info, err := os.Stat(name + ending); err == nil && !info.IsDir() && (ending == "" || runtime.GOOS == "windows") {
					return name + ending
				}
			}
		}
	}
	if name, err := proc.LookPath(t.command[0], t.dir, env); err == nil && cmpath.Filename(t.command[0]) == t.command[0] {
		return name
	}
	return ""
}

// prepare returns the process of a test, or the result of one that cannot start.
func (r *runner) prepare(t *test) (proc.Spec, *result) {
	spec := proc.Spec{Args: append([]string{t.program(r.env)}, t.command[1:]...), Dir: t.workingDir()}
	if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
		return spec, notRun("Failed to change working directory", "Failed to change working directory to "+spec.Dir)
	}
	for _, name := range t.list("REQUIRED_FILES") {
		if _, err := os.Stat(cmpath.Absolute(name, spec.Dir)); err != nil {
			return spec, notRun("Required Files Missing", "Unable to find required file: "+name)
		}
	}
	if spec.Args[0] == "" {
		return spec, notRun("Unable to find executable", "Unable to find executable: "+t.command[0])
	}
	env := tool.NewEnvironment(r.env)
	for _, pair := range t.list("ENVIRONMENT") {
		env.Assign(pair)
	}
	env = tool.NewEnvironment(env.Pairs()) // reset goes back to here
	for _, change := range t.list("ENVIRONMENT_MODIFICATION") {
		if err := env.Modify(change); err != nil {
			return spec, notRun("Failed to start", "ENVIRONMENT_MODIFICATION: "+err.Error())
		}
	}
	for _, pair := range t.grant.env {
		env.Assign(pair)
	}
	spec.Env = env.Pairs()
	return spec, nil
}

func (r *runner) run(ctx context.Context, t *test) *result {
	spec, refusal := r.prepare(t)
	if refusal != nil {
		return refusal
	}
	rules, rulesErr := rulesOf(t)
	limit, limitErr := limitOf(t, r.timeout)
	if err := cmp.Or(rulesErr, limitErr); err != nil {
		return notRun("Failed to start", err.Error())
	}
	if !r.affected || !t.mayBeUnaffected(limit) {
		return r.execute(ctx, t, spec, rules, limit, nil)
	}
	if r.passes.holds(t, spec, limit) {
		return &result{status: unaffected, reason: "it passed before with the same inputs"}
	}
	r.passes.forget(t)
	observer := &observe.Observer{}
	outcome := r.execute(ctx, t, spec, rules, limit, observer)
	if observer.Disturbed() && ctx.Err() == nil {
		return r.execute(ctx, t, spec, rules, limit, nil)
	}
	if outcome.status == passed {
		r.passes.note(t, spec, limit, observer.Report())
	}
	return outcome
}

// execute runs a test's process, under an observer unless that is nil.
func (r *runner) execute(ctx context.Context, t *test, spec proc.Spec, rules *rules, limit timeLimit, observer *observe.Observer) *result {
	r.out.describe(t, spec, limit.timeout)
	start := time.Now()
	printed := newCapture(slices.Concat(rules.pass, rules.fail, rules.skip))
	exit, err := limit.run(ctx, spec, observer, printed, func(line string) { r.out.relay(t, line) })
	outcome := &result{output: printed.finish(), elapsed: time.Since(start)}
	switch {
	case errors.Is(err, errTimeout):
		outcome.status = timedOut
	case err != nil:
		return notRun("Failed to start", err.Error())
	case exit.Signal != "":
		outcome.status, outcome.reason = crashed, exit.Signal
	default:
		outcome.status, outcome.reason = rules.judge(exit.Code, printed.matches)
	}
	return outcome
}

// rules are the properties that decide whether a test has passed.
type rules struct {
	pass, fail, skip []*regex.Regexp
	skipCode         string
	willFail         bool
}

func rulesOf(t *test) (*rules, error) {
	f := &filter{}
	r := &rules{
		pass: f.compile(t.list("PASS_REGULAR_EXPRESSION")...), fail: f.compile(t.list("FAIL_REGULAR_EXPRESSION")...),
		skip: f.compile(t.list("SKIP_REGULAR_EXPRESSION")...), skipCode: t.properties["SKIP_RETURN_CODE"], willFail: t.is("WILL_FAIL"),
	}
	return r, f.err
}

func (r *rules) judge(code int, inOutput func(*regex.Regexp) bool) (status, string) {
	if r.skipCode == strconv.Itoa(code) {
		return skipped, "SKIP_RETURN_CODE=" + r.skipCode
	}
	if slices.ContainsFunc(r.skip, inOutput) {
		return skipped, "SKIP_REGULAR_EXPRESSION_MATCHED"
	}
	good, reason := code == 0, ""
	if len(r.pass) > 0 {
		good = slices.ContainsFunc(r.pass, inOutput)
		if !good {
			reason = fmt.Sprintf("Required regular expression not found. Regex=%v", r.pass)
		}
	}
	for _, re := range r.fail {
		if inOutput(re) {
			good, reason = false, fmt.Sprintf("Error regular expression found in output. Regex=[%v]", re)
		}
	}
	if good != r.willFail {
		return passed, ""
	}
	return failed, reason
}
