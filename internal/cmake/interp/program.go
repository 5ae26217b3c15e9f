package interp

import (
	"path/filepath"
	"runtime"
	"strings"

	"ortbuild/internal/cmake/cmpath"
)

// ProgramPath returns the absolute path of a program in the working folder or on PATH, or "".
func (in *Interp) ProgramPath(name string) string {
	if strings.TrimSpace(name) == "" {
		return ""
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
	if program = in.ProgramPath(line); program != "" {
		return program, ""
	}
	line = strings.TrimLeft(line, " \t")
	var word []byte
	quote, end := byte(0), 0
	for ; end < len(line) && (quote != 0 || line[end] != ' ' && line[end] != '\t'); end++ {
		switch c := line[end]; {
		case c == '\\' && quote != '\'' && end+1 < len(line) && runtime.GOOS != "windows":
			end++
			word = append(word, line[end])
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			word = append(word, c)
		}
	}
	if program = in.ProgramPath(string(word)); program == "" {
		return "", ""
	}
	return program, line[end:]
}
