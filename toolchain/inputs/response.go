package inputs

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/codepage"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/value"
)

// responseFile shortens a command line that nears the system's limit. It
// returns the new one and the text to write to file, or args and "".
func responseFile(a *action.Action, args []string, file string) (short []string, text string) {
	limit := 120 << 10 // a wrapper may hand the whole line to a shell as one argument, which Linux caps at 128 KiB
	if runtime.GOOS == "windows" {
		limit = 8000 // what cmd.exe takes, for compilers that are batch files or start one
	}
	size := 0
	for _, arg := range args {
		size += len(arg) + 3
	}
	if size < limit || a.Kind == action.Custom {
		return args, ""
	}
	keep, flag, windows := toolAt(a, args)+1, []string{"@" + file}, false
	if a.Tool != nil {
		windows = a.Tool.MSVCStyle
		if isNvcc(a.Tool) && args[keep-1] == a.Tool.Path {
			flag = []string{"--options-file", file}
		}
	}
	switch name := programName(args[keep-1]); {
	case name == "sh" || name == "cmd" || args[1] == "-E" && keep == 1:
		return args, ""
	case a.Tool != nil && (a.Tool.Language == "RC" && !strings.Contains(name, "windres") || name == "armasm" || name == "armasm64"):
		return args, "" // they read no such file
	case a.Tool != nil && a.Tool.Language == "ASM_NASM" && a.Kind == action.Compile:
		return args, "" // nasm's has no quoting, and yasm reads none
	case runtime.GOOS == "darwin" && (name == "ar" || name == "libtool"):
		return args, "" // Apple's read no such file, and its limit is far off
	case name == "lib" || name == "llvm-lib":
		windows = true
	}
	words := make([]string, len(args)-keep)
	for i, arg := range args[keep:] {
		words[i] = quoteWord(arg, windows)
	}
	separator := "\n" // link limits the length of a line
	if windows && a.Kind == action.Compile {
		separator = " " // cl wants an option and its value on one
	}
	return slices.Concat(args[:keep], flag), encodeResponse(a, strings.Join(words, separator)+"\n", windows)
}

// toolAt returns the place in a command of the compiler, archiver or linker, which a launcher may precede. It is 0 if there is none.
func toolAt(a *action.Action, args []string) int {
	if at := compilerAt(a.Tool, args); at >= 0 {
		return at
	}
	for i, arg := range args {
		if file := Absolute(a.Dir, arg); slices.Contains(a.Outputs, file) || slices.Contains(a.Inputs, file) {
			break
		}
		if name := programName(arg); !strings.HasPrefix(arg, "-") && (archiverName().MatchString(name) || linkerName().MatchString(name)) {
			return i
		}
	}
	return 0
}

// linkerName matches link, lld-link, ld and ld.lld, with any target before them and any version after.
var linkerName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|-)(link|ld(64)?(\.(bfd|gold|lld|mold))?)(-[0-9.]+)?$`)
})

// encodeResponse spells a response file as its reader expects. Microsoft's tools take the ANSI code page unless
// a mark says otherwise. On Windows, binutils, nvcc and GCC before 13 take nothing else.
func encodeResponse(a *action.Action, text string, microsoft bool) string {
	switch tool := a.Tool; {
	case !strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf }):
		return text
	case microsoft:
		return "\ufeff" + text
	case isNvcc(tool), tool != nil && tool.ID == "GNU" && (a.Kind == action.Archive || value.CompareVersions(tool.Version, "13") < 0):
		return codepage.ANSI.Encode(text)
	}
	return text
}

// decodeResponse returns the text of a project's own response file, which may have a mark.
func decodeResponse(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return codepage.ANSI.Repair(string(text))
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
