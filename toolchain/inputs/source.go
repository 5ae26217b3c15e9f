package inputs

import (
	"bytes"
	"iter"
	"strings"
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

	ComputedInclude bool // a macro names an included file
	// Unmodelled says how it has a file read that no depfile lists; "" if it does not.
	Unmodelled string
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
			s.directive(wholeDirective(text[start+1:end], text[end:]))
		}
	}
	if assemblerReadsFiles(text) {
		s.Unmodelled = embedsFiles
	}
	for range mentions(text, "GCC dependency") { // in _Pragma too
		s.Unmodelled = namesOtherFiles
	}
	return s
}

// wholeDirective joins the lines of a directive and blanks its comments. One that is left open takes it on into the text that follows.
func wholeDirective(line, following []byte) []byte {
	line = spliced(line)
	_, comment, _ := bytes.Cut(line, []byte("/*"))
	if _, code, closed := bytes.Cut(comment, []byte("*/")); comment == nil || closed && len(bytes.TrimSpace(code)) == 0 {
		return line
	}
	var whole []byte
	for t := (tokenizer{text: line}); ; {
		from := t.end
		switch kind := t.next(); {
		case kind == endOfText:
			return whole
		case !bytes.HasPrefix(t.text[t.start:], []byte("/*")):
			whole = append(whole, t.text[from:t.end]...)
		case kind == commentToken:
			whole = append(whole, ' ')
		default:
			_, rest, _ := bytes.Cut(following, []byte("*/"))
			end := logicalLineEnd(rest, 0)
			whole, t, following = append(whole, ' '), tokenizer{text: spliced(rest[:end])}, rest[end:]
		}
	}
}

// spliced joins the lines of one logical line.
func spliced(line []byte) (joined []byte) {
	if bytes.IndexByte(line, '\n') < 0 {
		return line
	}
	for part := range bytes.Lines(line) {
		joined = append(joined, bytes.TrimSuffix(bytes.TrimRight(part, " \t\r\n"), []byte(`\`))...)
	}
	return joined
}

func (s *Source) directive(line []byte) {
	name, rest := cutIdentifier(line)
	switch string(name) {
	case "include", "include_next", "import":
		header, _, ok := cutHeader(rest)
		if !ok {
			s.ComputedInclude = true
			return
		}
		s.Includes = append(s.Includes, header)
		if string(name) == "import" && !strings.Contains(header.Name, ".h") { // cl reads a type library, and writes headers
			s.Unmodelled = namesOtherFiles
		}
	case "embed", "using":
		if _, _, ok := cutHeader(rest); ok || string(name) == "embed" {
			s.Unmodelled = namesOtherFiles
		}
	case "pragma":
		first, rest := cutIdentifier(rest)
		second, _ := cutIdentifier(rest)
		if string(first) == "include_alias" || string(second) == "dependency" || string(second) == "pch_preprocess" {
			s.Unmodelled = namesOtherFiles
		}
	case "if", "elif":
		s.probes(rest)
	case "define":
		if _, value := cutIdentifier(rest); mayProbe(value) {
			s.probes(value)
		}
	}
}

const namesOtherFiles = "a directive has it read a file that is no header"

// mayProbe reports whether the header names in the value of a macro are taken for tests.
func mayProbe(value []byte) bool {
	return bytes.Contains(value, []byte("has_include")) || bytes.Contains(value, []byte("HAS_INCLUDE"))
}

// probes takes every header name in parentheses for a test, since nothing else in a condition looks like that.
func (s *Source) probes(condition []byte) {
	for {
		_, after, found := bytes.Cut(condition, []byte("("))
		if !found {
			return
		}
		if header, _, ok := cutHeader(after); ok {
			s.Probes = append(s.Probes, header)
		}
		condition = after
	}
}

// mentions yields the bounds of each word that ends an identifier and is not plainly in a comment.
func mentions(text []byte, word string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; ; {
			i := bytes.Index(text[end:], []byte(word))
			if i < 0 {
				return
			}
			start := end + i
			end = start + len(word)
			if (end == len(text) || !isIdentifier(text[end])) && !inComment(lineBefore(text, start)) && !yield(start, end) {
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
		if !bytes.HasSuffix(bytes.TrimRight(text[i:i+length], " \t\r"), []byte(`\`)) {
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
