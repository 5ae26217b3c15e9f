package inputs

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/observe"
)

// word is an identifier or a number, by its place in a dictionary.
type word int32

// dictionary numbers the words of all the files that one build has compiled.
type dictionary struct {
	mu      sync.Mutex
	numbers map[string]word
	entries []entry
	files   int32
}

type entry struct {
	text string
	// The last files to have the word in each of their lists, which keeps those free of repeats.
	inCode, asHead, asTail int32
}

// add needs the lock.
func (d *dictionary) add(text []byte) word {
	w, known := d.numbers[string(text)]
	if !known {
		if d.numbers == nil {
			d.numbers = map[string]word{}
		}
		w, d.entries = word(len(d.entries)), append(d.entries, entry{text: string(text)})
		d.numbers[d.entries[w].text] = w
	}
	return w
}

// words is how a file uses identifiers. No condition is evaluated, so it says what may be expanded, not what is.
type words struct {
	code   []word // outside definitions of macros
	macros []macro
	// heads could have another pasted after them: they end an argument or a definition, or stand before "##"
	// or before a word that may expand to nothing. tails are the reverse.
	heads, tails []word
	// quoted are those in a string that is in a directive or among the arguments of a call, which _Pragma would make code of.
	quoted []word
	// calls are those in conditions and definitions that would not show Scan a header's name, were they tests for one.
	calls []macroCall
	// reenablesAsserts says that it undefines NDEBUG.
	reenablesAsserts bool
	// obscure says that it may have words or pieces besides these, through a digraph, a trigraph, a backslash or a digit separator.
	obscure bool
}

type macro struct {
	name word
	body []word
}

type macroCall struct {
	callee word
	// wrapper is the macro that passes its own argument on in this call, or noWord.
	wrapper word
}

const noWord word = -1

// wordsOf returns nil for a file that no longer has the content that the fact is about.
func (t *tools) wordsOf(f *observe.Fact) *words {
	known, ok := t.words.Load(f)
	if !ok {
		known, _ = t.words.LoadOrStore(f, sync.OnceValue(func() *words {
			text, ok := contentOf(f)
			if !ok {
				return nil
			}
			return t.dictionary.read(text)
		}))
	}
	return known.(func() *words)()
}

func contentOf(f *observe.Fact) (text []byte, ok bool) {
	text, err := quickio.Head(f.Subject.Name, observe.Stat(f.Subject.Name).Size)
	return text, err == nil && digest.Bytes(text) == f.Bytes()
}

// wordReader makes the words of one file.
type wordReader struct {
	tokenizer
	*dictionary
	words
}

func (d *dictionary) read(text []byte) *words {
	r := &wordReader{tokenizer: tokenizer{text: joinLines(text)}, dictionary: d}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files++
	for previous, last, depth := byte('\n'), noWord, 0; ; {
		switch kind := r.next(); kind {
		case endOfText:
			return &words{r.code, r.macros, r.heads, r.tails, r.quoted, r.calls, r.reenablesAsserts, r.obscure} // without the text
		case wordToken:
			if previous == 'a' && depth > 0 {
				r.head(last)
			}
			last = r.add(r.token())
			r.use(last)
			if previous == '(' || strings.IndexByte(",\na)", previous) >= 0 && depth > 0 {
				r.tail(last)
			}
			previous = 'a'
		case endOfLine:
			if previous == '(' || previous == ',' || previous == 'a' { // a call may go on, unless a directive follows
				if rest := bytes.TrimLeft(r.text[r.end:], " \t"); len(rest) > 0 && rest[0] != '#' {
					continue
				}
			}
			if previous == 'a' && depth > 0 {
				r.head(last)
			}
			previous = '\n'
		case quotedToken, punctuator:
			c := r.text[r.start]
			if previous == 'a' && (c == ')' || c == ',' && depth > 0) {
				r.head(last)
			}
			switch {
			case kind == quotedToken && (depth > 0 || isWordByte(c)): // to an older standard, a raw string may hold code
				r.readString()
			case c == '(':
				depth++
			case c == ')':
				depth = max(depth-1, 0)
			case previous == '\n' && c == '#':
				r.directive()
				continue
			}
			previous = c
		}
	}
}

func (r *wordReader) next() tokenKind {
	kind := r.tokenizer.next()
	r.obscure = r.obscure || r.dependsOnStandard(kind)
	if kind == punctuator {
		switch rest := r.text[r.start:]; rest[0] {
		case '\\':
			r.obscure = true
		case '%', '?':
			r.obscure = r.obscure || bytes.HasPrefix(rest, []byte("%:")) || bytes.HasPrefix(rest, []byte("??"))
		}
	}
	return kind
}

