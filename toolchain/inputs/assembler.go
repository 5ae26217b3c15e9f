package inputs

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
	"sync"
)

// assemblerReadsFiles reports whether a text may give the assembler an .incbin or an .include. The assembler
// ignores letter case, and the preprocessor may put a directive together from strings and the arguments of macros.
func assemblerReadsFiles(text []byte) bool {
	for at := range places(text, ".") {
		if at+1 < len(text) && text[at+1]|0x20 != 'i' && text[at+1] != '"' && text[at+1] != '\\' {
			continue
		}
		_, embeds := cutSpelling(text[at+1:], "incbin")
		rest, includes := cutSpelling(text[at+1:], "include")
		if (embeds || includes && isIncludeDirective(lineBefore(text, at), rest)) && !inComment(lineBefore(text, at)) {
			return true
		}
	}
	// Ordinary code has no other use for this word, with or without a dot.
	for at := range places(text, "bB") {
		if at < len("inc") || text[at-1]|0x20 != 'c' {
			continue
		}
		if _, embeds := cutSpelling(text[at-len("inc"):], "incbin"); embeds && !inComment(lineBefore(text, at)) {
			return true
		}
	}
	// It has for the other, which therefore counts only as a whole argument or string, and beside inline assembly.
	for start, end := range mentions(text, "include") {
		before, after := bytes.TrimRight(lineBefore(text, start), " \t"), bytes.TrimLeft(text[end:], " \t")
		if endsInOneOf(before, `(,"`) && startsWithOneOf(after, `),"\`) {
			return bytes.Contains(text, []byte("asm")) && inlineAssembly().Match(text)
		}
	}
	return false
}

var inlineAssembly = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(__)?asm(__)?\b[\s\w]*\(`) })

// places yields where a text has each of some bytes.
func places(text []byte, wanted string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range len(wanted) {
			for at := 0; ; at++ {
				distance := bytes.IndexByte(text[at:], wanted[i])
				if distance < 0 {
					break
				}
				at += distance
				if !yield(at) {
					return
				}
			}
		}
	}
}

// cutSpelling reads a whole word in any case from the start of a text, across spliced lines and adjacent strings.
func cutSpelling(text []byte, word string) (rest []byte, ok bool) {
	for word != "" {
		switch {
		case len(text) == 0:
			return nil, false
		case text[0]|0x20 == word[0]:
			text, word = text[1:], word[1:]
		case text[0] == '\\' && startsWithOneOf(text[1:], "\r\n"):
			text = bytes.TrimLeft(text[1:], "\r\n")
		case text[0] == '"':
			text, ok = bytes.CutPrefix(bytes.TrimLeft(text[1:], " \t\r\n\\"), []byte(`"`))
			if !ok {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return text, len(text) == 0 || !isIdentifier(text[0])
}

// isIncludeDirective tells ".include" from a member of that name and from prose, by the rest of its line.
func isIncludeDirective(before, after []byte) bool {
	operand := bytes.TrimLeft(after, " \t")
	if startsWithOneOf(operand, "=.[{-(") {
		return false
	}
	lead := bytes.TrimRight(before, " \t")
	if len(lead) == 0 || endsInOneOf(lead, `";:(,`) || bytes.HasSuffix(lead, []byte("*/")) || endsInOneOf(lead[:len(lead)-1], `\`) {
		return true // it starts a statement
	}
	inString := bytes.Count(before, []byte(`"`))%2 == 1
	return len(lead) < len(before) && (!inString || startsWithOneOf(operand, `\`) || len(operand) < len(after) && startsWithOneOf(operand, `"`))
}

func startsWithOneOf(text []byte, set string) bool {
	return len(text) > 0 && strings.IndexByte(set, text[0]) >= 0
}

func endsInOneOf(text []byte, set string) bool {
	return startsWithOneOf(text[max(len(text)-1, 0):], set)
}
