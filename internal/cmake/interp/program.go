package interp

import (
	"path/filepath"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/cmpath"
)

// ProgramPath returns the absolute path of a program in the working folder or on PATH, or "".
func (in *Interp) ProgramPath(name string) string {
	if strings.TrimSpace(name) == "" {
		return ""
	}
	if paths.IsAbs(name) && in.Exists(name) {
		return cmpath.Collapse(name, "")
	}
	searcher := Searcher{in.Host}
	for _, dir := range append([]string{""}, filepath.SplitList(searcher.Getenv("PATH"))...) {
		if found := searcher.program(cmpath.Collapse(name, cmpath.Collapse(dir, in.Host.WorkDir()))); found != "" {
			return found
		}
	}
	return ""
}

// SplitProgram divides a command line into the ProgramPath of its first word
// and the rest, or gives neither. A line that is all a program's name is not divided.
func (in *Interp) SplitProgram(line string) (program, arguments string) {
	program = in.ProgramPath(line)
	if program != "" {
		return program, ""
	}
	word, arguments, _ := shell.Host().Cut(line)
	program = in.ProgramPath(word)
	if program == "" {
		return "", ""
	}
	return program, arguments
}
