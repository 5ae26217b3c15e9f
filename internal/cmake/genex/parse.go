package genex

import "strings"

// maxDepth bounds how deep expressions nest, in one text or through evaluating their results.
const maxDepth = 200

// node is literal text, or one $<name:arg,arg> expression.
type node struct {
	text string // as written
	name sequence
	args []sequence // nil without a colon
	expr bool
}

// sequence is nodes whose values are concatenated.
type sequence []node

// Has reports whether text may hold an expression.
func Has(text string) bool { return strings.Contains(text, "$<") }

// parser reads one text. A "$<" that is never closed is literal.
type parser struct {
	text     string
	pos      int
	unclosed map[int]bool
	tooDeep  bool
}

func parse(text string) (nodes sequence, tooDeep bool) {
	p := parser{text: text, unclosed: unclosedOpenings(text)}
	nodes = p.sequence("", 0)
	return nodes, p.tooDeep
}

// unclosedOpenings returns the offsets of each "$<" that no ">" matches.
func unclosedOpenings(text string) map[int]bool {
	var buffer [16]int
	open := buffer[:0]
	for i := range len(text) {
		if opensAt(text, i) {
			open = append(open, i)
		} else if text[i] == '>' && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return nil
	}
	unclosed := make(map[int]bool, len(open))
	for _, offset := range open {
		unclosed[offset] = true
	}
	return unclosed
}

func opensAt(text string, i int) bool {
	return text[i] == '$' && i+1 < len(text) && text[i+1] == '<'
}

// sequence reads up to one of the bytes in stops, or the end.
func (p *parser) sequence(stops string, depth int) sequence {
	var nodes sequence
	start := p.pos
	flush := func() {
		if p.pos > start {
			nodes = append(nodes, node{text: p.text[start:p.pos]})
		}
	}
	for p.pos < len(p.text) && strings.IndexByte(stops, p.text[p.pos]) < 0 {
		if !opensAt(p.text, p.pos) || p.unclosed[p.pos] {
			p.pos++
			continue
		}
		flush()
		nodes = append(nodes, p.expression(depth+1))
		start = p.pos
	}
	flush()
	return nodes
}

func (p *parser) expression(depth int) node {
	if depth > maxDepth {
		p.tooDeep, p.pos = true, len(p.text)
		return node{}
	}
	start := p.pos
	p.pos += len("$<")
	n := node{expr: true, name: p.sequence(":>", depth)}
	for p.pos < len(p.text) && p.text[p.pos] != '>' {
		p.pos++
		n.args = append(n.args, p.sequence(",>", depth))
	}
	p.pos = min(p.pos+1, len(p.text))
	n.text = p.text[start:p.pos]
	return n
}

// literal returns the text of a sequence that has no expression.
func (s sequence) literal() (string, bool) {
	if len(s) == 1 && !s[0].expr {
		return s[0].text, true
	}
	return "", len(s) == 0
}

// content returns the arguments as written.
func (n node) content() string {
	start := len("$<:")
	for _, part := range n.name {
		start += len(part.text)
	}
	if n.args == nil || start >= len(n.text) {
		return ""
	}
	return n.text[start : len(n.text)-1]
}
