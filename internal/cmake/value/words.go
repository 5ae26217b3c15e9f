package value

import "strings"

func isSpace(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' }

// SplitUnixCommand splits a command line as separate_arguments(UNIX_COMMAND)
// does. Both kinds of quotes group, and a backslash makes the next byte literal
// everywhere, even between single quotes. Nothing is expanded.
func SplitUnixCommand(line string) []string {
	var (
		words []string
		word  []byte
		quote byte
		open  bool // a word has begun, perhaps an empty one
	)
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case b == '\\':
			if i++; i < len(line) {
				word, open = append(word, line[i]), true
			}
		case b == quote && quote != 0:
			quote = 0
		case quote == 0 && (b == '"' || b == '\''):
			quote, open = b, true
		case quote == 0 && isSpace(b):
			if open {
				words, word, open = append(words, string(word)), word[:0], false
			}
		default:
			word, open = append(word, b), true
		}
	}
	if open {
		words = append(words, string(word))
	}
	return words
}

// SplitWindowsCommand splits a command line as Microsoft's C runtime does.
// Backslashes are special only before a double quote.
func SplitWindowsCommand(line string) []string {
	var (
		words        []string
		word         []byte
		quoted, open bool
	)
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case b == '\\':
			end := span(line, i, func(b byte) bool { return b == '\\' })
			run := line[i:end]
			if i = end - 1; strings.HasPrefix(line[end:], `"`) {
				if word = append(word, run[:len(run)/2]...); len(run)%2 == 1 {
					word = append(word, '"')
					i++
				}
			} else {
				word = append(word, run...)
			}
			open = true
		case b == '"':
			quoted, open = !quoted, true
		case !quoted && isSpace(b):
			if open {
				words, word, open = append(words, string(word)), word[:0], false
			}
		default:
			word, open = append(word, b), true
		}
	}
	if open {
		words = append(words, string(word))
	}
	return words
}
