package interp

import "strings"

// ConfigureText is Substitute after the rewriting of #cmakedefine lines: all that configure_file does to its input.
func (e *expander) ConfigureText(text string, atOnly, escapeQuotes bool) (string, error) {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		body, ended := strings.CutSuffix(line, "\n")
		body, err := e.Substitute(e.rewriteDefine(body), atOnly, escapeQuotes)
		if err == nil {
			err = e.limits.CheckSize(out.Len() + len(body))
		}
		if err != nil {
			return "", err
		}
		out.WriteString(body)
		if ended {
			out.WriteByte('\n')
		}
	}
	return out.String(), nil
}

// rewriteDefine turns a #cmakedefine or #cmakedefine01 line into C.
func (e *expander) rewriteDefine(line string) string {
	if !strings.Contains(line, "cmakedefine") {
		return line
	}
	re, _ := e.regexes.Regex("#([ \t]*)cmakedefine(01)?[ \t]+([A-Za-z_0-9]*)")
	match, found := re.Find(line)
	if !found {
		return line
	}
	indent, numeric, name := match.Group(1), match.Group(2), match.Group(3)
	defined := strings.ReplaceAll(line, "#"+indent+"cmakedefine"+numeric, "#"+indent+"define")
	switch on := e.vars.Truthy(name); {
	case numeric != "" && on:
		return defined + " 1"
	case numeric != "":
		return defined + " 0"
	case on:
		return defined
	}
	return "/* #undef " + name + " */"
}
