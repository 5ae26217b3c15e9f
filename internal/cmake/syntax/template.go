package syntax

import (
	"fmt"
	"strings"
)

// Template is text with variable references in it.
type Template struct {
	// Text is the whole value, with escapes resolved, when Parts is nil.
	Text  string
	Parts []Part
	// Problem is a mistake in the text. It is an error only if the text is evaluated.
	Problem *Problem
}

// Problem is a mistake in an escape or a variable reference.
type Problem struct {
	Message string
	// Tolerated is set for what the rules before policy CMP0053 accept. The template is then complete.
	Tolerated bool
}

// Source says where a Part's value comes from.
type Source uint8

// The sources of a Part.
const (
	Literal     Source = iota
	Variable           // ${name}
	At                 // @name@
	Environment        // $ENV{name}
	Cache              // $CACHE{name}
)

// Part is literal text or one reference.
type Part struct {
	Source Source
	Text   string // the literal text, or the name when Name is nil
	Name   []Part // a name that itself holds references
}

// Dialect selects what a template recognises.
type Dialect uint8

// The parts of a Dialect.
const (
	Escapes Dialect = 1 << iota // \n and the like
	Dollars                     // ${name}
	Ats                         // @name@
)

// NewArgument returns the argument that raw is when written with the given quoting.
func NewArgument(raw string, quoting Quoting) Argument {
	if quoting == Bracket {
		return Argument{Raw: raw, Quoting: quoting, Template: Template{Text: raw}, Single: true}
	}
	arg := Argument{Raw: raw, Quoting: quoting, Template: ParseTemplate(raw, Escapes|Dollars)}
	arg.Single = arg.Problem == nil && strings.IndexByte(raw, '{') < 0 && strings.IndexByte(raw, '@') < 0 &&
		(quoting == Quoted || arg.Text != "" && strings.IndexByte(arg.Text, ';') < 0)
	return arg
}

// ParseTemplate takes text apart.
func ParseTemplate(text string, dialect Dialect) Template {
	if strings.IndexByte(text, '$') < 0 && strings.IndexByte(text, '\\') < 0 &&
		(dialect&Ats == 0 || strings.IndexByte(text, '@') < 0) {
		return Template{Text: text}
	}
	p := templateParser{text: text, dialect: dialect}
	literal, parts := p.sequence(0)
	return Template{Text: literal, Parts: parts, Problem: p.problem}
}

type templateParser struct {
	text    string
	pos     int
	dialect Dialect
	problem *Problem
}

func (p *templateParser) complain(tolerated bool, format string, args ...any) {
	if p.problem == nil || p.problem.Tolerated && !tolerated {
		p.problem = &Problem{Message: fmt.Sprintf(format, args...), Tolerated: tolerated}
	}
	if !tolerated {
		p.pos = len(p.text)
	}
}

// sequence reads to the end of the text or, inside a reference, past its closing
// brace. It returns plain text, or parts if there is a reference among them.
func (p *templateParser) sequence(depth int) (string, []Part) {
	var (
		parts   []Part
		decoded []byte // the pending literal up to start, once it has had an escape
	)
	start := p.pos
	literal := func(end int) string {
		text := p.text[start:end]
		if decoded != nil {
			text, decoded = string(append(decoded, text...)), nil
		}
		return text
	}
	finish := func(end int) (string, []Part) {
		if parts == nil {
			return literal(end), nil
		}
		return "", appendLiteral(parts, literal(end))
	}
	for p.pos < len(p.text) {
		at := p.pos
		p.pos++
		switch b := p.text[at]; {
		case b == '}' && depth > 0:
			return finish(at)
		case b == '$' || b == '@' && p.dialect&Ats != 0:
			if reference, ok := p.reference(b, depth); ok {
				parts = append(appendLiteral(parts, literal(at)), reference)
				start = p.pos
			}
		case b == '\\':
			if meant, ok := p.escape(depth); ok {
				decoded = append(append(decoded, p.text[start:at]...), meant)
				start = p.pos
			}
		case depth > 0 && b != '\n' && !isNameByte(b):
			p.complain(true, "the character '%s' cannot be part of a variable's name", p.text[at:at+1])
		}
	}
	if depth > 0 {
		p.complain(false, "a variable reference has no closing }")
	}
	return finish(len(p.text))
}

func appendLiteral(parts []Part, text string) []Part {
	if text == "" {
		return parts
	}
	return append(parts, Part{Text: text})
}

// escape reads what follows a backslash, and returns the byte that the two stand for, if any.
func (p *templateParser) escape(depth int) (byte, bool) {
	if p.dialect&Escapes == 0 || p.pos == len(p.text) {
		return 0, false
	}
	b := p.text[p.pos]
	p.pos++
	switch {
	case b == 't':
		return '\t', true
	case b == 'n':
		return '\n', true
	case b == 'r':
		return '\r', true
	case b == ';' && depth == 0:
		return 0, false // kept for the splitting of lists to see
	case b != '_' && isWordByte(b):
		p.complain(false, `\%c is not an escape sequence (write \\ for a backslash, or use / in paths)`, b)
		return 0, false
	}
	return b, true
}

// reference reads what follows a $ or an @, if that is a reference.
func (p *templateParser) reference(sigil byte, depth int) (Part, bool) {
	rest := p.text[p.pos:]
	length := 0
	for length < len(rest) && isNameByte(rest[length]) {
		length++
	}
	word := rest[:length]
	if sigil == '@' {
		if length == 0 || length == len(rest) || rest[length] != '@' {
			return Part{}, false
		}
		p.pos += length + 1
		return Part{Source: At, Text: word}, true
	}
	if p.dialect&Dollars == 0 || length == len(rest) || rest[length] != '{' {
		return Part{}, false
	}
	var part Part
	switch word {
	case "":
		part.Source = Variable
	case "ENV":
		part.Source = Environment
	case "CACHE":
		part.Source = Cache
	default:
		p.complain(false, "$%s{} is not a kind of reference; there are ${}, $ENV{} and $CACHE{}", word)
		return part, false
	}
	if depth == MaxNesting {
		p.complain(false, "variable references are nested more than %d deep", MaxNesting)
		return part, false
	}
	p.pos += length + 1
	part.Text, part.Name = p.sequence(depth + 1)
	return part, true
}

func isWordByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b == '_'
}

func isNameByte(b byte) bool {
	return isWordByte(b) || b == '/' || b == '.' || b == '+' || b == '-'
}
