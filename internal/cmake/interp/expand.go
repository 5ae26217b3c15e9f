package interp

import (
	"strconv"
	"strings"

	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

// expander replaces the references in a command's arguments and in configured text.
type expander struct {
	host     Environment
	vars     *variables
	scopes   *scopes
	texts    *textPool
	policies *policyStack
	regexes  *regexCache
	stack    *callStack
	log      *reporter
	limits   *limits

	scratch []string // room to expand one command's arguments
}

// arguments returns the arguments of the running statement, in a slice that the caller may keep.
func (e *expander) arguments(statement *syntax.Statement, macro *macroCall) ([]string, error) {
	args, size := e.scratch[:0], 0
	e.scratch = nil // reading a watched variable runs commands, which need room of their own
	for i := range statement.Args {
		arg := &statement.Args[i]
		if arg.Single {
			args = append(args, arg.Text)
			continue
		}
		text, err := e.argumentText(arg, macro)
		size += len(text)
		if err == nil {
			args, err = e.appendArgument(args, text, arg.Quoting, size)
		}
		if err != nil {
			return nil, err
		}
	}
	kept := append(make([]string, 0, len(args)), args...)
	clear(args) // a later command with fewer arguments would leave these in memory
	e.scratch = args
	return kept, nil
}

// appendArgument appends what an evaluated argument stands for. size counts the command's bytes so far.
func (e *expander) appendArgument(args []string, text string, quoting syntax.Quoting, size int) ([]string, error) {
	switch {
	case size > MaxValueSize:
		return nil, e.limits.CheckSize(size)
	case quoting != syntax.Unquoted:
		return append(args, text), nil
	}
	if err := e.limits.checkElements(len(args), text); err != nil {
		return nil, err
	}
	return value.AppendSplit(args, text, false), nil
}

// argumentText evaluates an argument, short of splitting it.
func (e *expander) argumentText(arg *syntax.Argument, macro *macroCall) (string, error) {
	if arg.Single {
		return arg.Text, nil
	}
	template, raw := &arg.Template, arg.Raw
	if macro != nil {
		var err error
		if raw, err = e.substituteMacro(macro, raw); err != nil {
			return "", err
		}
	}
	if !e.policies.Policies().IsNew(53) && strings.IndexByte(raw, '@') >= 0 {
		parsed := e.parseWithAts(raw)
		template = &parsed
	} else if raw != arg.Raw {
		parsed := syntax.ParseTemplate(raw, syntax.Escapes|syntax.Dollars)
		template = &parsed
	}
	return e.fill(template, raw, false)
}

// fill evaluates the template that raw was parsed into.
func (e *expander) fill(template *syntax.Template, raw string, escapeQuotes bool) (string, error) {
	if problem := template.Problem; problem != nil {
		switch policies := e.policies.Policies(); {
		case problem.Tolerated && !policies.IsNew(53):
		case policies.IsNew(53) || policies.IsNew(10):
			return "", e.stack.Fatalf("syntax error in \"%s\": %s", abbreviate(raw), problem.Message)
		default:
			e.log.AuthorWarnf("\"%s\" is taken as it stands: %s", abbreviate(raw), problem.Message)
			return raw, nil
		}
	}
	if template.Parts == nil {
		return template.Text, nil
	}
	return e.evaluate(template.Parts, escapeQuotes)
}

// parseWithAts reads an argument as before policy CMP0053, when @name@ was a reference if the variable was defined.
func (e *expander) parseWithAts(raw string) syntax.Template {
	template := syntax.ParseTemplate(raw, syntax.Escapes|syntax.Dollars|syntax.Ats)
	for i, part := range template.Parts {
		if _, defined := e.scopes.peek(part.Text); part.Source == syntax.At && !defined {
			template.Parts[i] = syntax.Part{Text: "@" + part.Text + "@"}
		}
	}
	return template
}

func abbreviate(text string) string {
	const shown = 200
	if len(text) > shown {
		return text[:shown] + "..."
	}
	return text
}

func (e *expander) evaluate(parts []syntax.Part, escapeQuotes bool) (string, error) {
	var room [8]string
	pieces, size := room[:0], 0
	for i := range parts {
		part := &parts[i]
		text := part.Text
		if part.Name != nil {
			var err error
			if text, err = e.evaluate(part.Name, escapeQuotes); err != nil {
				return "", err
			}
		}
		if part.Source != syntax.Literal {
			text = e.reference(part.Source, text)
			if escapeQuotes {
				text = strings.ReplaceAll(text, `"`, `\"`)
			}
		}
		if len(parts) == 1 {
			return text, nil
		}
		pieces, size = append(pieces, text), size+len(text)
	}
	if err := e.limits.CheckSize(size); err != nil {
		return "", err
	}
	text := strings.Join(pieces, "")
	e.texts.offer(whole(text))
	return text, nil
}

func (e *expander) reference(source syntax.Source, name string) (text string) {
	switch {
	case source == syntax.Environment:
		text, _ = e.host.LookupEnv(name)
	case source == syntax.Cache:
		text, _ = e.vars.LookupCache(name)
	case name == "CMAKE_CURRENT_LIST_LINE" && len(e.stack.trail) > 0:
		text = strconv.Itoa(e.stack.trail[len(e.stack.trail)-1].statement.Line)
	default:
		text, _ = e.vars.Lookup(name)
	}
	return text
}

// Substitute replaces ${VAR} and @VAR@ references as configure_file does; atOnly leaves the former alone.
func (e *expander) Substitute(text string, atOnly, escapeQuotes bool) (string, error) {
	dialect := syntax.Ats
	if !atOnly {
		dialect |= syntax.Dollars
	}
	template := syntax.ParseTemplate(text, dialect)
	return e.fill(&template, text, escapeQuotes)
}