func (r *wordReader) use(w word)  { r.enter(&r.code, &r.entries[w].inCode, w) }
func (r *wordReader) head(w word) { r.enter(&r.heads, &r.entries[w].asHead, w) }
func (r *wordReader) tail(w word) { r.enter(&r.tails, &r.entries[w].asTail, w) }

func (r *wordReader) enter(list *[]word, lastFile *int32, w word) {
	if *lastFile != r.files {
		*lastFile, *list = r.files, append(*list, w)
	}
}

func (r *wordReader) readString() {
	for text := range bytes.FieldsFuncSeq(r.token(), func(c rune) bool { return c < 0x80 && !isWordByte(byte(c)) }) {
		r.quoted = append(r.quoted, r.add(text))
	}
}

// lineToken is a token of a directive. mark is its first byte, or 'a' for a word.
type lineToken struct {
	mark       byte
	word       word
	start, end int
}

// restOfLine reads up to the end of a directive.
func (r *wordReader) restOfLine(tokens []lineToken) []lineToken {
	for {
		switch kind := r.next(); kind {
		case endOfText, endOfLine:
			return tokens
		case wordToken:
			tokens = append(tokens, lineToken{'a', r.add(r.token()), r.start, r.end})
			if len(tokens) == 1 && (bytes.HasPrefix(r.token(), []byte("include")) || string(r.token()) == "import") {
				r.headerName()
			}
		case quotedToken, punctuator:
			if kind == quotedToken {
				r.readString()
			}
			tokens = append(tokens, lineToken{r.text[r.start], noWord, r.start, r.end})
		}
	}
}

func (r *wordReader) directive() {
	line := r.restOfLine(make([]lineToken, 0, 32))
	if len(line) == 0 {
		return
	}
	keyword, line := string(r.text[line[0].start:line[0].end]), line[1:]
	if keyword == "define" && len(line) > 0 && line[0].word != noWord {
		r.definition(line)
		return
	}
	if keyword == "undef" && len(line) > 0 {
		r.reenablesAsserts = r.reenablesAsserts || string(r.text[line[0].start:line[0].end]) == "NDEBUG"
	}
	for _, token := range line {
		if token.word != noWord {
			r.use(token.word)
		}
	}
	r.notePieces(line)
	if keyword == "if" || keyword == "elif" {
		r.noteCalls(line, noWord, nil, true)
	}
}

func (r *wordReader) definition(line []lineToken) {
	m, body := macro{name: line[0].word}, line[1:]
	var parameters []word
	if len(body) > 0 && body[0].mark == '(' && body[0].start == line[0].end {
		end := slices.IndexFunc(body, func(t lineToken) bool { return t.mark == ')' })
		for _, token := range body[:end+1] {
			if token.word != noWord {
				parameters = append(parameters, token.word)
			}
		}
		parameters, body = append(parameters, r.add([]byte("__VA_ARGS__"))), body[end+1:]
	}
	for _, token := range body {
		if token.word != noWord && !slices.Contains(parameters, token.word) {
			m.body = append(m.body, token.word)
		}
	}
	r.macros = append(r.macros, m)
	if len(body) == 0 {
		return
	}
	r.notePieces(body)
	if len(body) == 1 && body[0].word != noWord {
		r.calls = append(r.calls, macroCall{body[0].word, m.name})
	}
	r.noteCalls(body, m.name, parameters, mayProbe(r.text[body[0].start:body[len(body)-1].end]))
}

func (r *wordReader) notePieces(line []lineToken) {
	for i, token := range line {
		if token.word == noWord {
			continue
		}
		if i == 0 || strings.IndexByte("(,#a)", line[i-1].mark) >= 0 {
			r.tail(token.word)
		}
		if i == len(line)-1 || strings.IndexByte(",)#a", line[i+1].mark) >= 0 {
			r.head(token.word)
		}
	}
}

// noteCalls takes a condition, or the body of a macro. scanned says that Scan takes the header names in it for tests.
func (r *wordReader) noteCalls(line []lineToken, owner word, parameters []word, scanned bool) {
	isParameter := func(t lineToken) bool { return slices.Contains(parameters, t.word) }
	for i := 0; i+2 < len(line); i++ {
		if line[i].word == noWord || line[i+1].mark != '(' {
			continue
		}
		arguments := line[i+2:]
		if end := slices.IndexFunc(arguments, func(t lineToken) bool { return t.mark == ')' }); end > 0 {
			arguments = arguments[:end]
		}
		switch first := arguments[0]; {
		case len(arguments) == 1 && isParameter(first):
			r.calls = append(r.calls, macroCall{line[i].word, owner})
		case !scanned || first.mark != '"' && first.mark != '<' || slices.ContainsFunc(arguments, isParameter):
			r.calls = append(r.calls, macroCall{line[i].word, noWord})
		}
	}
}
