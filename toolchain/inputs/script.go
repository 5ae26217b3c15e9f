package inputs

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/paths"
)

var scriptToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)/\*.*?\*/|"[^"]*"|[(){}]|[^\s(){},;"]+`) })

// script asks for the files that a linker script names. The model covers the commands that
// do no more than name them; with others, such as SECTIONS, any word may be a file.
func (l *linker) script(file, text string) {
	var open []string // the commands whose parentheses are
	previous := ""
	for _, word := range scriptToken().FindAllString(text, -1) {
		if strings.HasPrefix(word, "/*") {
			continue
		}
		command := ""
		if len(open) > 0 {
			command = open[len(open)-1]
		}
		switch word = strings.Trim(word, `"`); {
		case word == "(":
			open = append(open, previous)
		case word == ")":
			open = open[:max(len(open)-1, 0)]
		case command == "SEARCH_DIR":
			l.dirs = append(slices.Clip(l.dirs), l.folder(word))
		case previous == "INCLUDE", (command == "INPUT" || command == "GROUP" || command == "AS_NEEDED") && word != "AS_NEEDED":
			l.scriptInput(file, word)
		case command == "" && !slices.Contains(coveredCommands, word):
			l.leaveUnmodelled("a linker script may name any file")
		}
		previous = word
	}
}

var coveredCommands = []string{"INCLUDE", "INPUT", "GROUP", "SEARCH_DIR", "OUTPUT_FORMAT", "OUTPUT_ARCH", "ENTRY", "EXTERN"}

func (l *linker) scriptInput(script, name string) {
	switch {
	case strings.HasPrefix(name, "-l"):
		l.library(name[2:])
	case strings.HasPrefix(name, "="), strings.HasPrefix(name, "$SYSROOT"):
		l.input(l.folder(name))
	case path.IsAbs(name):
		if l.sysroot != "" && paths.Within(realPath(script), realPath(l.sysroot)) || l.sysroot != "" && paths.Within(script, l.sysroot) {
			l.input(l.sysroot + name)
		}
		l.input(name)
	case !l.input(Absolute(path.Dir(script), name)):
		l.search(name)
	}
}
