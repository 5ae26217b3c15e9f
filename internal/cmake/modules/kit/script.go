// Package kit is the vocabulary that the standard modules are written in: a
// way to run commands one after another, to search, to declare imported targets
// and to report what a Find module found.
package kit

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// Script is a run of module code. After its first failure it runs no further
// command, so that a module reads as a list of steps and is checked once.
type Script struct {
	*interp.Interp
	err error
}

// Module makes a module of body.
func Module(body func(*Script)) interp.Module {
	return func(in *interp.Interp) error {
		s := &Script{Interp: in}
		body(s)
		return s.err
	}
}

// Body implements a command that a module defines. It runs in its caller's scope.
type Body func(s *Script, args []string)

// Function defines a command that takes at least the given number of arguments.
func (s *Script) Function(name string, least int, body Body) {
	s.Define(strings.ToLower(name), func(call *interp.Call) error {
		if len(call.Args) < least {
			return call.Errorf("%s needs at least %d argument(s), and was given %d", name, least, len(call.Args))
		}
		return Module(func(s *Script) { body(s, call.Args) })(call.Interp)
	})
}

// Fail ends the script with err, unless that is nil or the script has failed before.
func (s *Script) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Failf ends the script with an error at the running command.
func (s *Script) Failf(format string, args ...any) { s.Fail(s.Errorf(format, args...)) }

// Failed reports whether the script has failed.
func (s *Script) Failed() bool { return s.err != nil }

// Words flattens strings and slices of strings into one slice.
func Words(parts ...any) []string {
	var words []string
	for _, part := range parts {
		if list, ok := part.([]string); ok {
			words = append(words, list...)
		} else {
			words = append(words, fmt.Sprint(part))
		}
	}
	return words
}

// Expand splits each argument as a list, as passing it on unquoted would.
func Expand(args []string) []string { return value.Split(value.Join(args)) }

// Parse sorts a function's arguments by keyword, and fails on one that belongs to none.
func (s *Script) Parse(function string, keywords interp.Keywords, args []string) interp.Parsed {
	parsed := keywords.Parse(Expand(args))
	if len(parsed.Rest) > 0 {
		s.Failf("unknown arguments given to %s: %s", function, strings.Join(parsed.Rest, " "))
	}
	return parsed
}

// Run calls a command with the Words of args.
func (s *Script) Run(command string, args ...any) {
	if s.err == nil {
		s.err = s.Invoke(command, Words(args...)...)
	}
}

// Scoped runs body in a variable scope of its own.
func (s *Script) Scoped(body func()) {
	s.Fail(s.InScope(func() error { body(); return nil }))
}

// Answer is the name under which Query wants a command's result.
const Answer = "_ortbuild_answer"

// Query calls a command that leaves its result in the variable Answer, and returns that.
func (s *Script) Query(command string, args ...any) (result string) {
	s.Scoped(func() {
		s.Run(command, args...)
		result = s.Get(Answer)
	})
	return result
}

// Include loads standard modules, whatever a project has put on CMAKE_MODULE_PATH.
func (s *Script) Include(modules ...string) {
	for _, name := range modules {
		if s.err == nil {
			s.err = s.IncludeFile(s.Get("CMAKE_ROOT")+"/Modules/"+name+".cmake", true)
		}
	}
}

// SetList sets a variable to the Words of parts that are not empty.
func (s *Script) SetList(name string, parts ...any) { s.Set(name, value.Join(Expand(Words(parts...)))) }

// SetDefault sets a variable unless it is defined.
func (s *Script) SetDefault(name, text string) {
	if !s.Defined(name) {
		s.Set(name, text)
	}
}

// SetBool sets a variable to TRUE or FALSE.
func (s *Script) SetBool(name string, on bool) {
	if on {
		s.Set(name, "TRUE")
	} else {
		s.Set(name, "FALSE")
	}
}

// Defined is if(DEFINED name).
func (s *Script) Defined(name string) bool {
	_, defined := s.Lookup(name)
	return defined
}

// Found returns a variable's value, or "" when that is a false constant such as a failed search's.
func (s *Script) Found(name string) string {
	if !s.Truthy(name) {
		return ""
	}
	return s.Get(name)
}

// Env returns an environment variable, with forward slashes.
func (s *Script) Env(name string) string {
	text, _ := s.Host.LookupEnv(name)
	return filepath.ToSlash(text)
}

// Exists is if(EXISTS path).
func (s *Script) Exists(path string) bool {
	if !paths.IsAbs(path) {
		return false
	}
	_, exists := s.Host.Stat(path)
	return exists
}

// Enabled reports whether a language has been enabled.
func (s *Script) Enabled(language string) bool {
	return s.Truthy("CMAKE_" + language + "_COMPILER_LOADED")
}

// Read returns a file's text, or "" when it cannot be read.
func (s *Script) Read(path string) string {
	if !s.Exists(path) {
		return ""
	}
	data, _ := s.Host.ReadFile(path)
	return string(data)
}

// Write gives a file that content, and leaves it untouched if it has it already.
func (s *Script) Write(path, content string) {
	if s.err == nil {
		s.err = s.Host.WriteFile(path, []byte(content), 0)
	}
}

// Capture returns the first group of the first match of a Go pattern in text, or "".
func Capture(text, pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// Macro returns the first word that a header's text defines a macro as, without quotes.
func Macro(header, name string) string {
	return Capture(header, `(?m)^[ \t]*#[ \t]*define[ \t]+`+name+`[ \t]+\(?"?([^\s")]+)`)
}

// SetVersionParts sets prefix_MAJOR, prefix_MINOR and prefix_PATCH, as far as version has them.
func (s *Script) SetVersionParts(prefix, version string) {
	parts := strings.Split(Capture(version, `^([0-9]+(?:\.[0-9]+)*)`), ".")
	for i, name := range []string{"_MAJOR", "_MINOR", "_PATCH"} {
		if i < len(parts) && parts[i] != "" {
			s.Set(prefix+name, parts[i])
		}
	}
}

// Relative returns the way from one folder to another, or the latter when there is none.
func Relative(from, to string) string {
	way, err := filepath.Rel(from, to)
	if err != nil {
		return to
	}
	return filepath.ToSlash(way)
}
