package syntax

import (
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
)

// scanner reads a file as a flat series of commands.
type scanner struct {
	path  string
	text  string
	pos   int
	line  int
	words int        // commands and arguments before the present command's arguments
	args  []Argument // room to collect one command's arguments
}

func (s *scanner) errorf(line int, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.At(s.path, line), format, args...)
}

// peek returns the byte at an offset from the position, or 0 past the end.
func (s *scanner) peek(offset int) byte {
	if s.pos+offset >= len(s.text) {
		return 0
	}
	return s.text[s.pos+offset]
}

// take consumes length bytes.
func (s *scanner) take(length int) string {
	text := s.text[s.pos : s.pos+length]
	s.pos += length
	s.line += strings.Count(text, "\n")
	return text
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

// found describes what stands at the position.
func (s *scanner) found() string {
	const shown = 40
	rest := s.text[s.pos:min(s.pos+shown, len(s.text))]
	switch end := strings.IndexAny(rest, " \t\n"); {
	case rest == "":
		return "the end of the file"
	case end == 0:
		return "the end of the line"
	case end > 0:
		rest = rest[:end]
	}
	return `"` + rest + `"`
}

// command returns the next command, or one without a name at the end of the file.
func (s *scanner) command() (Statement, error) {
	lineIsFree := s.pos == 0
	for s.pos < len(s.text) {
		switch b := s.text[s.pos]; {
		case isBlank(b):
			s.pos++
		case b == '\n':
			s.pos++
			s.line++
			lineIsFree = true
		case b == '#':
			bracketed, err := s.comment()
			if err != nil {
				return Statement{}, err
			}
			lineIsFree = lineIsFree && !bracketed
		case !isWordByte(b) || b >= '0' && b <= '9':
			return Statement{}, s.errorf(s.line, "syntax error: expected a command's name, found %s", s.found())
		case !lineIsFree:
			return Statement{}, s.errorf(s.line, "syntax error: expected the end of the line, found %s", s.found()).
				WithHint("each command starts a line of its own")
		default:
			return s.invocation()
		}
	}
	return Statement{}, nil
}

func (s *scanner) invocation() (Statement, error) {
	start := s.pos
	for isWordByte(s.peek(0)) {
		s.pos++
	}
	name := s.text[start:s.pos]
	statement := Statement{Pos: diag.Pos{File: s.path, Line: s.line}, Name: strings.ToLower(name)}
	for isBlank(s.peek(0)) {
		s.pos++
	}
	if s.peek(0) != '(' {
		return statement, s.errorf(s.line, "syntax error: expected ( after %s, found %s", name, s.found())
	}
	s.pos++
	err := s.arguments(&statement)
	return statement, err
}

// arguments reads up to the parenthesis that ends a command.
func (s *scanner) arguments(statement *Statement) error {
	s.args = s.args[:0]
	// touching is set right after an argument or a ")", and bracketed right after a bracket's end.
	depth, touching, bracketed := 0, false, false
	for s.pos < len(s.text) {
		var err error
		switch b := s.text[s.pos]; {
		case s.words+len(s.args) >= MaxWords:
			return s.errorf(s.line, "the file has more than the limit of %d commands and arguments", MaxWords)
		case isBlank(b) || b == '\n':
			s.pos++
			if b == '\n' {
				s.line++
			}
			touching, bracketed = false, false
		case b == '#':
			bracketed, err = s.comment()
		case b == ')' && depth == 0:
			s.pos++
			s.words += 1 + len(s.args)
			statement.Args = slices.Clone(s.args)
			return nil
		case b == '(' || b == ')':
			depth++
			if b == ')' {
				depth -= 2
			}
			if depth > MaxNesting {
				return s.errorf(s.line, "parentheses are nested more than %d deep", MaxNesting)
			}
			s.args = append(s.args, NewArgument(s.take(1), Unquoted))
			touching, bracketed = b == ')', false
		case bracketed || touching && s.bracketOpening() > 0:
			return s.errorf(s.line, "syntax error: %s needs a space before it", s.found())
		default:
			var arg Argument
			arg, err = s.argument()
			s.args = append(s.args, arg)
			touching, bracketed = true, arg.Quoting == Bracket
		}
		if err != nil {
			return err
		}
	}
	return s.errorf(statement.Line, "syntax error: %s( has no closing )", statement.Name)
}

func (s *scanner) comment() (bracketed bool, err error) {
	s.pos++
	if s.bracketOpening() > 0 {
		_, err = s.bracket()
		return true, err
	}
	if length := strings.IndexByte(s.text[s.pos:], '\n'); length >= 0 {
		s.pos += length
	} else {
		s.pos = len(s.text)
	}
	return false, nil
}

func (s *scanner) argument() (Argument, error) {
	if s.bracketOpening() > 0 {
		text, err := s.bracket()
		return NewArgument(text, Bracket), err
	}
	if s.peek(0) == '"' {
		text, err := s.quoted()
		return NewArgument(text, Quoted), err
	}
	length := s.unquotedLength()
	if length == 0 {
		return Argument{}, s.errorf(s.line, "syntax error: unexpected character %q", s.peek(0))
	}
	return NewArgument(s.take(length), Unquoted), nil
}

// bracketOpening returns the length of the [==[ at the position, or 0.
func (s *scanner) bracketOpening() int {
	if s.peek(0) != '[' {
		return 0
	}
	length := 1
	for s.peek(length) == '=' {
		length++
	}
	if s.peek(length) != '[' {
		return 0
	}
	return length + 1
}

func (s *scanner) bracket() (string, error) {
	opening := s.take(s.bracketOpening())
	closing := strings.ReplaceAll(opening, "[", "]")
	length := strings.Index(s.text[s.pos:], closing)
	if length < 0 {
		return "", s.errorf(s.line, "syntax error: %s has no closing %s", opening, closing)
	}
	return strings.TrimPrefix(s.take(length + len(closing))[:length], "\n"), nil
}

// quoted reads a quoted argument, and joins the lines that end in a backslash.
func (s *scanner) quoted() (string, error) {
	var joined []byte
	start := s.pos + 1
	for i := start; i < len(s.text); i++ {
		switch s.text[i] {
		case '"':
			text := s.text[start:i]
			if len(joined) > 0 {
				text = string(append(joined, text...))
			}
			s.take(i + 1 - s.pos)
			return text, nil
		case '\\':
			i++
			if i < len(s.text) && s.text[i] == '\n' {
				joined = append(joined, s.text[start:i-1]...)
				start = i + 1
			}
		}
	}
	return "", s.errorf(s.line, `syntax error: a quoted argument has no closing "`)
}

// unquotedLength measures an unquoted argument. The legacy forms -Da="b c" and
// $(MAKE_VARIABLE) are part of one, quotes and parentheses included.
func (s *scanner) unquotedLength() int {
	length := 0
	for {
		size := s.elementLength(length)
		if size == 0 && s.peek(length) == '"' {
			size = s.legacyQuoteLength(length)
		}
		if size == 0 {
			return length
		}
		length += size
	}
}

func (s *scanner) legacyQuoteLength(offset int) int {
	for length := 1; ; {
		switch b := s.peek(offset + length); b {
		case '"':
			return length + 1
		case ' ', '\t':
			length++
		default:
			size := s.elementLength(offset + length)
			if size == 0 {
				return 0
			}
			length += size
		}
	}
}

// elementLength measures the byte, escape or $(NAME) at offset; 0 means that it ends an unquoted argument.
func (s *scanner) elementLength(offset int) int {
	switch s.peek(offset) {
	case 0, ' ', '\t', '\r', '\n', '(', ')', '#', '"':
		return 0
	case '\\':
		if next := s.peek(offset + 1); next == 0 || next == '\n' {
			return 0
		}
		return 2
	case '$':
		if s.peek(offset+1) == '(' {
			length := 2
			for isWordByte(s.peek(offset + length)) {
				length++
			}
			if s.peek(offset+length) == ')' {
				return length + 1
			}
		}
	}
	return 1
}
