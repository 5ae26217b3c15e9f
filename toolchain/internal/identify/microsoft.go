package identify

import (
	"slices"
	"strings"
)

// TakesMicrosoftFlags reports whether a command runs cl or clang-cl.
func TakesMicrosoftFlags(command []string) bool {
	return slices.ContainsFunc(command, func(word string) bool {
		name := baseName(word)
		return name == "cl" || strings.Contains(name, "clang-cl") || word == "--driver-mode=cl"
	})
}

// microsoft identifies cl or clang-cl. They link through another program, so nothing is linked here.
func (s session) microsoft(query Query) *Compiler {
	flags := query.Flags
	if query.Target != "" && baseName(query.Command[0]) != "cl" {
		flags = append([]string{"--target=" + query.Target}, flags...)
	}
	source := sourceName("macros", query.Language)
	result := s.run(query.Command, flags, []string{"-nologo", "-w", "-showIncludes", "-E", source})
	compiler := parseMacros(result.stdout).compiler("MSVC")
	if !result.ok {
		compiler.Problem = result.problem()
	}
	compiler.IncludesPrefix = includesPrefix(result.stderr + result.stdout)
	return compiler
}

// includesPrefix finds the words, in whatever language, that precede a known header's path.
func includesPrefix(output string) string {
	for line := range strings.Lines(output) {
		if line[0] == '#' || !strings.HasSuffix(strings.TrimSpace(line), headerName) {
			continue
		}
		// The path starts after the last colon that is followed by a space, which a drive letter's is not.
		if colon := strings.LastIndex(line, ": "); colon >= 0 {
			return line[:colon+2]
		}
	}
	return ""
}
