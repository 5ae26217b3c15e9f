package inputs

import (
	"bytes"
	"sync"
	"unicode"
	"unicode/utf8"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
)

// codeDigest stands for a file's code: it is the same for all texts that have the same tokens at the same lines and columns.
func (t *tools) codeDigest(f *observe.Fact) digest.Digest {
	known, ok := t.codeDigests.Load(f)
	if !ok {
		known, _ = t.codeDigests.LoadOrStore(f, sync.OnceValue(func() digest.Digest {
			text, ok := contentOf(f)
			if code := withoutComments(text); ok && code != nil {
				return digest.Bytes(code)
			}
			return f.Bytes()
		}))
	}
	return known.(func() digest.Digest)()
}

// withoutComments blanks the comments of a text, and drops what then ends a line or the text and is
// blank. After the first token it marks where a comment starts a line, by which compilers tell misleading indentation.
// It returns nil if it cannot be sure where they are. The result is no text that a compiler would take.
func withoutComments(text []byte) []byte {
	if hasOddLines(text) {
		return nil
	}
	code := append(make([]byte, 0, len(text)+8), "\x00code"...)
	kept := len(code) // what follows is blank
	start, lineStart, marked, lastEnd := kept, kept, 0, 0
	endLine := func(mark byte) {
		if code[kept-1] != '\\' { // blanks decide whether that joins two lines
			code = code[:max(kept, lineStart, marked)]
		}
		code = append(code, mark)
		lineStart = len(code)
	}
	for t := (tokenizer{text: text}); ; lastEnd = t.end {
		kind := t.next()
		token := t.token()
		code = append(code, text[lastEnd:t.start]...)
		switch {
		case kind == endOfText:
			if len(text) > 0 && text[len(text)-1] != '\n' || code[kept-1] == '\\' { // some warn of that
				return append(code, 0)
			}
			return code[:kept]
		case kind == endOfLine:
			endLine('\n')
			continue
		case kind == commentToken && token[1] == '/' && bytes.HasSuffix(bytes.TrimRight(token, " \t"), []byte(`\`)):
			return nil
		case kind == commentToken && code[kept-1] != '\\' && !commentMatters(text, t.start, t.end):
			// To the preprocessor, a line goes on for as long as a comment in it.
			mark := byte('\n')
			if kept > lineStart || len(bytes.TrimSpace(lineAfter(text, t.end))) > 0 {
				mark = 1
			}
			for line := range bytes.Lines(token) {
				at, indent := len(code), len(line)-len(bytes.TrimLeft(line, " \t\r\n"))
				code = appendBlanked(code, line)
				if kept > start && max(kept, marked) <= lineStart && indent < len(line) {
					code[at+indent], marked = 2, at+indent+1
				}
				if line[len(line)-1] == '\n' {
					endLine(mark)
				}
			}
			continue
		case t.dependsOnStandard(kind), kind == punctuator && (token[0] == '"' || token[0] == '\'') && bytes.ContainsAny(lineAfter(text, t.end), `/\`):
			return nil // compilers differ in what follows a quote that is not closed
		}
		code = append(code, token...)
		kept = len(code)
	}
}

// appendBlanked appends blanks that take the columns of a text.
func appendBlanked(code, text []byte) []byte {
	for _, c := range text {
		if c != '\t' {
			c = ' '
		}
		code = append(code, c)
	}
	return code
}

func lineAfter(text []byte, i int) []byte {
	line, _, _ := bytes.Cut(text[i:], []byte("\n"))
	return line
}

// hasOddLines reports whether joining lines could make or break the marks of a comment or a literal, or lines or columns be counted in another way.
func hasOddLines(text []byte) bool {
	const longest = 4000 // GCC gives up the columns of a longer line
	if bytes.Contains(text, []byte("??/")) || bytes.ContainsAny(text, "\x00\x01\x02") {
		return true
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, "\n")
		line = bytes.TrimSuffix(line, []byte("\r"))
		before, joins := bytes.CutSuffix(bytes.TrimRight(line, " \t"), []byte(`\`))
		if len(line) > longest || bytes.IndexByte(line, '\r') >= 0 || joins && (len(before) == 0 || bytes.IndexByte([]byte(`/*\R`), before[len(before)-1]) >= 0) {
			return true
		}
	}
	return false
}

// commentMatters reports whether a comment has what compilers look for in one: a note that a case
// falls through, the start of another comment, or a character that may change the direction of writing.
func commentMatters(text []byte, start, end int) bool {
	if start > 0 && isWordByte(text[start-1]) && bytes.IndexByte(lineBefore(text, start), '<') >= 0 { // it may be part of a header's name
		return true
	}
	body := text[start+len("/*") : end]
	_, afterFall, _ := bytes.Cut(bytes.ToLower(body), []byte("fall"))
	return bytes.Contains(afterFall, []byte("thr")) || text[start+1] == '*' && bytes.Contains(body, []byte("/*")) || !utf8.Valid(body) ||
		bytes.ContainsFunc(body, func(c rune) bool { return c >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, c) })
}
