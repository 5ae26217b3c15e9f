package inputs

import (
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/shell"
)

// responseFile shortens a command line that nears the system's limit. It
// returns the new one and the text to write to file, or args and "".
func responseFile(a *action.Action, args []string, file string) (short []string, text string) {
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

// splitWords reads a response file, by GNU's rules or those of Windows.
func splitWords(text string, gnu bool) []string {
	if gnu {
		return shell.POSIX.Words(text)
	}
	return shell.Windows.Words(text)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
