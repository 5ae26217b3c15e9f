// Package cli turns command lines into requests to the orchestrator: ortbuild's
// own, and those of cmake, ctest, cpack and ninja when the binary is called so.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cli/ui"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/orchestrator"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// exitStatus ends the program with a status whose reason has been shown already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app is one run of the program.
type app struct {
	ctx            context.Context
	workDir        string
	stdout, stderr io.Writer
	console        *ui.Console
}

// Main runs a command line and returns the exit status.
func Main(args []string) (status int) {
	// A run is short and its heap is mostly live, so collecting early only costs time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{ctx: ctx, stdout: os.Stdout, stderr: os.Stderr}
	a.openConsole(false, false)
	defer diag.RecoverTo(func(problem *diag.Diagnostic) { status = a.finish(problem) })
	var err error
	if a.workDir, err = os.Getwd(); err != nil {
		return a.finish(fmt.Errorf("the working folder cannot be read: %w; change to one that exists", err))
	}
	return a.finish(a.dispatch(args))
}

func (a *app) dispatch(args []string) error {
	name, rest := strings.TrimSuffix(strings.ToLower(filepath.Base(args[0])), ".exe"), args[1:]
	if !slices.Contains(orchestrator.StandIns(), name) && len(rest) > 0 && (rest[0] == "cmake" || rest[0] == "ctest") {
		name, rest = rest[0], rest[1:]
	}
	switch name {
	case "cmake":
		return withoutUsageStatus(a.runCMake(rest))
	case "ctest":
		return withoutUsageStatus(a.runCTest(rest))
	case "cpack":
		return withoutUsageStatus(a.runCPack(rest))
	case "ninja":
		return a.runNinja(args[0], rest)
	default:
		return a.runOrtbuild(rest)
	}
}

// withoutUsageStatus makes wrong usage a failure like any other, as it is for CMake and CTest.
func withoutUsageStatus(err error) error {
	if usage, ok := errors.AsType[*request.UsageError](err); ok {
		return errors.New(usage.Message)
	}
	return err
}

func (a *app) finish(err error) int {
	a.console.Close()
	if err == nil {
		return 0
	}
	if a.ctx.Err() != nil {
		fmt.Fprintln(a.stderr, "ortbuild: interrupted")
		return exitInterrupted
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if exit, ok := errors.AsType[*interp.Exit](err); ok {
		return exit.Code
	}
	a.console.ShowError(err)
	if _, ok := errors.AsType[*request.UsageError](err); ok {
		return exitUsage
	}
	return exitFailed
}

// openConsole chooses how progress is shown. With dataOnStdout, all of it goes to standard error.
func (a *app) openConsole(verbose, dataOnStdout bool) {
	style := ui.Style{Verbose: verbose || os.Getenv("VERBOSE") != ""}
	fd := int(os.Stderr.Fd())
	if term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" && (dataOnStdout || term.IsTerminal(int(os.Stdout.Fd()))) {
		style.Color = os.Getenv("NO_COLOR") == ""
		if width, _, err := term.GetSize(fd); err == nil && os.Getenv("CI") == "" {
			style.Width = width
		}
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		style.GitHub, style.Workspace = true, os.Getenv("GITHUB_WORKSPACE")
	}
	progress := a.stdout
	if dataOnStdout {
		progress = a.stderr
	}
	a.console = ui.NewConsole(progress, a.stderr, style)
}

// absolute returns a path that the user typed as the orchestrator wants it. "" stays "".
func (a *app) absolute(path string) string {
	if path == "" {
		return ""
	}
	// No shell expands the tilde of -B~/build or --prefix=~/.local.
	path = cmpath.ExpandTilde(filepath.ToSlash(path), os.LookupEnv)
	return filepath.ToSlash(filepath.Clean(within(a.workDir, path)))
}

// within returns the path that a name stands for in a folder.
func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
