package inputs

import (
	"bytes"
	"iter"
)

// Include is the name of a header as a source spells it.
type Include struct {
	Name   string
	Quoted bool
}

// Source is what a file's text says about a compile beyond its own content.
// No condition is evaluated, so it may say too much but never too little.
type Source struct {
	Includes []Include
	Probes   []Include // tested by __has_include, or by a macro that wraps it
	Named    []Include // the values of macros that look like names of headers
	Embeds   []string  // read by the assembler, which no depfile lists

	ComputedInclude bool // a macro names an included file
	ComputedProbe   bool // a macro names a tested file
	ComputedEmbed   bool // a macro names a file for the assembler

	Clock     bool // uses __DATE__ or __TIME__
	Timestamp bool // uses __TIMESTAMP__

	FileInMacro  bool // __FILE__ or its like, in a macro that any file may expand
	FileInCode   bool // the same, outside macros
	FileComputed bool // in either place, in a way that may leave no text in the object, as in sizeof
	FileBuiltin  bool // in either place, as a function and not as a macro
	Asserts      bool
}

// Scan reads the text of a C, C++, CUDA or assembly file. The result shares no memory with it.
func Scan(text []byte) *Source {
	s := &Source{}
	for end := 0; ; {
		i := bytes.IndexByte(text[end:], '#')
		if i < 0 {
			break
		}
		start := end + i
		end = start + 1
		if before := bytes.Trim(lineBefore(text, start), " \t\f\xef\xbb\xbf"); len(before) == 0 || bytes.HasSuffix(before, []byte("*/")) {
			end = logicalLineEnd(text, start)
			s.directive(text[start+1 : end])
		}
	}
	// The words are searched from a rare letter on: underscores are everywhere.
	for range mentions(text, "__", "DATE__") {
		s.Clock = true
	}
	for range mentions(text, "__", "TIME__") {
		s.Clock = true
	}
	for range mentions(text, "__", "TIMESTAMP__") {
		s.Timestamp = true
	}
	for _, word := range [][2]string{{"__", "FILE__"}, {"__BASE_", "FILE__"}, {"__builtin_", "FILE"}, {"source_location:", ":current"}} {
		for start, end := range mentions(text, word[0], word[1]) {
			s.fileMention(text, start, end)
		}
	}
	for _, word := range []string{".incbin", ".include"} {
		for start, end := range mentions(text, "", word) {
			s.embed(text, start, end)
		}
	}
	s.Asserts = bytes.Contains(text, []byte("assert("))
	return s
}

func (s *Source) directive(line []byte) {
	if bytes.IndexByte(line, '\n') >= 0 {
		line = bytes.ReplaceAll(bytes.ReplaceAll(line, []byte("\\\r\n"), nil), []byte("\\\n"), nil)
	}
	name, rest := cutIdentifier(line)
	switch string(name) {
	case "include", "include_next", "import", "embed":
		if header, _, ok := cutHeader(rest); ok {
			s.Includes = append(s.Includes, header)
		} else {
			s.ComputedInclude = true
		}
	case "if", "elif":
		s.probes(rest)
	case "define":
		_, value := cutIdentifier(rest)
		if header, ok := headerValue(value); ok {
			s.Named = append(s.Named, header)
		} else if bytes.Contains(value, []byte("has_include")) || bytes.Contains(value, []byte("HAS_INCLUDE")) {
			s.probes(value)
		}
	}
}

// probes takes every header name in parentheses for a test, since nothing else in a condition looks like that.
func (s *Source) probes(condition []byte) {
	for {
		before, after, found := bytes.Cut(condition, []byte("("))
		if !found {
			return
		}
		if header, _, ok := cutHeader(after); ok {
			s.Probes = append(s.Probes, header)
		} else if before = bytes.TrimRight(before, " \t"); bytes.HasSuffix(before, []byte("has_include")) || bytes.HasSuffix(before, []byte("HAS_INCLUDE")) {
			s.ComputedProbe = true
		}
		condition = after
	}
}

