package inputs

import (
	"errors"
	"path"
	"strings"
)

// ParseDepfile returns the prerequisites of all rules of a make-style
// dependency file. Any byte may be part of a name: only blanks, "#" and "$"
// have escapes, and only a colon before a blank ends the targets.
func ParseDepfile(text []byte) ([]string, error) {
	var (
		files              []string
		word               []byte
		afterColon, inRule bool
	)
	endWord := func() {
		if len(word) > 0 && afterColon {
			files = append(files, string(word))
		}
		inRule = inRule || len(word) > 0
		word = word[:0]
	}
	at := func(i int) byte {
		if i < len(text) {
			return text[i]
		}
		return '\n'
	}
	for i := 0; i <= len(text); i++ {
		switch c := at(i); {
		case c == '\\':
			run := 1
			for at(i+run) == '\\' {
				run++
			}
			kept := run
			i += run - 1
			next := at(i + 1)
			escapes := next == '#' || (next == ' ' || next == '\t') && run%2 == 1 || next == ':' && !isSpace(at(i+2))
			continues := i+1 < len(text) && (next == '\n' || next == '\r' && at(i+2) == '\n')
			if next == ' ' || next == '\t' {
				kept = run / 2
			} else if escapes || continues {
				kept--
			}
			word = append(word, strings.Repeat(`\`, kept)...)
			if escapes {
				word = append(word, next)
				i++
			} else if continues {
				endWord()
				i++
				if next == '\r' && i+1 < len(text) {
					i++
				}
			}
		case c == '$' && at(i+1) == '$':
			word = append(word, c)
			i++
		case c == ':' && !afterColon && (isSpace(at(i+1)) || at(i+1) == '\\' && isSpace(at(i+2))):
			endWord()
			afterColon = true
		case c == '#' && !inRule && len(word) == 0:
			for at(i+1) != '\n' {
				i++
			}
		case c == '\n':
			endWord()
			if inRule && !afterColon {
				return nil, errors.New("a rule has no colon")
			}
			afterColon, inRule = false, false
		case isSpace(c):
			endWord()
		default:
			word = append(word, c)
		}
	}
	return files, nil
}

// SplitIncludes takes from a compiler's output the headers that /showIncludes
// printed, and the name of the source, which cl echoes.
func SplitIncludes(output, prefix, source string) (files []string, rest string) {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if file, ok := strings.CutPrefix(line, strings.TrimSpace(prefix)); ok {
			files = append(files, strings.TrimSpace(file))
		} else if strings.TrimSpace(line) != path.Base(source) {
			kept.WriteString(line)
		}
	}
	return files, kept.String()
}

// outOfMemory reports whether a failed tool's output says that a part of it was killed or refused memory.
func outOfMemory(output string) bool {
	for _, sign := range []string{
		"Killed signal terminated program", "internal compiler error: Killed", "unable to execute command: Killed", "died due to signal 9",
		"terminated with signal 9", "out of memory allocating", "virtual memory exhausted", "LLVM ERROR: out of memory", "fatal error C1060",
	} {
		if strings.Contains(output, sign) {
			return true
		}
	}
	return strings.HasPrefix(output, "Killed\n") || strings.Contains(output, "\nKilled\n")
}
