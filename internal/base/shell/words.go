package shell

import "strings"

// Words divides a command line that no shell reads, so that nothing in it is an
// operator or a substitution.
//
// For POSIX that is the syntax of GCC's response files and of
// separate_arguments(UNIX_COMMAND): both kinds of quotes group, and a backslash
// makes the next byte literal everywhere, even between single quotes. For Windows
// it is the C runtime's: backslashes are special only before a quotation mark.
func (d Dialect) Words(line string) []string {
	var words []string
	for {
		word, rest, found := d.Cut(line)
		if !found {
			return words
		}
		words, line = append(words, word), rest
	}
}

// Cut returns the first of a line's Words, and the text after it.
func (d Dialect) Cut(line string) (word, rest string, found bool) {
	line = trimSpace(line)
	if d == Windows {
		word, length, _ := scanWindows(line, "")
		return word, line[length:], line != ""
	}
	word, length := scanGNU(line)
	return word, line[length:], line != "" && line != `\`
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

func trimSpace(text string) string { return strings.TrimLeft(text, " \t\n\v\f\r") }

// scanGNU reads the word that text starts with.
func scanGNU(text string) (word string, length int) {
	var out []byte
	var quote byte
	i := 0
	for ; i < len(text) && (quote != 0 || !isSpace(text[i])); i++ {
		switch c := text[i]; {
		case c == '\\':
			if i+1 < len(text) {
				i++
				out = append(out, text[i])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			out = append(out, c)
		}
	}
	return string(out), i
}

// scanWindows reads the word that text starts with. It is not literal if one of operators stands outside quotes.
func scanWindows(text, operators string) (word string, length int, literal bool) {
	var out []byte
	i, quoted := 0, false
	for ; i < len(text) && (quoted || !isSpace(text[i])); i++ {
		switch c := text[i]; {
		case c == '\\':
			count := len(text[i:]) - len(strings.TrimLeft(text[i:], `\`))
			if !strings.HasPrefix(text[i+count:], `"`) {
				out, i = append(out, text[i:i+count]...), i+count-1
				break
			}
			out, i = append(out, text[i:i+count/2]...), i+count-1
			if count%2 == 1 {
				out, i = append(out, '"'), i+1
			}
		case c == '"':
			quoted = !quoted
		case !quoted && strings.IndexByte(operators, c) >= 0:
			return "", 0, false
		default:
			out = append(out, c)
		}
	}
	return string(out), i, true
}
