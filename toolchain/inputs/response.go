package inputs

import (
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
)

// ResponseFile shortens a command line that nears the system's limit. It
// returns the new one and the text to write to file, or args and "".
func ResponseFile(a *action.Action, args []string, file string) (short []string, text string) {
	limit := 120 << 10 // a wrapper may hand the whole line to a shell as one argument, which Linux caps at 128 KiB
	if runtime.GOOS == "windows" {
		limit = 8000 // what cmd.exe takes, for compilers that are batch files
	}
	size := 0
	for _, arg := range args {
		size += len(arg) + 3
	}
	if size < limit || a.Kind == action.Custom {
		return args, ""
	}
	keep, flag, windows := 1, []string{"@" + file}, false
	if a.Tool != nil {
		keep, windows = max(slices.Index(args, a.Tool.Path), 0)+1, a.Tool.MSVCStyle
		if isNvcc(a.Tool) && args[keep-1] == a.Tool.Path {
			flag = []string{"--options-file", file}
		}
	}
	switch name := programName(args[keep-1]); {
	case name == "sh" || name == "cmd" || args[1] == "-E" && keep == 1:
		return args, ""
	case runtime.GOOS == "darwin" && (name == "ar" || name == "libtool"):
		return args, "" // Apple's read no such file, and its limit is far off
	case name == "lib" || name == "llvm-lib":
		windows = true
	}
	var words strings.Builder
	for _, arg := range args[keep:] {
		words.WriteString(quoteWord(arg, windows))
		words.WriteByte('\n')
	}
	return slices.Concat(args[:keep], flag), words.String()
}

func quoteWord(word string, windows bool) string {
	if word != "" && !strings.ContainsAny(word, " \t\r\n\"'\\") {
		return word
	}
	quoted := []byte{'"'}
	for i := range len(word) {
		// Under Windows' rules a backslash is special only in a run that ends at a quote.
		rest := strings.TrimLeft(word[i:], `\`)
		if word[i] == '"' || word[i] == '\\' && (!windows || rest == "" || rest[0] == '"') {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, word[i])
	}
	return string(append(quoted, '"'))
}

// splitWords reads a response file. Under GNU's rules a backslash escapes any character.
func splitWords(text string, gnu bool) []string {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (gnu || strings.HasPrefix(strings.TrimLeft(text[i:], `\`), `"`)):
			i++
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && gnu):
			quote, inWord = c, true
		case quote == 0 && isSpace(c):
			if inWord {
				words, word, inWord = append(words, string(word)), word[:0], false
			}
		default:
			word, inWord = append(word, c), true
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
