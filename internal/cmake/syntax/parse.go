package syntax

import (
	"errors"
	"strings"

	"ortbuild/internal/base/diag"
)

// Parse parses source. Errors are *diag.Diagnostic values that name path and line.
func Parse(path string, source []byte) (*File, error) {
	text, err := decode(path, source)
	if err != nil {
		return nil, err
	}
	s := &scanner{path: path, text: text, line: 1}
	body, err := s.file()
	if err != nil {
		return nil, blameLineEndings(path, text, err)
	}
	return &File{Path: path, Body: body}, nil
}

func (s *scanner) file() ([]Statement, error) {
	body, end, err := s.body(0)
	if err == nil && end.Name != "" {
		return nil, s.errorf(end.Line, "%s() stands outside any %s() block", end.Name, openerOf(end.Name))
	}
	return body, err
}

// blameLineEndings rewords the error of a text that parses once each CR ends a line, or that has no other line endings.
// To CMake a CR alone is a space.
func blameLineEndings(path, text string, err error) error {
	problem, ok := errors.AsType[*diag.Diagnostic](err)
	inner := strings.TrimRight(text, "\r\n")
	if !ok || !strings.Contains(inner, "\r") {
		return err
	}
	if strings.Contains(inner, "\n") {
		mended := &scanner{path: path, text: strings.ReplaceAll(text, "\r", "\n"), line: 1}
		if _, still := mended.file(); still != nil {
			return err
		}
	}
	return diag.Errorf(problem.Origin, "syntax error: the file has CR line endings, which do not end a line of CMake code").
		WithHint("save it with LF or CRLF line endings")
}

func decode(path string, source []byte) (string, error) {
	if len(source) > MaxFileSize {
		return "", diag.Errorf(diag.At(path, 1), "the file is larger than the limit of %d MiB for CMake code", MaxFileSize>>20)
	}
	text := string(source)
	if encoding := wideEncoding(text); encoding != "" {
		return "", diag.Errorf(diag.At(path, 1), "the file is encoded as %s, which is not valid for CMake code", encoding).
			WithHint("save it as UTF-8")
	}
	return strings.ReplaceAll(strings.TrimPrefix(text, "\xEF\xBB\xBF"), "\r\n", "\n"), nil
}

// wideEncoding recognises UTF-16 and UTF-32 by a byte order mark, or by the zeros around the first characters.
func wideEncoding(text string) string {
	switch {
	case strings.HasPrefix(text, "\xFF\xFE\x00\x00"), strings.HasPrefix(text, "\x00\x00\xFE\xFF"):
		return "UTF-32"
	case strings.HasPrefix(text, "\xFF\xFE"), strings.HasPrefix(text, "\xFE\xFF"),
		len(text) >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0]|text[2] == 0 || text[1]|text[3] == 0):
		return "UTF-16"
	}
	return ""
}

// kindOf returns the kind of statement that a command starts.
func kindOf(name string) Kind {
	switch name {
	case "if":
		return If
	case "foreach":
		return Foreach
	case "while":
		return While
	case "function":
		return Function
	case "macro":
		return Macro
	case "block":
		return Block
	}
	return Command
}

// openerOf returns the command whose body name ends, or "".
func openerOf(name string) string {
	if name == "else" || name == "elseif" {
		return "if"
	}
	if opener, ok := strings.CutPrefix(name, "end"); ok && kindOf(opener) != Command {
		return opener
	}
	return ""
}

// IsStructural reports whether a lower-case command opens, divides or closes a block.
func IsStructural(name string) bool { return kindOf(name) != Command || openerOf(name) != "" }

// body reads statements up to a command that ends a body, and returns that too. It has no name at the end of the file.
func (s *scanner) body(depth int) (body []Statement, end Statement, err error) {
	for {
		statement, err := s.command()
		if err != nil || statement.Name == "" || openerOf(statement.Name) != "" {
			return body, statement, err
		}
		statement.Kind = kindOf(statement.Name)
		if statement.Kind != Command {
			if err := s.block(&statement, depth+1); err != nil {
				return nil, statement, err
			}
		}
		body = append(body, statement)
	}
}

func (s *scanner) block(opener *Statement, depth int) error {
	if depth > MaxNesting {
		return s.errorf(opener.Line, "blocks are nested more than %d deep", MaxNesting)
	}
	if opener.Kind == If {
		opener.Condition = opener.String()
	}
	for clause := opener; ; clause = clause.Else {
		body, end, err := s.body(depth)
		clause.Body = body
		switch {
		case err != nil:
			return err
		case end.Name == "":
			return s.errorf(opener.Line, "%[1]s() has no end%[1]s()", opener.Name)
		case openerOf(end.Name) != opener.Name:
			return s.errorf(end.Line, "expected end%[1]s() for the %[1]s() of line %d, found %s()", opener.Name, opener.Line, end.Name)
		case strings.HasPrefix(end.Name, "end"):
			return nil
		case clause.Name == "else":
			return s.errorf(end.Line, "%s() cannot follow the else() of line %d", end.Name, clause.Line)
		}
		next := end
		next.Kind, next.Condition = If, "else() of "+opener.Condition
		if next.Name == "elseif" {
			next.Condition = next.String()
		}
		clause.Else = &next
	}
}

// String returns the command as it was written, on one line and without comments.
func (s *Statement) String() string {
	var text strings.Builder
	text.WriteString(s.Name + "(")
	opened := true
	for i := range s.Args {
		arg := &s.Args[i]
		bare := arg.Quoting == Unquoted
		if !opened && (!bare || arg.Raw != ")") {
			text.WriteByte(' ')
		}
		switch arg.Quoting {
		case Quoted:
			text.WriteString(`"` + arg.Raw + `"`)
		case Bracket:
			text.WriteString("[[" + arg.Raw + "]]")
		default:
			text.WriteString(arg.Raw)
		}
		opened = bare && arg.Raw == "("
	}
	text.WriteByte(')')
	return text.String()
}