func (s *Source) fileMention(text []byte, start, end int) {
	s.FileBuiltin = s.FileBuiltin || text[end-1] != '_'
	lineStart := start - len(lineBefore(text, start))
	for lineStart > 0 && bytes.HasSuffix(bytes.TrimRight(text[max(lineStart-3, 0):lineStart], "\r\n"), []byte(`\`)) {
		lineStart -= 1 + len(lineBefore(text, lineStart-1))
	}
	before, after := bytes.TrimRight(text[lineStart:start], " \t("), bytes.TrimLeft(text[end:], " \t")
	lower := bytes.ToLower(before)
	s.FileComputed = s.FileComputed || bytes.HasSuffix(before, []byte("sizeof")) || bytes.HasSuffix(before, []byte("strlen")) ||
		bytes.Contains(lower, []byte("constexpr")) || bytes.Contains(lower, []byte("hash")) || len(after) > 0 && (after[0] == '[' || after[0] == '+')
	if bytes.HasPrefix(bytes.TrimLeft(before, " \t"), []byte("#")) {
		s.FileInMacro = true
	} else {
		s.FileInCode = true
	}
}

func (s *Source) embed(text []byte, start, end int) {
	before := bytes.TrimSuffix(bytes.TrimSuffix(text[:start], []byte(`\n`)), []byte(`\t`))
	rest := bytes.TrimLeft(text[end:], " \t")
	if len(before) == start && start > 0 && !isSpace(text[start-1]) && !bytes.ContainsAny(text[start-1:start], `";:`) ||
		len(rest) == 0 || rest[0] != '"' && rest[0] != '\\' && string(text[start:end]) != ".incbin" {
		return // a member called include, say
	}
	escaped := rest[0] == '\\'
	header, _, ok := cutHeader(bytes.TrimPrefix(rest, []byte(`\`)))
	name, closed := bytes.CutSuffix([]byte(header.Name), []byte(`\`))
	inString := bytes.Count(lineBefore(text, start), []byte(`"`))%2 == 1
	switch {
	case ok && len(name) > 0 && closed == escaped && (escaped || !inString):
		s.Embeds = append(s.Embeds, string(name))
	case escaped || string(text[start:end]) == ".incbin":
		s.ComputedEmbed = true
	}
}

// mentions yields the bounds of each prefix+word that ends an identifier and is not plainly in a comment.
func mentions(text []byte, prefix, word string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; ; {
			i := bytes.Index(text[end:], []byte(word))
			if i < 0 {
				return
			}
			start := end + i - len(prefix)
			end += i + len(word)
			whole := start >= 0 && string(text[start:start+len(prefix)]) == prefix && (end == len(text) || !isIdentifier(text[end]))
			if whole && !inComment(lineBefore(text, start)) && !yield(start, end) {
				return
			}
		}
	}
}

// inComment judges by the start of the line alone, and says no when in doubt.
func inComment(before []byte) bool {
	before = bytes.TrimLeft(before, " \t")
	if bytes.HasPrefix(before, []byte("//")) {
		return true
	}
	if bytes.ContainsAny(before, `"=`) {
		return false
	}
	if end := bytes.LastIndex(before, []byte("*/")); end >= 0 {
		before = before[end+len("*/"):]
		return bytes.Contains(before, []byte("/*")) || bytes.Contains(before, []byte("//"))
	}
	return bytes.HasPrefix(before, []byte("* ")) || bytes.Contains(before, []byte("/*")) || bytes.Contains(before, []byte("//"))
}

func lineBefore(text []byte, i int) []byte {
	return text[bytes.LastIndexByte(text[:i], '\n')+1 : i]
}

func logicalLineEnd(text []byte, i int) int {
	for {
		length := bytes.IndexByte(text[i:], '\n')
		if length < 0 {
			return len(text)
		}
		if !bytes.HasSuffix(bytes.TrimSuffix(text[i:i+length], []byte("\r")), []byte(`\`)) {
			return i + length
		}
		i += length + 1
	}
}

func isIdentifier(c byte) bool {
	return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

func cutIdentifier(text []byte) (name, rest []byte) {
	text = bytes.TrimLeft(text, " \t")
	n := 0
	for n < len(text) && isIdentifier(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// cutHeader reads "name" or <name> from the start of text.
func cutHeader(text []byte) (header Include, rest []byte, ok bool) {
	text = bytes.TrimLeft(text, " \t")
	if len(text) == 0 || text[0] != '"' && text[0] != '<' {
		return Include{}, nil, false
	}
	closer := byte('>')
	if text[0] == '"' {
		closer = '"'
	}
	n := bytes.IndexByte(text[1:], closer)
	if n <= 0 || bytes.IndexByte(text[1:1+n], '\n') >= 0 {
		return Include{}, nil, false
	}
	return Include{Name: string(text[1 : 1+n]), Quoted: closer == '"'}, text[n+2:], true
}

// headerValue recognises a macro's value that is one header name and nothing else.
func headerValue(value []byte) (Include, bool) {
	header, rest, ok := cutHeader(value)
	rest = bytes.TrimSpace(rest)
	if !ok || len(rest) > 0 && rest[0] != '/' {
		return Include{}, false
	}
	name := []byte(header.Name)
	return header, !bytes.ContainsAny(name, " %") && (!header.Quoted || bytes.Contains(name, []byte(".h")) || bytes.Contains(name, []byte(".in")))
}
