package tool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
)

// checker is a static analyser that a project has run on each source.
type checker struct {
	option string // that gives its command
	// settingsFile is what it looks for in the source's folder and those above; "" if nothing.
	settingsFile string
	run          func(job *lintJob, command []string) error
}

// checkers returns them in the order in which CMake runs them.
func checkers() []checker {
	return []checker{
		{"iwyu", "", (*lintJob).includeWhatYouUse},
		{"tidy", ".clang-tidy", (*lintJob).clangTidy},
		{"cpplint", "CPPLINT.cfg", (*lintJob).cpplint},
		{"cppcheck", "", (*lintJob).cppcheck},
	}
}

// capture runs a program and returns its exit status. One that cannot start or is killed is an error.
func (in *invocation) capture(args []string, stdout, stderr io.Writer) (int, error) {
	exit, err := proc.Run(in.ctx, proc.Spec{Args: args, Dir: in.dir, Env: in.env, Stdout: stdout, Stderr: stderr, Interactive: true})
	switch {
	case err != nil:
		return 0, fmt.Errorf("cannot run %s: %w", args[0], err)
	case exit.Signal != "":
		return 0, fmt.Errorf("%s: %s", args[0], exit.Signal)
	}
	return exit.Code, nil
}

func (job *lintJob) verdict(command []string, status int) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("%s rejected %s with status %d", command[0], job.source, status)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// includeWhatYouUse counts the exit status only under -Xiwyu --error, since older releases never exit with 0.
func (job *lintJob) includeWhatYouUse(command []string) error {
	var report bytes.Buffer
	status, err := job.capture(slices.Concat(command, job.compile[1:]), io.Discard, &report)
	if err != nil {
		return err
	}
	strict := false
	for i, arg := range command[1:] {
		strict = strict || command[i] == "-Xiwyu" && strings.HasPrefix(arg, "--error")
	}
	if containsAny(report.String(), "should add these lines:", "should remove these lines:") || strict && status != 0 {
		fmt.Fprintf(job.stderr, "Warning: include-what-you-use reported diagnostics:\n%s\n", &report)
	}
	if !strict {
		return nil
	}
	return job.verdict(command, status)
}

// clangTidy shows the error stream, which counts the suppressed warnings, only after a failure.
func (job *lintJob) clangTidy(command []string) error {
	args := slices.Clone(command)
	if fixes := job.options["fixes"]; fixes != "" {
		// clang-tidy writes the file only if it has something to fix.
		if err := os.Remove(job.path(fixes)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		args = append(args, "--export-fixes="+fixes)
	}
	args = append(args, job.source)
	if !slices.Contains(command, "-p") { // else it takes the command from a compile database
		args = slices.Concat(args, []string{"--"}, job.compile)
	}
	var remarks bytes.Buffer
	status, err := job.capture(args, job.stderr, &remarks)
	if err != nil {
		return err
	}
	if status != 0 {
		fmt.Fprint(job.stderr, &remarks)
	}
	return job.verdict(command, status)
}

// cpplint only advises: its exit status does not count.
func (job *lintJob) cpplint(command []string) error {
	var report bytes.Buffer
	_, err := job.capture(append(slices.Clip(command), job.source), &report, &report)
	if report.Len() > 0 {
		fmt.Fprintf(job.stderr, "Warning: cpplint diagnostics:\n%s", &report)
	}
	return err
}

// cppcheck is given the compile's macros and include folders, and no other flag.
func (job *lintJob) cppcheck(command []string) error {
	args := slices.Clone(command)
	for _, arg := range job.compile {
		if len(arg) > 2 && strings.Contains("DIU", arg[1:2]) && (arg[0] == '-' || arg[0] == '/' && os.PathSeparator != '/') {
			args = append(args, "-"+arg[1:])
		}
	}
	var report bytes.Buffer
	status, err := job.capture(append(args, job.source), job.stderr, &report)
	if err != nil {
		return err
	}
	switch found := containsAny(report.String(), "(error)", "(warning)", "(style)", "(performance)", "(portability)", "(information)"); {
	case found && status == 0:
		fmt.Fprintln(job.stderr, "Warning: cppcheck reported diagnostics:")
	case found:
		fmt.Fprintln(job.stderr, "Error: cppcheck reported failure:")
	}
	fmt.Fprint(job.stderr, &report)
	return job.verdict(command, status)
}

// reportUnusedLibraries runs the check of LINK_WHAT_YOU_USE, which only advises.
func reportUnusedLibraries(in *invocation) error {
	var report bytes.Buffer
	_, err := in.capture(in.args, &report, io.Discard)
	if strings.Contains(report.String(), "Unused direct dependencies:") {
		fmt.Fprintf(in.stderr, "Warning: %s", &report)
	}
	return err
}
