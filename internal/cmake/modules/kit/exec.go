package kit

import (
	"bytes"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
)

// Output is what a program printed, without the space around it.
type Output struct {
	Stdout, Stderr string
	OK             bool // it started, and ended with status 0
}

// Exec runs a program that only reports something. One that fails is no error.
func (s *Script) Exec(args ...any) Output { return s.ExecWith(nil, args...) }

// ExecWith is Exec with more environment variables, each NAME=VALUE.
func (s *Script) ExecWith(env []string, args ...any) Output {
	if s.err != nil {
		return Output{}
	}
	var stdout, stderr bytes.Buffer
	spec := proc.Spec{Args: Words(args...), Dir: s.Project.BinaryDir, Env: env, Stdout: &stdout, Stderr: &stderr}
	exits, err := s.Host.Run([]proc.Spec{spec}, 0)
	s.Fail(s.Context().Err())
	return Output{strings.TrimSpace(stdout.String()), strings.TrimSpace(stderr.String()), err == nil && exits[0].Code == 0}
}

// descriptions holds what programs have said of themselves in one run.
type descriptions map[digest.Digest]Output

// Describe is Exec for a question about the program itself, such as its version.
// Every dependency of a project may ask, so the program starts again only if the
// project has replaced it or changed the environment.
func (s *Script) Describe(program string, args ...string) Output {
	known := interp.MapState[descriptions](s.Interp)
	modified, _ := s.Host.ModTime(program) // zero for one that is not there yet
	key := digest.Strings(slices.Concat([]string{program, modified.String()}, args, s.Host.Environ())...)
	answer, asked := known[key]
	if !asked {
		answer = s.Exec(program, args)
		if !s.Failed() {
			known[key] = answer
		}
	}
	return answer
}
