// Package identify asks a compiler what it is. It needs one run of the
// preprocessor and one link, side by side, and compiles nothing with headers.
package identify

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/codepage"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/proc"
	"ortbuild/toolchain/verdict"
)

// Query names a compiler and the flags that can change what it is.
type Query struct {
	Language         string
	Command          []string // the compiler's full path and its own arguments
	Flags, LinkFlags []string
	// Target and ExternalToolchain mean something only to Clang.
	Target, ExternalToolchain string
	Sysroot                   string
	NoLink                    bool
	HostCompiler              string // under nvcc; "" for its default
}

// Compiler is what a compiler told about itself, in the words of CMake's variables.
type Compiler struct {
	ID, Version                 string
	Frontend                    string // GNU or MSVC: whose flags it takes
	SimulateID, SimulateVersion string
	Platform, Architecture      string
	Standard, Extensions        string // the dialect it takes by default
	ByteOrder, ABI, Format      string
	PointerSize                 int
	IncludesPrefix              string // what /showIncludes prints before a header

	IncludeDirs, LinkDirs, LinkLibraries, FrameworkDirs []string
	LibraryArchitecture                                 string
	Linker                                              Linker
	CUDA                                                *Toolkit
	HIP                                                 *ROCm

	// Problem is the command that failed and what it printed; "" when all went well.
	Problem string
	// Doubtful says that a command failed, twice, without a diagnostic about what it was given.
	Doubtful bool
	// Inputs are the files, present or absent, that these answers depend on.
	Inputs []string
}

// Linker is the program that a compiler links with.
type Linker struct{ Path, ID, Version string }

// session is one identification: an environment and a scratch folder.
type session struct {
	ctx   context.Context
	start func(proc.Spec) (proc.Exit, error)
	env   []string
	dir   string
	*mishaps
}

// mishaps is what went wrong among a session's commands, which run side by side.
type mishaps struct {
	sync.Mutex
	fault    error
	doubtful bool
}

// outcome is what a command printed.
type outcome struct {
	args           []string
	stdout, stderr string
	ok             bool
}

func (o outcome) problem() string {
	return strings.TrimSpace(strings.Join(o.args, " ") + "\n" + withoutChatter(o.stderr))
}

// Run identifies a compiler. The error is for an interruption, a signal or a limit, not for a broken compiler.
func Run(ctx context.Context, query Query, env []string, run func(proc.Spec) (proc.Exit, error)) (*Compiler, error) {
	dir, err := os.MkdirTemp("", "ortbuild-identify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := writeSources(dir, query.Language); err != nil {
		return nil, err
	}
	// The verbose output that is parsed here is translated in other locales.
	s := session{ctx, run, append(slices.Clip(env), "LC_ALL=C"), dir, &mishaps{}}
	var compiler *Compiler
	switch {
	case query.Language == "CUDA":
		compiler = s.nvcc(query)
	case query.Language == "HIP":
		compiler = s.hip(query)
	case query.Language == "Fortran":
		compiler = s.fortran(query)
	case TakesMicrosoftFlags(query.Command):
		compiler = s.microsoft(query)
	default:
		compiler = s.gnu(query)
	}
	for _, word := range query.Command {
		compiler.Inputs = append(compiler.Inputs, s.lookPath(word))
	}
	compiler.Inputs = slices.DeleteFunc(distinct.Of(compiler.Inputs), func(file string) bool {
		return !filepath.IsAbs(file) || strings.HasPrefix(file, filepath.ToSlash(dir))
	})
	compiler.Doubtful = s.doubtful
	return compiler, cmp.Or(ctx.Err(), s.fault)
}

// run runs a command, and again if it fails for a reason that may pass.
func (s session) run(parts ...[]string) outcome {
	result := outcome{args: slices.Concat(parts...)}
	once := func() verdict.Run {
		var stdout, stderr bytes.Buffer
		exit, err := s.start(proc.Spec{Args: result.args, Dir: s.dir, Env: s.env, Stdout: &stdout, Stderr: &stderr})
		if err != nil {
			stderr.WriteString(err.Error())
		}
		page := codepage.ANSI
		if TakesMicrosoftFlags(parts[0]) {
			page = codepage.Console
		}
		unixLines := func(text *bytes.Buffer) string { return strings.ReplaceAll(page.Repair(text.String()), "\r\n", "\n") }
		result.stdout, result.stderr, result.ok = unixLines(&stdout), unixLines(&stderr), err == nil && exit.Code == 0
		return verdict.Run{Args: result.args, Exit: exit, Err: err, Printed: result.stderr}
	}
	unexplained := func(run verdict.Run) bool { return !run.OK() && !run.Refused() }
	last, err := verdict.Persist(s.ctx, once, verdict.Run.Fault)
	if err == nil && unexplained(last) {
		last, err = verdict.Persist(s.ctx, once, verdict.Run.Fault)
	}
	s.Lock()
	defer s.Unlock()
	s.fault, s.doubtful = cmp.Or(s.fault, err), s.doubtful || unexplained(last)
	return result
}

// lookPath returns the file that a program's name stands for, or "".
func (s session) lookPath(name string) string {
	found, err := proc.LookPath(name, s.dir, s.env)
	if err != nil || name == "" {
		return ""
	}
	return cleanPath(found)
}

func cleanPath(file string) string { return path.Clean(filepath.ToSlash(file)) }

func baseName(program string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe")
}
