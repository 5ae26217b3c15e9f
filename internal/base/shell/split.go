// Package shell converts between the command text that projects write and
// argument lists. Text that only a shell can give meaning to, such as an
// operator or a substitution, stays marked in the list, so that Command calls a
// shell for exactly the commands that need one.
package shell

import (
	"runtime"
	"strings"
)

// Dialect is the syntax of the host's shell.
type Dialect int

// The dialects.
const (
	POSIX Dialect = iota
	Windows
)

// Host returns the dialect of this system's shell.
func Host() Dialect {
	if runtime.GOOS == "windows" {
		return Windows
	}
	return POSIX
}

// rawMark starts a word that is shell text, not a literal. No argument can hold a NUL.
const rawMark = "\x00"

// Raw returns a word that reaches the shell as it is.
func Raw(text string) string { return rawMark + text }

// IsRaw reports whether a word is shell text.
func IsRaw(word string) bool { return strings.HasPrefix(word, rawMark) }

// Text returns a word without its mark.
func Text(word string) string { return strings.TrimPrefix(word, rawMark) }

// Split divides flag text into words as the shell would. Wildcards in it are
// taken literally: no file is named like a flag.
func (d Dialect) Split(text string) []string {
	if !strings.ContainsAny(text, "\"'\\`$&|;<>()") {
		return strings.Fields(text)
	}
	var words []string
	for text = trimSpace(text); text != ""; {
		word, length, literal := d.scan(text)
		if !literal {
			// A substitution may span words, so the rest goes to the shell in one piece.
			return append(words, Raw(strings.TrimSpace(text)))
		}
		words, text = append(words, word), trimSpace(text[length:])
	}
	return words
}

func (d Dialect) scan(text string) (word string, length int, literal bool) {
	if d == Windows {
		return scanWindows(text, "&|<>")
	}
	return scanPOSIX(text)
}

// scanPOSIX reads the word that text starts with.
func scanPOSIX(text string) (word string, length int, literal bool) {
	var out []byte
	var quote byte
	i := 0
	for ; i < len(text) && (quote != 0 || !isSpace(text[i])); i++ {
		c := text[i]
		switch {
		case c == quote:
			quote = 0
		case quote == '\'':
			out = append(out, c)
		case c == '\\' && i+1 < len(text) && (quote == 0 || strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			i++
			out = append(out, text[i])
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '$' && isOrigin(text[i:]):
			// The loader's token, left unquoted, is an unset variable to the shell. That needs no shell to find out.
			i += len("ORIGIN")
		case c == '`', c == '$' && i+1 < len(text) && !isSpace(text[i+1]) && text[i+1] != '"',
			quote == 0 && strings.IndexByte("&|;<>()", c) >= 0:
			return "", 0, false
		default:
			out = append(out, c)
		}
	}
	return string(out), i, quote == 0
}

func isOrigin(text string) bool {
	rest, ok := strings.CutPrefix(text, "$ORIGIN")
	return ok && (rest == "" || !isNameByte(rest[0]))
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// Unescape gives text the reading of a build file, which projects written for
// Ninja and make rely on: $$ is one dollar sign, and a variable is empty.
func Unescape(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		rest := text[i+1:]
		switch {
		case text[i] != '$' || rest == "":
			out.WriteByte(text[i])
		case rest[0] == '$' || rest[0] == ' ' || rest[0] == ':':
			out.WriteByte(rest[0])
			i++
		case rest[0] == '{' && strings.Contains(rest, "}"):
			i += strings.IndexByte(rest, '}') + 1
		case isNameByte(rest[0]):
			for i+1 < len(text) && (isNameByte(text[i+1]) || text[i+1] == '-') {
				i++
			}
		default:
			out.WriteByte('$')
		}
	}
	return out.String()
}
