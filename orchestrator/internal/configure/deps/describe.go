package deps

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/api/source"
)

var (
	// optionName matches a long option, CMake's -DNAME=, a variable's assignment, or the letter of a short option.
	optionName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(--[a-z][a-z-]*(=|$)|(-D\w+(:[A-Z]+)?|[A-Z_]+)=|-p\d$|-[a-zA-Z]|\d?[<>|&;]+$)`)
	})
	plainPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w./+-]*$`) })
)

// describeCommand returns what may be shown or saved of a command that runs in
// dir: its programs, the names of its options and the files that it names.
// Every other word may be a secret, and is among values.
func (s *Session) describeCommand(words []string, dir string) (text string, values []string) {
	shown := make([]string, len(words))
	start := 0
	for i, word := range words {
		name := optionName().FindString(word)
		program := strings.TrimSuffix(path.Base(words[start]), ".exe")
		verb := i == start+1 && program == "git" || i == start+2 && program == "cmake" && words[i-1] == "-E"
		switch rest := word[len(name):]; {
		case rest == "" || s.isPath(rest, dir) || (i == start || verb) && plainPath().MatchString(word):
			shown[i] = word
		case name == "" && source.Split(word).Scheme != "" && !strings.ContainsAny(word, " \t\n"):
			shown[i] = source.Redact(word, source.InPath(word, s.environmentRead())...)
		default:
			shown[i], values = name+source.Redacted, append(values, rest)
		}
		if word == "&&" || word == "||" || word == "|" || word == ";" {
			start = min(i+1, len(words)-1)
		}
	}
	return strings.Join(shown, " "), values
}

// isPath reports whether a word names a file that exists, a script, or a place in the project or its build.
func (s *Session) isPath(word, dir string) bool {
	for _, root := range []string{dir, s.BuildDir, s.SourceDir} {
		if rest, ok := strings.CutPrefix(word, root); ok && root != "" && plainPath().MatchString(rest) {
			return true
		}
	}
	if filepath.IsAbs(word) {
		_, err := os.Stat(word)
		return err == nil
	}
	isScript := slices.Contains([]string{".patch", ".diff", ".cmake", ".py", ".sh", ".sed", ".pl"}, path.Ext(word))
	return isScript && plainPath().MatchString(word)
}
