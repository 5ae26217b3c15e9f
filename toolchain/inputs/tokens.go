package inputs

import "bytes"

// tokenKind is what the preprocessor would take a piece of text for.
type tokenKind uint8

const (
	endOfText tokenKind = iota
	endOfLine
	wordToken // an identifier or a number
	quotedToken
	commentToken
	punctuator // one byte of one
)

// tokenizer splits C and C++ text whose lines are already joined. Where it is in doubt, text is code.
type tokenizer struct {
	text       []byte
	start, end int // of the last token
}

func (t *tokenizer) token() []byte { return t.text[t.start:t.end] }

func (t *tokenizer) next() tokenKind {
	text, at := t.text, t.end
	for at < len(text) && (text[at] == ' ' || text[at] == '\t' || text[at] == '\r' || text[at] == '\f' || text[at] == '\v') {
		at++
	}
	if at == len(text) {
		t.start, t.end = at, at
		return endOfText
	}
	t.start, t.end = at, at+1
	switch c := text[at]; {
	case isWordByte(c):
		return t.word()
	case c == '\n':
		return endOfLine
	case c == '"', c == '\'':
		return t.literal(c)
	case c == '/' && bytes.HasPrefix(text[at:], []byte("//")):
		t.end = len(text)
		if length := bytes.IndexAny(text[at:], "\r\n"); length >= 0 {
			t.end = at + length
		}
		return commentToken
	case c == '/' && bytes.HasPrefix(text[at:], []byte("/*")):
		if length := bytes.Index(text[at+2:], []byte("*/")); length >= 0 {
			t.end = at + length + len("/**/")
			return commentToken
		}
	}
	return punctuator
}

func isWordByte(c byte) bool { return isIdentifier(c) || c == '$' || c >= 0x80 }

func (t *tokenizer) word() tokenKind {
	text, end := t.text, t.end
	number := '0' <= text[t.start] && text[t.start] <= '9'
	for end < len(text) && (isWordByte(text[end]) || number && text[end] == '\'' && end+1 < len(text) && isIdentifier(text[end+1])) {
		end++
	}
	t.end = end
	if end == len(text) || text[end] != '"' || text[end-1] != 'R' {
		return wordToken
	}
	const longestDelimiter = 16
	delimiter, _, opens := bytes.Cut(text[end+1:min(end+2+longestDelimiter, len(text))], []byte("("))
	switch string(text[t.start : end-1]) {
	case "", "u8", "u", "U", "L":
		closer := ")" + string(delimiter) + `"`
		if length := bytes.Index(text[end:], []byte(closer)); opens && length >= 0 && !bytes.ContainsAny(delimiter, " \n)\\") {
			t.end = end + length + len(closer)
			return quotedToken
		}
	}
	return wordToken
}

// dependsOnStandard reports whether the last token is a number whose digit separator an older standard would pair with a later quote.
func (t *tokenizer) dependsOnStandard(kind tokenKind) bool {
	return kind == wordToken && t.text[t.start] <= '9' && bytes.Count(t.token(), []byte("'"))%2 == 1 && bytes.IndexByte(lineAfter(t.text, t.end), '\'') >= 0
}

// literal takes a quote that its line does not close, as in "#error don't", for a punctuator.
func (t *tokenizer) literal(quote byte) tokenKind {
	for at := t.end; at < len(t.text) && t.text[at] != '\n'; at++ {
		switch t.text[at] {
		case '\\':
			at++
		case quote:
			t.end = at + 1
			return quotedToken
		}
	}
	return punctuator
}

// headerName reads a name in angle brackets if one comes next. It may hold what would otherwise start a comment.
func (t *tokenizer) headerName() bool {
	_, rest, ok := cutHeader(t.text[t.end:])
	if ok {
		t.start, t.end = t.end, len(t.text)-len(rest)
	}
	return ok
}

// joinLines undoes the splicing of lines, and drops a byte order mark and the zeros of UTF-16.
func joinLines(text []byte) []byte {
	for _, dropped := range []string{"\x00", "\\\r\n", "\\\n"} {
		if bytes.Contains(text, []byte(dropped)) {
			text = bytes.ReplaceAll(text, []byte(dropped), nil)
		}
	}
	return bytes.TrimPrefix(bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")), []byte("\xff\xfe"))
}
